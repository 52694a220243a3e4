"""What tf.keras's classes do differently from Keras's as they are constructed."""

from __future__ import annotations

from abc import ABCMeta
from collections.abc import Mapping
from typing import Any

import keras

import suiro as tf
from suiro._src.util.naming import snake_case


class StandsForKerasClass(ABCMeta):
    """Makes instances of Keras's own classes count as those of the classes that tf.keras has."""

    def __instancecheck__(cls, instance: Any) -> bool:
        if cls.__module__.startswith(__package__) and cls.__bases__[-1].__name__ == cls.__name__:
            return isinstance(instance, cls.__bases__[-1])
        return super().__instancecheck__(instance)


def default_name(instance: Any) -> str:
    """dense, dense_1, and so on. Once Keras has named one of the kind, it is Keras's next name."""
    kind = snake_case(type(instance).__name__)
    in_all, by_tf_keras = keras.backend.get_uid(kind), keras.backend.get_uid(f"tf.keras/{kind}")
    number = in_all - 1 if in_all == by_tf_keras else in_all
    return f"{kind}_{number}" if number else kind


def resolving(names: Mapping[str, Any]) -> Any:
    """A scope in which Keras finds these by name, unless the program has its own of that name."""
    return keras.utils.CustomObjectScope({**names, **keras.utils.get_custom_objects()})


def drop_neutral(owner: Any, options: dict[str, Any], neutral: Mapping[str, Any]) -> None:
    """Removes the options that Keras lacks, which must have the values that change nothing."""
    for name in options.keys() & neutral:
        if (value := options.pop(name)) not in (neutral[name], None):
            kind = type(owner).__name__
            raise NotImplementedError(f"suiro does not support {name}={value!r} in {kind}")


class PerSample:
    """An activity regularizer's penalty divided by the batch size. It is saved as the original."""

    def __init__(self, regularizer: Any) -> None:
        self._regularizer = regularizer

    @classmethod
    def of(cls, regularizer: Any) -> Any:
        """`regularizer` wrapped once, even if it comes from another layer."""
        return regularizer if not regularizer or type(regularizer) is cls else cls(regularizer)

    def __call__(self, activity: Any) -> Any:
        penalty = tf.convert_to_tensor(self._regularizer(activity))
        return penalty / tf.cast(tf.shape(activity)[0], penalty.dtype)

    def __getattr__(self, name: str) -> Any:
        if name == "_regularizer":  # Not set yet, in a copy.
            raise AttributeError(name)
        return getattr(self._regularizer, name)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._regularizer)
