"""What the built-in layers share: their configs, and the options of their weights."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any

from suiro._src.keras import activations, constraints, initializers, regularizers
from suiro._src.keras.engine.base_layer import Layer

# An argument whose name ends in one of these may be given by name, and is saved by name.
_FAMILIES: dict[str, Any] = {
    "activation": activations,
    "initializer": initializers,
    "regularizer": regularizers,
    "constraint": constraints,
}


@functools.cache
def _family(argument: str) -> Any:
    return _FAMILIES.get(argument.rpartition("_")[2])


def build_inner(layer: Any, input_shape: Any, dtype: str | None) -> None:
    """Builds a wrapped layer or a cell, which computes in the `dtype` of the layer around it."""
    if isinstance(layer, Layer) and not layer.built:
        if layer.dtype is None and dtype in ("float16", "float64"):
            layer._dtype = dtype
        layer.build(input_shape)
        layer.built = True


class BuiltinLayer(Layer):
    """A layer whose config is its `_settings` and whatever it gave to `_keep_options`."""

    activation: Callable[..., Any]
    _settings: tuple[str, ...] = ()
    _options: tuple[str, ...] = ()

    def get_config(self) -> dict[str, Any]:
        config = super().get_config()
        config.update((name, getattr(self, name)) for name in self._settings)
        for name in self._options:
            value = getattr(self, name)
            config[name] = None if value is None else _family(name).serialize(value)
        return config

    def _keep_options(self, arguments: Mapping[str, Any]) -> None:
        """Keeps the activations, initializers, regularizers and constraints among `arguments`."""
        options = {name: value for name, value in arguments.items() if _family(name)}
        for name, value in options.items():
            setattr(self, name, _family(name).get(value))
        self._options = tuple({**dict.fromkeys(self._options), **options})

    def _add(self, name: str, shape: Any, prefix: str = "", **options: Any) -> Any:
        """Adds a weight with the initializer, regularizer and constraint that are named for it."""
        for kind in ("initializer", "regularizer", "constraint"):
            options.setdefault(kind, getattr(self, f"{prefix or name}_{kind}", None))
        return self.add_weight(name, shape, **options)


class ShapePreservingLayer(BuiltinLayer):
    """A layer whose output has its input's shape and mask."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.supports_masking = True

    def compute_output_shape(self, input_shape: Any) -> Any:
        return input_shape
