"""Batch normalisation."""

from __future__ import annotations

from typing import Any

from suiro._src.keras.backend.values import ndim
from suiro._src.ops import array_ops, basic_ops, nn_ops


def normalize_batch_in_training(
    x: Any, gamma: Any, beta: Any, reduction_axes: Any, epsilon: float = 1e-3
) -> tuple[Any, Any, Any]:
    """`x` normalised by its own mean and variance over `reduction_axes`, and those two."""
    rank, axes = ndim(x), list(reduction_axes)
    if rank == 4 and axes == [0, 1, 2]:
        gamma = basic_ops.constant(1.0, x.dtype, [x.shape[3]]) if gamma is None else gamma
        beta = basic_ops.constant(0.0, x.dtype, [x.shape[3]]) if beta is None else beta
        return nn_ops.fused_batch_norm(x, gamma, beta, epsilon=epsilon)
    mean, variance = nn_ops.moments(x, axes)
    factors = [mean, variance, beta, gamma]
    if sorted(axes) != list(range(rank - 1)):
        sizes = array_ops.stack(
            [1 if axis in axes else array_ops.shape(x)[axis] for axis in range(rank)]
        )
        factors = [None if each is None else array_ops.reshape(each, sizes) for each in factors]
    centre, spread, offset, scale = factors
    return nn_ops.batch_normalization(x, centre, spread, offset, scale, epsilon), mean, variance


def batch_normalization(
    x: Any, mean: Any, var: Any, beta: Any, gamma: Any, axis: int = -1, epsilon: float = 1e-3
) -> Any:
    """`(x - mean) / sqrt(var + epsilon) * gamma + beta`."""
    if ndim(x) != 4 or axis not in (1, -3, 3, -1):
        return nn_ops.batch_normalization(x, mean, var, beta, gamma, epsilon)
    mean, var, beta, gamma = (
        each if each is None or ndim(each) == 1 else array_ops.reshape(each, [-1])
        for each in (mean, var, beta, gamma)
    )
    beta = array_ops.zeros_like(mean) if beta is None else beta
    gamma = array_ops.ones_like(mean) if gamma is None else gamma
    layout = "NCHW" if axis in (1, -3) else "NHWC"
    return nn_ops.fused_batch_norm(x, gamma, beta, mean, var, epsilon, layout, is_training=False)[0]
