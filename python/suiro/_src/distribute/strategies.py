"""Strategies of one replica, so that a program that is written for any strategy runs."""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from suiro._src.data.dataset import Dataset
from suiro._src.framework import Tensor, convert_to_tensor, dtypes, get_default_graph
from suiro._src.ops import array_ops, basic_ops, cast_ops, reduction_ops
from suiro._src.ops.weights_broadcast_ops import remove_squeezable_dimensions
from suiro._src.variables.variable_scope import get_variable_scope, variable_scope


class ReduceOp(enum.Enum):
    """How the replicas' values become one."""

    SUM = "SUM"
    MEAN = "MEAN"


class InputReplicationMode(enum.Enum):
    """How often an input function is called."""

    PER_WORKER = "PER_WORKER"


@dataclass
class InputContext:
    """What an input function is told."""

    num_input_pipelines: int = 1
    input_pipeline_id: int = 0
    num_replicas_in_sync: int = 1

    def get_per_replica_batch_size(self, global_batch_size: int) -> int:
        """Each replica's equal share of a batch."""
        share, rest = divmod(global_batch_size, self.num_replicas_in_sync)
        if rest:
            raise ValueError(
                f"{self.num_replicas_in_sync} replicas cannot share {global_batch_size}"
            )
        return share


def _reduce_op(given: Any) -> ReduceOp:
    return ReduceOp(given.upper() if isinstance(given, str) else given)


class _Iterator:
    def __init__(self, dataset: Any) -> None:
        self._iterator = dataset.make_initializable_iterator()
        self.get_next = self._iterator.get_next
        self.initializer = [self._iterator.initializer]

    def initialize(self) -> list[Any]:
        return self.initializer


@dataclass
class _DistributedDataset:
    dataset: Any

    def make_initializable_iterator(self) -> _Iterator:
        return _Iterator(self.dataset)

    def make_one_shot_iterator(self) -> Any:
        return self.dataset.make_one_shot_iterator()


class StrategyExtended:
    """What optimizers and other libraries need of a strategy."""

    def __init__(self, container_strategy: Strategy, device: str | None = None) -> None:
        self._strategy, self._device = container_strategy, device
        self.worker_devices = self.parameter_devices = (device or "/device:CPU:0",)

    def call_for_each_replica(
        self, fn: Callable[..., Any], args: Any = (), kwargs: Any = None
    ) -> Any:
        """Calls `fn` once, in the replica's context."""
        placed = get_default_graph().device(self._device) if self._device else nullcontext()
        with (
            self._strategy.scope(),
            _entered(self._strategy, ReplicaContext(self._strategy)),
            placed,
        ):
            return fn(*args, **(kwargs or {}))

    def reduce_to(self, reduce_op: Any, value: Any, destinations: Any) -> Any:
        """`value`, which is the sum and the mean over one replica."""
        _reduce_op(reduce_op)
        return value

    def batch_reduce_to(self, reduce_op: Any, value_destination_pairs: Any) -> list[Any]:
        """`reduce_to` of each pair."""
        return [self.reduce_to(reduce_op, *pair) for pair in value_destination_pairs]

    def update(
        self,
        var: Any,
        fn: Callable[..., Any],
        args: Any = (),
        kwargs: Any = None,
        group: bool = True,
    ) -> Any:
        """Calls `fn` on the variable's one copy."""
        result = fn(var, *args, **(kwargs or {}))
        return result if group else (result,)

    def read_var(self, v: Any) -> Tensor:
        """The variable's value."""
        return basic_ops.identity(v)


class Strategy:
    """Runs functions and spreads input over its replicas, of which there is one."""

    num_replicas_in_sync = 1

    def __init__(self, extended: StrategyExtended | None) -> None:
        self.extended = extended or StrategyExtended(self)

    @contextmanager
    def scope(self) -> Iterator[Strategy]:
        """Makes this the current strategy. Variables made inside are resource variables."""
        if get_strategy() is self:
            yield self
            return
        if has_strategy():
            raise RuntimeError("the scopes of two different strategies cannot be nested")
        resources = variable_scope(
            get_variable_scope(), use_resource=True, auxiliary_name_scope=False
        )
        with _entered(self, None), resources:
            yield self

    def experimental_run_v2(
        self, fn: Callable[..., Any], args: Any = (), kwargs: Any = None
    ) -> Any:
        """Calls `fn` once, in the replica's context."""
        return self.extended.call_for_each_replica(fn, args, kwargs)

    def experimental_run(self, fn: Callable[..., Any], input_iterator: Any = None) -> Any:
        """`experimental_run_v2`, on the iterator's next element."""
        return self.experimental_run_v2(fn, [input_iterator.get_next()] if input_iterator else [])

    def reduce(self, reduce_op: Any, value: Any, axis: Any = None) -> Any:
        """The sum or the mean over the replicas, and along `axis` if there is one."""
        is_sum = _reduce_op(reduce_op) is ReduceOp.SUM
        if axis is None:
            return value
        total = reduction_ops.reduce_sum(value, axis)
        return total if is_sum else total / cast_ops.cast(array_ops.shape(value)[axis], total.dtype)

    def experimental_local_results(self, value: Any) -> tuple[Any]:
        """Each replica's part of `value`."""
        return (value,)

    unwrap = experimental_local_results

    def group(self, value: Any, name: str | None = None) -> Any:
        """An op that runs each replica's part of `value`."""
        return basic_ops.group(value, name=name)

    def experimental_distribute_dataset(self, dataset: Any) -> Any:
        """Each batch whole, for the one replica."""
        return _DistributedDataset(dataset)

    def experimental_distribute_datasets_from_function(self, dataset_fn: Any) -> Any:
        """The batches of `dataset_fn(InputContext())`."""
        return _DistributedDataset(dataset_fn(InputContext()))

    def experimental_make_numpy_dataset(self, numpy_input: Any, session: Any = None) -> Any:
        """A dataset of the rows of some arrays."""
        return Dataset.from_tensor_slices(numpy_input)

    def make_dataset_iterator(self, dataset: Any) -> Any:
        """An iterator that `initialize()` starts."""
        return _Iterator(dataset)

    def make_input_fn_iterator(
        self, input_fn: Any, replication_mode: Any = InputReplicationMode.PER_WORKER
    ) -> Any:
        """`make_dataset_iterator` of `input_fn(InputContext())`."""
        return _Iterator(input_fn(InputContext()))

    def update_config_proto(self, config_proto: Any) -> Any:
        """A copy, since one replica needs no settings."""
        return type(config_proto).FromString(config_proto.SerializeToString())


