"""Gamma and Poisson draws."""

from __future__ import annotations

from typing import Any

import numpy as np

from suiro._src.framework import Tensor, convert_to_tensor, dtypes, name_scope, raw
from suiro._src.ops import array_ops, math_ops, random_ops


def random_gamma(
    shape: Any,
    alpha: Any,
    beta: Any = None,
    dtype: Any = "float32",
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """`shape` draws for each concentration `alpha` and rate `beta`."""
    with name_scope(name, "random_gamma", [shape, alpha, beta]):
        shape = convert_to_tensor(shape, dtypes.int32, "shape")
        alpha = convert_to_tensor(alpha, dtype, "alpha")
        beta = convert_to_tensor(1 if beta is None else beta, dtype, "beta")
        alpha += array_ops.zeros_like(beta)
        first, second = random_ops.get_seed(seed)
        draws = raw.RandomGamma(shape, alpha, seed=first, seed2=second) / beta
        return math_ops.maximum(np.finfo(draws.dtype.as_numpy_dtype).tiny, draws)


def random_poisson(
    lam: Any, shape: Any, dtype: Any = "float32", seed: int | None = None, name: str | None = None
) -> Tensor:
    """`shape` draws for each rate in `lam`."""
    with name_scope(name, "random_poisson", [lam, shape]):
        shape = convert_to_tensor(shape, dtypes.int32, "shape")
        first, second = random_ops.get_seed(seed)
        return raw.RandomPoissonV2(shape, lam, dtype=dtype, seed=first, seed2=second)
