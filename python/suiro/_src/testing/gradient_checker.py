"""Comparing a graph's gradients with finite differences, in the default session."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from suiro._src.framework import convert_to_tensor
from suiro._src.ops import basic_ops
from suiro._src.ops.gradients import gradients


def _jacobians(
    x: Any, x_shape: Any, y: Any, y_shape: Any, start: Any, delta: float, feeds: dict[Any, Any]
) -> tuple[np.ndarray, np.ndarray]:
    for tensor in (x, y):
        if not tensor.dtype.is_floating:
            raise NotImplementedError(
                f"suiro checks gradients of real floats, but '{tensor.name}' is {tensor.dtype.name}"
            )
    dtype = x.dtype.as_numpy_dtype
    start = np.array(np.random.random_sample(x_shape) if start is None else start, dtype)
    if list(start.shape) != list(x_shape):
        raise ValueError(f"x_init_value has shape {start.shape}, but x_shape is {x_shape}")
    count = math.prod(map(int, y_shape))
    derived, measured = np.zeros([2, start.size, count], dtype)

    seed = basic_ops.placeholder(y.dtype.base_dtype, y_shape)
    (gradient,) = gradients(y, x, seed, unconnected_gradients="zero")
    gradient = convert_to_tensor(gradient)
    for j in range(count):
        pointer = (np.arange(count) == j).reshape(y_shape).astype(y.dtype.as_numpy_dtype)
        derived[:, j] = np.ravel(gradient.eval({**feeds, x: start, seed: pointer}))
    for i in range(start.size):
        step = (np.arange(start.size) == i).reshape(start.shape) * delta
        above, below = (y.eval({**feeds, x: start + each}) for each in (step, -step))
        measured[i] = np.ravel(above - below) / (2 * delta)
    return derived, measured


def compute_gradient(
    x: Any,
    x_shape: Any,
    y: Any,
    y_shape: Any,
    x_init_value: Any = None,
    delta: float = 1e-3,
    init_targets: Any = None,
    extra_feed_dict: Any = None,
) -> Any:
    """The derived and the measured Jacobian, with a row for each element of `x`.

    For a list `x`, a list of such pairs. The point is random unless `x_init_value` gives it.
    """
    for target in init_targets or ():
        target.run()
    feeds = extra_feed_dict or {}
    if not isinstance(x, list):
        return _jacobians(x, x_shape, y, y_shape, x_init_value, delta, feeds)
    starts = [None] * len(x) if x_init_value is None else x_init_value
    return [
        _jacobians(each, shape, y, y_shape, start, delta, feeds)
        for each, shape, start in zip(x, x_shape, starts, strict=True)
    ]


def compute_gradient_error(
    x: Any,
    x_shape: Any,
    y: Any,
    y_shape: Any,
    x_init_value: Any = None,
    delta: float = 1e-3,
    init_targets: Any = None,
    extra_feed_dict: Any = None,
) -> float:
    """The greatest difference between the Jacobians of `compute_gradient`."""
    found = compute_gradient(**locals())
    pairs = found if isinstance(x, list) else [found]
    return float(np.max([np.abs(a - b).max(initial=0) for a, b in pairs], initial=0))
