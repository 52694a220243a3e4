"""Lines up the shapes of labels, predictions and weights."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import control_dependencies, convert_to_tensor, name_scope
from suiro._src.ops import array_ops, basic_ops, cond_ops, math_ops, reduction_ops
from suiro._src.ops.debug_ops import Assert


def _described(value: Any, role: str) -> tuple[Any, Any, Any]:
    with name_scope(role) as scope:
        tensor = convert_to_tensor(value, name=scope)
        return tensor, array_ops.shape(tensor, name="shape"), array_ops.rank(tensor, name="rank")


def assert_broadcastable(weights: Any, values: Any) -> Any:
    """An op that fails unless `weights` is a scalar, or has the rank of `values` and fits it."""
    with name_scope(None, "assert_broadcastable", (weights, values)) as scope:
        weights, sizes, rank = _described(weights, "weights")
        values, full_sizes, full_rank = _described(values, "values")
        if weights.shape.ndims == 0:
            return basic_ops.no_op("static_scalar_check_success")
        rule = "weights must be a scalar, or match the values in rank with sizes equal or 1:"
        if None not in (weights.shape.ndims, values.shape.ndims):
            pairs = zip(weights.shape.dims, values.shape.dims)
            fits = all(size.value == 1 or size.is_compatible_with(full) for size, full in pairs)
            if weights.shape.ndims != values.shape.ndims or not fits:
                raise ValueError(f"{rule} {weights.shape} and {values.shape}")
            if weights.shape.is_fully_defined() and values.shape.is_fully_defined():
                return basic_ops.no_op("static_dims_check_success")
        common = math_ops.minimum(rank, full_rank)
        fitting = math_ops.equal(sizes[:common], 1) | math_ops.equal(
            sizes[:common], full_sizes[:common]
        )
        valid = math_ops.equal(rank, 0) | (
            math_ops.equal(rank, full_rank) & reduction_ops.reduce_all(fitting)
        )
        return Assert(valid, [rule, sizes, full_sizes], name=scope)


def broadcast_weights(weights: Any, values: Any) -> Any:
    """`weights` in the shape and type of `values`."""
    with name_scope(None, "broadcast_weights", (weights, values)) as scope:
        values = convert_to_tensor(values, name="values")
        weights = convert_to_tensor(weights, values.dtype.base_dtype, name="weights")
        if weights.shape.is_fully_defined() and weights.shape == values.shape:
            return weights
        with control_dependencies([assert_broadcastable(weights, values)]):
            return math_ops.multiply(weights, array_ops.ones_like(values), name=scope)


def squeezed_to(x: Any, other: Any, difference: int = 0) -> Any:
    """`x` without its last axis if its rank is one more than `other`'s plus `difference`."""
    if x.shape.ndims is not None and other.shape.ndims is not None:
        return (
            array_ops.squeeze(x, [-1]) if x.shape.ndims - other.shape.ndims == difference + 1 else x
        )
    if x.shape.ndims == 0 or not x.shape[-1].is_compatible_with(1):
        return x
    one_more = math_ops.equal(array_ops.rank(x) - array_ops.rank(other), difference + 1)
    return cond_ops.cond(one_more, lambda: array_ops.squeeze(x, [-1]), lambda: x)


def remove_squeezable_dimensions(
    labels: Any, predictions: Any, expected_rank_diff: int = 0, name: str | None = None
) -> tuple[Any, Any]:
    """Both, after dropping a last axis from the one whose rank is one more than expected."""
    with name_scope(name, "remove_squeezable_dimensions", [labels, predictions]):
        predictions, labels = convert_to_tensor(predictions), convert_to_tensor(labels)
        predictions = squeezed_to(predictions, labels, expected_rank_diff)
        return squeezed_to(labels, predictions, -expected_rank_diff), predictions
