"""Optimizers, schedules and other support for training."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.training.optimizers import *
    from suiro._src.training.optimizer import *
    from suiro._src.training.learning_rate_decay import *
    from suiro.train import experimental
    from suiro._src.training.moving_averages import *
    from suiro._src.queues.queue_runner import *
    from suiro._src.queues.producers import *
    from suiro._src.queues.batching import *
    from suiro._src.training.session_run_hook import *
    from suiro._src.training.basic_hooks import *
    from suiro._src.training.session_manager import *
    from suiro._src.training.monitored_session import *
    from suiro._src.training.supervisor import *
    from suiro._src.training.cluster import *
    from suiro._src.variables.global_step import *
    from suiro._src.checkpoint.saver import *
    from suiro._src.summary.writer import FileWriter as SummaryWriter, summary_iterator
    from suiro._src.checkpoint.checkpoint_utils import *
    from suiro._src.checkpoint.meta_graph import *
    from suiro._src.io.graph_io import write_graph
    from suiro._src.proto import BytesList, ClusterDef, Example, Feature, FeatureList, FeatureLists
    from suiro._src.proto import Features, FloatList, Int64List, JobDef, SaverDef, SequenceExample
    from suiro._src.training.warm_start import *
    from suiro._src.checkpoint.object_checkpoint import Checkpoint, CheckpointManager

_namespace.fill(globals())
