"""Sparse tensors of ids: crossing, merging, cutting and embedding them."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

from suiro._src.framework import (
    Tensor,
    control_dependencies,
    dtypes,
    get_static_value,
    name_scope,
    raw,
)
from suiro._src.ops import (
    array_ops,
    basic_ops,
    cast_ops,
    check_ops,
    indexing_ops,
    math_ops,
    range_ops,
    reduction_ops,
    sparse_ops,
)
from suiro._src.ops.arguments import either, required
from suiro._src.ops.sparse_tensor import SparseTensor, as_sparse

_USUAL_HASH_KEY = 0xDECAFCAFFE


def _cross(inputs: Any, is_hashed: bool, buckets: int, key: int, name: str | None) -> SparseTensor:
    if not isinstance(inputs, list) or not all(
        isinstance(x, (Tensor, SparseTensor)) for x in inputs
    ):
        raise TypeError(f"expected a list of Tensors and SparseTensors, not {inputs!r}")

    def widened(values: Tensor) -> Tensor:
        return values if values.dtype == dtypes.string else cast_ops.cast(values, dtypes.int64)

    sparse = [x for x in inputs if isinstance(x, SparseTensor)]
    result_type = dtypes.int64 if is_hashed else dtypes.string
    parts = raw.SparseCross(
        [x.indices for x in sparse],
        [widened(x.values) for x in sparse],
        [x.dense_shape for x in sparse],
        [widened(x) for x in inputs if not isinstance(x, SparseTensor)],
        hashed_output=is_hashed,
        num_buckets=buckets,
        hash_key=key,
        out_type=result_type,
        internal_type=result_type,
        name=name,
    )
    return SparseTensor(*parts)


def cross(inputs: Any, name: str | None = None) -> SparseTensor:
    """Each row's combinations of one value from each matrix, joined by "_X_", sparse ones first."""
    return _cross(inputs, False, 0, _USUAL_HASH_KEY, name)


def cross_hashed(
    inputs: Any, num_buckets: int = 0, hash_key: int | None = None, name: str | None = None
) -> SparseTensor:
    """As `cross`, with a hash for each combination."""
    return _cross(inputs, True, num_buckets, hash_key or _USUAL_HASH_KEY, name)


def sparse_merge(
    sp_ids: Any,
    sp_values: Any,
    vocab_size: Any,
    name: str | None = None,
    already_sorted: bool = False,
) -> SparseTensor:
    """`sp_values`, with the ids, of one tensor or several, in place of the last axis."""
    all_ids = [as_sparse(each) for each in (sp_ids if isinstance(sp_ids, list) else [sp_ids])]
    with name_scope(name, "SparseMerge", [all_ids[0].values]):
        ids = [cast_ops.cast(each.values, dtypes.int64)[:, None] for each in all_ids]
        sizes = array_ops.reshape(cast_ops.cast(vocab_size, dtypes.int64), [len(ids)])
        merged = SparseTensor(
            array_ops.concat([all_ids[0].indices[:, :-1], *ids], 1),
            as_sparse(sp_values).values,
            array_ops.concat([all_ids[0].dense_shape[:-1], sizes], 0),
        )
        return merged if already_sorted else sparse_ops.sparse_reorder(merged)


def sparse_reset_shape(sp_input: Any, new_shape: Any = None) -> SparseTensor:
    """The same entries in a shape that is no smaller, or else in the tightest."""
    indices, values, shape = as_sparse(sp_input)._components
    if new_shape is None:
        return SparseTensor(
            indices, values, math_ops.maximum(reduction_ops.reduce_max(indices, 0), -1) + 1
        )
    new_shape = cast_ops.cast(new_shape, dtypes.int64)
    new_shape.shape.assert_is_compatible_with(shape.shape)
    old, new = get_static_value(shape), get_static_value(new_shape)
    if old is not None and new is not None and (new < old).any():
        raise ValueError(f"the new shape {new} is smaller than {old}")
    with control_dependencies([check_ops.assert_less_equal(shape, new_shape)]):
        return SparseTensor(indices, values, basic_ops.identity(new_shape))


