"""Streaming metrics. Each gives its value so far, and an op that adds a batch and gives that.

The totals are local variables, so `tf.local_variables_initializer()` resets them.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from suiro import _engine
from suiro._src.framework import GraphKeys, dtypes
from suiro._src.framework.graph import add_to_collections
from suiro._src.ops import (
    array_ops,
)
from suiro._src.variables.variable import Variable

_Metric = tuple[Any, Any]
_METRICS = _engine.Metrics
_CURVES = "ROC", "PR"
_SUMMATIONS = "trapezoidal", "careful_interpolation", "minoring", "majoring"


def total_variable(name: str, shape: Any, dtype: Any) -> Variable:
    """A running total, which starts at zero."""
    return Variable(
        lambda: array_ops.zeros(shape, dtype),
        trainable=False,
        collections=[GraphKeys.LOCAL_VARIABLES, GraphKeys.METRIC_VARIABLES],
        name=name,
    )


_METRICS.set_total_maker(total_variable)


def collected(metric: _Metric, values: Any, updates: Any) -> _Metric:
    """`metric`, once its value and its update have joined these collections."""
    add_to_collections(values or (), metric[0])
    add_to_collections(updates or (), metric[1])
    return metric


def mean(
    values: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> _Metric:
    """The weighted mean of all values."""
    metric = _METRICS.mean(values, weights, name)
    return collected(metric, metrics_collections, updates_collections)


def mean_tensor(
    values: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> _Metric:
    """The weighted mean of each element."""
    metric = _METRICS.mean_tensor(values, weights, name)
    return collected(metric, metrics_collections, updates_collections)


def _comparing(name: str, doc: str, build: Callable[..., _Metric]) -> Callable[..., _Metric]:
    def metric(
        labels: Any,
        predictions: Any,
        weights: Any = None,
        metrics_collections: Any = None,
        updates_collections: Any = None,
        name: str | None = None,
    ) -> _Metric:
        built = build(labels, predictions, weights, name)
        return collected(built, metrics_collections, updates_collections)

    metric.__name__, metric.__doc__ = name, doc
    return metric


def _plain(name: str, doc: str) -> Callable[..., _Metric]:
    return _comparing(name, doc, getattr(_METRICS, name))


def _outcome(kind: str) -> Callable[..., _Metric]:
    build = partial(_METRICS.count, _METRICS.Outcome[kind])
    return _comparing(kind, f"The total weight of the {kind.replace('_', ' ')}.", build)


accuracy = _plain("accuracy", "How often the predictions equal the labels.")
mean_absolute_error = _plain("mean_absolute_error", "The mean of the absolute errors.")
mean_squared_error = _plain("mean_squared_error", "The mean of the squared errors.")
root_mean_squared_error = _plain("root_mean_squared_error", "The root of the mean squared error.")
precision = _plain("precision", "The fraction of positive predictions that are right.")
recall = _plain("recall", "The fraction of positive labels that are predicted.")
true_positives = _outcome("true_positives")
true_negatives = _outcome("true_negatives")
false_positives = _outcome("false_positives")
false_negatives = _outcome("false_negatives")


def mean_relative_error(
    labels: Any,
    predictions: Any,
    normalizer: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> _Metric:
    """The mean of the absolute errors over `normalizer`, counting 0 where that is 0."""
    metric = _METRICS.mean_relative_error(labels, predictions, normalizer, weights, name)
    return collected(metric, metrics_collections, updates_collections)


def mean_cosine_distance(
    labels: Any,
    predictions: Any,
    dim: int,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> _Metric:
    """One minus the mean dot product of unit vectors along `dim`."""
    metric = _METRICS.mean_cosine_distance(labels, predictions, dim, weights, name)
    return collected(metric, metrics_collections, updates_collections)


def percentage_below(
    values: Any,
    threshold: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> _Metric:
    """The fraction of the values that are less than `threshold`."""
    metric = _METRICS.percentage_below(values, threshold, weights, name)
    return collected(metric, metrics_collections, updates_collections)


# The formulas that Keras's metrics share.
require_probabilities = _METRICS.require_probabilities
interpolated_precision_area = _METRICS.interpolated_precision_area
mean_class_iou = _METRICS.mean_class_iou


def count_outcomes(
    labels: Any, scores: Any, thresholds: Any, weights: Any, kinds: Any
) -> list[Any]:
    """The weight of each kind of outcome, such as "true_positives", for each threshold."""
    outcomes = [_METRICS.Outcome[kind] for kind in kinds]
    return _METRICS.count_outcomes(labels, scores, list(map(float, thresholds)), weights, outcomes)


def _at_thresholds(what: str, build: Any = None) -> Callable[..., _Metric]:
    build = build or partial(_METRICS.count_at_thresholds, _METRICS.Outcome[what])

    def metric(
        labels: Any,
        predictions: Any,
        thresholds: Any,
        weights: Any = None,
        metrics_collections: Any = None,
        updates_collections: Any = None,
        name: str | None = None,
    ) -> _Metric:
        built = build(labels, predictions, list(map(float, thresholds)), weights, name)
        return collected(built, metrics_collections, updates_collections)

    metric.__name__ = f"{what}_at_thresholds"
    metric.__doc__ = f"The {what.replace('_', ' ')} when scores above each threshold are positive."
    return metric


true_positives_at_thresholds = _at_thresholds("true_positives")
true_negatives_at_thresholds = _at_thresholds("true_negatives")
false_positives_at_thresholds = _at_thresholds("false_positives")
false_negatives_at_thresholds = _at_thresholds("false_negatives")
precision_at_thresholds = _at_thresholds("precision", _METRICS.precision_at_thresholds)
recall_at_thresholds = _at_thresholds("recall", _METRICS.recall_at_thresholds)


def auc(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    num_thresholds: int = 200,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    curve: str = "ROC",
    name: str | None = None,
    summation_method: str = "trapezoidal",
    thresholds: Any = None,
) -> _Metric:
    """The area under the "ROC" or "PR" curve, from counts at a fixed set of thresholds."""
    if curve not in _CURVES or summation_method not in _SUMMATIONS:
        raise ValueError(
            f"curve must be ROC or PR and summation_method one of {', '.join(_SUMMATIONS)}, "
            f"not {curve!r} and {summation_method!r}"
        )
    method = _CURVES.index(curve), _SUMMATIONS.index(summation_method)
    given = None if thresholds is None else list(map(float, thresholds))
    options = _METRICS.AucOptions(weights, *method, num_thresholds, given)
    metric = _METRICS.auc(labels, predictions, options, name)
    return collected(metric, metrics_collections, updates_collections)


def sensitivity_at_specificity(
    labels: Any,
    predictions: Any,
    specificity: float,
    weights: Any = None,
    num_thresholds: int = 200,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> _Metric:
    """The share of positives that are found, at the threshold nearest to this specificity."""
    metric = _METRICS.sensitivity_at_specificity(
        labels, predictions, specificity, weights, num_thresholds, name
    )
    return collected(metric, metrics_collections, updates_collections)


def specificity_at_sensitivity(
    labels: Any,
    predictions: Any,
    sensitivity: float,
    weights: Any = None,
    num_thresholds: int = 200,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> _Metric:
    """The share of negatives that are found, at the threshold nearest to this sensitivity."""
    metric = _METRICS.specificity_at_sensitivity(
        labels, predictions, sensitivity, weights, num_thresholds, name
    )
    return collected(metric, metrics_collections, updates_collections)


def confusion_matrix(
    labels: Any,
    predictions: Any,
    num_classes: Any = None,
    dtype: Any = dtypes.int32,
    name: str | None = None,
    weights: Any = None,
) -> Any:
    """How often each label, by row, goes with each prediction, by column."""
    return _METRICS.confusion_matrix(labels, predictions, num_classes, weights, dtype, name)


def mean_iou(
    labels: Any,
    predictions: Any,
    num_classes: int,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> _Metric:
    """The mean over the classes seen of intersection over union. The update gives the matrix."""
    metric = _METRICS.mean_iou(labels, predictions, int(num_classes), weights, name)
    return collected(metric, metrics_collections, updates_collections)


def mean_per_class_accuracy(
    labels: Any,
    predictions: Any,
    num_classes: int,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> _Metric:
    """The mean of the classes' accuracies. The update gives each of them."""
    metric = _METRICS.mean_per_class_accuracy(labels, predictions, int(num_classes), weights, name)
    return collected(metric, metrics_collections, updates_collections)
