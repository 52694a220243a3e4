"""tf.keras.constraints: functions that an optimizer applies to a weight after each step."""

from __future__ import annotations

from typing import Any

import numpy as np

from suiro._src.keras import backend
from suiro._src.keras.serialization import Catalog, serialize_keras_object
from suiro._src.ops import cast_ops, indexing_ops, math_ops, reduction_ops, unary_ops


def _norms(w: Any, axis: Any) -> Any:
    return backend.sqrt(reduction_ops.reduce_sum(unary_ops.square(w), axis, keepdims=True))


class Constraint:
    """The base of the constraints."""

    def __call__(self, w: Any) -> Any:
        return w

    def get_config(self) -> dict[str, Any]:
        """The constructor's arguments."""
        return {}


class MaxNorm(Constraint):
    """Keeps the norms along `axis` at most `max_value`."""

    def __init__(self, max_value: float = 2, axis: Any = 0) -> None:
        self.max_value, self.axis = max_value, axis

    def __call__(self, w: Any) -> Any:
        norms = _norms(w, self.axis)
        return w * (backend.clip(norms, 0, self.max_value) / (backend.epsilon() + norms))

    def get_config(self) -> dict[str, Any]:
        return {"max_value": self.max_value, "axis": self.axis}


class MinMaxNorm(Constraint):
    """Moves the norms along `axis` the fraction `rate` of the way into a range."""

    def __init__(
        self, min_value: float = 0.0, max_value: float = 1.0, rate: float = 1.0, axis: Any = 0
    ) -> None:
        self.min_value, self.max_value, self.rate, self.axis = min_value, max_value, rate, axis

    def __call__(self, w: Any) -> Any:
        norms = _norms(w, self.axis)
        limited = backend.clip(norms, self.min_value, self.max_value)
        return w * ((self.rate * limited + (1 - self.rate) * norms) / (backend.epsilon() + norms))

    def get_config(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("min_value", "max_value", "rate", "axis")}


class UnitNorm(Constraint):
    """Keeps the norms along `axis` at one."""

    def __init__(self, axis: Any = 0) -> None:
        self.axis = axis

    def __call__(self, w: Any) -> Any:
        return w / (backend.epsilon() + _norms(w, self.axis))

    def get_config(self) -> dict[str, Any]:
        return {"axis": self.axis}


class NonNeg(Constraint):
    """Zeroes negative weights."""

    def __call__(self, w: Any) -> Any:
        return w * cast_ops.cast(math_ops.greater_equal(w, 0.0), w.dtype)


class RadialConstraint(Constraint):
    """Gives each square ring of a Conv2D kernel one value, which is taken from its diagonal."""

    def __call__(self, w: Any) -> Any:
        if w.shape.ndims != 4 or w.shape[0] != w.shape[1]:
            raise ValueError(
                f"the weight must be a square kernel of rank 4, but has shape {w.shape}"
            )
        size = int(w.shape[0])
        distances = np.abs(2 * np.arange(size) - (size - 1)) // 2
        rings = np.maximum.outer(distances, distances)
        # As in TensorFlow, the centre takes the value before it, and an odd kernel's other rings
        # take theirs from one ring further in.
        sources = np.where(rings == 0, size // 2 - 1, size // 2 + rings - size % 2).clip(0)
        return indexing_ops.gather_nd(w, np.stack([sources, sources], -1))


_CATALOG = Catalog(
    "constraint",
    *(Constraint, MaxNorm, MinMaxNorm, NonNeg, RadialConstraint, UnitNorm),
    **dict.fromkeys(["max_norm", "maxnorm"], MaxNorm),
    **dict.fromkeys(["non_neg", "nonneg"], NonNeg),
    **dict.fromkeys(["unit_norm", "unitnorm"], UnitNorm),
    min_max_norm=MinMaxNorm,
    radial_constraint=RadialConstraint,
)
deserialize, get = _CATALOG.deserialize, _CATALOG.get


def serialize(constraint: Any) -> Any:
    """Its class's name and its config."""
    return serialize_keras_object(constraint)
