"""Batches and rows of elements with sparse parts, by way of dense tensors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from suiro._src.data.structure import leaves, map_leaves
from suiro._src.framework import control_dependencies, dtypes
from suiro._src.ops import array_ops, basic_ops, indexing_ops, math_ops, reduction_ops
from suiro._src.ops.debug_ops import Assert
from suiro._src.ops.sparse_tensor import SparseTensor


def _packed(leaf: Any) -> Any:
    if not isinstance(leaf, SparseTensor):
        return leaf, array_ops.shape(leaf)
    return *leaf._components, array_ops.size(leaf.values)


def _checked(values: Any, shapes: Any) -> Any:
    """Padding is for the sparse parts alone."""
    are_equal = reduction_ops.reduce_all(math_ops.equal(shapes, shapes[:1]))
    with control_dependencies([Assert(are_equal, ["cannot batch the shapes", shapes])]):
        return basic_ops.identity(values)


def _stacked(indices: Any, values: Any, shapes: Any, counts: Any) -> Any:
    entries = indexing_ops.where(indexing_ops.sequence_mask(counts, array_ops.shape(values)[1]))
    batch = array_ops.shape(counts, out_type=dtypes.int64)
    return SparseTensor(
        array_ops.concat([entries[:, :1], indexing_ops.gather_nd(indices, entries)], 1),
        indexing_ops.gather_nd(values, entries),
        array_ops.concat([batch, reduction_ops.reduce_max(shapes, 0)], 0),
    )


def batch_with_sparse(dataset: Any, batch_size: Any, drop_remainder: Any) -> Any:
    """A sparse part of a batch has the largest size, along each axis, of its elements'."""
    structure = dataset._structure

    def pack(*parts: Any) -> Any:
        flat = leaves(parts if isinstance(structure, tuple) else parts[0], structure)
        return tuple(map(_packed, flat))

    def unpack(*flat: Any) -> Any:
        parts = iter(flat)
        return map_leaves(
            lambda spec: (_stacked if spec.is_sparse else _checked)(*next(parts)), structure
        )

    packed = dataset.map(pack)
    return packed.padded_batch(batch_size, packed.output_shapes, None, drop_remainder).map(unpack)


def rows_with_sparse(element: Any, numbers_below: Callable[[Any], Any]) -> Any:
    """The dataset of the rows of a nest of tensors and SparseTensors."""
    first = leaves(element)[0]
    is_sparse = isinstance(first, SparseTensor)
    count = first.dense_shape[0] if is_sparse else array_ops.shape(first, out_type=dtypes.int64)[0]

    def row_of(leaf: Any, row: Any) -> Any:
        if not isinstance(leaf, SparseTensor):
            return indexing_ops.gather(leaf, row)
        kept = indexing_ops.where(math_ops.equal(leaf.indices[:, 0], row))[:, 0]
        indices, values = (
            indexing_ops.gather(leaf.indices, kept),
            indexing_ops.gather(leaf.values, kept),
        )
        return SparseTensor(indices[:, 1:], values, leaf.dense_shape[1:])

    return numbers_below(count).map(lambda row: map_leaves(lambda x: row_of(x, row), element))
