"""The loss of each example, reduced over the last axis."""

from __future__ import annotations

import math
from typing import Any

from suiro._src.framework import convert_to_tensor, is_tensor
from suiro._src.keras import backend
from suiro._src.ops import (
    array_ops,
    cast_ops,
    indexing_ops,
    math_ops,
    nn_ops,
    reduction_ops,
    unary_ops,
)


def _operands(y_true: Any, y_pred: Any) -> tuple[Any, Any]:
    y_pred = convert_to_tensor(y_pred)
    return cast_ops.cast(y_true, y_pred.dtype), y_pred


def mean_squared_error(y_true: Any, y_pred: Any) -> Any:
    """The mean of the squared errors."""
    y_true, y_pred = _operands(y_true, y_pred)
    return reduction_ops.reduce_mean(math_ops.squared_difference(y_pred, y_true), -1)


def mean_absolute_error(y_true: Any, y_pred: Any) -> Any:
    """The mean of the absolute errors."""
    y_true, y_pred = _operands(y_true, y_pred)
    return reduction_ops.reduce_mean(unary_ops.abs(y_pred - y_true), -1)


def mean_absolute_percentage_error(y_true: Any, y_pred: Any) -> Any:
    """The mean of the absolute errors, as percentages of the true values."""
    y_true, y_pred = _operands(y_true, y_pred)
    sizes = math_ops.maximum(unary_ops.abs(y_true), backend.epsilon())
    return 100.0 * reduction_ops.reduce_mean(unary_ops.abs((y_true - y_pred) / sizes), -1)


def mean_squared_logarithmic_error(y_true: Any, y_pred: Any) -> Any:
    """The mean squared error of log(1 + y)."""
    logs = (
        unary_ops.log(math_ops.maximum(y, backend.epsilon()) + 1.0)
        for y in _operands(y_true, y_pred)
    )
    return mean_squared_error(*logs)


def _margin_shortfalls(y_true: Any, y_pred: Any) -> Any:
    y_true, y_pred = _operands(y_true, y_pred)
    is_binary = reduction_ops.reduce_all(math_ops.equal(y_true, 0) | math_ops.equal(y_true, 1))
    signs = indexing_ops.where_v2(is_binary, 2.0 * y_true - 1.0, y_true)
    return math_ops.maximum(1.0 - signs * y_pred, 0.0)


def hinge(y_true: Any, y_pred: Any) -> Any:
    """The mean of max(1 - y_true * y_pred, 0). Labels of 0 and 1 count as -1 and 1."""
    return reduction_ops.reduce_mean(_margin_shortfalls(y_true, y_pred), -1)


def squared_hinge(y_true: Any, y_pred: Any) -> Any:
    """`hinge` with its terms squared."""
    return reduction_ops.reduce_mean(unary_ops.square(_margin_shortfalls(y_true, y_pred)), -1)


def categorical_hinge(y_true: Any, y_pred: Any) -> Any:
    """By how much the true class's score fails to lead all others by one."""
    y_true, y_pred = _operands(y_true, y_pred)
    right, rival = (
        reduction_ops.reduce_sum(y_true * y_pred, -1),
        reduction_ops.reduce_max((1.0 - y_true) * y_pred, -1),
    )
    return math_ops.maximum(array_ops.zeros([], y_pred.dtype.base_dtype), rival - right + 1.0)


def huber_loss(y_true: Any, y_pred: Any, delta: Any = 1.0) -> Any:
    """For each element: half the squared error up to `delta`, and linear beyond."""
    error = unary_ops.abs(
        cast_ops.cast(y_pred, backend.floatx()) - cast_ops.cast(y_true, backend.floatx())
    )
    near = math_ops.minimum(error, delta)
    return 0.5 * (near * near) + delta * (error - near)


def logcosh(y_true: Any, y_pred: Any) -> Any:
    """The mean of log(cosh(error))."""
    y_true, y_pred = _operands(y_true, y_pred)
    error = y_pred - y_true
    return reduction_ops.reduce_mean(error + nn_ops.softplus(-2.0 * error) - math.log(2.0), -1)


def _smoothed(labels: Any, smoothing: Any, classes: Any) -> Any:
    smoothing = cast_ops.cast(smoothing, labels.dtype) if is_tensor(smoothing) else float(smoothing)
    return labels * (1.0 - smoothing) + smoothing / cast_ops.cast(classes, labels.dtype)


def binary_crossentropy(
    y_true: Any, y_pred: Any, from_logits: bool = False, label_smoothing: Any = 0
) -> Any:
    """The mean cross-entropy of independent labels."""
    y_true, y_pred = _operands(y_true, y_pred)
    if is_tensor(label_smoothing) or label_smoothing:
        y_true = _smoothed(y_true, label_smoothing, 2)
    y_pred.graph._seed_offset += 1  # TensorFlow makes a constant of the smoothing.
    return reduction_ops.reduce_mean(backend.binary_crossentropy(y_true, y_pred, from_logits), -1)


def categorical_crossentropy(
    y_true: Any, y_pred: Any, from_logits: bool = False, label_smoothing: Any = 0
) -> Any:
    """The cross-entropy with one-hot labels."""
    y_true, y_pred = _operands(y_true, y_pred)
    if is_tensor(label_smoothing) or label_smoothing:
        y_true = _smoothed(y_true, label_smoothing, array_ops.shape(y_true)[1])
    y_pred.graph._seed_offset += 1
    return backend.categorical_crossentropy(y_true, y_pred, from_logits)


def sparse_categorical_crossentropy(
    y_true: Any, y_pred: Any, from_logits: bool = False, axis: int = -1
) -> Any:
    """The cross-entropy with labels that are numbers of classes."""
    return backend.sparse_categorical_crossentropy(y_true, y_pred, from_logits, axis)


def kullback_leibler_divergence(y_true: Any, y_pred: Any) -> Any:
    """The sum of y_true * log(y_true / y_pred)."""
    y_true, y_pred = (backend.clip(y, backend.epsilon(), 1) for y in _operands(y_true, y_pred))
    return reduction_ops.reduce_sum(y_true * unary_ops.log(y_true / y_pred), -1)


def poisson(y_true: Any, y_pred: Any) -> Any:
    """The mean of y_pred - y_true * log(y_pred)."""
    y_true, y_pred = _operands(y_true, y_pred)
    return reduction_ops.reduce_mean(
        y_pred - y_true * unary_ops.log(y_pred + backend.epsilon()), -1
    )


def cosine_proximity(y_true: Any, y_pred: Any, axis: int = -1) -> Any:
    """The cosine of the angle between the two. As in TensorFlow 1.15, it is not negated."""
    y_true, y_pred = (reduction_ops.l2_normalize(y, axis) for y in _operands(y_true, y_pred))
    return reduction_ops.reduce_sum(y_true * y_pred, axis)


mse = MSE = mean_squared_error
mae = MAE = mean_absolute_error
mape = MAPE = mean_absolute_percentage_error
msle = MSLE = mean_squared_logarithmic_error
kld = KLD = kullback_leibler_divergence
cosine = cosine_similarity = cosine_proximity
