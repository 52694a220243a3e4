"""The standard normal's distribution function, with its logarithm and its inverse."""

from __future__ import annotations

import math
from typing import Any

from suiro._src.framework import dtypes
from suiro._src.ops import basic_ops, cast_ops, indexing_ops, math_ops, unary_ops

LOG_SQRT_TAU = 0.5 * math.log(math.tau)

# Below these, erfc soon underflows, and the asymptotic series is exact to rounding.
_SERIES_STARTS = {"float64": -20.0, "float16": -3.5}


def ndtr(z: Any) -> Any:
    return 0.5 * unary_ops.erfc(z * -math.sqrt(0.5))


def log_ndtr(z: Any) -> Any:
    """Each form sees only its own range, so that none gives the gradient a NaN."""
    start = _SERIES_STARTS.get(z.dtype.base_dtype.name, -10.0)
    far, near, upper = (
        math_ops.minimum(z, start),
        math_ops.maximum(z, start),
        math_ops.maximum(z, 0),
    )
    series, inverse_square = 0.0, unary_ops.square(1 / far)
    for odd in range(15, 0, -2):
        series = -odd * inverse_square * (1 + series)
    tail = (
        -0.5 * unary_ops.square(far) - unary_ops.log(-far) - LOG_SQRT_TAU + unary_ops.log1p(series)
    )
    lower = indexing_ops.where_v2(z < start, tail, unary_ops.log(ndtr(near)))
    return indexing_ops.where_v2(z > 0, unary_ops.log1p(-ndtr(-upper)), lower)


def ndtri(p: Any) -> Any:
    """Newton's method on the lower tail's logarithm, from Abramowitz and Stegun's 26.2.22."""
    wide = cast_ops.cast(p, dtypes.float64)
    is_upper = wide > 0.5
    tail = indexing_ops.where_v2(is_upper, 1 - wide, wide)
    is_end = math_ops.equal(tail, 0)
    target = unary_ops.log(tail + cast_ops.cast(is_end, dtypes.float64) / 2)
    t = unary_ops.sqrt(-2 * target)
    z = (2.30753 + 0.27061 * t) / (1 + 0.99229 * t + 0.04481 * t * t) - t
    for _ in range(3):
        reached = log_ndtr(z)
        z -= (reached - target) * unary_ops.exp(reached + 0.5 * z * z + LOG_SQRT_TAU)
    z = indexing_ops.where_v2(is_end, basic_ops.constant(-math.inf, dtypes.float64), z)
    return cast_ops.cast(indexing_ops.where_v2(is_upper, -z, z), p.dtype.base_dtype)
