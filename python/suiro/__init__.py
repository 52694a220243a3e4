"""A small, fast dataflow-graph engine with TensorFlow 1's API: `import suiro as tf`."""

import typing as _typing

from suiro import _namespace, _nvidia

if _typing.TYPE_CHECKING:
    from suiro._framework.dtypes import *
    from suiro._framework.shapes import *
    from suiro._framework.graph import *
    from suiro._framework.tensor import *
    from suiro._framework.scopes import *
    from suiro._framework.conversion import *
    from suiro._framework.session import *
    from suiro._proto import AttrValue, ConfigProto, Event, GPUOptions, GraphDef, GraphOptions
    from suiro._proto import HistogramProto, LogMessage, MetaGraphDef, NameAttrList, NodeDef
    from suiro._proto import OptimizerOptions, RunMetadata, RunOptions, SessionLog, Summary
    from suiro._proto import SummaryMetadata, TensorInfo
    from suiro._framework.modes import *
    from suiro._ops.basic import *
    from suiro._variables.variable import *
    from suiro._variables.lists import *
    from suiro._variables.writes import *
    from suiro._variables.sharing import *
    from suiro._variables.scopes import *
    from suiro._variables.initializers import *
    from suiro._variables.state import *
    from suiro._training.clipping import *
    from suiro._ops.math import *
    from suiro._ops.reductions import *
    from suiro._ops.unary import *
    from suiro._input.queues import *
    from suiro._input.readers import *
    from suiro import data, queue
    from suiro._ops.casts import *
    from suiro._ops.sequences import *
    from suiro import estimator
    from suiro._ops.math import complex, div, div_no_nan, floor_div, realdiv
    from suiro._ops.math import truncatediv, truncatemod
    from suiro._ops.reductions import arg_max, arg_min, norm
    from suiro._ops.array import *
    from suiro._ops.random import *
    from suiro._ops.indexing import *
    from suiro._ops.segments import *
    from suiro._ops.diagonals import *
    from suiro._sparse.tensor import *
    from suiro._files.parsing import *
    from suiro._files.summaries import audio_summary, histogram_summary, image_summary
    from suiro._files.summaries import scalar_summary
    from suiro._files.summaries import merge as merge_summary, merge_all as merge_all_summaries
    from suiro import gfile, io, python_io, summary
    from suiro._sparse.ops import *
    from suiro._ops.strings import *
    from suiro._ops.blocks import *
    from suiro._ops.dilation import required_space_to_batch_paddings
    from suiro._ops.solving import *
    from suiro._ops.fourier import fft, fft2d, fft3d, ifft, ifft2d, ifft3d
    from suiro._variables.lists import tables_initializer as initialize_all_tables
    from suiro._flow.gradients import *
    from suiro._flow.branches import *
    from suiro._flow.loops import *
    from suiro._flow.tensor_array import *
    from suiro._flow.debugging import *
    from suiro._ops.linalg import einsum, matmul, tensordot
    from suiro._files.tensor_protos import *
    from suiro._files.graphs import import_graph_def
    from suiro import graph_util, saved_model
    from suiro._framework.collections import GraphKeys
    from suiro._framework.devices import DeviceSpec
    from suiro._framework.errors import OpError
    from suiro._logging import get_logger
    from suiro._alias import replace_tensorflow
    from suiro._pictures import draw
    from suiro import compat, contrib, dtypes, errors, initializers, layers, linalg, logging
    from suiro import math, nest, nn, random, raw_ops, train
    from suiro import audio, image, lookup, signal, sparse, spectral, strings
    from suiro._engine import gpu_counters, version as suiro_version
    from suiro._flow.checks import *
    from suiro._variables.template import *
    from suiro._models.metrics import confusion_matrix
    from suiro._legacy import *
    from suiro._ops.math import multiply as mul, subtract as sub
    from suiro._ops.unary import abs as complex_abs, negative as neg, reciprocal as inv
    from suiro._ops.array import concat as concat_v2, stack as pack, unstack as unpack
    from suiro.python.ops import array_ops  # type: ignore[attr-defined]
    from suiro import app, debugging, distributions, flags, losses, metrics, test
    from suiro._variables.partitions import *
    from suiro import feature_column
    from suiro._ops.places import *
    from suiro._ops.rejection import *
    from suiro._sparse.combining import *
    from suiro._ops.bits import bitcast, decode_base64, encode_base64
    from suiro._ops.linear_operators import trace
    from suiro import bitwise, config, manip, version
    from suiro._models.gammas import lbeta
    from suiro._flow.printing import print
    from suiro._ops.quantization import *
    from suiro import profiler, quantization, sets
    from suiro._flow.debugging import timestamp
    from suiro._ops.special import betainc, igamma, igammac
    from suiro import resource_loader
    from suiro._flow.gradients import NotDifferentiable as no_gradient
    from suiro._flow.tape import GradientTape
    from suiro._objects.module import Module

_namespace.fill(globals())
_nvidia.name_packages()

# Programs choose their code by this number, so it is that of the API. See also `suiro_version`.
__version__ = VERSION = "1.14.0"
GIT_VERSION = __git_version__ = "v1.14.0-suiro"
