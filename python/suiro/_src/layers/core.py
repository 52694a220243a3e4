"""Dense, dropout and flattening layers."""

from __future__ import annotations

from typing import Any

from suiro._src.keras.layers import core, noise, reshaping
from suiro._src.layers.base import Layer
from suiro._src.layers.signatures import as_function, constructor
from suiro._src.util import nest


class Dense(core.Dense, Layer):
    """`activation(inputs @ kernel + bias)`, on the last axis."""

    __init__ = constructor(core.Dense, trainable=True, name=None)


class Dropout(noise.Dropout, Layer):
    """While training, zeroes a fraction `rate` of the elements and scales up the rest."""

    __init__ = constructor(noise.Dropout, rate=0.5, name=None)

    def call(self, inputs: Any, training: Any = False) -> Any:
        return super().call(inputs, training)

    def _get_noise_shape(self, inputs: Any) -> Any:
        has_gaps = any(size is None for size in nest.flatten(self.noise_shape))
        return super()._get_noise_shape(inputs) if has_gaps else self.noise_shape


class Flatten(reshaping.Flatten, Layer):
    """Joins every axis but the first, with the channels varying fastest."""


dense = as_function(Dense, "dense")


def dropout(
    inputs: Any,
    rate: Any = 0.5,
    noise_shape: Any = None,
    seed: int | None = None,
    training: Any = False,
    name: Any = None,
) -> Any:
    """While training, zeroes a fraction `rate` of the elements and scales up the rest."""
    return Dropout(rate, noise_shape, seed, name)(inputs, training=training)


def flatten(inputs: Any, name: Any = None, data_format: str = "channels_last") -> Any:
    """Joins every axis but the first, with the channels varying fastest."""
    return Flatten(data_format, name=name)(inputs)
