"""Streaming metrics of the classes that a model ranks highest."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import suiro as tf
from suiro._models.metrics import _metric, _total

__all__ = ["precision_at_k", "recall_at_k", "sparse_precision_at_k"]


def _label_sets(labels: Any, predictions: Any) -> tuple[Any, Any]:
    """Each example's labels along the last axis, and which of those count: each label once."""
    labels = tf.convert_to_tensor_or_sparse_tensor(labels)
    counts: Any
    if isinstance(labels, tf.SparseTensor):
        exists = tf.SparseTensor(labels.indices, tf.ones_like(labels.values), labels.dense_shape)
        labels, counts = tf.sparse.to_dense(labels), tf.sparse.to_dense(exists) > 0
    else:
        labels = tf.reshape(labels, tf.concat([tf.shape(predictions)[:-1], [-1]], 0))
        counts = tf.ones_like(labels, tf.bool)
    places = tf.range(tf.shape(labels)[-1])
    is_earlier = (places < places[:, None]) & counts[..., None, :]
    repeats = tf.reduce_any(tf.equal(labels[..., None], labels[..., None, :]) & is_earlier, -1)
    return tf.cast(labels, tf.int64), counts & ~repeats


def _at_k(kind: str, rest_name: str) -> Callable[..., Any]:
    def metric(
        labels: Any,
        predictions: Any,
        k: int,
        class_id: int | None = None,
        weights: Any = None,
        metrics_collections: Any = None,
        updates_collections: Any = None,
        name: str | None = None,
    ) -> tuple[Any, Any]:
        """The share of the top `k` classes that are labels, or of the labels among them.

        With a `class_id`, only that class is counted.
        """
        suffix = f"_at_{k}" + ("" if class_id is None else f"_class{class_id}")
        with tf.name_scope(name, kind + suffix, [predictions]):
            chosen = tf.cast(tf.nn.top_k(predictions, k)[1], tf.int64)
            labels, counts = _label_sets(labels, predictions)
            is_offered = tf.ones_like(chosen, tf.bool)
            if class_id is not None:
                counts, is_offered = counts & tf.equal(labels, class_id), tf.equal(chosen, class_id)
            is_hit = counts & tf.reduce_any(tf.equal(labels[..., None], chosen[..., None, :]), -1)

            def total(flags: Any) -> Any:
                each = tf.reduce_sum(tf.cast(flags, tf.float64), -1)
                return tf.reduce_sum(
                    each if weights is None else each * tf.cast(weights, each.dtype)
                )

            hits, whole = total(is_hit), total(is_offered if kind == "precision" else counts)
            totals = (
                _total(f"true_positive{suffix}", hits),
                _total(rest_name + suffix, whole - hits),
            )
            return _metric(
                lambda a, b: a / (a + b), totals, metrics_collections, updates_collections
            )

    return metric


precision_at_k = sparse_precision_at_k = _at_k("precision", "false_positive")
recall_at_k = _at_k("recall", "false_negative")
