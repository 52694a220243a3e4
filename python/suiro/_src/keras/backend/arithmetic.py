"""Elementwise arithmetic, reductions and products."""

from __future__ import annotations

from numbers import Real
from typing import Any

import numpy as np

from suiro._src.framework import Tensor, as_dtype, convert_to_tensor, dtypes
from suiro._src.keras.backend.config import floatx
from suiro._src.keras.backend.values import is_sparse, ndim
from suiro._src.ops import (
    array_ops,
    cast_ops,
    clip_ops,
    indexing_ops,
    math_ops,
    matmul_ops,
    reduction_ops,
    sparse_ops,
    unary_ops,
)
from suiro._src.variables.variable import Variable

abs = unary_ops.abs
cast = cast_ops.cast
cos = unary_ops.cos
equal = math_ops.equal
exp = unary_ops.exp
greater = math_ops.greater
greater_equal = math_ops.greater_equal
less = math_ops.less
less_equal = math_ops.less_equal
log = unary_ops.log
maximum = math_ops.maximum
minimum = math_ops.minimum
not_equal = math_ops.not_equal
round = unary_ops.round
sign = unary_ops.sign
sin = unary_ops.sin
square = unary_ops.square


def max(x: Any, axis: Any = None, keepdims: bool = False) -> Any:
    """The largest element along `axis`, or along all axes."""
    return reduction_ops.reduce_max(x, axis, keepdims)


def min(x: Any, axis: Any = None, keepdims: bool = False) -> Any:
    """The smallest element along `axis`, or along all axes."""
    return reduction_ops.reduce_min(x, axis, keepdims)


def sum(x: Any, axis: Any = None, keepdims: bool = False) -> Any:
    """The sum along `axis`, or along all axes."""
    return reduction_ops.reduce_sum(x, axis, keepdims)


def prod(x: Any, axis: Any = None, keepdims: bool = False) -> Any:
    """The product along `axis`, or along all axes."""
    return reduction_ops.reduce_prod(x, axis, keepdims)


def logsumexp(x: Any, axis: Any = None, keepdims: bool = False) -> Any:
    """The logarithm of the sum of exponentials along `axis`, or along all axes."""
    return reduction_ops.reduce_logsumexp(x, axis, keepdims)


def mean(x: Any, axis: Any = None, keepdims: bool = False) -> Any:
    """The mean along `axis`, or along all axes."""
    return reduction_ops.reduce_mean(_numbers(x), axis, keepdims)


def var(x: Any, axis: Any = None, keepdims: bool = False) -> Any:
    """The variance along `axis`, or along all axes."""
    return reduction_ops.reduce_variance(_numbers(x), axis, keepdims)


def std(x: Any, axis: Any = None, keepdims: bool = False) -> Any:
    """The standard deviation along `axis`, or along all axes."""
    return reduction_ops.reduce_std(_numbers(x), axis, keepdims)


def any(x: Any, axis: Any = None, keepdims: bool = False) -> Any:
    """Whether any element is not zero, along `axis`, or along all axes."""
    return reduction_ops.reduce_any(cast_ops.cast(x, dtypes.bool), axis, keepdims)


def all(x: Any, axis: Any = None, keepdims: bool = False) -> Any:
    """Whether no element is zero, along `axis`, or along all axes."""
    return reduction_ops.reduce_all(cast_ops.cast(x, dtypes.bool), axis, keepdims)


def _numbers(x: Any) -> Any:
    return (
        cast_ops.cast(x, floatx()) if isinstance(x, (Tensor, Variable)) and x.dtype.is_bool else x
    )


def argmax(x: Any, axis: int = -1) -> Any:
    """The index of the largest element along `axis`."""
    return reduction_ops.argmax(x, axis)


def argmin(x: Any, axis: int = -1) -> Any:
    """The index of the smallest element along `axis`."""
    return reduction_ops.argmin(x, axis)


