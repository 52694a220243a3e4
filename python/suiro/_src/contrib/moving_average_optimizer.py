"""An optimizer that also keeps moving averages of what it trains."""

from __future__ import annotations

from typing import Any

from suiro._src.checkpoint.saver import Saver
from suiro._src.framework import control_dependencies
from suiro._src.ops import basic_ops
from suiro._src.training.moving_averages import ExponentialMovingAverage
from suiro._src.training.optimizer import Optimizer
from suiro._src.variables.variable_collections import global_variables


class MovingAverageOptimizer(Optimizer):
    """Steps with `opt`, then updates the averages. `swapping_saver` saves them as the weights."""

    def __init__(
        self,
        opt: Any,
        average_decay: Any = 0.9999,
        num_updates: Any = None,
        sequential_update: bool = True,
    ) -> None:
        super().__init__(False, opt.get_name())
        self._optimizer, self._is_sequential = opt, sequential_update
        self._ema = ExponentialMovingAverage(average_decay, num_updates)
        self._partners: dict[str, str] = {}

    def compute_gradients(self, *args: Any, **kwargs: Any) -> Any:
        """Those of `opt`."""
        return self._optimizer.compute_gradients(*args, **kwargs)

    def apply_gradients(
        self, grads_and_vars: Any, global_step: Any = None, name: str | None = None
    ) -> Any:
        """One step of `opt`, and one of the averages."""
        pairs = list(grads_and_vars)
        step = self._optimizer.apply_gradients(pairs, global_step=global_step, name=name)
        trained = [variable for gradient, variable in pairs if gradient is not None]
        with control_dependencies([step] if self._is_sequential else []):
            update = self._ema.apply(trained)
        for variable in trained:
            own, average = variable.op.name, self._ema.average(variable).op.name
            self._partners |= {own: average, average: own}
        return basic_ops.group(step, update, name="train_with_avg")

    def swapping_saver(
        self, var_list: Any = None, name: str = "swapping_saver", **kwargs: Any
    ) -> Any:
        """A Saver that stores each weight under its average's name, and the reverse."""
        if not self._partners:
            raise RuntimeError("call minimize or apply_gradients before swapping_saver")
        variables = global_variables() if var_list is None else var_list
        if not isinstance(variables, dict):
            variables = {variable.op.name: variable for variable in variables}
        for key, variable in variables.items():
            if getattr(variable, "_save_slice_info", None) is not None:
                raise NotImplementedError(f"suiro cannot swap the partitioned variable '{key}'")
            if self._partners.get(key, key) not in variables:
                raise ValueError(f"var_list has '{key}', so it needs '{self._partners[key]}' too")
        swapped = {key: variables[self._partners.get(key, key)] for key in variables}
        return Saver(swapped, name=name, **kwargs)
