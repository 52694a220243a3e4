"""Random tensors, and their seeds."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from suiro import _engine
from suiro._src.framework import Graph, Tensor, get_default_graph
from suiro._src.framework.dtypes import float32, int64
from suiro._src.ops.arguments import required

_SEED_MODULUS = 2**31 - 1


def engine_seed(seed: Any) -> int | None:
    """A seed of any size, as one with the same effect that fits the engine's 64 bits."""
    return None if seed is None else int(seed % _SEED_MODULUS)


@contextmanager
def counted_as(count: int, graph: Graph | None = None) -> Iterator[None]:
    """A scope whose nodes move later random ops' seeds on by `count`, as TensorFlow's would."""
    scope = _engine.open_counted_scope(graph or get_default_graph(), count)
    try:
        yield
    finally:
        scope.close()


def set_random_seed(seed: int | None) -> None:
    """Makes the random ops that the default graph gets from now on repeatable."""
    get_default_graph().seed = seed


def get_seed(op_seed: int | None) -> tuple[int, int] | tuple[None, None]:
    """The two seeds that a random op built now would have."""
    seeds = _engine.derive_seeds(get_default_graph(), engine_seed(op_seed))
    return (None, None) if seeds == (0, 0) else seeds


def random_uniform(
    shape: Any,
    minval: Any = 0,
    maxval: Any = None,
    dtype: Any = float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Uniform values in [minval, maxval). `maxval` is 1 for floats, and needed for integers."""
    shape = required("shape", shape)
    return _engine.random_uniform(shape, minval, maxval, dtype, engine_seed(seed), name)


def random_normal(
    shape: Any,
    mean: Any = 0.0,
    stddev: Any = 1.0,
    dtype: Any = float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Normally distributed values."""
    shape = required("shape", shape)
    return _engine.random_normal(shape, mean, stddev, dtype, engine_seed(seed), name)


def truncated_normal(
    shape: Any,
    mean: Any = 0.0,
    stddev: Any = 1.0,
    dtype: Any = float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Normal values, with those two or more deviations from the mean drawn again."""
    shape = required("shape", shape)
    return _engine.truncated_normal(shape, mean, stddev, dtype, engine_seed(seed), name)


def random_shuffle(value: Any, seed: int | None = None, name: str | None = None) -> Tensor:
    """`value` with its first axis permuted."""
    return _engine.random_shuffle(value, engine_seed(seed), name)


def random_crop(value: Any, size: Any, seed: int | None = None, name: str | None = None) -> Tensor:
    """A block of `value` of shape `size`, at a uniformly chosen place."""
    return _engine.random_crop(value, size, engine_seed(seed), name)


def multinomial(
    logits: Any,
    num_samples: Any,
    seed: int | None = None,
    name: str | None = None,
    output_dtype: Any = None,
) -> Tensor:
    """`num_samples` classes for each row of unnormalised log-probabilities."""
    dtype = int64 if output_dtype is None else output_dtype
    return _engine.multinomial(logits, num_samples, dtype, engine_seed(seed), name)


def categorical(
    logits: Any,
    num_samples: Any,
    dtype: Any = None,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """`multinomial`, with its arguments in the later order."""
    return multinomial(logits, num_samples, seed, name or "categorical", dtype)
