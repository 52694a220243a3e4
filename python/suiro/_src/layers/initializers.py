"""tf.keras.initializers, which serve `get_variable` and `tf.layers` too, and need no Keras."""

from __future__ import annotations

from typing import Any

from suiro._src.variables import initializers
from suiro._src.variables.initializers import (
    Constant,
    GlorotNormal,
    GlorotUniform,
    Identity,
    Initializer,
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

__all__ = ["Initializer", "deserialize", "get", "serialize"]
__all__ += BY_NAME


def serialize(initializer: Any) -> dict[str, Any]:
    """Its class's name and its settings."""
    return {"class_name": type(initializer).__name__, "config": initializer.get_config()}


def deserialize(config: Any, custom_objects: Any = None) -> Any:
    """The initializer with a name, or the one that `serialize` described."""
    is_name = isinstance(config, str)
    name, settings = (config, {}) if is_name else (config["class_name"], config["config"])
    known = {**BY_NAME, **(custom_objects or {})}
    if name not in known:
        raise ValueError(f"initializer is {name!r}; it must be one of {', '.join(known)}")
    return known[name](**settings)


def get(identifier: Any) -> Any:
    """An initializer from its name or description. Anything else is returned as it is."""
    return deserialize(identifier) if isinstance(identifier, (str, dict)) else identifier
