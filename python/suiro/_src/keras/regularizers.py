"""tf.keras.regularizers: penalties on weights or outputs."""

from __future__ import annotations

from typing import Any

from suiro._src.keras import backend
from suiro._src.keras.serialization import Catalog, serialize_keras_object
from suiro._src.ops import reduction_ops, unary_ops


class Regularizer:
    """The base of the regularizers, which give a scalar loss for a tensor."""

    def __call__(self, x: Any) -> Any:
        return 0.0

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Any:
        """The regularizer that `get_config` described."""
        return cls(**config)


class L1L2(Regularizer):
    """`l1` times the sum of magnitudes, plus `l2` times the sum of squares."""

    def __init__(self, l1: float = 0.0, l2: float = 0.0) -> None:
        self.l1 = backend.cast_to_floatx(l1)
        self.l2 = backend.cast_to_floatx(l2)

    def __call__(self, x: Any) -> Any:
        if not self.l1 and not self.l2:
            return backend.constant(0.0)
        penalty: Any = 0.0
        for factor, size in ((self.l1, unary_ops.abs), (self.l2, unary_ops.square)):
            if factor:
                penalty += factor * reduction_ops.reduce_sum(size(x))
        return penalty

    def get_config(self) -> dict[str, float]:
        return {"l1": float(self.l1), "l2": float(self.l2)}


def l1(l: float = 0.01) -> L1L2:  # noqa: E741
    """Penalises the sum of magnitudes."""
    return L1L2(l1=l)


def l2(l: float = 0.01) -> L1L2:  # noqa: E741
    """Penalises the sum of squares."""
    return L1L2(l2=l)


def l1_l2(l1: float = 0.01, l2: float = 0.01) -> L1L2:
    """Penalises both."""
    return L1L2(l1, l2)


# TensorFlow 2 saves L1 and L2 as classes of their own.
_CATALOG = Catalog("regularizer", L1L2, Regularizer, l1, l2, l1_l2, L1=L1L2, L2=L1L2)
deserialize = _CATALOG.deserialize


def serialize(regularizer: Any) -> Any:
    """Its class's name and its config."""
    return serialize_keras_object(regularizer)


def get(identifier: Any) -> Any:
    """A regularizer from a name, a config or a callable; None for None."""
    if identifier in ("l1", "l2", "l1_l2"):
        identifier = {"class_name": identifier, "config": {}}
    return _CATALOG.get(identifier)
