"""Making, reshaping, joining and slicing tensors."""

from __future__ import annotations

from typing import Any

import numpy as np

from suiro import _engine
from suiro._src.framework import (
    Tensor,
    TensorShape,
    as_dtype,
    control_dependencies,
    convert_to_tensor,
    name_scope,
    raw,
)
from suiro._src.framework.dtypes import bool as bool_
from suiro._src.framework.dtypes import float32, int32
from suiro._src.ops.arguments import either, member_named, optional_int, required


def shape(input: Any, name: str | None = None, out_type: Any = int32) -> Tensor:
    """The sizes of the axes of `input`, as a vector."""
    return _engine.shape(input, out_type, name)


def shape_internal(
    input: Any, name: str | None = None, optimize: bool = True, out_type: Any = int32
) -> Tensor:
    """As `shape`, but never a constant unless `optimize`."""
    return (
        shape(input, name, out_type) if optimize else raw.Shape(input, out_type=out_type, name=name)
    )


def shape_n(input: Any, out_type: Any = int32, name: str | None = None) -> list[Tensor]:
    """The shape of each tensor in `input`."""
    return raw.ShapeN(input, out_type=out_type, name=name)


def size(input: Any, name: str | None = None, out_type: Any = int32) -> Tensor:
    """The number of elements in `input`."""
    return _engine.size(input, out_type, name)


def rank(input: Any, name: str | None = None) -> Tensor:
    """The number of axes of `input`."""
    return _engine.rank(input, name)


def ensure_shape(x: Any, shape: Any, name: str | None = None) -> Tensor:
    """`x`, checked in every run to have `shape`."""
    return raw.EnsureShape(x, shape=TensorShape(shape), name=name)


def broadcast_dynamic_shape(shape_x: Any, shape_y: Any) -> Tensor:
    """The shape that two shape vectors broadcast to."""
    return raw.BroadcastArgs(shape_x, shape_y)


def broadcast_static_shape(shape_x: Any, shape_y: Any) -> TensorShape:
    """The TensorShape that two others broadcast to."""
    return _engine.broadcast_static_shape(shape_x, shape_y)


def zeros(shape: Any, dtype: Any = float32, name: str | None = None) -> Tensor:
    """A tensor of zeros."""
    return _engine.zeros(required("shape", shape), dtype, name)


def ones(shape: Any, dtype: Any = float32, name: str | None = None) -> Tensor:
    """A tensor of ones."""
    return _engine.ones(required("shape", shape), dtype, name)


def _like_when_run(fill: Any, tensor: Any, dtype: Any, name: str | None, usual: str) -> Tensor:
    with name_scope(name, usual, [tensor]) as scope:
        tensor = convert_to_tensor(tensor, name="tensor")
        if fill is zeros and dtype in (None, tensor.dtype):
            return raw.ZerosLike(tensor, name=scope)
        return fill(raw.Shape(tensor), dtype or tensor.dtype, scope)


def zeros_like(
    tensor: Any, dtype: Any = None, name: str | None = None, optimize: bool = True
) -> Tensor:
    """Zeros in the shape of `tensor`. With `optimize`, a known static shape is trusted."""
    if optimize:
        return _engine.zeros_like(tensor, dtype, name)
    return _like_when_run(zeros, tensor, dtype, name, "zeros_like")


def ones_like(
    tensor: Any, dtype: Any = None, name: str | None = None, optimize: bool = True
) -> Tensor:
    """Ones in the shape of `tensor`. With `optimize`, a known static shape is trusted."""
    if optimize:
        return _engine.ones_like(tensor, dtype, name)
    return _like_when_run(ones, tensor, dtype, name, "ones_like")


def fill(dims: Any, value: Any, name: str | None = None) -> Tensor:
    """A tensor of shape `dims` whose every element is `value`."""
    return raw.Fill(dims, value, name=name)


def one_hot(
    indices: Any,
    depth: Any,
    on_value: Any = None,
    off_value: Any = None,
    axis: int | None = None,
    dtype: Any = None,
    name: str | None = None,
) -> Tensor:
    """For each index, `depth` values along a new axis, of which only that one is on."""
    along = -1 if axis is None else axis
    return _engine.one_hot(indices, depth, on_value, off_value, along, dtype, name)


