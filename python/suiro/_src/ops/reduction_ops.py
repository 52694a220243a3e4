"""Reductions, running totals and norms."""

from __future__ import annotations

from numbers import Integral, Real
from typing import Any

from suiro import _engine
from suiro._src.framework import Tensor, convert_to_tensor, name_scope, raw
from suiro._src.framework.dtypes import int64
from suiro._src.ops.arguments import either


def _options(axis: Any, keepdims: Any, reduction_indices: Any, keep_dims: Any) -> tuple[Any, bool]:
    axis = either(axis=axis, reduction_indices=reduction_indices)
    return axis, _flag(either(keepdims=keepdims, keep_dims=keep_dims))


def _flag(keepdims: Any) -> bool:
    if keepdims not in (None, False, True):
        raise TypeError(f"keepdims must be a bool, not {keepdims!r}; give several axes as a list")
    return bool(keepdims)


def reduce_sum(
    input_tensor: Any,
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """The sum over `axis`, or over all axes."""
    axis, keepdims = _options(axis, keepdims, reduction_indices, keep_dims)
    return _engine.reduce("Sum", input_tensor, axis, keepdims, name)


def reduce_mean(
    input_tensor: Any,
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """The mean over `axis`, or over all axes. A mean of integers is truncated."""
    axis, keepdims = _options(axis, keepdims, reduction_indices, keep_dims)
    return _engine.reduce("Mean", input_tensor, axis, keepdims, name)


def reduce_prod(
    input_tensor: Any,
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """The product over `axis`, or over all axes."""
    axis, keepdims = _options(axis, keepdims, reduction_indices, keep_dims)
    return _engine.reduce("Prod", input_tensor, axis, keepdims, name)


def reduce_max(
    input_tensor: Any,
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """The greatest element over `axis`, or over all axes."""
    axis, keepdims = _options(axis, keepdims, reduction_indices, keep_dims)
    return _engine.reduce("Max", input_tensor, axis, keepdims, name)


def reduce_min(
    input_tensor: Any,
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """The least element over `axis`, or over all axes."""
    axis, keepdims = _options(axis, keepdims, reduction_indices, keep_dims)
    return _engine.reduce("Min", input_tensor, axis, keepdims, name)


def reduce_all(
    input_tensor: Any,
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """Whether all elements over `axis` are true."""
    axis, keepdims = _options(axis, keepdims, reduction_indices, keep_dims)
    return _engine.reduce("All", input_tensor, axis, keepdims, name)


def reduce_any(
    input_tensor: Any,
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """Whether any element over `axis` is true."""
    axis, keepdims = _options(axis, keepdims, reduction_indices, keep_dims)
    return _engine.reduce("Any", input_tensor, axis, keepdims, name)


def reduce_logsumexp(
    input_tensor: Any,
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """log(sum(exp(x))) over `axis`, without overflow."""
    axis, keepdims = _options(axis, keepdims, reduction_indices, keep_dims)
    return _engine.reduce_logsumexp(input_tensor, axis, keepdims, name)


def reduce_variance(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """The mean squared deviation from the mean over `axis`."""
    return _engine.reduce_variance(input_tensor, axis, _flag(keepdims), name)


def reduce_std(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """The square root of reduce_variance."""
    return _engine.reduce_std(input_tensor, axis, _flag(keepdims), name)


def reduce_euclidean_norm(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """The square root of the sum of squares over `axis`."""
    return _engine.reduce("EuclideanNorm", input_tensor, axis, _flag(keepdims), name)


def count_nonzero(
    input_tensor: Any = None,
    axis: Any = None,
    keepdims: bool | None = None,
    dtype: Any = int64,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: bool | None = None,
    input: Any = None,
) -> Tensor:
    """How many elements over `axis` are not zero, false or empty."""
    input = either(input=input, input_tensor=input_tensor)
    axis, keepdims = _options(axis, keepdims, reduction_indices, keep_dims)
    return _engine.count_nonzero(input, axis, keepdims, dtype, name)


def argmax(
    input: Any,
    axis: Any = None,
    name: str | None = None,
    dimension: Any = None,
    output_type: Any = int64,
) -> Tensor:
    """The position of the first greatest element along `axis`, which defaults to 0."""
    return _engine.argmax(input, either(axis=axis, dimension=dimension), output_type, name)


def arg_max(
    input: Any, dimension: Any, output_type: Any = int64, name: str | None = None
) -> Tensor:
    """The old form of argmax."""
    return argmax(input, dimension, name, output_type=output_type)


def argmin(
    input: Any,
    axis: Any = None,
    name: str | None = None,
    dimension: Any = None,
    output_type: Any = int64,
) -> Tensor:
    """The position of the first least element along `axis`, which defaults to 0."""
    return _engine.argmin(input, either(axis=axis, dimension=dimension), output_type, name)


def arg_min(
    input: Any, dimension: Any, output_type: Any = int64, name: str | None = None
) -> Tensor:
    """The old form of argmin."""
    return argmin(input, dimension, name, output_type=output_type)


def cumsum(
    x: Any, axis: Any = 0, exclusive: bool = False, reverse: bool = False, name: str | None = None
) -> Tensor:
    """Running sums along `axis`; with `exclusive`, each leaves out its own element."""
    return raw.Cumsum(x, axis, exclusive=exclusive, reverse=reverse, name=name)


def cumprod(
    x: Any, axis: Any = 0, exclusive: bool = False, reverse: bool = False, name: str | None = None
) -> Tensor:
    """Running products along `axis`; with `exclusive`, each leaves out its own element."""
    return raw.Cumprod(x, axis, exclusive=exclusive, reverse=reverse, name=name)


def norm(
    tensor: Any,
    ord: Any = "euclidean",
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """The vector norm along `axis`, or the matrix norm if `axis` is a pair."""
    axis, keepdims = _options(axis, keepdims, None, keep_dims)
    if isinstance(axis, (list, tuple)) and len(axis) == 2:
        return _matrix_norm(tensor, ord, *axis, keepdims=keepdims, name=name)
    if not (axis is None or isinstance(axis, Integral)):
        raise ValueError(f"axis must be None, an integer or a pair of integers, not {axis!r}")
    order = 2 if ord == "euclidean" else ord
    if not isinstance(order, Real):
        raise ValueError(f"a vector norm's ord must be 'euclidean' or a number, not {ord!r}")
    return _engine.norm(tensor, float(order), None if axis is None else [axis], keepdims, name)


def _matrix_norm(
    tensor: Any, ord: Any, rows: Any, columns: Any, *, keepdims: bool, name: str | None
) -> Tensor:
    if rows == columns or not (isinstance(rows, Integral) and isinstance(columns, Integral)):
        raise ValueError(f"a matrix norm needs two different integer axes, not {(rows, columns)}")
    if ord in ("fro", "euclidean"):
        return _engine.norm(tensor, 2.0, [rows, columns], keepdims, name)
    if ord == 1:
        return _engine.matrix_norm(tensor, rows, columns, keepdims, name)
    if ord == float("inf"):
        return _engine.matrix_norm(tensor, columns, rows, keepdims, name)
    if ord == 2:
        return _spectral_norm(tensor, [rows, columns], keepdims, name)
    raise ValueError(f"a matrix norm's ord must be 'fro', 'euclidean', 1, 2 or inf, not {ord!r}")


def _spectral_norm(tensor: Any, axes: list[Any], keepdims: bool, name: str | None) -> Tensor:
    with name_scope(name, "norm", [tensor]):
        tensor = convert_to_tensor(tensor)
        rank = raw.Rank(tensor)
        own = (axes + rank) % rank
        order = raw.ConcatV2([raw.ListDiff(raw.Range(0, rank, 1), own)[0], own], 0)
        largest = reduce_max(raw.Svd(raw.Transpose(tensor, order), compute_uv=False)[0], -1)
        if not keepdims:
            return largest
        return raw.Transpose(largest[..., None, None], raw.InvertPermutation(order))


def normalize(
    tensor: Any, ord: Any = "euclidean", axis: Any = None, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """`tensor` over its `norm`, and that norm with its axes kept."""
    with name_scope(name, "normalize", [tensor]):
        tensor = convert_to_tensor(tensor)
        size = raw.Cast(norm(tensor, ord, axis, True), DstT=tensor.dtype.base_dtype)
        return tensor / size, size


def l2_normalize(
    x: Any, axis: Any = None, epsilon: Any = 1e-12, name: str | None = None, dim: Any = None
) -> Tensor:
    """`x` scaled to unit length along `axis`; `epsilon` is the least squared length used."""
    return _engine.l2_normalize(x, either(axis=axis, dim=dim), epsilon, name)