def sparse_split(
    *,
    sp_input: Any,
    num_split: int,
    axis: Any = None,
    name: str | None = None,
    split_dim: Any = None,
) -> list[SparseTensor]:
    """Parts along `axis`, of which the first ones take any remainder."""
    sparse, axis = as_sparse(sp_input), required("axis", either(axis=axis, split_dim=split_dim))
    with name_scope(name, "SparseSplit", [sparse.values]):
        shape = sparse.dense_shape
        along = array_ops.one_hot(
            axis % array_ops.size(shape), array_ops.size(shape), dtype=dtypes.int64
        )
        least, longer = shape[axis] // num_split, shape[axis] % num_split
        starts = [part * least + math_ops.minimum(longer, part) for part in range(num_split + 1)]
        return [
            sparse_ops.sparse_slice(sparse, along * start, shape + along * (end - start - shape))
            for start, end in pairwise(starts)
        ]


def expand_dims(sp_input: Any, axis: int | None = None, name: str | None = None) -> SparseTensor:
    """`sp_input` with a new axis of size one, by default the last."""
    indices, values, shape = as_sparse(sp_input)._components
    with name_scope(name, "expand_dims", [values]):
        at = (-1 if axis is None else axis) % (array_ops.size(shape) + 1)
        zeros = array_ops.zeros([array_ops.shape(indices)[0], 1], dtypes.int64)
        indices = array_ops.concat([indices[:, :at], zeros, indices[:, at:]], 1)
        return SparseTensor(indices, values, array_ops.concat([shape[:at], [1], shape[at:]], 0))


def eye(
    num_rows: Any, num_columns: Any = None, dtype: Any = "float32", name: str | None = None
) -> SparseTensor:
    """A matrix with ones on its diagonal."""
    with name_scope(name, "eye", [num_rows, num_columns]):
        shape = cast_ops.cast(
            [num_rows, num_rows if num_columns is None else num_columns], dtypes.int64
        )
        places = range_ops.range(reduction_ops.reduce_min(shape))
        return SparseTensor(
            array_ops.stack([places, places], 1), array_ops.ones_like(places, dtype), shape
        )


def safe_embedding_lookup_sparse(
    embedding_weights: Any,
    sparse_ids: Any,
    sparse_weights: Any = None,
    combiner: str | None = "mean",
    default_id: int | None = None,
    name: str | None = None,
    partition_strategy: str = "div",
    max_norm: Any = None,
) -> Tensor:
    """embedding_lookup_sparse along the last axis, without negative ids.

    Unless they are summed, ids whose weight is not positive are dropped too. A row that has none
    left gives zeros, or the embedding of `default_id`.
    """
    if embedding_weights is None:
        raise ValueError("embedding_weights is None")
    given = as_sparse(sparse_ids)
    with name_scope(name, "embedding_lookup", [given.values]) as scope:
        leading = given.dense_shape[:-1]
        ids = sparse_ops.sparse_reshape(
            given, [reduction_ops.reduce_prod(leading), given.dense_shape[-1]]
        )
        is_kept, weights = ids.values >= 0, None
        if sparse_weights is not None:
            amounts = as_sparse(sparse_weights).values
            is_kept = is_kept if combiner == "sum" else is_kept & (amounts > 0)
            weights = sparse_ops.sparse_retain(
                SparseTensor(ids.indices, amounts, ids.dense_shape), is_kept
            )
            weights, _ = sparse_ops.sparse_fill_empty_rows(weights, 1)
            # TensorFlow drops entries in more steps. Its nodes decide later ops' seeds.
            amounts.graph._seed_offset += 4 if combiner == "sum" else 19
        ids, was_empty = sparse_ops.sparse_fill_empty_rows(
            sparse_ops.sparse_retain(ids, is_kept), default_id or 0
        )
        rows = sparse_ops.embedding_lookup_sparse(
            embedding_weights, ids, weights, partition_strategy, None, combiner, max_norm
        )
        if default_id is None:
            rows = indexing_ops.where(was_empty, array_ops.zeros_like(rows), rows)
            rows.graph._seed_offset += 10  # TensorFlow tiles the mask.
        shape = array_ops.concat(
            [cast_ops.cast(leading, dtypes.int32), array_ops.shape(rows)[1:]], 0
        )
        result = array_ops.reshape(rows, shape, scope)
        result.set_shape(given.shape[:-1].concatenate(rows.shape[1:]))
        return result
