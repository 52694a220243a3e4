"""A small, fast dataflow-graph engine with TensorFlow 1's API: `import suiro as tf`."""

import typing as _typing

from suiro._src.importing import namespace as _namespace
from suiro._src.util import nvidia as _nvidia

if _typing.TYPE_CHECKING:
    from suiro._src.framework.dtypes import *
    from suiro._src.framework.shapes import *
    from suiro._src.framework.graph import *
    from suiro._src.framework.tensor import *
    from suiro._src.framework.scopes import *
    from suiro._src.framework.conversion import *
    from suiro._src.framework.session import *
    from suiro._src.proto import AttrValue, ConfigProto, Event, GPUOptions, GraphDef, GraphOptions
    from suiro._src.proto import HistogramProto, LogMessage, MetaGraphDef, NameAttrList, NodeDef
    from suiro._src.proto import OptimizerOptions, RunMetadata, RunOptions, SessionLog, Summary
    from suiro._src.proto import SummaryMetadata, TensorInfo
    from suiro._src.framework.v1_behavior import *
    from suiro._src.ops.basic_ops import *
    from suiro._src.variables.variable import *
    from suiro._src.variables.variable_collections import *
    from suiro._src.variables.state_ops import *
    from suiro._src.variables.get_variable import *
    from suiro._src.variables.variable_scope import *
    from suiro._src.variables.initializers import *
    from suiro._src.variables.store import *
    from suiro._src.ops.clip_ops import *
    from suiro._src.ops.math_ops import *
    from suiro._src.ops.reduction_ops import *
    from suiro._src.ops.unary_ops import *
    from suiro._src.queues.queues import *
    from suiro._src.queues.readers import *
    from suiro import data, queue
    from suiro._src.ops.cast_ops import *
    from suiro._src.ops.range_ops import *
    from suiro import estimator
    from suiro._src.ops.math_ops import complex, div, div_no_nan, floor_div, realdiv
    from suiro._src.ops.math_ops import truncatediv, truncatemod
    from suiro._src.ops.reduction_ops import arg_max, arg_min, norm
    from suiro._src.ops.array_ops import *
    from suiro._src.ops.random_ops import *
    from suiro._src.ops.indexing_ops import *
    from suiro._src.ops.segment_ops import *
    from suiro._src.ops.diag_ops import *
    from suiro._src.ops.sparse_tensor import *
    from suiro._src.io.parsing_ops import *
    from suiro._src.summary.summary_ops import audio_summary, histogram_summary, image_summary
    from suiro._src.summary.summary_ops import scalar_summary
    from suiro._src.summary.summary_ops import (
        merge as merge_summary,
        merge_all as merge_all_summaries,
    )
    from suiro import gfile, io, python_io, summary
    from suiro._src.ops.sparse_ops import *
    from suiro._src.ops.string_ops import *
    from suiro._src.ops.space_to_batch_ops import *
    from suiro._src.ops.atrous_ops import required_space_to_batch_paddings
    from suiro._src.ops.linalg_ops import *
    from suiro._src.ops.fft_ops import fft, fft2d, fft3d, ifft, ifft2d, ifft3d
    from suiro._src.variables.variable_collections import (
        tables_initializer as initialize_all_tables,
    )
    from suiro._src.ops.gradients import *
    from suiro._src.ops.cond_ops import *
    from suiro._src.ops.loop_ops import *
    from suiro._src.ops.tensor_array_ops import *
    from suiro._src.ops.debug_ops import *
    from suiro._src.ops.matmul_ops import einsum, matmul, tensordot
    from suiro._src.ops.tensor_util import *
    from suiro._src.io.graph_io import import_graph_def
    from suiro import graph_util, saved_model
    from suiro._src.framework.collections import GraphKeys
    from suiro._src.framework.devices import DeviceSpec
    from suiro._src.framework.errors import OpError
    from suiro._src.util.tf_logging import get_logger
    from suiro._src.importing import replace_tensorflow
    from suiro._src.framework.drawing import draw
    from suiro import compat, contrib, dtypes, errors, initializers, layers, linalg, logging
    from suiro import math, nest, nn, random, raw_ops, train
    from suiro import audio, image, lookup, signal, sparse, spectral, strings
    from suiro._engine import gpu_counters, version as suiro_version
    from suiro._src.ops.check_ops import *
    from suiro._src.variables.template import *
    from suiro._src.metrics.metrics import confusion_matrix
    from suiro._src.ops.removed_ops import *
    from suiro._src.ops.math_ops import multiply as mul, subtract as sub
    from suiro._src.ops.unary_ops import abs as complex_abs, negative as neg, reciprocal as inv
    from suiro._src.ops.array_ops import concat as concat_v2, stack as pack, unstack as unpack
    from suiro.python.ops import array_ops  # type: ignore[attr-defined]
    from suiro import app, debugging, distributions, flags, losses, metrics, test
    from suiro._src.variables.partitioned_variables import *
    from suiro import feature_column
    from suiro._src.ops.search_ops import *
    from suiro._src.ops.random_gamma_ops import *
    from suiro._src.ops.sparse_id_ops import *
    from suiro._src.ops.bitwise_ops import bitcast, decode_base64, encode_base64
    from suiro._src.ops.linear_operators import trace
    from suiro import bitwise, config, manip, version
    from suiro._src.distributions.gamma_family import lbeta
    from suiro._src.ops.print_ops import print
    from suiro._src.ops.quantization_ops import *
    from suiro import profiler, quantization, sets
    from suiro._src.ops.debug_ops import timestamp
    from suiro._src.ops.special_math_ops import betainc, igamma, igammac
    from suiro import resource_loader
    from suiro._src.ops.gradients import NotDifferentiable as no_gradient
    from suiro._src.training.gradient_tape import GradientTape
    from suiro._src.checkpoint.module import Module

_namespace.fill(globals())
_nvidia.name_packages()

# Programs choose their code by this number, so it is that of the API. See also `suiro_version`.
__version__ = VERSION = "1.14.0"
GIT_VERSION = __git_version__ = "v1.14.0-suiro"
