"""Sparse results whose entries are chosen from a dense tensor, or gathered from sparse ones."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import (
    IndexedSlices,
    Tensor,
    control_dependencies,
    convert_to_tensor,
    dtypes,
    name_scope,
    raw,
)
from suiro._src.ops import array_ops, check_ops, indexing_ops, range_ops, reduction_ops
from suiro._src.ops.arguments import either
from suiro._src.ops.sparse_ops import sparse_reorder
from suiro._src.ops.sparse_tensor import SparseTensor, as_sparse


def from_dense(tensor: Any, name: str | None = None) -> SparseTensor:
    """The elements that are not zero."""
    with name_scope(name, "dense_to_sparse", [tensor]):
        tensor = convert_to_tensor(tensor)
        indices = raw.Where(raw.NotEqual(tensor, array_ops.zeros([], tensor.dtype.base_dtype)))
        shape = array_ops.shape(tensor, out_type=dtypes.int64)
        return SparseTensor(indices, raw.GatherNd(tensor, indices), shape)


def sparse_mask(a: IndexedSlices, mask_indices: Any, name: str | None = None) -> IndexedSlices:
    """`a` without the slices at `mask_indices`."""
    with name_scope(name, "sparse_mask", [a.values, mask_indices]) as scope:
        indices, kept = raw.ListDiff(a.indices, mask_indices)
        return IndexedSlices(
            indexing_ops.gather(a.values, kept, name=scope), indices, a.dense_shape
        )


def _merged(reduce: Any, indices: Tensor, values: Tensor, shape: Tensor) -> SparseTensor:
    """In row-major order, with the entries that share a place joined by a segment op."""
    ordered = sparse_reorder(SparseTensor(indices, values, shape))
    previous = array_ops.pad(ordered.indices + 1, [[1, 0], [0, 0]])[:-1] - 1
    is_first = reduction_ops.reduce_any(raw.NotEqual(ordered.indices, previous), 1)
    segments = raw.Cumsum(raw.Cast(is_first, DstT=dtypes.int32), 0) - 1
    places = indexing_ops.boolean_mask(ordered.indices, is_first)
    return SparseTensor(places, reduce(ordered.values, segments), shape)


def _combined(op: Any, sp_a: Any, sp_b: Any) -> SparseTensor:
    a, b = as_sparse(sp_a), as_sparse(sp_b)
    message = "the sparse tensors must have one shape."
    a.dense_shape.shape.assert_is_compatible_with(b.dense_shape.shape)
    with control_dependencies(
        [check_ops.assert_equal(a.dense_shape, b.dense_shape, message=message)]
    ):
        indices = array_ops.concat([a.indices, b.indices], 0)
    left, right = (
        _merged(raw.SegmentSum, indices, array_ops.concat(values, 0), a.dense_shape)
        for values in ([a.values, raw.ZerosLike(b.values)], [raw.ZerosLike(a.values), b.values])
    )
    return SparseTensor(left.indices, op(left.values, right.values), a.dense_shape)


def sparse_maximum(sp_a: Any, sp_b: Any, name: str | None = None) -> SparseTensor:
    """The greater of the two, wherever either has an entry."""
    with name_scope(name, "SparseSparseMaximum"):
        return _combined(raw.Maximum, sp_a, sp_b)


def sparse_minimum(sp_a: Any, sp_b: Any, name: str | None = None) -> SparseTensor:
    """The lesser of the two, wherever either has an entry."""
    with name_scope(name, "SparseSparseMinimum"):
        return _combined(raw.Minimum, sp_a, sp_b)


def _reduction(op_type: str, what: str) -> Any:
    def reduce(
        sp_input: Any,
        axis: Any = None,
        keepdims: bool | None = None,
        reduction_axes: Any = None,
        keep_dims: bool | None = None,
    ) -> SparseTensor:
        indices, values, shape = as_sparse(sp_input)._components
        rank, axis = array_ops.size(shape), either(axis=axis, reduction_axes=reduction_axes)
        axes = range_ops.range(rank) if axis is None else array_ops.reshape(axis, [-1])
        in_range = check_ops.assert_equal(
            (axes >= -rank) & (axes < rank), True, message="an axis is outside the tensor's rank."
        )
        with control_dependencies([in_range]):
            others = raw.ListDiff(range_ops.range(rank), axes % rank)[0]
        stays = reduction_ops.reduce_sum(array_ops.one_hot(others, rank, dtype=dtypes.int64), 0)
        kept = _merged(getattr(raw, op_type), indices * stays, values, (shape - 1) * stays + 1)
        if either(keepdims=keepdims, keep_dims=keep_dims):
            return kept
        places = indexing_ops.gather(kept.indices, others, axis=1)
        return SparseTensor(places, kept.values, indexing_ops.gather(shape, others))

    reduce.__doc__ = f"The {what} of the entries along `axis`, or along all, as a sparse tensor."
    return reduce


sparse_reduce_sum_sparse = _reduction("SegmentSum", "sum")
sparse_reduce_max_sparse = _reduction("SegmentMax", "greatest")
