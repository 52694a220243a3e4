"""Lines up the shapes of labels, predictions and weights."""

from __future__ import annotations

from typing import Any

import suiro as tf


def _described(value: Any, role: str) -> tuple[Any, Any, Any]:
    with tf.name_scope(role) as scope:
        tensor = tf.convert_to_tensor(value, name=scope)
        return tensor, tf.shape(tensor, name="shape"), tf.rank(tensor, name="rank")


def assert_broadcastable(weights: Any, values: Any) -> Any:
    """An op that fails unless `weights` is a scalar, or has the rank of `values` and fits it."""
    with tf.name_scope(None, "assert_broadcastable", (weights, values)) as scope:
        weights, sizes, rank = _described(weights, "weights")
        values, full_sizes, full_rank = _described(values, "values")
        if weights.shape.ndims == 0:
            return tf.no_op("static_scalar_check_success")
        rule = "weights must be a scalar, or match the values in rank with sizes equal or 1:"
        if None not in (weights.shape.ndims, values.shape.ndims):
            pairs = zip(weights.shape.dims, values.shape.dims)
            fits = all(size.value == 1 or size.is_compatible_with(full) for size, full in pairs)
            if weights.shape.ndims != values.shape.ndims or not fits:
                raise ValueError(f"{rule} {weights.shape} and {values.shape}")
            if weights.shape.is_fully_defined() and values.shape.is_fully_defined():
                return tf.no_op("static_dims_check_success")
        common = tf.minimum(rank, full_rank)
        fitting = tf.equal(sizes[:common], 1) | tf.equal(sizes[:common], full_sizes[:common])
        valid = tf.equal(rank, 0) | (tf.equal(rank, full_rank) & tf.reduce_all(fitting))
        return tf.Assert(valid, [rule, sizes, full_sizes], name=scope)


def broadcast_weights(weights: Any, values: Any) -> Any:
    """`weights` in the shape and type of `values`."""
    with tf.name_scope(None, "broadcast_weights", (weights, values)) as scope:
        values = tf.convert_to_tensor(values, name="values")
        weights = tf.convert_to_tensor(weights, values.dtype.base_dtype, name="weights")
        if weights.shape.is_fully_defined() and weights.shape == values.shape:
            return weights
        with tf.control_dependencies([assert_broadcastable(weights, values)]):
            return tf.multiply(weights, tf.ones_like(values), name=scope)


def squeezed_to(x: Any, other: Any, difference: int = 0) -> Any:
    """`x` without its last axis if its rank is one more than `other`'s plus `difference`."""
    if x.shape.ndims is not None and other.shape.ndims is not None:
        return tf.squeeze(x, [-1]) if x.shape.ndims - other.shape.ndims == difference + 1 else x
    if x.shape.ndims == 0 or not x.shape[-1].is_compatible_with(1):
        return x
    one_more = tf.equal(tf.rank(x) - tf.rank(other), difference + 1)
    return tf.cond(one_more, lambda: tf.squeeze(x, [-1]), lambda: x)


def remove_squeezable_dimensions(
    labels: Any, predictions: Any, expected_rank_diff: int = 0, name: str | None = None
) -> tuple[Any, Any]:
    """Both, after dropping a last axis from the one whose rank is one more than expected."""
    with tf.name_scope(name, "remove_squeezable_dimensions", [labels, predictions]):
        predictions, labels = tf.convert_to_tensor(predictions), tf.convert_to_tensor(labels)
        predictions = squeezed_to(predictions, labels, expected_rank_diff)
        return squeezed_to(labels, predictions, -expected_rank_diff), predictions