def cumsum(x: Any, axis: int = 0) -> Any:
    """The running sum along `axis`."""
    return reduction_ops.cumsum(x, axis)


def cumprod(x: Any, axis: int = 0) -> Any:
    """The running product along `axis`."""
    return reduction_ops.cumprod(x, axis)


def pow(x: Any, a: Any) -> Any:
    """`x` to the power `a`."""
    return math_ops.pow(x, a)


def clip(x: Any, min_value: Any, max_value: Any) -> Any:
    """`x` limited to a range, in which None is no limit. `min_value` wins over `max_value`."""
    if isinstance(min_value, Real) and isinstance(max_value, Real) and max_value < min_value:
        max_value = min_value
    dtype = as_dtype(x.dtype).base_dtype
    lowest, highest = (-np.inf, np.inf) if dtype.is_floating else (dtype.min, dtype.max)
    low = convert_to_tensor(lowest if min_value is None else min_value, dtype)
    high = convert_to_tensor(highest if max_value is None else max_value, dtype)
    return clip_ops.clip_by_value(x, low, high)


def sqrt(x: Any) -> Any:
    """The square root, which is zero for a negative number."""
    return unary_ops.sqrt(clip(x, 0.0, None))


def l2_normalize(x: Any, axis: Any = None) -> Any:
    """`x` scaled to a length of one along `axis`."""
    return reduction_ops.l2_normalize(x, axis)


def in_top_k(predictions: Any, targets: Any, k: Any) -> Any:
    """For each row, whether its target is among its `k` largest predictions."""
    return indexing_ops.in_top_k(predictions, targets, k)


def _sizes(x: Any) -> list[Any]:
    """The sizes of the axes: numbers where they are static, and otherwise tensors."""
    pairs = zip(x.shape.as_list(), array_ops.unstack(array_ops.shape(x)))
    return [computed if known is None else known for known, computed in pairs]


def dot(x: Any, y: Any) -> Any:
    """Sums products over the last axis of `x` and the last but one of `y`, as NumPy's dot does."""
    if ndim(x) is None or (ndim(x) <= 2 and (ndim(y) or 0) <= 2):
        return (
            sparse_ops.sparse_tensor_dense_matmul(x, y) if is_sparse(x) else matmul_ops.matmul(x, y)
        )
    *outer, inner = _sizes(x)
    *stacked, rows, columns = _sizes(y)
    left = array_ops.reshape(x, [-1, inner])
    summed = len(stacked)
    right = array_ops.reshape(
        array_ops.transpose(y, [summed, *range(summed), summed + 1]), [rows, -1]
    )
    return array_ops.reshape(matmul_ops.matmul(left, right), [*outer, *stacked, columns])


def batch_dot(x: Any, y: Any, axes: Any = None) -> Any:
    """For each example, sums products over one axis of `x` and one of `y`."""
    x_rank, y_rank = ndim(x), ndim(y)
    if axes is None:
        axes = x_rank - 1, y_rank - 2
    x_axis, y_axis = (axes, axes) if isinstance(axes, int) else axes
    rank = x_rank if x_rank > y_rank else y_rank
    added = 2 * rank - x_rank - y_rank
    x, y = (
        each
        if ndim(each) == rank
        else array_ops.reshape(each, array_ops.concat([array_ops.shape(each), [1] * added], 0))
        for each in (x, y)
    )
    if rank == 2:
        result = reduction_ops.reduce_sum(
            math_ops.multiply(x if x_axis == y_axis else array_ops.transpose(x, [1, 0]), y), y_axis
        )
    else:
        result = matmul_ops.matmul(x, y, adjoint_a=x_axis != rank - 1, adjoint_b=y_axis == rank - 1)
    if added:
        first = x_rank + y_rank - 3 if x_rank > y_rank else x_rank - 1
        result = array_ops.squeeze(result, list(range(first, first + added)))
    return array_ops.expand_dims(result, 1) if ndim(result) == 1 else result
