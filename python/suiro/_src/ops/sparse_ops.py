"""Ops on sparse tensors."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import Tensor, convert_to_tensor, dtypes, name_scope, raw
from suiro._src.ops import (
    array_ops,
    basic_ops,
    cast_ops,
    indexing_ops,
    math_ops,
    nn_ops,
    range_ops,
    reduction_ops,
    segment_ops,
    unary_ops,
)
from suiro._src.ops.arguments import either, required
from suiro._src.ops.random_ops import counted_as
from suiro._src.ops.sparse_tensor import SparseTensor, SparseTensorValue, as_sparse


def _is_sparse(value: Any) -> bool:
    return isinstance(value, (SparseTensor, SparseTensorValue))


def sparse_to_dense(
    sparse_indices: Any,
    output_shape: Any,
    sparse_values: Any,
    default_value: Any = 0,
    validate_indices: bool = True,
    name: str | None = None,
) -> Tensor:
    """A tensor of `default_value`, but for `sparse_values` at `sparse_indices`."""
    return raw.SparseToDense(
        sparse_indices,
        output_shape,
        sparse_values,
        default_value,
        validate_indices=validate_indices,
        name=name,
    )


def sparse_tensor_to_dense(
    sp_input: Any, default_value: Any = 0, validate_indices: bool = True, name: str | None = None
) -> Tensor:
    """`sp_input` with `default_value` wherever it has no entry."""
    indices, values, shape = as_sparse(sp_input)._components
    if values.dtype == dtypes.string and isinstance(default_value, int) and default_value == 0:
        default_value = ""
    return sparse_to_dense(indices, shape, values, default_value, validate_indices, name)


def sparse_to_indicator(sp_input: Any, vocab_size: Any, name: str | None = None) -> Tensor:
    """Whether each id below `vocab_size` occurs along the last axis of `sp_input`."""
    indices, ids, shape = as_sparse(sp_input)._components
    with name_scope(name, "SparseToIndicator", [ids]) as scope:
        places = array_ops.concat([indices[:, :-1], cast_ops.cast(ids, dtypes.int64)[:, None]], 1)
        shape = array_ops.concat([shape[:-1], [cast_ops.cast(vocab_size, dtypes.int64)]], 0)
        return sparse_to_dense(places, shape, True, False, False, scope)


def sparse_tensor_dense_matmul(
    sp_a: Any, b: Any, adjoint_a: bool = False, adjoint_b: bool = False, name: str | None = None
) -> Tensor:
    """The product of a sparse matrix and a dense one."""
    parts = as_sparse(sp_a)._components
    with name_scope(name, "SparseTensorDenseMatMul", [*parts, b]):
        b = convert_to_tensor(b, name="b")
        return raw.SparseTensorDenseMatMul(*parts, b, adjoint_a=adjoint_a, adjoint_b=adjoint_b)


def sparse_add(a: Any, b: Any, threshold: Any = None, thresh: Any = None) -> Any:
    """`a + b`, which is sparse if both are. Sums of a size below `threshold` are then dropped."""
    if not _is_sparse(a):
        a, b = b, a
    a = as_sparse(a)
    if not _is_sparse(b):
        return raw.SparseTensorDenseAdd(*a._components, b)
    b = as_sparse(b)
    threshold = either(threshold=threshold, thresh=thresh)
    threshold = convert_to_tensor(
        0 if threshold is None else threshold, a.dtype.base_dtype, "thresh"
    )
    a.shape.assert_is_compatible_with(b.shape)
    indices, values, shape = raw.SparseAdd(*a._components, *b._components, threshold)
    return SparseTensor(indices, values, a.shape.as_list() if a.shape.is_fully_defined() else shape)


def sparse_reorder(sp_input: Any, name: str | None = None) -> SparseTensor:
    """`sp_input` with its entries in row-major order."""
    sparse = as_sparse(sp_input)
    indices, values = raw.SparseReorder(*sparse._components, name=name)
    known = sparse.shape.is_fully_defined()
    return SparseTensor(
        indices, values, sparse.shape.as_list() if known else basic_ops.identity(sparse.dense_shape)
    )


def sparse_reshape(sp_input: Any, shape: Any, name: str | None = None) -> SparseTensor:
    """The same entries under a `shape` of the same size, in which one size may be -1."""
    sparse = as_sparse(sp_input)
    shape = cast_ops.cast(shape, dtypes.int64)
    with name_scope(name, "SparseReshape", [sparse.values]) as scope:
        indices, shape = raw.SparseReshape(sparse.indices, sparse.dense_shape, shape, name=scope)
        return SparseTensor(indices, basic_ops.identity(sparse.values), shape)


def sparse_transpose(sp_input: Any, perm: Any = None, name: str | None = None) -> SparseTensor:
    """`sp_input` with its axes in the order `perm`, or else reversed."""
    indices, values, shape = as_sparse(sp_input)._components
    with name_scope(name, "SparseTranspose", [values]):
        perm = range_ops.range(array_ops.size(shape))[::-1] if perm is None else perm
        return sparse_reorder(
            SparseTensor(
                indexing_ops.gather(indices, perm, axis=1), values, indexing_ops.gather(shape, perm)
            )
        )


def sparse_retain(sp_input: Any, to_retain: Any) -> SparseTensor:
    """The entries for which the vector `to_retain` is true."""
    indices, values, shape = as_sparse(sp_input)._components
    to_retain = convert_to_tensor(to_retain)
    values.shape.assert_is_compatible_with(to_retain.shape.with_rank(1))
    kept = array_ops.reshape(indexing_ops.where(to_retain), [-1])
    return SparseTensor(
        indexing_ops.gather(indices, kept),
        indexing_ops.gather(values, kept),
        basic_ops.identity(shape),
    )


def sparse_fill_empty_rows(
    sp_input: Any, default_value: Any, name: str | None = None
) -> tuple[SparseTensor, Tensor]:
    """`sp_input` with `default_value` at the start of each empty row, and which rows those are."""
    sparse = as_sparse(sp_input)
    with name_scope(name, "SparseFillEmptyRows", [sparse.values]):
        default_value = convert_to_tensor(default_value, sparse.dtype)
        indices, values, was_empty, _ = raw.SparseFillEmptyRows(*sparse._components, default_value)
        return SparseTensor(indices, values, sparse.dense_shape), was_empty


def sparse_concat(
    axis: Any,
    sp_inputs: Any,
    name: str | None = None,
    expand_nonconcat_dim: bool = False,
    concat_dim: Any = None,
    expand_nonconcat_dims: Any = None,
) -> SparseTensor:
    """Joins sparse tensors along `axis`. Their other sizes must be equal, unless expanded."""
    axis = required("axis", either(axis=axis, concat_dim=concat_dim))
    indices, values, shapes = map(list, zip(*(as_sparse(each)._components for each in sp_inputs)))
    if expand_nonconcat_dim or expand_nonconcat_dims:
        widest = reduction_ops.reduce_max(array_ops.stack(shapes), 0)
        is_joined = math_ops.equal(
            range_ops.range(array_ops.size(widest)), axis % array_ops.size(widest)
        )
        shapes = [indexing_ops.where(is_joined, shape, widest) for shape in shapes]
    return SparseTensor(*raw.SparseConcat(indices, values, shapes, concat_dim=axis, name=name))


def sparse_slice(sp_input: Any, start: Any, size: Any, name: str | None = None) -> SparseTensor:
    """The entries in the box that has its corner at `start`."""
    return SparseTensor(*raw.SparseSlice(*as_sparse(sp_input)._components, start, size, name=name))


def sparse_softmax(sp_input: Any, name: str | None = None) -> SparseTensor:
    """The softmax along the last axis, over the entries alone."""
    indices, values, shape = as_sparse(sp_input)._components
    with name_scope(name, "SparseSoftmax", [indices, values]):
        return SparseTensor(indices, raw.SparseSoftmax(indices, values, shape), shape)


def _reduce(op: Any, sp_input: Any, axis: Any, keepdims: Any) -> Tensor:
    sparse = as_sparse(sp_input)
    axis = range_ops.range(array_ops.size(sparse.dense_shape)) if axis is None else axis
    return op(*sparse._components, axis, keep_dims=bool(keepdims))


def sparse_reduce_sum(
    sp_input: Any,
    axis: Any = None,
    keepdims: bool | None = None,
    reduction_axes: Any = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """The dense sum along `axis`, or along all axes."""
    return _reduce(
        raw.SparseReduceSum,
        sp_input,
        either(axis=axis, reduction_axes=reduction_axes),
        either(keepdims=keepdims, keep_dims=keep_dims),
    )


def sparse_reduce_max(
    sp_input: Any,
    axis: Any = None,
    keepdims: bool | None = None,
    reduction_axes: Any = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """The greatest entry along `axis`, or along all axes; zero where there is none."""
    return _reduce(
        raw.SparseReduceMax,
        sp_input,
        either(axis=axis, reduction_axes=reduction_axes),
        either(keepdims=keepdims, keep_dims=keep_dims),
    )


def _segments(
    op_type: str, data: Any, indices: Any, ids: Any, name: str | None, count: Any
) -> Tensor:
    if count is None:
        return getattr(raw, op_type)(data, indices, ids, name=name)
    return getattr(raw, op_type + "WithNumSegments")(data, indices, ids, count, name=name)


def sparse_segment_sum(
    data: Any, indices: Any, segment_ids: Any, name: str | None = None, num_segments: Any = None
) -> Tensor:
    """The segment sums of the rows `indices` of `data`."""
    return _segments("SparseSegmentSum", data, indices, segment_ids, name, num_segments)


def sparse_segment_mean(
    data: Any, indices: Any, segment_ids: Any, name: str | None = None, num_segments: Any = None
) -> Tensor:
    """The segment means of the rows `indices` of `data`."""
    return _segments("SparseSegmentMean", data, indices, segment_ids, name, num_segments)


def sparse_segment_sqrt_n(
    data: Any, indices: Any, segment_ids: Any, name: str | None = None, num_segments: Any = None
) -> Tensor:
    """As sparse_segment_sum, over the square root of each segment's length."""
    return _segments("SparseSegmentSqrtN", data, indices, segment_ids, name, num_segments)


