"""tf.keras.activations."""

from __future__ import annotations

from typing import Any

from suiro._src.keras.backend import elu, hard_sigmoid, relu, sigmoid, softplus, softsign, tanh
from suiro._src.keras.serialization import Catalog, serialize_keras_object
from suiro._src.ops import nn_ops, reduction_ops, unary_ops

_SELU_ALPHA, _SELU_SCALE = 1.6732632423543772, 1.0507009873554805


def linear(x: Any) -> Any:
    """`x` itself."""
    return x


def exponential(x: Any) -> Any:
    """exp(x)."""
    return unary_ops.exp(x)


def selu(x: Any) -> Any:
    """The scaled `elu` that keeps a mean of zero and a variance of one."""
    return _SELU_SCALE * elu(x, _SELU_ALPHA)


def softmax(x: Any, axis: Any = -1) -> Any:
    """Exponentials that sum to one along `axis`, for a batch."""
    rank = x.shape.ndims
    if rank is not None and rank < 2:
        raise ValueError(f"Cannot apply softmax to a tensor that is 1D, such as {x}")
    if rank == 2 and isinstance(axis, int):
        return nn_ops.softmax(x, axis)
    weights = unary_ops.exp(x - reduction_ops.reduce_max(x, axis, keepdims=True))
    return weights / reduction_ops.reduce_sum(weights, axis, keepdims=True)


_CATALOG = Catalog(
    "activation function",
    *(
        elu,
        exponential,
        hard_sigmoid,
        linear,
        relu,
        selu,
        sigmoid,
        softmax,
        softplus,
        softsign,
        tanh,
    ),
)


def serialize(activation: Any) -> Any:
    """A function's name, or a layer's class name and config."""
    return serialize_keras_object(activation)


def deserialize(name: Any, custom_objects: Any = None) -> Any:
    """The activation with this name."""
    return _CATALOG.deserialize(name, custom_objects)


def get(identifier: Any) -> Any:
    """An activation from a name, a layer's config or a callable; `linear` for None."""
    if isinstance(identifier, dict):
        from suiro._src.keras.layers.serialization import deserialize as deserialize_layer

        return deserialize_layer(identifier)
    if not (identifier is None or isinstance(identifier, str) or callable(identifier)):
        raise TypeError(f"Could not interpret activation function identifier: {identifier!r}")
    return linear if identifier is None else _CATALOG.get(identifier)
