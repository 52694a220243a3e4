"""Losses by name."""

from __future__ import annotations

from typing import Any

from suiro._src.keras.losses import classes, functions
from suiro._src.keras.serialization import Catalog, defined_in, serialize_keras_object
from suiro._src.losses import losses

LABEL_DTYPES_FOR_LOSSES = dict.fromkeys(
    [losses.sparse_softmax_cross_entropy, functions.sparse_categorical_crossentropy], "int32"
)

_CATALOG = Catalog("loss function", **defined_in(classes, functions))
get = _CATALOG.get


def serialize(loss: Any) -> Any:
    """A function's name, or an object's class name and config."""
    return serialize_keras_object(loss)


def deserialize(name: Any, custom_objects: Any = None) -> Any:
    """The loss with this name or config."""
    return _CATALOG.deserialize(name, custom_objects)


def is_categorical_crossentropy(loss: Any) -> bool:
    """Whether it is that loss, in any of its forms."""
    function = loss.fn if isinstance(loss, classes.LossFunctionWrapper) else loss
    return getattr(function, "__name__", function) == "categorical_crossentropy"
