"""Optimizers whose weight decay is apart from the loss."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import IndexedSlices, control_dependencies
from suiro._src.ops import basic_ops, cast_ops, indexing_ops
from suiro._src.training.optimizers import AdamOptimizer, MomentumOptimizer
from suiro._src.variables import state_ops


class DecoupledWeightDecayExtension:
    """As an optimizer's first base, shrinks the weights before each step, apart from the loss."""

    def __init__(self, weight_decay: Any, *args: Any, **kwargs: Any) -> None:
        self._weight_decay, self._decayed = weight_decay, None
        super().__init__(*args, **kwargs)

    def minimize(self, *args: Any, decay_var_list: Any = None, **kwargs: Any) -> Any:
        """One step, which decays `decay_var_list`, or else all the variables."""
        self._decayed = decay_var_list
        try:
            return super().minimize(*args, **kwargs)  # type: ignore[misc]
        finally:
            self._decayed = None

    def apply_gradients(
        self,
        grads_and_vars: Any,
        global_step: Any = None,
        name: str | None = None,
        decay_var_list: Any = None,
    ) -> Any:
        """One step, which decays `decay_var_list`, or else all the variables."""
        pairs, chosen = list(grads_and_vars), decay_var_list or self._decayed
        rate = self._weight_decay() if callable(self._weight_decay) else self._weight_decay
        gradients = [gradient for gradient, _ in pairs if gradient is not None]
        with control_dependencies([basic_ops.group(gradients)]):
            decays = [
                _decay(variable, gradient, cast_ops.cast(rate, variable.dtype.base_dtype))
                for gradient, variable in pairs
                if gradient is not None and (not chosen or variable in chosen)
            ]
        with control_dependencies(decays):
            return super().apply_gradients(pairs, global_step, name)  # type: ignore[misc]


def _decay(variable: Any, gradient: Any, rate: Any) -> Any:
    if not isinstance(gradient, IndexedSlices):
        return variable.assign_sub(rate * variable.read_value(), read_value=False)
    rows = indexing_ops.unique(gradient.indices)[0]
    return state_ops.scatter_sub(variable, rows, rate * indexing_ops.gather(variable, rows)).op


def extend_with_decoupled_weight_decay(base_optimizer: type) -> type:
    """A subclass whose first argument is the weight decay."""
    return type(f"{base_optimizer.__name__}W", (DecoupledWeightDecayExtension, base_optimizer), {})


class AdamWOptimizer(DecoupledWeightDecayExtension, AdamOptimizer):
    """Adam with decoupled weight decay (Loshchilov and Hutter, 2017)."""

    def __init__(
        self,
        weight_decay: Any,
        learning_rate: Any = 0.001,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "AdamW",
    ) -> None:
        super().__init__(weight_decay, learning_rate, beta1, beta2, epsilon, use_locking, name)


class MomentumWOptimizer(DecoupledWeightDecayExtension, MomentumOptimizer):
    """Momentum with decoupled weight decay."""

    def __init__(
        self,
        weight_decay: Any,
        learning_rate: Any,
        momentum: Any,
        use_locking: bool = False,
        name: str = "MomentumW",
        use_nesterov: bool = False,
    ) -> None:
        super().__init__(weight_decay, learning_rate, momentum, use_locking, name, use_nesterov)
