"""Optimizers, schedules, hooks and monitored sessions."""

from suiro._src.importing.registry import export

export(
    "training.basic_hooks",
    "CheckpointSaverHook FeedFnHook FinalOpsHook GlobalStepWaiterHook LoggingTensorHook "
    "NanLossDuringTrainingError NanTensorHook ProfilerHook StepCounterHook StopAtStepHook "
    "SummarySaverHook",
    to="tf.estimator tf.train tf.python.training.basic_session_run_hooks "
    "tf.python.training.training",
)

export(
    "training.cluster",
    "ClusterSpec Server replica_device_setter",
    to="tf.train tf.python.training.training",
)
export("training.cluster", "create_local_cluster", to="tf.test")

export("training.gradient_tape", "GradientTape", to="tf tf.python.ops.standard_ops")

export(
    "training.learning_rate_decay",
    "cosine_decay cosine_decay_restarts exponential_decay inverse_time_decay "
    "linear_cosine_decay natural_exp_decay noisy_linear_cosine_decay piecewise_constant "
    "polynomial_decay",
    to="tf.train tf.python.training.learning_rate_decay tf.python.training.training",
)
export("training.learning_rate_decay", "piecewise_constant_decay", to="tf.train")

export(
    "training.loss_scaling",
    "DynamicLossScale FixedLossScale LossScale MixedPrecisionLossScaleOptimizer "
    "disable_mixed_precision_graph_rewrite enable_mixed_precision_graph_rewrite",
    to="tf.train.experimental",
)

export(
    "training.monitored_session",
    "MonitoredSession MonitoredTrainingSession SingularMonitoredSession",
    to="tf.train tf.python.training.monitored_session tf.python.training.training",
)

export(
    "training.moving_averages",
    "ExponentialMovingAverage",
    to="tf.train tf.python.training.moving_averages tf.python.training.training",
)
export("training.moving_averages", "assign_moving_average", to="tf.python.training.moving_averages")

export(
    "training.optimizer",
    "Optimizer",
    to="tf.train tf.python.training.optimizer tf.python.training.training",
)

export(
    "training.optimizers",
    "AdadeltaOptimizer AdagradDAOptimizer AdagradOptimizer FtrlOptimizer "
    "MomentumOptimizer ProximalAdagradOptimizer ProximalGradientDescentOptimizer "
    "RMSPropOptimizer",
    to="tf.train tf.python.training.training",
)
export(
    "training.optimizers",
    "AdamOptimizer",
    to="tf.train tf.python.training.adam tf.python.training.training",
)
export(
    "training.optimizers",
    "GradientDescentOptimizer",
    to="tf.train tf.python.training.gradient_descent tf.python.training.training",
)

export(
    "training.session_manager",
    "ChiefSessionCreator Scaffold SessionCreator",
    to="tf.train tf.python.training.monitored_session tf.python.training.training",
)
export("training.session_manager", "SessionManager", to="tf.train tf.python.training.training")

export(
    "training.session_run_hook",
    "SessionRunContext SessionRunHook SessionRunValues",
    to="tf.estimator tf.train tf.python.training.session_run_hook tf.python.training.training",
)
export(
    "training.session_run_hook",
    "CheckpointSaverListener SecondOrStepTimer",
    to="tf.estimator tf.train tf.python.training.basic_session_run_hooks "
    "tf.python.training.training",
)
export(
    "training.session_run_hook",
    "SessionRunArgs",
    to="tf.estimator tf.train tf.python.training.basic_session_run_hooks "
    "tf.python.training.session_run_hook tf.python.training.training",
)

export("training.slot_creator", "create_slot", to="tf.python.training.slot_creator")

export("training.supervisor", "Supervisor", to="tf.train tf.python.training.training")

export("training.warm_start", "warm_start", to="tf.train tf.python.training.training")

export("training.supervisor", "basic_train_loop", to="tf.train")
