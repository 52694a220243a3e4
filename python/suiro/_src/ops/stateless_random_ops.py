"""Random tensors that depend only on a `seed` of two integers, and so repeat in every run."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import Tensor, as_dtype, convert_to_tensor, dtypes, name_scope, raw
from suiro._src.ops import math_ops


def _sizes(shape: Any) -> Tensor:
    is_empty = isinstance(shape, (list, tuple)) and not shape
    return convert_to_tensor(shape, dtypes.int32 if is_empty else None, "shape")


def stateless_uniform(
    shape: Any,
    seed: Any,
    minval: Any = 0,
    maxval: Any = None,
    dtype: Any = "float32",
    name: str | None = None,
) -> Tensor:
    """Uniform values in [minval, maxval). `maxval` is 1 for floats, and needed for integers."""
    dtype = as_dtype(dtype)
    if maxval is None and dtype.is_integer:
        raise ValueError(f"{dtype.name} values need a maxval")
    with name_scope(name, "stateless_random_uniform", [shape, seed, minval, maxval]) as scope:
        shape, low = _sizes(shape), convert_to_tensor(minval, dtype, "min")
        high = convert_to_tensor(1 if maxval is None else maxval, dtype, "max")
        if dtype.is_integer:
            return raw.StatelessRandomUniformInt(shape, seed, low, high, name=scope)
        return math_ops.add(
            raw.StatelessRandomUniform(shape, seed, dtype=dtype) * (high - low), low, scope
        )


def _scaled(
    op: Any, shape: Any, seed: Any, mean: Any, stddev: Any, dtype: Any, name: str
) -> Tensor:
    shape, mean = _sizes(shape), convert_to_tensor(mean, dtype, "mean")
    stddev = convert_to_tensor(stddev, dtype, "stddev")
    return math_ops.add(op(shape, seed, dtype=dtype) * stddev, mean, name)


def stateless_normal(
    shape: Any,
    seed: Any,
    mean: Any = 0.0,
    stddev: Any = 1.0,
    dtype: Any = "float32",
    name: str | None = None,
) -> Tensor:
    """Gaussian values."""
    with name_scope(name, "stateless_random_normal", [shape, seed, mean, stddev]) as scope:
        return _scaled(raw.StatelessRandomNormal, shape, seed, mean, stddev, dtype, scope)


def stateless_truncated_normal(
    shape: Any,
    seed: Any,
    mean: Any = 0.0,
    stddev: Any = 1.0,
    dtype: Any = "float32",
    name: str | None = None,
) -> Tensor:
    """Gaussian values within two deviations of the mean."""
    with name_scope(name, "stateless_truncated_normal", [shape, seed, mean, stddev]) as scope:
        return _scaled(raw.StatelessTruncatedNormal, shape, seed, mean, stddev, dtype, scope)


def stateless_multinomial(
    logits: Any, num_samples: Any, seed: Any, output_dtype: Any = "int64", name: str | None = None
) -> Tensor:
    """`num_samples` class numbers for each row of `logits`."""
    with name_scope(name, "stateless_multinomial", [logits, seed]):
        logits = convert_to_tensor(logits, name="logits")
        return raw.StatelessMultinomial(logits, num_samples, seed, output_dtype=output_dtype)


def stateless_categorical(
    logits: Any, num_samples: Any, seed: Any, dtype: Any = "int64", name: str | None = None
) -> Tensor:
    """`stateless_multinomial`, under its newer name."""
    return stateless_multinomial(logits, num_samples, seed, dtype, name or "stateless_categorical")
