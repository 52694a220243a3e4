"""Reshaping, joining, repeating and padding."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from suiro._src.framework import dtypes, is_tensor, name_scope
from suiro._src.image.geometry import resize_bilinear, resize_nearest_neighbor
from suiro._src.keras.backend.config import normalize_data_format
from suiro._src.keras.backend.values import int_shape, is_sparse, ndim, to_dense
from suiro._src.ops import (
    array_ops,
    basic_ops,
    cast_ops,
    indexing_ops,
    range_ops,
    reduction_ops,
    sparse_ops,
)


def shape(x: Any) -> Any:
    """The shape as a tensor."""
    return array_ops.shape(x)


def reshape(x: Any, shape: Any) -> Any:
    """The same elements in another shape."""
    return array_ops.reshape(x, shape)


def flatten(x: Any) -> Any:
    """The elements as a vector."""
    return array_ops.reshape(x, [-1])


def batch_flatten(x: Any) -> Any:
    """Each example's elements as a vector."""
    return array_ops.reshape(
        x, array_ops.stack([-1, reduction_ops.reduce_prod(array_ops.shape(x)[1:])])
    )


def expand_dims(x: Any, axis: int = -1) -> Any:
    """`x` with a new axis of size one."""
    return array_ops.expand_dims(x, axis)


def squeeze(x: Any, axis: int) -> Any:
    """`x` without an axis of size one."""
    return array_ops.squeeze(x, [axis])


def transpose(x: Any) -> Any:
    """`x` with its axes in reverse order."""
    return array_ops.transpose(x)


def permute_dimensions(x: Any, pattern: Any) -> Any:
    """`x` with its axes in the order of `pattern`."""
    return array_ops.transpose(x, pattern)


def reverse(x: Any, axes: Any) -> Any:
    """`x` backwards along one axis or several."""
    return array_ops.reverse(x, [axes] if isinstance(axes, int) else axes)


def gather(reference: Any, indices: Any) -> Any:
    """The rows of `reference` at `indices`."""
    return indexing_ops.gather(reference, indices)


def one_hot(indices: Any, num_classes: Any) -> Any:
    """A new last axis, with a one at each index."""
    return array_ops.one_hot(indices, num_classes, axis=-1)


def arange(start: Any, stop: Any = None, step: Any = 1, dtype: Any = "int32") -> Any:
    """Evenly spaced numbers; with no `stop`, from zero up to `start`."""
    if stop is None and not is_tensor(start):
        start = max(start, 0)
    numbers = range_ops.range(start, stop, step, name="arange")
    return numbers if dtype == "int32" else cast_ops.cast(numbers, dtype)


def stack(x: Any, axis: int = 0) -> Any:
    """Tensors joined along a new axis."""
    return array_ops.stack(x, axis)


def concatenate(tensors: Sequence[Any], axis: int = -1) -> Any:
    """Tensors joined along `axis`. The result is sparse if they all are."""
    if axis < 0 and ndim(tensors[0]):
        axis %= ndim(tensors[0])
    if all(map(is_sparse, tensors)):
        return sparse_ops.sparse_concat(axis, tensors)
    return array_ops.concat([to_dense(x) for x in tensors], axis)


def tile(x: Any, n: Any) -> Any:
    """`x` repeated whole, `n[i]` times along axis i."""
    return array_ops.tile(x, [n] if isinstance(n, int) else n)


def repeat(x: Any, n: Any) -> Any:
    """A matrix's rows `n` times each, along a new middle axis."""
    if ndim(x) != 2:
        raise ValueError(f"repeat needs a matrix, but got shape {x.shape}")
    return array_ops.tile(array_ops.expand_dims(x, 1), array_ops.stack([1, n, 1]))


def repeat_elements(x: Any, rep: int, axis: int) -> Any:
    """Each slice along `axis`, `rep` times in a row."""
    sizes = x.shape.as_list()
    axis = range(len(sizes))[axis]
    if sizes[axis] is not None:
        slices = array_ops.split(x, sizes[axis], axis)
        return array_ops.concat([each for each in slices for _ in range(rep)], axis)
    factors = [rep if each == axis else 1 for each in range(len(sizes))]
    copies = array_ops.tile(array_ops.expand_dims(x, axis + 1), [1, *factors])
    repeated = array_ops.reshape(copies, array_ops.shape(x) * factors)
    repeated.set_shape(sizes)
    return repeated


def _spatial_axes(rank: int, data_format: Any) -> range:
    first = 2 if normalize_data_format(data_format) == "channels_first" else 1
    return range(first, first + rank)


def resize_images(
    x: Any, height_factor: int, width_factor: int, data_format: str, interpolation: str = "nearest"
) -> Any:
    """Images enlarged by whole factors."""
    methods = {"nearest": resize_nearest_neighbor, "bilinear": resize_bilinear}
    if interpolation not in methods:
        raise ValueError(f"interpolation must be nearest or bilinear, not {interpolation!r}")
    axes, factors = _spatial_axes(2, data_format), [height_factor, width_factor]
    sizes = list(int_shape(x))
    for axis, factor in zip(axes, factors):
        sizes[axis] = sizes[axis] and sizes[axis] * factor
    wanted = array_ops.shape(x)[axes.start : axes.stop] * basic_ops.constant(factors, dtypes.int32)
    x = array_ops.transpose(x, [0, 2, 3, 1]) if axes.start == 2 else x
    with name_scope("resize"):
        x = methods[interpolation](x, wanted, half_pixel_centers=True)
    x = array_ops.transpose(x, [0, 3, 1, 2]) if axes.start == 2 else x
    x.set_shape(sizes)
    return x


def resize_volumes(
    x: Any, depth_factor: int, height_factor: int, width_factor: int, data_format: str
) -> Any:
    """Volumes enlarged by whole factors."""
    factors = depth_factor, height_factor, width_factor
    for axis, factor in zip(_spatial_axes(3, data_format), factors):
        x = repeat_elements(x, factor, axis)
    return x


def _padded(x: Any, padding: Any, rank: int, data_format: Any) -> Any:
    if len(padding) != rank or any(len(pair) != 2 for pair in padding):
        raise ValueError(f"padding must have a pair of sizes for each of {rank} axes: {padding!r}")
    amounts = dict(zip(_spatial_axes(rank, data_format), padding))
    return array_ops.pad(x, [list(amounts.get(axis, (0, 0))) for axis in range(rank + 2)])


def temporal_padding(x: Any, padding: Any = (1, 1)) -> Any:
    """Sequences with zeros before and after."""
    return _padded(x, [padding], 1, "channels_last")


def spatial_2d_padding(x: Any, padding: Any = ((1, 1), (1, 1)), data_format: Any = None) -> Any:
    """Images with zeros around."""
    return _padded(x, padding, 2, data_format)


def spatial_3d_padding(
    x: Any, padding: Any = ((1, 1), (1, 1), (1, 1)), data_format: Any = None
) -> Any:
    """Volumes with zeros around."""
    return _padded(x, padding, 3, data_format)
