"""Batches and rows of elements with sparse parts, by way of dense tensors."""

from __future__ import annotations

from typing import Any

import suiro as tf
from suiro._src.data.structure import leaves, map_leaves


def _packed(leaf: Any) -> Any:
    if not isinstance(leaf, tf.SparseTensor):
        return leaf, tf.shape(leaf)
    return *leaf._components, tf.size(leaf.values)


def _checked(values: Any, shapes: Any) -> Any:
    """Padding is for the sparse parts alone."""
    are_equal = tf.reduce_all(tf.equal(shapes, shapes[:1]))
    with tf.control_dependencies([tf.Assert(are_equal, ["cannot batch the shapes", shapes])]):
        return tf.identity(values)


def _stacked(indices: Any, values: Any, shapes: Any, counts: Any) -> Any:
    entries = tf.where(tf.sequence_mask(counts, tf.shape(values)[1]))
    batch = tf.shape(counts, out_type=tf.int64)
    return tf.SparseTensor(
        tf.concat([entries[:, :1], tf.gather_nd(indices, entries)], 1),
        tf.gather_nd(values, entries),
        tf.concat([batch, tf.reduce_max(shapes, 0)], 0),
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


def rows_with_sparse(element: Any) -> Any:
    """The dataset of the rows of a nest of tensors and SparseTensors."""
    first = leaves(element)[0]
    is_sparse = isinstance(first, tf.SparseTensor)
    count = first.dense_shape[0] if is_sparse else tf.shape(first, out_type=tf.int64)[0]

    def row_of(leaf: Any, row: Any) -> Any:
        if not isinstance(leaf, tf.SparseTensor):
            return tf.gather(leaf, row)
        kept = tf.where(tf.equal(leaf.indices[:, 0], row))[:, 0]
        indices, values = tf.gather(leaf.indices, kept), tf.gather(leaf.values, kept)
        return tf.SparseTensor(indices[:, 1:], values, leaf.dense_shape[1:])

    return tf.data.Dataset.range(count).map(
        lambda row: map_leaves(lambda x: row_of(x, row), element)
    )
