"""Opens saved models with tf.keras's classes, whichever Keras saved them."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import keras

from suiro._src.keras import initializers
from suiro._src.old_keras import layers, optimizers
from suiro._src.old_keras.construction import resolving
from suiro._src.old_keras.subclassing import Model, Sequential

__all__ = ["Model", "Sequential", "load_model", "model_from_config", "model_from_json"]


def _with_own_classes(load: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(load)
    def function(*args: Any, **kwargs: Any) -> Any:
        models = {"Functional": Model, "Model": Model, "Sequential": Sequential}
        with resolving(layers.by_name() | models | initializers.BY_NAME | optimizers.BY_NAME):
            return load(*args, **kwargs)

    return function


load_model = _with_own_classes(keras.models.load_model)
model_from_config = _with_own_classes(keras.models.model_from_config)
model_from_json = _with_own_classes(keras.models.model_from_json)
