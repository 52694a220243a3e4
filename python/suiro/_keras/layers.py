"""tf.keras's layers: Keras's, without its reading of positional arguments as Keras 1's."""

from __future__ import annotations

import functools
from typing import Any

import keras

from suiro._keras.subclassing import Layer, StandsForKerasClass

__all__ = ["Layer"]


@functools.cache
def _with_plain_arguments(layer_class: type) -> type:
    members = {"__init__": vars(layer_class)["__init__"]._original_function, "__module__": __name__}
    return StandsForKerasClass(layer_class.__name__, (layer_class,), members)


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    found = getattr(keras.layers, name)
    if isinstance(found, type) and hasattr(vars(found).get("__init__"), "_original_function"):
        return _with_plain_arguments(found)
    return found