def edit_distance(
    hypothesis: Any, truth: Any, normalize: bool = True, name: str | None = "edit_distance"
) -> Tensor:
    """The Levenshtein distances along the last axis, over the truth's length if normalised."""
    parts = *as_sparse(hypothesis)._components, *as_sparse(truth)._components
    return raw.EditDistance(*parts, normalize=normalize, name=name)


def bincount(
    arr: Any,
    weights: Any = None,
    minlength: Any = None,
    maxlength: Any = None,
    dtype: Any = "int32",
) -> Tensor:
    """How often each number from 0 occurs in `arr`, or the sum of its `weights`."""
    with name_scope("bincount"):
        arr = convert_to_tensor(arr, dtypes.int32, "arr")
        size = math_ops.maximum(reduction_ops.reduce_max(arr), -1) + 1
        size = size if minlength is None else math_ops.maximum(size, minlength)
        size = size if maxlength is None else math_ops.minimum(size, maxlength)
        if weights is None:
            return raw.Bincount(arr, size, basic_ops.constant([], dtype))
        return segment_ops.unsorted_segment_sum(
            weights,
            indexing_ops.where(arr < size, arr, array_ops.fill(array_ops.shape(arr), -1)),
            size,
        )


_COMBINERS = {
    "sum": sparse_segment_sum,
    "mean": sparse_segment_mean,
    "sqrtn": sparse_segment_sqrt_n,
}


