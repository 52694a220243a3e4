"""What the built-in optimizers share: settings, slots, and steps that are one op."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from suiro._src.framework import control_dependencies, convert_to_tensor, raw
from suiro._src.keras import backend
from suiro._src.keras.optimizers.optimizer_v2 import ApplyState, OptimizerV2
from suiro._src.ops import indexing_ops, segment_ops
from suiro._src.variables import state_ops


class BuiltinOptimizer(OptimizerV2):
    """A subclass defines `_step(grad, var, indices, k)`, where `indices` is None for all rows.

    `k` holds the learning rate as "lr_t", epsilon, and each other setting under its own name.
    """

    # The constructor's arguments that stay plain attributes.
    _constants: tuple[str, ...] = ("epsilon",)

    def __init__(
        self,
        name: str,
        options: dict[str, Any],
        learning_rate: Any,
        epsilon: Any = None,
        **settings: Any,
    ) -> None:
        OptimizerV2.__init__(self, name, **options)
        rate = options.get("lr", learning_rate)
        for key, value in {"learning_rate": rate, "decay": self._initial_decay, **settings}.items():
            self._set_hyper(key, value)
        self._settings = tuple(settings)
        self.epsilon = epsilon or backend.epsilon()

    def _slots_used(self) -> Sequence[str]:
        """Their names, in the order of the weights."""
        return ()

    def _create_slots(self, var_list: list[Any]) -> None:
        for name in self._slots_used():
            for var in var_list:
                self.add_slot(var, name)

    def _prepare_local(self, var_device: str, var_dtype: Any, apply_state: ApplyState) -> None:
        super()._prepare_local(var_device, var_dtype, apply_state)
        k = apply_state[var_device, var_dtype]
        for name in self._settings:
            k[name] = convert_to_tensor(self._get_hyper(name, var_dtype))
        k["epsilon"] = convert_to_tensor(self.epsilon, var_dtype)
        self._derive(k, var_dtype)

    def _derive(self, k: dict[str, Any], dtype: Any) -> None:
        """Adds to `k` what follows from the settings."""

    def _step(self, grad: Any, var: Any, indices: Any, k: dict[str, Any]) -> Any:
        raise NotImplementedError

    def _coefficients(self, var: Any, state: ApplyState | None) -> dict[str, Any]:
        key = var.device, var.dtype.base_dtype
        return (state or {}).get(key) or self._fallback_apply_state(*key)

    def _resource_apply_dense(self, grad: Any, var: Any, apply_state: Any = None) -> Any:
        return self._step(grad, var, None, self._coefficients(var, apply_state))

    def _resource_apply_sparse(
        self, grad: Any, var: Any, indices: Any, apply_state: Any = None
    ) -> Any:
        return self._step(grad, var, indices, self._coefficients(var, apply_state))

    def _fused(self, rule: str, var: Any, slots: Sequence[str], indices: Any, **inputs: Any) -> Any:
        """The op that applies `rule` to a variable and its slots."""
        op_type = "Apply" + rule
        if indices is not None:
            op_type, inputs = "Sparse" + op_type, {**inputs, "indices": indices}
        if var._is_resource:
            op_type = "Resource" + op_type
        elif not hasattr(raw, op_type):
            raise ValueError(f"{self._name} needs '{var.name}' to be made with use_resource=True")
        states = [each._ref() for each in (var, *(self.get_slot(var, name) for name in slots))]
        return getattr(raw, op_type)(*states, **inputs, use_locking=self._use_locking)

    def set_weights(self, weights: Sequence[Any]) -> None:
        """Also takes what standalone Keras saves, which for some lacks the count of steps."""
        lacks_count = len(weights) + 1 == len(self.weights) and len(weights) and np.ndim(weights[0])
        super().set_weights([np.array(0), *weights] if lacks_count else weights)

    def get_config(self) -> dict[str, Any]:
        settings = {name: self._serialize_hyperparameter(name) for name in self._hyper}
        constants = {name.lstrip("_"): getattr(self, name) for name in self._constants}
        return {**super().get_config(), **settings, **constants}


def all_rows(grad: Any, var: Any, indices: Any, k: dict[str, Any]) -> Any:
    """The gradient of some rows as that of the whole variable."""
    if indices is None:
        return grad
    count = int(var.shape[0])
    if (key := f"rows_{count}") not in k:
        k[key] = convert_to_tensor(count)
    return segment_ops.unsorted_segment_sum(grad, indices, k[key])


def average_in(mean: Any, values: Any, indices: Any, k: dict[str, Any], decay: str) -> Any:
    """Decays every row of a slot by that setting, adds these rows' share, and gives their means."""
    kept, share = mean * k[decay], values * k[f"one_minus_{decay}"]
    if indices is None:
        return convert_to_tensor(mean.assign(kept + share))
    with control_dependencies([mean.assign(kept)]):
        added = state_ops.scatter_add(mean, indices, share)
    with control_dependencies([added]):
        return indexing_ops.gather(mean, indices)


def descend(var: Any, step: Any, indices: Any) -> Any:
    """The op that subtracts from some rows, or from all."""
    return (
        var.assign_sub(step) if indices is None else state_ops.scatter_sub(var, indices, step)
    ).op
