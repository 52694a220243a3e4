"""Optimizers that differ from Adam in one rule."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import control_dependencies, raw
from suiro._src.ops import basic_ops, cast_ops, indexing_ops, math_ops, unary_ops
from suiro._src.training.optimizers import AdamOptimizer
from suiro._src.variables import state_ops


def _rows(variable: Any, indices: Any) -> Any:
    return variable.read_value() if indices is None else indexing_ops.gather(variable, indices)


def _write(variable: Any, indices: Any, value: Any) -> Any:
    if indices is None:
        return state_ops.assign(variable, value)
    return state_ops.scatter_update(variable, indices, value)


class _AdamVariant(AdamOptimizer):
    """Sends sparse gradients to `_step`, with their rows' numbers, of which none is repeated."""

    _lr_t: Any
    _beta1: Any
    _beta1_t: Any
    _beta2_t: Any
    _epsilon_t: Any

    def _step(self, grad: Any, var: Any, indices: Any) -> Any:
        raise NotImplementedError

    def _apply_sparse(self, grad: Any, var: Any) -> Any:
        return self._step(grad.values, var, grad.indices)

    def _resource_apply_sparse(self, grad: Any, handle: Any, indices: Any) -> Any:
        return self._step(grad, handle, indices)

    def _numbers(self, var: Any) -> list[Any]:
        """The learning rate, the two betas and epsilon, in the variable's type."""
        settings = self._lr_t, self._beta1_t, self._beta2_t, self._epsilon_t
        return [cast_ops.cast(each, var.dtype.base_dtype) for each in settings]

    def _powers(self, var: Any) -> list[Any]:
        return [cast_ops.cast(each, var.dtype.base_dtype) for each in self._get_beta_accumulators()]

    def _descend(self, var: Any, indices: Any, mean: Any, mean_square: Any) -> Any:
        (rate, _, _, epsilon), (power1, power2) = self._numbers(var), self._powers(var)
        corrected = rate * unary_ops.sqrt(1 - power2) / (1 - power1)
        return state_ops.scatter_sub(
            var, indices, corrected * mean / (unary_ops.sqrt(mean_square) + epsilon)
        )


class LazyAdamOptimizer(_AdamVariant):
    """Adam that leaves alone the rows that a sparse gradient lacks, and their moments too."""

    def _step(self, grad: Any, var: Any, indices: Any) -> Any:
        _, beta1, beta2, _ = self._numbers(var)
        m, v = self.get_slot(var, "m"), self.get_slot(var, "v")
        mean = beta1 * _rows(m, indices) + (1 - beta1) * grad
        mean_square = beta2 * _rows(v, indices) + (1 - beta2) * unary_ops.square(grad)
        moved = self._descend(var, indices, mean, mean_square)
        return basic_ops.group(moved, _write(m, indices, mean), _write(v, indices, mean_square))


class NadamOptimizer(_AdamVariant):
    """Adam with Nesterov momentum. A sparse gradient decays all moments, and moves its rows."""

    def _apply_dense(self, grad: Any, var: Any) -> Any:
        states = var, self.get_slot(var, "m"), self.get_slot(var, "v")
        op, places = raw.ApplyAdam, [state._ref() for state in states]
        if var._is_resource:
            op = raw.ResourceApplyAdam
        step = op(*places, *self._powers(var), *self._numbers(var), grad, use_nesterov=True)
        return getattr(step, "op", step)

    def _resource_apply_dense(self, grad: Any, handle: Any) -> Any:
        return self._apply_dense(grad, handle)

    def _step(self, grad: Any, var: Any, indices: Any) -> Any:
        def advanced(name: str, beta: Any, addend: Any) -> Any:
            slot = self.get_slot(var, name)
            with control_dependencies([state_ops.assign(slot, slot * beta)]):
                added = state_ops.scatter_add(slot, indices, addend)
            with control_dependencies([added]):
                return indexing_ops.gather(slot.read_value(), indices)

        _, beta1, beta2, _ = self._numbers(var)
        fresh = (1 - beta1) * grad
        ahead = fresh + beta1 * advanced("m", beta1, fresh)
        mean_square = advanced("v", beta2, (1 - beta2) * unary_ops.square(grad))
        return self._descend(var, indices, ahead, mean_square).op


class AdaMaxOptimizer(_AdamVariant):
    """Adam that divides by a decaying maximum of the gradient's size, kept in the slot "v"."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "AdaMax",
    ) -> None:
        super().__init__(learning_rate, beta1, beta2, epsilon, use_locking, name)

    def _create_slots(self, var_list: list[Any]) -> None:
        first = min(var_list, key=lambda each: each.name)
        self._create_non_slot_variable(self._beta1, "beta1_power", first)
        for var in var_list:
            self._zeros_slot(var, "m", self._name)
            self._zeros_slot(var, "v", self._name)

    def _apply_dense(self, grad: Any, var: Any) -> Any:
        return self._step(grad, var, None)

    def _resource_apply_dense(self, grad: Any, handle: Any) -> Any:
        return self._step(grad, handle, None)

    def _step(self, grad: Any, var: Any, indices: Any) -> Any:
        rate, beta1, beta2, epsilon = self._numbers(var)
        power = cast_ops.cast(self._get_non_slot_variable("beta1_power"), var.dtype.base_dtype)
        m, v = self.get_slot(var, "m"), self.get_slot(var, "v")
        mean = beta1 * _rows(m, indices) + (1 - beta1) * grad
        peak = math_ops.maximum(beta2 * _rows(v, indices), unary_ops.abs(grad))
        step = rate / (1 - power) * (mean / (peak + epsilon))
        moved = (
            state_ops.assign_sub(var, step)
            if indices is None
            else state_ops.scatter_sub(var, indices, step)
        )
        return basic_ops.group(moved, _write(m, indices, mean), _write(v, indices, peak))

    def _finish(self, update_ops: list[Any], name_scope: str) -> Any:
        power = self._get_non_slot_variable("beta1_power")
        with control_dependencies(update_ops):
            return basic_ops.group(power.assign(power * self._beta1_t), name=name_scope)
