"""Streaming metrics of the classes that a model ranks highest."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import suiro as tf
from suiro._src.metrics.metrics import _metric, _total

__all__ = [
    "average_precision_at_k",
    "precision_at_k",
    "precision_at_top_k",
    "recall_at_k",
    "recall_at_top_k",
    "sparse_average_precision_at_k",
    "sparse_precision_at_k",
]


def _is_first(classes: Any, exists: Any) -> Any:
    """Which of the classes that exist do not repeat an earlier one along the last axis."""
    places = tf.range(tf.shape(classes)[-1])
    is_earlier = (places < places[:, None]) & exists[..., None, :]
    repeats = tf.reduce_any(tf.equal(classes[..., None], classes[..., None, :]) & is_earlier, -1)
    return exists & ~repeats


def _label_rows(labels: Any, predictions: Any) -> tuple[Any, Any]:
    """Each example's labels along the last axis, and which places hold one."""
    labels = tf.convert_to_tensor_or_sparse_tensor(labels)
    exists: Any
    if isinstance(labels, tf.SparseTensor):
        ones = tf.SparseTensor(labels.indices, tf.ones_like(labels.values), labels.dense_shape)
        labels, exists = tf.sparse.to_dense(labels), tf.sparse.to_dense(ones) > 0
    else:
        exists = tf.ones_like(labels, tf.bool)
    # Labels that lack the last axis have one for each example.
    sizes = tf.shape(predictions)[:-1]
    width = tf.reduce_prod(tf.shape(labels)[tf.size(sizes) :])
    shape = tf.concat([sizes, [width]], 0)
    return tf.reshape(tf.cast(labels, tf.int64), shape), tf.reshape(exists, shape)


def _suffix(k: int | None, class_id: int | None) -> str:
    return f"_at_{'k' if k is None else k}" + ("" if class_id is None else f"_class{class_id}")


def _at_top_k(kind: str, rest_name: str) -> Callable[..., Any]:
    def metric(
        labels: Any,
        predictions_idx: Any,
        k: int | None = None,
        class_id: int | None = None,
        weights: Any = None,
        metrics_collections: Any = None,
        updates_collections: Any = None,
        name: str | None = None,
    ) -> tuple[Any, Any]:
        """The share of the chosen classes that are labels, or of the labels that are chosen.

        With a `class_id`, only that class is counted. `k` only names the totals.
        """
        suffix = _suffix(k, class_id)
        with tf.name_scope(name, kind + suffix, [predictions_idx]):
            chosen = tf.cast(predictions_idx, tf.int64)
            labels, exists = _label_rows(labels, chosen)
            counts = _is_first(labels, exists)
            is_offered = _is_first(chosen, tf.ones_like(chosen, tf.bool))
            if class_id is not None:
                counts &= tf.equal(labels, class_id)
                is_offered &= tf.equal(chosen, class_id)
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


def _at_k(kind: str, at_top_k: Callable[..., Any]) -> Callable[..., Any]:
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
        with tf.name_scope(name, kind + _suffix(k, class_id), [predictions]) as scope:
            chosen = tf.nn.top_k(predictions, k)[1]
            collections = metrics_collections, updates_collections
            return at_top_k(labels, chosen, k, class_id, weights, *collections, scope)

    return metric


def average_precision_at_k(
    labels: Any,
    predictions: Any,
    k: int,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> tuple[Any, Any]:
    """The mean over examples of the precision at the rank of each label among the top `k`."""
    if k < 1:
        raise ValueError(f"k is {k}, but must be positive")
    with tf.name_scope(name, f"average_precision_at_{k}", [predictions]):
        chosen = tf.cast(tf.nn.top_k(predictions, k)[1], tf.int64)
        is_sparse = isinstance(labels, (tf.SparseTensor, tf.SparseTensorValue))
        labels, exists = _label_rows(labels, chosen)
        class_count = tf.shape(predictions, out_type=tf.int64)[-1]
        labels = tf.where_v2(labels < class_count, labels, tf.constant(-1, tf.int64))
        counts = _is_first(labels, exists)
        matches = tf.equal(chosen[..., None], labels[..., None, :]) & counts[..., None, :]
        hits = tf.to_double(tf.reduce_any(matches, -1))
        ranks = tf.range(1, k + 1, dtype=tf.float64)
        # As in TensorFlow, a dense row counts equal labels apart, and skips those of no class.
        wanted = tf.reduce_sum(tf.to_double(counts if is_sparse else labels >= 0), -1)
        each = tf.reduce_sum(hits * tf.cumsum(hits, -1) / ranks, -1)
        each /= tf.minimum(wanted, k)
        weights = tf.ones_like(each) * (1 if weights is None else tf.to_double(weights))
        totals = (
            _total("max_1", tf.reduce_sum(weights)),
            _total("total", tf.reduce_sum(each * weights)),
        )
        return _metric(
            lambda count, total: tf.div_no_nan(total, count),
            totals,
            metrics_collections,
            updates_collections,
        )


precision_at_top_k = _at_top_k("precision", "false_positive")
recall_at_top_k = _at_top_k("recall", "false_negative")
precision_at_k = sparse_precision_at_k = _at_k("precision", precision_at_top_k)
recall_at_k = _at_k("recall", recall_at_top_k)
sparse_average_precision_at_k = average_precision_at_k
