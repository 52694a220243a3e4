"""Loads standalone Keras 2.2.4, with suiro as its backend, to serve as `tf.keras`."""

from __future__ import annotations

import collections
import contextlib
import functools
import io
import os
from importlib import import_module
from types import ModuleType
from typing import Any

import suiro

_CURE = "tf.keras is served by Keras 2.2.4: pip install 'suiro[keras]'"


def module(path: str) -> ModuleType:
    """A module that needs Keras to be loaded."""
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
    if not hasattr(collections, "Iterable"):
        raise AttributeError("Keras 2.2.4 needs the old names that `suiro run` restores")
    suiro.replace_tensorflow()
    os.environ["KERAS_BACKEND"] = "tensorflow"
    with contextlib.redirect_stderr(io.StringIO()):  # It announces its backend.
        keras: Any = import_module("keras")
    repair(keras)
    import_module("suiro._src.old_keras.additions").add_to(keras)


@functools.cache
def repair(keras: Any) -> None:
    """Adapts Keras to a Session written in C++, and to today's h5py."""
    backend = keras.backend.tensorflow_backend
    usual = backend.has_arg

    def has_arg(function: Any, name: str, accept_all: bool = False) -> bool:
        if function is suiro.Session.run:
            return name in ("options", "run_metadata")
        return usual(function, name, accept_all)

    backend.has_arg = has_arg
    backend.variable = keras.backend.variable = _constrained_at_once(backend, backend.variable)
    if keras.utils.io_utils.h5py is not None:
        _let_strings_be_decoded(keras.utils.io_utils.h5py.AttributeManager)


def _constrained_at_once(backend: Any, usual: Any) -> Any:
    """Keras attaches a constraint afterwards, too late for tf.train's optimizers to learn of it."""

    def variable(value: Any, dtype: Any = None, name: Any = None, constraint: Any = None) -> Any:
        if constraint is None:
            return usual(value, dtype, name)
        dtype = dtype or backend.floatx()
        made: Any = suiro.Variable(value, dtype=dtype, name=name, constraint=constraint)
        made._keras_shape, made._uses_learning_phase = backend.int_shape(made), False
        return made

    return variable


class _Decodable(str):
    def decode(self, encoding: str = "utf-8") -> str:
        return str(self)


def _let_strings_be_decoded(attributes: Any) -> None:
    """Keras decodes the strings in a saved model, which h5py 3 has decoded already."""
    usual = attributes.__getitem__

    def get(self: Any, name: str) -> Any:
        value = usual(self, name)
        if name.startswith(("layer_names", "weight_names")):
            return [each.encode() if isinstance(each, str) else each for each in value]
        return _Decodable(value) if isinstance(value, str) else value

    attributes.__getitem__ = get
