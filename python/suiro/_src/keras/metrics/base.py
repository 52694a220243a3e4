"""The base of the metrics."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from suiro._src.framework import as_dtype, control_dependencies, init_scope, is_tensor
from suiro._src.keras import backend
from suiro._src.keras.engine import calling, effects
from suiro._src.keras.engine.base_layer import Layer
from suiro._src.ops import basic_ops
from suiro._src.util import nest
from suiro._src.variables.variable import VariableAggregation, VariableSynchronization


def _outermost(name: str, method: Any, around: Callable[..., Any]) -> Callable[..., Any]:
    """`method` inside `around`, except when an override calls it through super()."""

    @functools.wraps(method)
    def wrapper(self: Any, *args: Any, **kwargs: Any) -> Any:
        call = functools.partial(calling.converted(method.__get__(self)), *args, **kwargs)
        return around(self, call) if getattr(type(self), name) is wrapper else call()

    return wrapper


def _recording_update(metric: Metric, update_state: Callable[[], Any]) -> Any:
    """A program's own `update_state` need not return its writes, so they are looked for."""
    if type(metric).update_state.__module__.startswith("suiro."):
        update = update_state()
    else:
        returned, writes = effects.with_effects(update_state)
        initializers = {variable.initializer for variable in metric.variables}
        kept = [op for op in writes if op not in initializers]
        update = basic_ops.group(*kept, *filter(is_tensor, nest.flatten(returned)))
    metric.add_update(update)
    return update


def _recording_result(metric: Metric, result: Callable[[], Any]) -> Any:
    metric._call_result = basic_ops.identity(result())
    return metric._call_result


class Metric(Layer):
    """A value accumulated over batches. A subclass defines `update_state` and `result`."""

    # Its latest result, which it has only once there is one.
    _call_result: Any

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        for name, around in (("update_state", _recording_update), ("result", _recording_result)):
            if name in vars(cls) or not hasattr(getattr(cls, name), "__wrapped__"):
                setattr(cls, name, _outermost(name, getattr(cls, name), around))

    def __init__(self, name: str | None = None, dtype: Any = None, **kwargs: Any) -> None:
        super().__init__(name=name, dtype=as_dtype(dtype or backend.floatx()).name, **kwargs)
        self.stateful = True
        self.built = True

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """The result once this batch has been added."""
        update = self.update_state(*args, **kwargs)
        with control_dependencies([update]):
            result = self.result()
        result._metric_obj = self
        return result

    def update_state(self, *args: Any, **kwargs: Any) -> Any:
        """An op that adds a batch."""
        raise NotImplementedError(f"{type(self).__name__} must define update_state")

    def result(self) -> Any:
        """The value so far."""
        raise NotImplementedError(f"{type(self).__name__} must define result")

    def reset_states(self) -> None:
        """Zeroes its variables, in Keras's session."""
        backend.batch_set_value([(v, np.zeros(v.shape.as_list())) for v in self.variables])

    def add_weight(  # type: ignore[override]
        self,
        name: str,
        shape: Any = (),
        aggregation: Any = VariableAggregation.SUM,
        synchronization: Any = VariableSynchronization.ON_READ,
        initializer: Any = None,
        dtype: Any = None,
    ) -> Any:
        """A variable of its state, which is in no collection and is not trained."""
        return super().add_weight(
            name=name,
            shape=shape,
            dtype=dtype or self.dtype,
            trainable=False,
            initializer=initializer,
            collections=[],
            synchronization=synchronization,
            aggregation=aggregation,
        )

    def get_config(self) -> dict[str, Any]:
        return {"name": self.name, "dtype": self.dtype}


def clone_metric(metric: Any) -> Any:
    """A Metric like this one with variables of its own; anything else as it is."""
    if not isinstance(metric, Metric):
        return metric
    with init_scope():
        return type(metric).from_config(metric.get_config())


def clone_metrics(metrics: Any) -> Any:
    """`clone_metric` of each in a nest."""
    return nest.map_structure(clone_metric, metrics)
