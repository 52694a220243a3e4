"""Horovod's API. `suiro run` also serves tf.horovod as `horovod.tensorflow`."""

from suiro._src.importing.registry import export

export(
    "horovod.collectives",
    "Adasum Max Min Product allgather allreduce broadcast broadcast_global_variables "
    "broadcast_variables grouped_allreduce",
    to="tf.horovod",
)
export(
    "horovod.collectives",
    "Average Sum allgather_object broadcast_object",
    to="tf.horovod tf.horovod.keras",
)

export(
    "horovod.compression",
    "Compressor FP16Compressor NoneCompressor",
    to="tf.horovod.compression",
)
export(
    "horovod.compression",
    "Compression",
    to="tf.horovod tf.horovod.compression tf.horovod.keras",
)

export(
    "horovod.job",
    "ccl_built cross_rank cross_size cuda_built ddl_built gloo_built gloo_enabled init "
    "is_homogeneous is_initialized local_rank local_size mpi_built mpi_enabled "
    "mpi_threads_supported nccl_built rank rocm_built shutdown size",
    to="tf.horovod tf.horovod.keras",
)

export(
    "horovod.keras",
    "DistributedOptimizer allgather allreduce broadcast broadcast_global_variables load_model",
    to="tf.horovod.keras",
)

export(
    "horovod.keras.callbacks",
    "BroadcastGlobalVariablesCallback LearningRateScheduleCallback "
    "LearningRateWarmupCallback MetricAverageCallback",
    to="tf.horovod.keras.callbacks",
)

export("horovod.training", "BroadcastGlobalVariablesHook DistributedOptimizer", to="tf.horovod")
