"""Metrics by name."""

from __future__ import annotations

from typing import Any

from suiro._src.keras.losses import functions
from suiro._src.keras.metrics import accuracies, confusion, function_means, means
from suiro._src.keras.serialization import Catalog, defined_in, serialize_keras_object

_CATALOG = Catalog(
    "metric function", **defined_in(accuracies, confusion, function_means, functions, means)
)
deserialize = _CATALOG.deserialize


def serialize(metric: Any) -> Any:
    """A function's name, or an object's class name and config."""
    return serialize_keras_object(metric)


def get(identifier: Any) -> Any:
    """A metric from a name, a config or a callable."""
    if identifier is None:
        raise ValueError("Could not interpret metric function identifier: None")
    return _CATALOG.get(identifier)
