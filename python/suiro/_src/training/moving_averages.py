"""Moving averages."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from suiro import _engine
from suiro._src.framework import GraphKeys, Operation, is_tensor
from suiro._src.variables.variable import Variable, result_of
from suiro._src.variables.variable_collections import (
    global_variables,
    moving_average_variables,
    trainable_variables,
)


def assign_moving_average(
    variable: Any, value: Any, decay: Any, zero_debias: bool = True, name: str | None = None
) -> Any:
    """Moves `variable` the fraction `1 - decay` of the way to `value`, and gives its new value."""
    write = _engine.write_moving_average(variable, value, decay, bool(zero_debias), name)
    return result_of(write, variable)


class ExponentialMovingAverage:
    """Keeps averages of variables or tensors, in variables that it adds to their graph."""

    def __init__(
        self,
        decay: Any,
        num_updates: Any = None,
        zero_debias: bool = False,
        name: str = "ExponentialMovingAverage",
    ) -> None:
        self._decay = decay
        self._num_updates = num_updates
        self._zero_debias = zero_debias
        self._name = name
        self._store = _engine.Slots()

    @property
    def name(self) -> str:
        """What ends the names of the averages."""
        return self._name

    def _averages(self) -> Any:
        settings = self._decay, self._num_updates, bool(self._zero_debias), self._name
        return _engine.MovingAverages(self._store, *settings)

    def apply(self, var_list: Iterable[Any] | None = None) -> Operation:
        """A node that updates the averages of `var_list`, by default the trainable variables."""
        values = trainable_variables() if var_list is None else list(var_list)
        new = [v for v in values if isinstance(v, Variable) and self.average(v) is None]
        update = self._averages().apply(values)
        for variable in dict.fromkeys(new):
            variable.graph.add_to_collection(GraphKeys.MOVING_AVERAGE_VARIABLES, variable)
        return update

    def average(self, var: Any) -> Any:
        """The variable that holds the average of `var`, or None if `apply` was not given it."""
        return self._averages().average(var) if is_tensor(var) else None

    def average_name(self, var: Any) -> str:
        """The name that the average of `var` has, or would get."""
        return self._averages().average_name(var)

    def variables_to_restore(self, moving_avg_variables: Any = None) -> dict[str, Any]:
        """Checkpoint keys and variables, such that averaged variables get their averages."""
        if moving_avg_variables is None:
            moving_avg_variables = trainable_variables() + moving_average_variables()
        return self._averages().variables_to_restore(moving_avg_variables, global_variables())
