"""Whether each prediction is right, as a number."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import convert_to_tensor, dtypes
from suiro._src.keras.backend import floatx
from suiro._src.ops import array_ops, cast_ops, indexing_ops, math_ops, reduction_ops


def _class_numbers(y_true: Any, y_pred: Any) -> Any:
    """The labels without the last axis of size one that Keras gives them."""
    y_true, rank = convert_to_tensor(y_true), convert_to_tensor(y_pred).shape.ndims
    return (
        array_ops.squeeze(y_true, [-1])
        if rank is not None and y_true.shape.ndims == rank
        else y_true
    )


def accuracy(y_true: Any, y_pred: Any) -> Any:
    """Whether each element equals its label."""
    y_true, y_pred = convert_to_tensor(y_true), convert_to_tensor(y_pred)
    y_pred.shape.assert_is_compatible_with(y_true.shape)
    return cast_ops.cast(math_ops.equal(y_true, cast_ops.cast(y_pred, y_true.dtype)), floatx())


def binary_accuracy(y_true: Any, y_pred: Any, threshold: Any = 0.5) -> Any:
    """The fraction of the last axis that is on the right side of `threshold`."""
    y_pred = convert_to_tensor(y_pred)
    guesses = cast_ops.cast(y_pred > cast_ops.cast(threshold, y_pred.dtype), y_pred.dtype)
    return reduction_ops.reduce_mean(
        cast_ops.cast(math_ops.equal(cast_ops.cast(y_true, y_pred.dtype), guesses), floatx()), -1
    )


def categorical_accuracy(y_true: Any, y_pred: Any) -> Any:
    """Whether the top class is that of the one-hot label."""
    return cast_ops.cast(
        math_ops.equal(reduction_ops.argmax(y_true, -1), reduction_ops.argmax(y_pred, -1)), floatx()
    )


def sparse_categorical_accuracy(y_true: Any, y_pred: Any) -> Any:
    """Whether the top class is the label."""
    labels = _class_numbers(y_true, y_pred)
    return cast_ops.cast(
        math_ops.equal(labels, cast_ops.cast(reduction_ops.argmax(y_pred, -1), labels.dtype)),
        floatx(),
    )


def top_k_categorical_accuracy(y_true: Any, y_pred: Any, k: int = 5) -> Any:
    """Whether the class of the one-hot label is among the top `k`."""
    return cast_ops.cast(
        indexing_ops.in_top_k(y_pred, reduction_ops.argmax(y_true, -1), k), floatx()
    )


def sparse_top_k_categorical_accuracy(y_true: Any, y_pred: Any, k: int = 5) -> Any:
    """Whether the label is among the top `k` classes."""
    labels = cast_ops.cast(_class_numbers(y_true, y_pred), dtypes.int32)
    return cast_ops.cast(indexing_ops.in_top_k(y_pred, labels, k), floatx())
