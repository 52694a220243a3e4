"""Loads standalone Keras 2.2.4, with suiro as its backend, to serve as `tf.keras`."""

from __future__ import annotations

import contextlib
import functools
import io
import os
from importlib import import_module
from types import ModuleType
from typing import Any

import suiro
from suiro._revive.functions import accept_keyword, let_keras_decode

_CURE = "tf.keras is served by Keras 2.2.4: pip install 'suiro[keras]'"


def module(path: str) -> ModuleType:
    """One of Keras's modules."""
    _load()
    return import_module(path)


@functools.cache
def _load() -> None:
    from importlib.metadata import PackageNotFoundError, version

    try:
        found = version("keras")
    except PackageNotFoundError:
        raise AttributeError(_CURE) from None
    if not found.startswith("2.2."):
        raise AttributeError(f"{_CURE}, in place of Keras {found}")
    suiro.replace_tensorflow()
    os.environ["KERAS_BACKEND"] = "tensorflow"
    with contextlib.redirect_stderr(io.StringIO()):  # It announces its backend.
        keras: Any = import_module("keras")
    let_keras_decode(keras.utils.io_utils)
    _add_what_tensorflow_did(keras)


def _add_what_tensorflow_did(keras: Any) -> None:
    def add_variable(
        layer: Any,
        name: str,
        shape: Any,
        dtype: Any = None,
        initializer: Any = None,
        **options: Any,
    ) -> Any:
        sizes = tuple(int(size) for size in shape)
        return layer.add_weight(name, sizes, dtype, initializer or "glorot_uniform", **options)

    keras.layers.Layer.add_variable = add_variable
    for name in ("SGD", "RMSprop", "Adagrad", "Adadelta", "Adam", "Adamax", "Nadam"):
        accept_keyword(getattr(keras.optimizers, name), "learning_rate", "lr")