def embedding_lookup_sparse(
    params: Any,
    sp_ids: Any,
    sp_weights: Any,
    partition_strategy: str = "mod",
    name: str | None = None,
    combiner: str | None = None,
    max_norm: Any = None,
) -> Tensor:
    """For each row of `sp_ids`, the "sum", "mean" or "sqrtn" of its weighted embeddings."""
    combiner = combiner or "mean"
    if combiner not in _COMBINERS:
        raise ValueError(f"combiner must be one of {', '.join(_COMBINERS)}, not {combiner!r}")
    ids = as_sparse(sp_ids)
    with name_scope(name, "embedding_lookup_sparse", [ids.values]) as scope:
        rows = cast_ops.cast(ids.indices[:, 0], dtypes.int32)
        distinct, places = indexing_ops.unique(ids.values)
        table = nn_ops.embedding_lookup(params, distinct, partition_strategy, max_norm=max_norm)
        if sp_weights is None:
            return _COMBINERS[combiner](table, places, rows, scope)
        weights = cast_ops.cast(as_sparse(sp_weights).values, table.dtype)
        with counted_as(11, table.graph):
            ones = array_ops.ones_like(array_ops.shape(table)[1:])
            weights = array_ops.reshape(weights, array_ops.concat([[-1], ones], 0))
        terms = indexing_ops.gather(table, places) * weights
        if combiner == "sum":
            return segment_ops.segment_sum(terms, rows, scope)
        sums = segment_ops.segment_sum(terms, rows)
        if combiner == "mean":
            return math_ops.truediv(sums, segment_ops.segment_sum(weights, rows), scope)
        with counted_as(2, table.graph):
            squares = weights * weights
        return math_ops.truediv(sums, unary_ops.sqrt(segment_ops.segment_sum(squares, rows)), scope)
