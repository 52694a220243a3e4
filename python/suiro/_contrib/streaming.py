"""tf.metrics under contrib's names, which take the predictions before the labels."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import suiro as tf

__all__ = [
    "aggregate_metric_map",
    "streaming_accuracy",
    "streaming_auc",
    "streaming_mean",
    "streaming_mean_absolute_error",
    "streaming_mean_iou",
    "streaming_mean_squared_error",
    "streaming_precision",
    "streaming_recall",
]


def _predictions_first(metric: Callable[..., Any]) -> Callable[..., Any]:
    def function(predictions: Any, labels: Any, *args: Any, **kwargs: Any) -> Any:
        return metric(labels, predictions, *args, **kwargs)

    function.__doc__ = metric.__doc__
    return function


streaming_mean = tf.metrics.mean
streaming_accuracy = _predictions_first(tf.metrics.accuracy)
streaming_precision = _predictions_first(tf.metrics.precision)
streaming_recall = _predictions_first(tf.metrics.recall)
streaming_auc = _predictions_first(tf.metrics.auc)
streaming_mean_iou = _predictions_first(tf.metrics.mean_iou)
streaming_mean_absolute_error = _predictions_first(tf.metrics.mean_absolute_error)
streaming_mean_squared_error = _predictions_first(tf.metrics.mean_squared_error)


def aggregate_metric_map(names_to_tuples: dict[str, Any]) -> tuple[dict[str, Any], ...]:
    """The values by name, and the updates by name."""
    return tuple({name: pair[side] for name, pair in names_to_tuples.items()} for side in (0, 1))