class OneDeviceStrategy(Strategy):
    """One replica, on `device`."""

    def __init__(self, device: str) -> None:
        super().__init__(StrategyExtended(self, device))


class MirroredStrategy(Strategy):
    """A replica on each of `devices`, of which there can be one. Horovod trains on several."""

    def __init__(self, devices: Any = None, cross_device_ops: Any = None) -> None:
        if devices is not None and len(devices) != 1:
            raise NotImplementedError(
                f"suiro supports a MirroredStrategy of one device, not of {devices}; train on "
                "several with horovod.tensorflow (docs/distributed.md)"
            )
        super().__init__(StrategyExtended(self, devices and devices[0]))


class ReplicaContext:
    """What code that runs on a replica knows of the others."""

    num_replicas_in_sync = 1

    def __init__(self, strategy: Strategy, replica_id_in_sync_group: int = 0) -> None:
        self.strategy, self._id = strategy, replica_id_in_sync_group
        self.devices = strategy.extended.worker_devices

    @property
    def replica_id_in_sync_group(self) -> Tensor:
        return basic_ops.constant(self._id, dtypes.int32)

    def merge_call(self, merge_fn: Callable[..., Any], args: Any = (), kwargs: Any = None) -> Any:
        """Calls `merge_fn(strategy, ...)` outside the replica's context."""
        with _entered(self.strategy, None):
            return merge_fn(self.strategy, *args, **(kwargs or {}))

    def all_reduce(self, reduce_op: Any, value: Any) -> Any:
        """`value`, which is the sum and the mean over one replica."""
        return self.strategy.reduce(reduce_op, value)


_DEFAULT = Strategy(None)
_OUTSIDE = _DEFAULT, ReplicaContext(_DEFAULT)
_current: ContextVar[tuple[Strategy, ReplicaContext | None]] = ContextVar(
    "strategy", default=_OUTSIDE
)


@contextmanager
def _entered(strategy: Strategy, replica: ReplicaContext | None) -> Iterator[None]:
    token = _current.set((strategy, replica))
    try:
        yield
    finally:
        _current.reset(token)


def get_strategy() -> Strategy:
    """The strategy whose scope this is in, or else the default one."""
    return _current.get()[0]


def has_strategy() -> bool:
    """Whether this is in the scope of a strategy other than the default one."""
    return get_strategy() is not _DEFAULT


def get_replica_context() -> ReplicaContext | None:
    """None in a strategy's scope, except in the functions that it runs."""
    return _current.get()[1]


def in_cross_replica_context() -> bool:
    """Whether there is no replica's context."""
    return get_replica_context() is None


def _require_replica(function: str) -> None:
    if has_strategy() and in_cross_replica_context():
        raise RuntimeError(f"call {function} in a function that the strategy runs")


def compute_average_loss(
    per_example_loss: Any, sample_weight: Any = None, global_batch_size: Any = None
) -> Tensor:
    """The sum of the weighted losses over the size of the batch."""
    losses = convert_to_tensor(per_example_loss)
    losses.shape.with_rank_at_least(1)
    if global_batch_size is None:
        _require_replica("compute_average_loss")
        global_batch_size = array_ops.shape(losses)[0]
    if sample_weight is not None:
        weights = cast_ops.cast(sample_weight, losses.dtype)
        if weights.shape.ndims and losses.shape.ndims == weights.shape.ndims + 1:
            weights = weights[..., None]
        elif weights.shape.ndims != 0:
            losses, weights = remove_squeezable_dimensions(losses, weights)
        losses *= weights
    return reduction_ops.reduce_sum(losses) / cast_ops.cast(global_batch_size, losses.dtype)


def scale_regularization_loss(regularization_loss: Any) -> Tensor:
    """The sum of the penalties over the number of replicas."""
    _require_replica("scale_regularization_loss")
    return reduction_ops.reduce_sum(regularization_loss) / get_strategy().num_replicas_in_sync
