"""Random tensors and variables. Those with no seed draw one from np.random."""

from __future__ import annotations

from typing import Any

import numpy as np

from suiro._src.keras.backend.config import floatx
from suiro._src.keras.backend.values import variable
from suiro._src.ops import array_ops, indexing_ops, nn_ops, random_ops


def _seed(given: Any, limit: int = 10**7) -> int:
    return np.random.randint(limit) if given is None else given


def random_normal(
    shape: Any, mean: Any = 0.0, stddev: Any = 1.0, dtype: Any = None, seed: Any = None
) -> Any:
    """Normal values."""
    return random_ops.random_normal(shape, mean, stddev, dtype or floatx(), _seed(seed))


def truncated_normal(
    shape: Any, mean: Any = 0.0, stddev: Any = 1.0, dtype: Any = None, seed: Any = None
) -> Any:
    """Normal values within two standard deviations of the mean."""
    return random_ops.truncated_normal(shape, mean, stddev, dtype or floatx(), _seed(seed))


def random_uniform(
    shape: Any, minval: Any = 0.0, maxval: Any = 1.0, dtype: Any = None, seed: Any = None
) -> Any:
    """Uniform values in [minval, maxval)."""
    return random_ops.random_uniform(shape, minval, maxval, dtype or floatx(), _seed(seed))


def random_binomial(shape: Any, p: Any = 0.0, dtype: Any = None, seed: Any = None) -> Any:
    """Ones with probability `p`, and otherwise zeros."""
    dtype = dtype or floatx()
    draws = random_ops.random_uniform(shape, dtype=dtype, seed=_seed(seed))
    return indexing_ops.where(
        draws <= p, array_ops.ones(shape, dtype), array_ops.zeros(shape, dtype)
    )


def random_uniform_variable(
    shape: Any, low: Any, high: Any, dtype: Any = None, name: str | None = None, seed: Any = None
) -> Any:
    """A variable that starts uniform in [low, high)."""
    return variable(random_uniform(shape, low, high, dtype, _seed(seed, 10**9)), dtype, name)


def random_normal_variable(
    shape: Any, mean: Any, scale: Any, dtype: Any = None, name: str | None = None, seed: Any = None
) -> Any:
    """A variable that starts normal."""
    return variable(random_normal(shape, mean, scale, dtype, _seed(seed, 10**9)), dtype, name)


def dropout(x: Any, level: Any, noise_shape: Any = None, seed: Any = None) -> Any:
    """`x` with the fraction `level` of it zeroed at random, and the rest scaled up."""
    return nn_ops.dropout(x, rate=level, noise_shape=noise_shape, seed=_seed(seed))
