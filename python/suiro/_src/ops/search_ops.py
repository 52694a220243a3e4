"""Finding where values belong, and changing a tensor at some places."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import (
    Tensor,
    control_dependencies,
    convert_to_tensor,
    dtypes,
    name_scope,
    raw,
)
from suiro._src.ops import (
    array_ops,
    cast_ops,
    clip_ops,
    indexing_ops,
    math_ops,
    range_ops,
    reduction_ops,
    segment_ops,
    unary_ops,
)
from suiro._src.ops.debug_ops import Assert


def searchsorted(
    sorted_sequence: Any,
    values: Any,
    side: str = "left",
    out_type: Any = "int32",
    name: str | None = None,
) -> Tensor:
    """Where each value would be inserted in the sorted last axis."""
    if side not in ("left", "right"):
        raise ValueError(f"side must be 'left' or 'right', not {side!r}")
    with name_scope(name, "searchsorted", [sorted_sequence, values]):
        sequence = convert_to_tensor(sorted_sequence)
        values = convert_to_tensor(values, sequence.dtype.base_dtype)
        rows = [array_ops.reshape(x, [-1, array_ops.shape(x)[-1]]) for x in (sequence, values)]
        places = (raw.LowerBound if side == "left" else raw.UpperBound)(*rows, out_type=out_type)
        return array_ops.reshape(places, array_ops.shape(values))


def histogram_fixed_width_bins(
    values: Any, value_range: Any, nbins: Any = 100, dtype: Any = "int32", name: str | None = None
) -> Tensor:
    """The bin of each value, among `nbins` equal ones. The outer two also take what is beyond."""
    with name_scope(name, "histogram_fixed_width_bins", [values, value_range, nbins]):
        values = convert_to_tensor(values)
        low, high = array_ops.unstack(convert_to_tensor(value_range, values.dtype.base_dtype), 2)
        parts = math_ops.truediv(values - low, high - low)
        count = cast_ops.cast(nbins, parts.dtype)
        return cast_ops.cast(
            clip_ops.clip_by_value(unary_ops.floor(count * parts), 0, count - 1), dtypes.int32
        )


def histogram_fixed_width(
    values: Any, value_range: Any, nbins: Any = 100, dtype: Any = "int32", name: str | None = None
) -> Tensor:
    """The number of values in each of those bins."""
    with name_scope(name, "histogram_fixed_width", [values, value_range, nbins]):
        values = convert_to_tensor(values)
        limits = cast_ops.cast(
            convert_to_tensor(value_range, values.dtype.base_dtype), dtypes.float64
        )
        is_rising = Assert(limits[0] < limits[1], ["value_range must rise, but is", limits])
        with control_dependencies([is_rising]):
            width = (limits[1] - limits[0]) / cast_ops.cast(nbins, dtypes.float64)
        places = (cast_ops.cast(values, dtypes.float64) - limits[0]) / width
        bins = cast_ops.cast(
            clip_ops.clip_by_value(places, 0, cast_ops.cast(nbins, dtypes.float64) - 1),
            dtypes.int32,
        )
        return segment_ops.unsorted_segment_sum(array_ops.ones_like(bins, dtype), bins, nbins)


def unravel_index(indices: Any, dims: Any, name: str | None = None) -> Tensor:
    """The coordinates, along a new first axis, of row-major offsets in a tensor of shape `dims`."""
    with name_scope(name, "UnravelIndex", [indices, dims]):
        dims = convert_to_tensor(dims, preferred_dtype=getattr(indices, "dtype", None))
        indices = convert_to_tensor(indices, dims.dtype)
        column = array_ops.concat([[-1], array_ops.ones_like(array_ops.shape(indices))], 0)
        strides = reduction_ops.cumprod(dims, exclusive=True, reverse=True)
        return indices // array_ops.reshape(strides, column) % array_ops.reshape(dims, column)


def _spread(tensor: Tensor, indices: Any, updates: Any) -> Tensor:
    indices = convert_to_tensor(indices)
    return indexing_ops.scatter_nd(
        indices, updates, array_ops.shape(tensor, out_type=indices.dtype)
    )


def tensor_scatter_add(tensor: Any, indices: Any, updates: Any, name: str | None = None) -> Tensor:
    """`tensor`, with `updates` added at the coordinates in `indices`."""
    with name_scope(name, "TensorScatterAdd", [tensor, indices, updates]) as scope:
        tensor = convert_to_tensor(tensor)
        updates = convert_to_tensor(updates, tensor.dtype.base_dtype)
        return math_ops.add(tensor, _spread(tensor, indices, updates), scope)


def tensor_scatter_sub(tensor: Any, indices: Any, updates: Any, name: str | None = None) -> Tensor:
    """`tensor`, with `updates` subtracted at the coordinates in `indices`."""
    with name_scope(name, "TensorScatterSub", [tensor, indices, updates]) as scope:
        tensor = convert_to_tensor(tensor)
        updates = convert_to_tensor(updates, tensor.dtype.base_dtype)
        return math_ops.subtract(tensor, _spread(tensor, indices, updates), scope)


def tensor_scatter_update(
    tensor: Any, indices: Any, updates: Any, name: str | None = None
) -> Tensor:
    """`tensor`, with `updates` at the coordinates in `indices`. The last of a repeat counts."""
    with name_scope(name, "TensorScatterUpdate", [tensor, indices, updates]) as scope:
        tensor = convert_to_tensor(tensor)
        updates = convert_to_tensor(updates, tensor.dtype.base_dtype)
        size, shape = array_ops.size(tensor), array_ops.shape(tensor)
        changed = indexing_ops.gather_nd(array_ops.reshape(range_ops.range(size), shape), indices)
        changed.shape.assert_is_compatible_with(updates.shape)
        news = array_ops.reshape(
            range_ops.range(size, size + array_ops.size(updates)), array_ops.shape(changed)
        )
        sources = math_ops.maximum(
            range_ops.range(size), segment_ops.unsorted_segment_max(news, changed, size)
        )
        values = array_ops.concat(
            [array_ops.reshape(tensor, [-1]), array_ops.reshape(updates, [-1])], 0
        )
        return array_ops.reshape(indexing_ops.gather(values, sources), shape, scope)


tensor_scatter_nd_add = tensor_scatter_add
tensor_scatter_nd_sub = tensor_scatter_sub
tensor_scatter_nd_update = tensor_scatter_update
