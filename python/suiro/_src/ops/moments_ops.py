"""Moments of weighted or partial data, and the likelihood of counts."""

from __future__ import annotations

import math
from typing import Any

from suiro._src.framework import Tensor, convert_to_tensor, dtypes, name_scope
from suiro._src.ops import array_ops, cast_ops, indexing_ops, math_ops, reduction_ops, unary_ops
from suiro._src.ops.arguments import either


def sufficient_statistics(
    x: Any,
    axes: Any,
    shift: Any = None,
    keep_dims: bool | None = None,
    name: str | None = None,
    keepdims: bool | None = None,
) -> tuple[Tensor, Tensor, Tensor, Any]:
    """The count, the sum and the sum of squares of `x - shift` along `axes`, and the shift."""
    keep = bool(either(keep_dims=keep_dims, keepdims=keepdims))
    with name_scope(name, "sufficient_statistics", [x, shift]):
        x = convert_to_tensor(x, name="x")
        axes = sorted(set(axes))
        sizes = array_ops.stack([array_ops.shape(x)[axis] for axis in axes])
        count = reduction_ops.reduce_prod(cast_ops.cast(sizes, x.dtype), name="count")
        if shift is not None:
            shift = convert_to_tensor(shift, x.dtype.base_dtype, "shift")
            x = x - shift
        return (
            count,
            reduction_ops.reduce_sum(x, axes, keep),
            reduction_ops.reduce_sum(unary_ops.square(x), axes, keep),
            shift,
        )


def normalize_moments(
    counts: Any, mean_ss: Any, variance_ss: Any, shift: Any, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """The mean and the variance that sufficient statistics give."""
    with name_scope(name, "normalize", [counts, mean_ss, variance_ss, shift]):
        share = unary_ops.reciprocal(counts)
        mean = math_ops.multiply(mean_ss, share)
        variance = math_ops.multiply(variance_ss, share) - unary_ops.square(mean)
        return mean if shift is None else mean + shift, variance


def weighted_moments(
    x: Any,
    axes: Any,
    frequency_weights: Any,
    name: str | None = None,
    keep_dims: bool | None = None,
    keepdims: bool | None = None,
) -> tuple[Tensor, Tensor]:
    """The mean and the variance along `axes`, where each value occurs as often as its weight."""
    with name_scope(name, "weighted_moments", [x, frequency_weights, axes]):
        given = convert_to_tensor(x, name="x")
        x = cast_ops.cast(given, dtypes.float32) if given.dtype == dtypes.float16 else given
        weights = cast_ops.cast(frequency_weights, x.dtype) + array_ops.zeros_like(x)
        total = reduction_ops.reduce_sum(weights, axes, True)
        mean = reduction_ops.reduce_sum(weights * x, axes, True) / total
        variance = (
            reduction_ops.reduce_sum(weights * math_ops.squared_difference(x, mean), axes, True)
            / total
        )
        if not either(keep_dims=keep_dims, keepdims=keepdims):
            mean, variance = array_ops.squeeze(mean, axes), array_ops.squeeze(variance, axes)
        return cast_ops.cast(mean, given.dtype), cast_ops.cast(variance, given.dtype)


def log_poisson_loss(
    targets: Any, log_input: Any, compute_full_loss: bool = False, name: str | None = None
) -> Tensor:
    """The negative log-likelihood of counts. The full loss has Stirling's log(targets!) too."""
    with name_scope(name, "log_poisson_loss", [log_input, targets]):
        log_input = convert_to_tensor(log_input, name="log_input")
        counts = convert_to_tensor(targets, log_input.dtype.base_dtype, "targets")
        counts.shape.assert_is_compatible_with(log_input.shape)
        loss = unary_ops.exp(log_input) - log_input * counts
        if not compute_full_loss:
            return loss
        stirling = counts * unary_ops.log(counts) - counts + 0.5 * unary_ops.log(math.tau * counts)
        return loss + indexing_ops.where(
            (counts >= 0) & (counts <= 1), array_ops.zeros_like(counts), stirling
        )
