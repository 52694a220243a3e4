"""Optimizers, schedules and other support for training."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._training.optimizers import *
    from suiro._training.optimizer import *
    from suiro._training.schedules import *
    from suiro.train import experimental
    from suiro._training.averages import *
    from suiro._input.threads import *
    from suiro._input.producers import *
    from suiro._input.batching import *
    from suiro._harness.hook import *
    from suiro._harness.hooks import *
    from suiro._harness.preparation import *
    from suiro._harness.monitored import *
    from suiro._harness.supervisor import *
    from suiro._harness.cluster import *
    from suiro._variables.global_step import *
    from suiro._files.saver import *
    from suiro._files.events import FileWriter as SummaryWriter, summary_iterator
    from suiro._files.checkpoints import *
    from suiro._files.meta_graphs import *
    from suiro._files.graphs import write_graph
    from suiro._proto import BytesList, ClusterDef, Example, Feature, FeatureList, FeatureLists
    from suiro._proto import Features, FloatList, Int64List, JobDef, SaverDef, SequenceExample
    from suiro._training.warm_start import *
    from suiro._objects.checkpoint import Checkpoint, CheckpointManager

_namespace.fill(globals())
