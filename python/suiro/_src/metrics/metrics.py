"""Streaming metrics. Each gives its value so far, and an op that adds a batch and gives that.

The totals are local variables, so `tf.local_variables_initializer()` resets them.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from suiro._src.framework import GraphKeys, control_dependencies, dtypes, name_scope
from suiro._src.framework.graph import add_to_collections
from suiro._src.ops import (
    array_ops,
    basic_ops,
    cast_ops,
    diag_ops,
    indexing_ops,
    math_ops,
    reduction_ops,
    segment_ops,
    unary_ops,
)
from suiro._src.ops.debug_ops import Assert
from suiro._src.ops.weights_broadcast_ops import (
    broadcast_weights,
    remove_squeezable_dimensions,
    squeezed_to,
)
from suiro._src.variables import state_ops
from suiro._src.variables.variable import Variable
from suiro._src.variables.variable_scope import variable_scope

_Metric = tuple[Any, Any]
_OUTCOMES = {
    "true_positives": (True, True),
    "false_negatives": (True, False),
    "true_negatives": (False, False),
    "false_positives": (False, True),
}
_EPSILON = 1e-7


def _total(name: str, addend: Any, shape: Any = ()) -> _Metric:
    variable = Variable(
        lambda: array_ops.zeros(shape, addend.dtype),
        trainable=False,
        collections=[GraphKeys.LOCAL_VARIABLES, GraphKeys.METRIC_VARIABLES],
        name=name,
    )
    return variable, state_ops.assign_add(variable, addend)


def _metric(formula: Callable[..., Any], totals: Any, values: Any, updates: Any) -> _Metric:
    """`formula` of the totals before and after their updates, each added to its collections."""
    value, update = (
        basic_ops.identity(formula(*side), name)
        for side, name in zip(zip(*totals), ("value", "update_op"))
    )
    add_to_collections(values or (), value)
    add_to_collections(updates or (), update)
    return value, update


def _paired(labels: Any, predictions: Any, dtype: Any = None) -> tuple[Any, Any]:
    labels, predictions = remove_squeezable_dimensions(labels, predictions)
    predictions.shape.assert_is_compatible_with(labels.shape)
    dtype = dtype or labels.dtype
    return cast_ops.cast(labels, dtype), cast_ops.cast(predictions, dtype)


def _weights_for(values: Any, weights: Any) -> Any:
    if weights is None:
        return array_ops.ones_like(values)
    weights = squeezed_to(cast_ops.cast(weights, values.dtype), values)
    if weights.shape.ndims and values.shape.ndims == weights.shape.ndims + 1:
        weights = array_ops.expand_dims(weights, -1)
    return broadcast_weights(weights, values)


def _ratio(total: Any, count: Any) -> Any:
    return math_ops.div_no_nan(total, math_ops.maximum(count, 0))


def _share(part: Any, rest: Any) -> Any:
    return math_ops.div_no_nan(part, part + rest)


def mean(
    values: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> _Metric:
    """The weighted mean of all values."""
    with variable_scope(name, "mean", (values, weights)):
        values = cast_ops.cast(values, dtypes.float32)
        weights = _weights_for(values, weights)
        total = _total("total", reduction_ops.reduce_sum(values * weights))
        with control_dependencies([values]):
            count = _total("count", reduction_ops.reduce_sum(weights))
        return _metric(_ratio, [total, count], metrics_collections, updates_collections)


def mean_tensor(
    values: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> _Metric:
    """The weighted mean of each element."""
    with variable_scope(name, "mean", (values, weights)):
        values = cast_ops.cast(values, dtypes.float32)
        weights = _weights_for(values, weights)
        total = _total("total_tensor", values * weights, values.shape)
        count = _total("count_tensor", weights, values.shape)
        return _metric(_ratio, [total, count], metrics_collections, updates_collections)


def accuracy(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> _Metric:
    """How often the predictions equal the labels."""
    right = math_ops.equal(*_paired(labels, predictions))
    return mean(right, weights, metrics_collections, updates_collections, name or "accuracy")


def mean_absolute_error(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> _Metric:
    """The mean of the absolute errors."""
    errors = unary_ops.abs(math_ops.subtract(*_paired(labels, predictions)))
    return mean(
        errors, weights, metrics_collections, updates_collections, name or "mean_absolute_error"
    )


def mean_squared_error(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> _Metric:
    """The mean of the squared errors."""
    errors = math_ops.squared_difference(*_paired(labels, predictions))
    return mean(
        errors, weights, metrics_collections, updates_collections, name or "mean_squared_error"
    )


def root_mean_squared_error(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> _Metric:
    """The square root of the mean squared error."""
    squared = mean_squared_error(
        labels, predictions, weights, name=name or "root_mean_squared_error"
    )
    return _metric(unary_ops.sqrt, [squared], metrics_collections, updates_collections)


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
    errors = unary_ops.abs(math_ops.subtract(*_paired(labels, predictions)))
    errors = math_ops.div_no_nan(*_paired(errors, normalizer))
    return mean(
        errors, weights, metrics_collections, updates_collections, name or "mean_relative_error"
    )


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
    products = reduction_ops.reduce_sum(
        math_ops.multiply(*_paired(labels, predictions)), [dim], keepdims=True
    )
    return mean(
        1 - products,
        weights,
        metrics_collections,
        updates_collections,
        name or "mean_cosine_distance",
    )


def percentage_below(
    values: Any,
    threshold: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> _Metric:
    """The fraction of the values that are less than `threshold`."""
    below = math_ops.less(values, threshold)
    return mean(
        below,
        weights,
        metrics_collections,
        updates_collections,
        name or "percentage_below_threshold",
    )


def _outcome(kind: str) -> Callable[..., _Metric]:
    def metric(
        labels: Any,
        predictions: Any,
        weights: Any = None,
        metrics_collections: Any = None,
        updates_collections: Any = None,
        name: str | None = None,
    ) -> _Metric:
        with variable_scope(name, kind, (labels, predictions, weights)):
            actual, predicted = map(
                math_ops.equal, _paired(labels, predictions, dtypes.bool), _OUTCOMES[kind]
            )
            hits = cast_ops.cast(actual & predicted, dtypes.float32)
            count = _total("count", reduction_ops.reduce_sum(hits * _weights_for(hits, weights)))
            return _metric(basic_ops.identity, [count], metrics_collections, updates_collections)

    metric.__name__, metric.__doc__ = kind, f"The total weight of the {kind.replace('_', ' ')}."
    return metric


true_positives = _outcome("true_positives")
true_negatives = _outcome("true_negatives")
false_positives = _outcome("false_positives")
false_negatives = _outcome("false_negatives")


def precision(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> _Metric:
    """The fraction of positive predictions that are right."""
    with variable_scope(name, "precision", (labels, predictions, weights)):
        counts = [
            count(labels, predictions, weights) for count in (true_positives, false_positives)
        ]
        return _metric(_share, counts, metrics_collections, updates_collections)


def recall(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> _Metric:
    """The fraction of positive labels that are predicted."""
    with variable_scope(name, "recall", (labels, predictions, weights)):
        counts = [
            count(labels, predictions, weights) for count in (true_positives, false_negatives)
        ]
        return _metric(_share, counts, metrics_collections, updates_collections)


def require_probabilities(scores: Any) -> Any:
    """`scores`, or a failure in the run if any is outside [0, 1]."""
    in_range = reduction_ops.reduce_all((scores >= 0) & (scores <= 1))
    rule = "predictions must be in [0, 1]"
    return basic_ops.with_dependencies([Assert(in_range, [rule, scores])], scores)


def count_outcomes(
    labels: Any, scores: Any, thresholds: Any, weights: Any, kinds: Any
) -> list[Any]:
    """The weight of each kind of outcome, such as "true_positives", for each threshold."""
    above = (
        array_ops.reshape(scores, [1, -1]) > basic_ops.constant(thresholds, dtypes.float32)[:, None]
    )
    positive = array_ops.reshape(cast_ops.cast(labels, dtypes.bool), [1, -1])
    weights = array_ops.reshape(weights, [1, -1])
    counts = []
    for kind in kinds:
        actual, predicted = map(math_ops.equal, (positive, above), _OUTCOMES[kind])
        hits = cast_ops.cast(actual & predicted, dtypes.float32) * weights
        counts.append(reduction_ops.reduce_sum(hits, 1))
    return counts


def _outcomes_at(
    labels: Any, predictions: Any, thresholds: Any, weights: Any, kinds: Any
) -> list[_Metric]:
    """The totals of these kinds of outcome, for each threshold."""
    labels, scores = _paired(labels, predictions, dtypes.float32)
    scores = require_probabilities(scores)
    counts = count_outcomes(labels, scores, thresholds, _weights_for(scores, weights), kinds)
    return [_total(kind, count, [len(thresholds)]) for kind, count in zip(kinds, counts)]


def _at_thresholds(what: str, *kinds: str) -> Callable[..., _Metric]:
    def formula(part: Any, rest: Any = None) -> Any:
        return part if rest is None else part / (_EPSILON + part + rest)

    def metric(
        labels: Any,
        predictions: Any,
        thresholds: Any,
        weights: Any = None,
        metrics_collections: Any = None,
        updates_collections: Any = None,
        name: str | None = None,
    ) -> _Metric:
        usual = metric.__name__ if kinds else what
        with variable_scope(name, usual, (labels, predictions, weights)):
            totals = _outcomes_at(labels, predictions, thresholds, weights, kinds or [what])
            return _metric(formula, totals, metrics_collections, updates_collections)

    metric.__name__ = f"{what}_at_thresholds"
    metric.__doc__ = f"The {what.replace('_', ' ')} when scores above each threshold are positive."
    return metric


true_positives_at_thresholds = _at_thresholds("true_positives")
true_negatives_at_thresholds = _at_thresholds("true_negatives")
false_positives_at_thresholds = _at_thresholds("false_positives")
false_negatives_at_thresholds = _at_thresholds("false_negatives")
precision_at_thresholds = _at_thresholds("precision", "true_positives", "false_positives")
recall_at_thresholds = _at_thresholds("recall", "true_positives", "false_negatives")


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
    heights = {
        "trapezoidal": lambda a, b: (a + b) / 2,
        "careful_interpolation": lambda a, b: (a + b) / 2,
        "minoring": math_ops.minimum,
        "majoring": math_ops.maximum,
    }
    if curve not in ("ROC", "PR") or summation_method not in heights:
        raise ValueError(
            f"curve must be ROC or PR and summation_method one of {', '.join(heights)}, "
            f"not {curve!r} and {summation_method!r}"
        )
    if thresholds is None:
        thresholds = [step / (num_thresholds - 1) for step in range(1, num_thresholds - 1)]

    def area(tp: Any, fn: Any, tn: Any, fp: Any) -> Any:
        if curve == "PR" and summation_method == "careful_interpolation":
            return interpolated_precision_area(tp, fp, fn)
        found = (tp + 1e-6) / (tp + fn + 1e-6)
        if curve == "ROC":
            x, y = fp / (fp + tn + 1e-6), found
        else:
            x, y = found, (tp + 1e-6) / (tp + fp + 1e-6)
        return reduction_ops.reduce_sum((x[:-1] - x[1:]) * heights[summation_method](y[:-1], y[1:]))

    with variable_scope(name, "auc", (labels, predictions, weights)):
        steps = [-_EPSILON, *sorted(thresholds), 1 + _EPSILON]
        totals = _outcomes_at(labels, predictions, steps, weights, _OUTCOMES)
        return _metric(area, totals, metrics_collections, updates_collections)


def _at_rate(target: float, is_sensitivity: bool, given: dict[str, Any]) -> _Metric:
    """One of the two rates, at the threshold that brings the other nearest to `target`."""
    if not 0 <= target <= 1:
        raise ValueError(f"the target rate is {target}, not in [0, 1]")
    steps = given["num_thresholds"] - 1
    last = 1 + _EPSILON if is_sensitivity else 1 - _EPSILON
    thresholds = [-_EPSILON, *(i / steps for i in range(1, steps)), last]

    def formula(tp: Any, fn: Any, tn: Any, fp: Any) -> Any:
        sensitivity, specificity = tp / (tp + fn + _EPSILON), tn / (tn + fp + _EPSILON)
        if is_sensitivity:
            return sensitivity[reduction_ops.argmin(unary_ops.abs(specificity - target))]
        # Of thresholds that are equally near, the highest counts.
        return specificity[::-1][reduction_ops.argmin(unary_ops.abs(sensitivity[::-1] - target))]

    data = given["labels"], given["predictions"]
    usual = "sensitivity_at_specificity" if is_sensitivity else "specificity_at_sensitivity"
    with variable_scope(given["name"], usual, data):
        totals = _outcomes_at(*data, thresholds, given["weights"], _OUTCOMES)
        return _metric(formula, totals, given["metrics_collections"], given["updates_collections"])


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
    return _at_rate(specificity, True, locals())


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
    return _at_rate(sensitivity, False, locals())


def interpolated_precision_area(tp: Any, fp: Any, fn: Any) -> Any:
    """Integrates precision exactly, with true positives linear in predicted ones between points."""
    predicted, gained = tp + fp, tp[:-1] - tp[1:]
    slope = _ratio(gained, predicted[:-1] - predicted[1:])
    growth = math_ops.div_no_nan(predicted[:-1], predicted[1:])
    growth = indexing_ops.where(growth > 0, growth, array_ops.ones_like(growth))
    strips = slope * (gained + (tp[1:] - slope * predicted[1:]) * unary_ops.log(growth))
    return reduction_ops.reduce_sum(_ratio(strips, tp[1:] + fn[1:]))


def confusion_matrix(
    labels: Any,
    predictions: Any,
    num_classes: Any = None,
    dtype: Any = dtypes.int32,
    name: str | None = None,
    weights: Any = None,
) -> Any:
    """How often each label, by row, goes with each prediction, by column."""
    with name_scope(name, "confusion_matrix", (labels, predictions, weights)):
        pairs = array_ops.stack(_paired(labels, predictions, dtypes.int64), axis=1)
        size = (
            reduction_ops.reduce_max(pairs) + 1
            if num_classes is None
            else cast_ops.cast(num_classes, dtypes.int64)
        )
        counts = (
            array_ops.ones_like(pairs[:, 0], dtype)
            if weights is None
            else cast_ops.cast(weights, dtype)
        )
        return indexing_ops.scatter_nd(pairs, counts, array_ops.stack([size, size]))


def _flat_classes(labels: Any, predictions: Any, weights: Any, dtype: Any) -> list[Any]:
    labels, predictions = _paired(labels, predictions, dtypes.int64)
    weights = _weights_for(cast_ops.cast(labels, dtype), weights)
    return [array_ops.reshape(each, [-1]) for each in (labels, predictions, weights)]


def mean_class_iou(counts: Any) -> Any:
    """Intersection over union in a confusion matrix, averaged over the classes that occur."""
    both = diag_ops.diag_part(counts)
    union = reduction_ops.reduce_sum(counts, 0) + reduction_ops.reduce_sum(counts, 1) - both
    classes = reduction_ops.count_nonzero(union, dtype=counts.dtype)
    return _ratio(reduction_ops.reduce_sum(_ratio(both, union)), classes)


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
    with variable_scope(name, "mean_iou", (labels, predictions, weights)):
        labels, predictions, weights = _flat_classes(labels, predictions, weights, dtypes.float64)
        batch = confusion_matrix(labels, predictions, num_classes, dtypes.float64, weights=weights)
        total, update = _total("total_confusion_matrix", batch, [num_classes] * 2)
        value = mean_class_iou(cast_ops.cast(total, dtypes.float32))
    add_to_collections(metrics_collections or (), value)
    add_to_collections(updates_collections or (), update)
    return value, update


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
    with variable_scope(name, "mean_accuracy", (labels, predictions, weights)):
        labels, predictions, weights = _flat_classes(labels, predictions, weights, dtypes.float32)
        right = cast_ops.cast(math_ops.equal(labels, predictions), dtypes.float32) * weights
        seen, correct = (
            _total(
                kind, segment_ops.unsorted_segment_sum(counts, labels, num_classes), [num_classes]
            )
            for kind, counts in (("total", weights), ("count", right))
        )
        each, update = _metric(_ratio, [correct, seen], None, updates_collections)
        value = reduction_ops.reduce_mean(each, name="mean_accuracy")
    add_to_collections(metrics_collections or (), value)
    return value, update
