"""Finding where values belong, and changing a tensor at some places."""

from __future__ import annotations

from typing import Any

import suiro as tf
from suiro._src.framework import Tensor, convert_to_tensor, name_scope, raw

__all__ = [
    "histogram_fixed_width",
    "histogram_fixed_width_bins",
    "searchsorted",
    "tensor_scatter_add",
    "tensor_scatter_nd_add",
    "tensor_scatter_nd_sub",
    "tensor_scatter_nd_update",
    "tensor_scatter_sub",
    "tensor_scatter_update",
    "unravel_index",
]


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
        rows = [tf.reshape(x, [-1, tf.shape(x)[-1]]) for x in (sequence, values)]
        places = (raw.LowerBound if side == "left" else raw.UpperBound)(*rows, out_type=out_type)
        return tf.reshape(places, tf.shape(values))


def histogram_fixed_width_bins(
    values: Any, value_range: Any, nbins: Any = 100, dtype: Any = "int32", name: str | None = None
) -> Tensor:
    """The bin of each value, among `nbins` equal ones. The outer two also take what is beyond."""
    with name_scope(name, "histogram_fixed_width_bins", [values, value_range, nbins]):
        values = convert_to_tensor(values)
        low, high = tf.unstack(convert_to_tensor(value_range, values.dtype.base_dtype), 2)
        parts = tf.truediv(values - low, high - low)
        count = tf.cast(nbins, parts.dtype)
        return tf.cast(tf.clip_by_value(tf.floor(count * parts), 0, count - 1), tf.int32)


def histogram_fixed_width(
    values: Any, value_range: Any, nbins: Any = 100, dtype: Any = "int32", name: str | None = None
) -> Tensor:
    """The number of values in each of those bins."""
    with name_scope(name, "histogram_fixed_width", [values, value_range, nbins]):
        values = convert_to_tensor(values)
        limits = tf.cast(convert_to_tensor(value_range, values.dtype.base_dtype), tf.float64)
        is_rising = tf.Assert(limits[0] < limits[1], ["value_range must rise, but is", limits])
        with tf.control_dependencies([is_rising]):
            width = (limits[1] - limits[0]) / tf.cast(nbins, tf.float64)
        places = (tf.cast(values, tf.float64) - limits[0]) / width
        bins = tf.cast(tf.clip_by_value(places, 0, tf.cast(nbins, tf.float64) - 1), tf.int32)
        return tf.unsorted_segment_sum(tf.ones_like(bins, dtype), bins, nbins)


def unravel_index(indices: Any, dims: Any, name: str | None = None) -> Tensor:
    """The coordinates, along a new first axis, of row-major offsets in a tensor of shape `dims`."""
    with name_scope(name, "UnravelIndex", [indices, dims]):
        dims = convert_to_tensor(dims, preferred_dtype=getattr(indices, "dtype", None))
        indices = convert_to_tensor(indices, dims.dtype)
        column = tf.concat([[-1], tf.ones_like(tf.shape(indices))], 0)
        strides = tf.cumprod(dims, exclusive=True, reverse=True)
        return indices // tf.reshape(strides, column) % tf.reshape(dims, column)


def _spread(tensor: Tensor, indices: Any, updates: Any) -> Tensor:
    indices = convert_to_tensor(indices)
    return tf.scatter_nd(indices, updates, tf.shape(tensor, out_type=indices.dtype))


def tensor_scatter_add(tensor: Any, indices: Any, updates: Any, name: str | None = None) -> Tensor:
    """`tensor`, with `updates` added at the coordinates in `indices`."""
    with name_scope(name, "TensorScatterAdd", [tensor, indices, updates]) as scope:
        tensor = convert_to_tensor(tensor)
        updates = convert_to_tensor(updates, tensor.dtype.base_dtype)
        return tf.add(tensor, _spread(tensor, indices, updates), scope)


def tensor_scatter_sub(tensor: Any, indices: Any, updates: Any, name: str | None = None) -> Tensor:
    """`tensor`, with `updates` subtracted at the coordinates in `indices`."""
    with name_scope(name, "TensorScatterSub", [tensor, indices, updates]) as scope:
        tensor = convert_to_tensor(tensor)
        updates = convert_to_tensor(updates, tensor.dtype.base_dtype)
        return tf.subtract(tensor, _spread(tensor, indices, updates), scope)


def tensor_scatter_update(
    tensor: Any, indices: Any, updates: Any, name: str | None = None
) -> Tensor:
    """`tensor`, with `updates` at the coordinates in `indices`. The last of a repeat counts."""
    with name_scope(name, "TensorScatterUpdate", [tensor, indices, updates]) as scope:
        tensor = convert_to_tensor(tensor)
        updates = convert_to_tensor(updates, tensor.dtype.base_dtype)
        size, shape = tf.size(tensor), tf.shape(tensor)
        changed = tf.gather_nd(tf.reshape(tf.range(size), shape), indices)
        changed.shape.assert_is_compatible_with(updates.shape)
        news = tf.reshape(tf.range(size, size + tf.size(updates)), tf.shape(changed))
        sources = tf.maximum(tf.range(size), tf.unsorted_segment_max(news, changed, size))
        values = tf.concat([tf.reshape(tensor, [-1]), tf.reshape(updates, [-1])], 0)
        return tf.reshape(tf.gather(values, sources), shape, scope)


tensor_scatter_nd_add = tensor_scatter_add
tensor_scatter_nd_sub = tensor_scatter_sub
tensor_scatter_nd_update = tensor_scatter_update
