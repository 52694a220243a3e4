"""What keeps the ranks' variables equal."""

from __future__ import annotations

from typing import Any

from suiro import _engine
from suiro._src.framework import Operation, get_default_graph
from suiro._src.horovod.collectives import Average, Reducer, broadcast_global_variables
from suiro._src.horovod.compression import Compression
from suiro._src.training.optimizer import Optimizer
from suiro._src.training.session_run_hook import SessionRunHook


class BroadcastGlobalVariablesHook(SessionRunHook):
    """Gives every rank the variables of `root_rank`, once those are initialised or restored."""

    def __init__(self, root_rank: int, device: str = "") -> None:
        self.root_rank = root_rank
        self.device = device
        self.bcast_op: Operation | None = None

    def begin(self) -> None:
        if self.bcast_op is None or self.bcast_op.graph is not get_default_graph():
            self.bcast_op = broadcast_global_variables(self.root_rank)

    def after_create_session(self, session: Any, coord: Any) -> None:
        session.run(self.bcast_op)


def combined_gradients(
    pairs: list[tuple[Any, Any]], reducer: Reducer, sparse_as_dense: bool, name: str
) -> list[Any]:
    """The gradients of (gradient, variable) pairs, combined over the ranks."""
    gradients = [gradient for gradient, _ in pairs]
    names = [variable.name.removesuffix(":0") for _, variable in pairs]
    options = reducer.options()
    return _engine.Horovod.combine_gradients(gradients, names, options, bool(sparse_as_dense), name)


class DistributedOptimizer(Optimizer):
    """Wraps `optimizer`, so that `compute_gradients` gives the average of all ranks' gradients."""

    def __init__(
        self,
        optimizer: Optimizer,
        name: str | None = None,
        use_locking: bool = False,
        device_dense: str = "",
        device_sparse: str = "",
        compression: Any = Compression.none,
        sparse_as_dense: bool = False,
        backward_passes_per_step: int = 1,
        op: int = Average,
        gradient_predivide_factor: float = 1.0,
    ) -> None:
        if not isinstance(optimizer, Optimizer):
            raise ValueError(f"optimizer must be a tf.train.Optimizer, not {optimizer!r}")
        if backward_passes_per_step != 1:
            raise NotImplementedError(
                "suiro does not support backward_passes_per_step; use a larger batch"
            )
        factor = gradient_predivide_factor
        if factor != 1 and op != Average:
            raise ValueError("gradient_predivide_factor needs op=hvd.Average")
        super().__init__(use_locking, name or f"Distributed{type(optimizer).__name__}")
        self._optimizer = optimizer
        self._reducer = Reducer(None, op, compression, 1 / factor, factor)
        self._sparse_as_dense = sparse_as_dense

    def compute_gradients(self, *args: Any, **kwargs: Any) -> list[tuple[Any, Any]]:
        """The wrapped optimizer's pairs, with each gradient combined over the ranks."""
        pairs = list(self._optimizer.compute_gradients(*args, **kwargs))
        gradients = combined_gradients(pairs, self._reducer, self._sparse_as_dense, self._name)
        return [(gradient, variable) for gradient, (_, variable) in zip(gradients, pairs)]

    def apply_gradients(self, *args: Any, **kwargs: Any) -> Operation:
        """The wrapped optimizer's. It combines nothing."""
        return self._optimizer.apply_gradients(*args, **kwargs)

    def get_slot(self, var: Any, name: str) -> Any:
        return self._optimizer.get_slot(var, name)

    def get_slot_names(self) -> list[str]:
        return self._optimizer.get_slot_names()

    def variables(self) -> list[Any]:
        return self._optimizer.variables()
