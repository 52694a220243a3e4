"""The standard normal's distribution function, with its logarithm and its inverse."""

from __future__ import annotations

import math
from typing import Any

import suiro as tf

LOG_SQRT_TAU = 0.5 * math.log(math.tau)

# Below these, erfc soon underflows, and the asymptotic series is exact to rounding.
_SERIES_STARTS = {"float64": -20.0, "float16": -3.5}


def ndtr(z: Any) -> Any:
    return 0.5 * tf.erfc(z * -math.sqrt(0.5))


def log_ndtr(z: Any) -> Any:
    """Each form sees only its own range, so that none gives the gradient a NaN."""
    start = _SERIES_STARTS.get(z.dtype.base_dtype.name, -10.0)
    far, near, upper = tf.minimum(z, start), tf.maximum(z, start), tf.maximum(z, 0)
    series, inverse_square = 0.0, tf.square(1 / far)
    for odd in range(15, 0, -2):
        series = -odd * inverse_square * (1 + series)
    tail = -0.5 * tf.square(far) - tf.log(-far) - LOG_SQRT_TAU + tf.log1p(series)
    lower = tf.where_v2(z < start, tail, tf.log(ndtr(near)))
    return tf.where_v2(z > 0, tf.log1p(-ndtr(-upper)), lower)


def ndtri(p: Any) -> Any:
    """Newton's method on the lower tail's logarithm, from Abramowitz and Stegun's 26.2.22."""
    wide = tf.cast(p, tf.float64)
    is_upper = wide > 0.5
    tail = tf.where_v2(is_upper, 1 - wide, wide)
    is_end = tf.equal(tail, 0)
    target = tf.log(tail + tf.cast(is_end, tf.float64) / 2)
    t = tf.sqrt(-2 * target)
    z = (2.30753 + 0.27061 * t) / (1 + 0.99229 * t + 0.04481 * t * t) - t
    for _ in range(3):
        reached = log_ndtr(z)
        z -= (reached - target) * tf.exp(reached + 0.5 * z * z + LOG_SQRT_TAU)
    z = tf.where_v2(is_end, tf.constant(-math.inf, tf.float64), z)
    return tf.cast(tf.where_v2(is_upper, -z, z), p.dtype.base_dtype)
