"""tf.metrics under contrib's names, which take the predictions before the labels."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from suiro._src.framework import dtypes, name_scope
from suiro._src.metrics import metrics
from suiro._src.metrics.top_k import precision_at_k, recall_at_k
from suiro._src.ops import array_ops, cast_ops, indexing_ops, math_ops, reduction_ops


def _predictions_first(metric: Callable[..., Any]) -> Callable[..., Any]:
    def function(predictions: Any, labels: Any, *args: Any, **kwargs: Any) -> Any:
        return metric(labels, predictions, *args, **kwargs)

    function.__doc__ = metric.__doc__
    return function


streaming_mean = metrics.mean
streaming_accuracy = _predictions_first(metrics.accuracy)
streaming_precision = _predictions_first(metrics.precision)
streaming_recall = _predictions_first(metrics.recall)
streaming_auc = _predictions_first(metrics.auc)
streaming_mean_iou = _predictions_first(metrics.mean_iou)
streaming_mean_absolute_error = _predictions_first(metrics.mean_absolute_error)
streaming_mean_squared_error = _predictions_first(metrics.mean_squared_error)
streaming_root_mean_squared_error = _predictions_first(metrics.root_mean_squared_error)
streaming_mean_relative_error = _predictions_first(metrics.mean_relative_error)
streaming_mean_cosine_distance = _predictions_first(metrics.mean_cosine_distance)
streaming_precision_at_thresholds = _predictions_first(metrics.precision_at_thresholds)
streaming_recall_at_thresholds = _predictions_first(metrics.recall_at_thresholds)
streaming_sensitivity_at_specificity = _predictions_first(metrics.sensitivity_at_specificity)
streaming_specificity_at_sensitivity = _predictions_first(metrics.specificity_at_sensitivity)
streaming_true_positives = _predictions_first(metrics.true_positives)
streaming_true_negatives = _predictions_first(metrics.true_negatives)
streaming_false_positives = _predictions_first(metrics.false_positives)
streaming_false_negatives = _predictions_first(metrics.false_negatives)
streaming_sparse_precision_at_k = _predictions_first(precision_at_k)
streaming_sparse_recall_at_k = _predictions_first(recall_at_k)
streaming_mean_tensor = metrics.mean_tensor
streaming_percentage_less = metrics.percentage_below


def streaming_recall_at_k(
    predictions: Any,
    labels: Any,
    k: int,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Any:
    """The share of examples whose label is among the top `k` classes."""
    hits = cast_ops.to_float(indexing_ops.in_top_k(predictions, labels, k))
    collections = metrics_collections, updates_collections
    return metrics.mean(hits, weights, *collections, name or f"recall_at_{k}")


def accuracy(predictions: Any, labels: Any, weights: Any = None, name: str | None = None) -> Any:
    """The weighted share of this batch's predictions that equal their labels. It keeps no total."""
    with name_scope(name, "accuracy", [predictions, labels]):
        hits = cast_ops.to_float(math_ops.equal(predictions, labels))
        if weights is None:
            return reduction_ops.reduce_mean(hits)
        return reduction_ops.reduce_sum(hits * weights) / reduction_ops.reduce_sum(
            array_ops.ones_like(hits) * weights
        )


def confusion_matrix(
    labels: Any,
    predictions: Any,
    num_classes: Any = None,
    dtype: Any = dtypes.int32,
    name: str | None = None,
    weights: Any = None,
) -> Any:
    """`tf.confusion_matrix`, which unlike the others here takes the labels first."""
    return metrics.confusion_matrix(**locals())


def aggregate_metrics(*value_update_tuples: Any) -> tuple[list[Any], list[Any]]:
    """The values, and the updates."""
    if not value_update_tuples:
        raise ValueError("there must be at least one metric")
    values, updates = zip(*value_update_tuples)
    return list(values), list(updates)


def aggregate_metric_map(names_to_tuples: dict[str, Any]) -> tuple[dict[str, Any], ...]:
    """The values by name, and the updates by name."""
    return tuple({name: pair[side] for name, pair in names_to_tuples.items()} for side in (0, 1))
