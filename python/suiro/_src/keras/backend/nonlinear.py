"""Activation functions and cross-entropies."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import as_dtype, convert_to_tensor, dtypes
from suiro._src.keras.backend.config import epsilon
from suiro._src.ops import (
    array_ops,
    basic_ops,
    cast_ops,
    clip_ops,
    indexing_ops,
    math_ops,
    nn_ops,
    reduction_ops,
    unary_ops,
)


def relu(x: Any, alpha: Any = 0.0, max_value: Any = None, threshold: Any = 0) -> Any:
    """`x` up to `max_value`, and `alpha * (x - threshold)` up to `threshold`."""
    leaks = alpha != 0.0
    if leaks and max_value is None and threshold == 0:
        return nn_ops.leaky_relu(x, alpha)
    if leaks:
        shortfall = nn_ops.relu(-x + threshold if threshold != 0 else -x)
    if threshold == 0 and max_value == 6:
        y = nn_ops.relu6(x)
    else:
        y = (
            x * cast_ops.cast(math_ops.greater(x, threshold), x.dtype)
            if threshold != 0
            else nn_ops.relu(x)
        )
        y = y if max_value is None else clip_ops.clip_by_value(y, 0.0, max_value)
    return y - convert_to_tensor(alpha, y.dtype.base_dtype) * shortfall if leaks else y


def elu(x: Any, alpha: Any = 1.0) -> Any:
    """`x` if it is positive, and otherwise `alpha * (exp(x) - 1)`."""
    y = nn_ops.elu(x)
    return y if alpha == 1 else indexing_ops.where(x > 0, y, alpha * y)


def softmax(x: Any, axis: int = -1) -> Any:
    """Exponentials that sum to one along `axis`."""
    return nn_ops.softmax(x, axis)


def softplus(x: Any) -> Any:
    """log(1 + exp(x))."""
    return nn_ops.softplus(x)


def softsign(x: Any) -> Any:
    """x / (1 + abs(x))."""
    return nn_ops.softsign(x)


def sigmoid(x: Any) -> Any:
    """1 / (1 + exp(-x))."""
    return unary_ops.sigmoid(x)


def hard_sigmoid(x: Any) -> Any:
    """0.2 * x + 0.5, limited to [0, 1]."""
    slope, middle = (
        basic_ops.constant(value, as_dtype(x.dtype).base_dtype) for value in (0.2, 0.5)
    )
    return clip_ops.clip_by_value(math_ops.add(math_ops.multiply(x, slope), middle), 0.0, 1.0)


def tanh(x: Any) -> Any:
    """The hyperbolic tangent."""
    return unary_ops.tanh(x)


def _logits(output: Any, from_logits: bool, activation: str) -> Any:
    """What the activation that gave `output` was applied to, which is more exact; or None."""
    if from_logits:
        return output
    return output.op.inputs[0] if output.op.type == activation else None


def _off_the_ends(probabilities: Any) -> Any:
    margin = basic_ops.constant(epsilon(), probabilities.dtype.base_dtype)
    return clip_ops.clip_by_value(probabilities, margin, 1.0 - margin)


def binary_crossentropy(target: Any, output: Any, from_logits: bool = False) -> Any:
    """The cross-entropy of each element."""
    output = convert_to_tensor(output)
    if (logits := _logits(output, from_logits, "Sigmoid")) is not None:
        return nn_ops.sigmoid_cross_entropy_with_logits(labels=target, logits=logits)
    output = _off_the_ends(output)
    return -(
        target * unary_ops.log(output + epsilon())
        + (1 - target) * unary_ops.log(1 - output + epsilon())
    )


def categorical_crossentropy(
    target: Any, output: Any, from_logits: bool = False, axis: int = -1
) -> Any:
    """The cross-entropy between two distributions along `axis`."""
    output = convert_to_tensor(output)
    if (logits := _logits(output, from_logits, "Softmax")) is not None:
        return nn_ops.softmax_cross_entropy_with_logits_v2(target, logits, axis)
    output = _off_the_ends(output / reduction_ops.reduce_sum(output, axis, True))
    return -reduction_ops.reduce_sum(target * unary_ops.log(output), axis)


def sparse_categorical_crossentropy(
    target: Any, output: Any, from_logits: bool = False, axis: int = -1
) -> Any:
    """The cross-entropy between numbers of classes and distributions along `axis`."""
    output = convert_to_tensor(output)
    if (logits := _logits(output, from_logits, "Softmax")) is None:
        logits = unary_ops.log(_off_the_ends(output))
    rank = logits.shape.ndims
    if rank is None and axis != -1:
        raise ValueError(f"axis={axis} needs an output whose rank is known")
    if rank is not None and axis % rank != rank - 1:
        logits = array_ops.transpose(
            logits, sorted(range(rank), key=lambda each: each == axis % rank)
        )
    labels, sizes = cast_ops.cast(target, dtypes.int64), array_ops.shape(logits)
    if rank is None or labels.shape.ndims in (None, rank - 1):
        return nn_ops.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits)
    losses = nn_ops.sparse_softmax_cross_entropy_with_logits(
        labels=array_ops.reshape(labels, [-1]), logits=array_ops.reshape(logits, [-1, sizes[-1]])
    )
    return array_ops.reshape(losses, sizes[:-1]) if rank >= 3 else losses
