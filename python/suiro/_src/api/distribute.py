"""Distribution strategies."""

from suiro._src.importing.registry import export, module

module("tf.distribute", "Strategies of one replica.")
export(
    "distribute.strategies",
    "InputContext InputReplicationMode MirroredStrategy OneDeviceStrategy ReduceOp ReplicaContext "
    "Strategy StrategyExtended get_replica_context get_strategy has_strategy "
    "in_cross_replica_context",
    to="tf.distribute",
)
export("distribute.strategies", "compute_average_loss scale_regularization_loss", to="tf.nn")
export("training.cluster", "Server", to="tf.distribute")