def meshgrid(*args: Any, indexing: str = "xy", name: str | None = "meshgrid") -> list[Tensor]:
    """Each vector repeated over the grid that they all span."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f"indexing must be 'xy' or 'ij', not {indexing!r}")
    return _engine.meshgrid(args, indexing == "xy", name)


def reshape(tensor: Any, shape: Any, name: str | None = None) -> Tensor:
    """The same elements under another shape, in which one size may be -1."""
    return raw.Reshape(tensor, shape, name=name)


def expand_dims(input: Any, axis: Any = None, name: str | None = None, dim: Any = None) -> Tensor:
    """`input` with a new axis of size 1."""
    return raw.ExpandDims(input, required("axis", either(axis=axis, dim=dim)), name=name)


def squeeze(
    input: Any, axis: Any = None, name: str | None = None, squeeze_dims: Any = None
) -> Tensor:
    """`input` without the given axes of size 1, or without all of them."""
    axis = either(axis=axis, squeeze_dims=squeeze_dims)
    return raw.Squeeze(input, squeeze_dims=[axis] if np.isscalar(axis) else axis, name=name)


def _conjugated(x: Tensor, conjugate: bool) -> Tensor:
    return raw.Conj(x) if conjugate and x.dtype.is_complex else x


def transpose(
    a: Any, perm: Any = None, name: str | None = "transpose", conjugate: bool = False
) -> Tensor:
    """`a` with its axes in the order `perm`, or reversed."""
    return _conjugated(_engine.transpose(a, perm, name), conjugate)


def matrix_transpose(
    a: Any, name: str | None = "matrix_transpose", conjugate: bool = False
) -> Tensor:
    """`a` with its last two axes swapped."""
    return _conjugated(_engine.matrix_transpose(a, name), conjugate)


def invert_permutation(x: Any, name: str | None = None) -> Tensor:
    """The permutation that undoes `x`."""
    return raw.InvertPermutation(x, name=name)


def tile(input: Any, multiples: Any, name: str | None = None) -> Tensor:
    """`input` repeated `multiples[i]` times along each axis i."""
    return raw.Tile(input, multiples, name=name)


def repeat(input: Any, repeats: Any, axis: int | None = None, name: str | None = None) -> Tensor:
    """Each slice along `axis`, or each element, as many times in a row as `repeats` says."""
    with name_scope(name, "Repeat", [input, repeats]):
        data, counts = convert_to_tensor(input), convert_to_tensor(repeats, preferred_dtype=int32)
        if not counts.dtype.is_integer:
            raise TypeError(f"repeats must be integers, not {counts.dtype.name}")
        counts.shape.with_rank_at_most(1)
        if axis is None or data.shape.ndims == 0:
            data, axis = reshape(data, [-1]), 0
        if data.shape.ndims is not None and not -data.shape.ndims <= axis < data.shape.ndims:
            raise ValueError(f"axis {axis} is outside the shape {data.shape}")
        slices = shape(data)[axis]
        counts = broadcast_to(raw.Cast(counts, DstT=int32), [slices])
        is_valid = raw.All(counts >= 0, 0)
        with control_dependencies([raw.Assert(is_valid, ["repeats cannot be negative:", counts])]):
            ends = raw.Cumsum(counts, 0)
        # The slice of a place is the number of runs that end at or before it.
        places = raw.Range(0, raw.Sum(counts, 0), 1)
        return raw.GatherV2(data, raw.UpperBound(ends[None], places[None])[0], axis)


def broadcast_to(input: Any, shape: Any, name: str | None = None) -> Tensor:
    """`input` stretched to `shape`."""
    return raw.BroadcastTo(input, shape, name=name)


def reverse(tensor: Any, axis: Any, name: str | None = None) -> Tensor:
    """`tensor` backwards along each axis in the list `axis`."""
    return raw.ReverseV2(tensor, axis, name=name)


reverse_v2 = reverse


def reverse_sequence(
    input: Any,
    seq_lengths: Any,
    seq_axis: int | None = None,
    batch_axis: int | None = None,
    name: str | None = None,
    seq_dim: int | None = None,
    batch_dim: int | None = None,
) -> Tensor:
    """`input` with the first `seq_lengths[i]` steps of each sequence i reversed."""
    seq_dim = either(seq_axis=seq_axis, seq_dim=seq_dim)
    batch_dim = either(batch_axis=batch_axis, batch_dim=batch_dim)
    return raw.ReverseSequence(input, seq_lengths, seq_dim=seq_dim, batch_dim=batch_dim, name=name)


def roll(input: Any, shift: Any, axis: Any, name: str | None = None) -> Tensor:
    """`input` moved `shift` places along `axis`, wrapping round."""
    return raw.Roll(input, shift, axis, name=name)


def concat(values: Any, axis: Any, name: str | None = "concat") -> Tensor:
    """`values` joined along an axis that they have."""
    if isinstance(values, int) and isinstance(axis, (list, tuple)):
        values, axis = axis, values  # The order before TensorFlow 1.0.
    return _engine.concat(values if isinstance(values, (list, tuple)) else [values], axis, name)


def stack(values: Any, axis: int = 0, name: str | None = "stack") -> Tensor:
    """`values` joined along a new axis."""
    if axis == 0:
        return convert_to_tensor(values, name=name)
    return _engine.stack(values, axis, name)


def parallel_stack(values: Any, name: str | None = "parallel_stack") -> Tensor:
    """`values` joined along a new first axis."""
    return stack(values, name=name)


def unstack(
    value: Any, num: int | None = None, axis: int = 0, name: str | None = "unstack"
) -> list[Tensor]:
    """The slices of `value` along `axis`. Give `num` if their number is not known statically."""
    return _engine.unstack(value, axis, optional_int(num), name)


def split(
    value: Any,
    num_or_size_splits: Any,
    axis: Any = 0,
    num: int | None = None,
    name: str | None = "split",
) -> list[Tensor]:
    """`value` cut along `axis` into a number of equal parts, or into parts of given sizes."""
    if isinstance(value, int) and getattr(getattr(axis, "shape", None), "ndims", 0) != 0:
        value, axis = axis, value  # The order before TensorFlow 1.0.
    return _engine.split(value, num_or_size_splits, axis, optional_int(num), name)


def pad(
    tensor: Any,
    paddings: Any,
    mode: str = "CONSTANT",
    name: str | None = None,
    constant_values: Any = 0,
) -> Tensor:
    """`tensor` with `[before, after]` more elements along each axis."""
    how = member_named(_engine.PadMode, "mode", mode.upper())
    return _engine.pad(tensor, paddings, how, constant_values, name)


def slice(input_: Any, begin: Any, size: Any, name: str | None = None) -> Tensor:
    """The block of shape `size` whose corner is `begin`. A size of -1 takes the rest."""
    return raw.Slice(input_, begin, size, name=name)


def strided_slice(
    input_: Any,
    begin: Any,
    end: Any,
    strides: Any = None,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
    var: Any = None,
    name: str | None = None,
) -> Tensor:
    """What a subscript selects, given as vectors and masks with a bit for each entry."""
    if var is not None:
        raise NotImplementedError("strided_slice does not take var; use var[...].assign(value)")
    return raw.StridedSlice(
        input_,
        begin,
        end,
        ones_like(begin) if strides is None else strides,
        begin_mask=begin_mask,
        end_mask=end_mask,
        ellipsis_mask=ellipsis_mask,
        new_axis_mask=new_axis_mask,
        shrink_axis_mask=shrink_axis_mask,
        name=name,
    )


def subscript(tensor: Any, key: Any) -> Tensor:
    """`tensor[key]`, by NumPy's rules for integers, slices, None, `...` and one boolean mask."""
    if isinstance(key, (Tensor, np.ndarray)) and as_dtype(key.dtype).base_dtype == bool_:
        return _engine.boolean_mask(tensor, key, 0, None)
    return _engine.subscript(tensor, tuple(key) if isinstance(key, (list, tuple)) else (key,))


OPERATORS = {"__getitem__": subscript}
