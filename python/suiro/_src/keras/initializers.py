"""tf.keras.initializers, which serve `get_variable` and `tf.layers` too."""

from __future__ import annotations

from typing import Any

from suiro._src.keras.serialization import Catalog, serialize_keras_object
from suiro._src.variables import initializers
from suiro._src.variables.initializers import (
    Constant,
    GlorotNormal,
    GlorotUniform,
    Identity,
    Initializer,  # noqa: F401 (tf.keras.initializers has it too)
    Ones,
    Orthogonal,
    VarianceScaling,
    Zeros,
    he_normal,
    he_uniform,
    lecun_normal,
    lecun_uniform,
)


class RandomUniform(initializers.RandomUniform):
    """Uniform in [minval, maxval)."""

    def __init__(
        self, minval: Any = -0.05, maxval: Any = 0.05, seed: Any = None, dtype: Any = "float32"
    ) -> None:
        super().__init__(minval, maxval, seed, dtype)


class _Narrow(initializers._Normal):
    def __init__(
        self, mean: Any = 0.0, stddev: Any = 0.05, seed: Any = None, dtype: Any = "float32"
    ) -> None:
        super().__init__(mean, stddev, seed, dtype)


class RandomNormal(_Narrow, initializers.RandomNormal):
    """Normal."""


class TruncatedNormal(_Narrow, initializers.TruncatedNormal):
    """Normal, within two standard deviations of the mean."""


BY_NAME: dict[str, Any] = {
    **{each.__name__: each for each in (he_normal, he_uniform, lecun_normal, lecun_uniform)},
    **{
        name: kind
        for kind, aliases in {
            Constant: "constant",
            GlorotNormal: "glorot_normal",
            GlorotUniform: "glorot_uniform",
            Identity: "identity",
            Ones: "ones one",
            Orthogonal: "orthogonal",
            RandomNormal: "random_normal normal",
            RandomUniform: "random_uniform uniform",
            TruncatedNormal: "truncated_normal",
            VarianceScaling: "",
            Zeros: "zeros zero",
        }.items()
        for name in (kind.__name__, *aliases.split())
    },
}
globals().update(BY_NAME)


_CATALOG = Catalog("initializer", **BY_NAME)


def serialize(initializer: Any) -> Any:
    """Its class's name and its settings, or a function's name."""
    return serialize_keras_object(initializer)


def deserialize(config: Any, custom_objects: Any = None) -> Any:
    """The initializer with a name, or the one that `serialize` described."""
    found = _CATALOG.deserialize(config, custom_objects)
    return found() if found in (he_normal, he_uniform, lecun_normal, lecun_uniform) else found


def get(identifier: Any) -> Any:
    """An initializer from its name or description. A callable or a value is given back."""
    if isinstance(identifier, (str, dict)):
        return deserialize(identifier)
    return identifier if hasattr(identifier, "shape") else _CATALOG.get(identifier)
