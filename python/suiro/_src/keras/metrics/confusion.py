"""Metrics of the counts of true and false positives and negatives."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from typing import Any

from suiro._src.framework import dtypes
from suiro._src.keras import backend
from suiro._src.keras.losses.weighting import squeeze_or_expand_dimensions
from suiro._src.keras.metrics.base import Metric
from suiro._src.metrics import metrics
from suiro._src.metrics.metrics import (
    count_outcomes,
    interpolated_precision_area,
    mean_class_iou,
    require_probabilities,
)
from suiro._src.ops import (
    array_ops,
    basic_ops,
    cast_ops,
    indexing_ops,
    math_ops,
    reduction_ops,
    unary_ops,
)
from suiro._src.ops.weights_broadcast_ops import broadcast_weights

NEG_INF = -1e10
_ALL = "true_positives", "true_negatives", "false_positives", "false_negatives"


class AUCCurve(enum.Enum):
    """The curves under which AUC finds the area."""

    ROC = "ROC"
    PR = "PR"


class AUCSummationMethod(enum.Enum):
    """The height that AUC takes between two points of its curve."""

    INTERPOLATION = "interpolation"
    MAJORING = "majoring"
    MINORING = "minoring"


def _share(part: Any, rest: Any) -> Any:
    return math_ops.div_no_nan(part, part + rest)


def _checked(thresholds: Any, default: float) -> list[float]:
    if thresholds is None:
        return [default]
    listed = list(thresholds) if hasattr(thresholds, "__len__") else [thresholds]
    if wrong := [each for each in listed if each is None or not 0 <= each <= 1]:
        raise ValueError(f"Threshold values must be in [0, 1]. Invalid values: {wrong}")
    return listed


def _inner_thresholds(count: int) -> list[float]:
    return [step / (count - 1) for step in range(1, count - 1)]


class _Counting(Metric):
    """Counts some kinds of outcome at each threshold, in attributes with the kinds' names."""

    top_k: int | None = None
    class_id: int | None = None
    true_positives: Any
    true_negatives: Any
    false_positives: Any
    false_negatives: Any

    def __init__(
        self, kinds: Sequence[str], thresholds: list[float], name: str | None, dtype: Any
    ) -> None:
        super().__init__(name, dtype)
        self.thresholds = thresholds
        self._kinds = tuple(kinds)
        for attribute in self._attributes():
            setattr(
                self, attribute, self.add_weight(attribute, [len(thresholds)], initializer="zeros")
            )

    def _attributes(self) -> Sequence[str]:
        return self._kinds if len(self._kinds) > 1 else ["accumulator"]

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> Any:
        labels, scores = (
            cast_ops.cast(y_true, dtypes.float32),
            cast_ops.cast(y_pred, dtypes.float32),
        )
        scores.shape.assert_is_compatible_with(labels.shape)
        scores, labels, *weights = squeeze_or_expand_dimensions(scores, labels, sample_weight)
        scores = require_probabilities(scores)
        if self.top_k is not None:
            best = array_ops.one_hot(
                indexing_ops.top_k(scores, self.top_k).indices, array_ops.shape(scores)[-1]
            )
            scores = indexing_ops.where_v2(reduction_ops.reduce_sum(best, -2) > 0, scores, NEG_INF)
        if self.class_id is not None:
            if weights and weights[0].shape.ndims == scores.shape.ndims:
                weights = [
                    broadcast_weights(cast_ops.cast(weights[0], dtypes.float32), scores)[
                        ..., self.class_id
                    ]
                ]
            labels, scores = labels[..., self.class_id], scores[..., self.class_id]
        weight = broadcast_weights(
            cast_ops.cast(weights[0] if weights else 1, dtypes.float32), scores
        )
        counts = count_outcomes(labels, scores, self.thresholds, weight, self._kinds)
        totals = (getattr(self, attribute) for attribute in self._attributes())
        return basic_ops.group(
            [v.assign_add(cast_ops.cast(n, self.dtype)) for v, n in zip(totals, counts)]
        )

    def _one_or_all(self, values: Any) -> Any:
        return values[0] if len(self.thresholds) == 1 else values


class _Count(_Counting):
    _kind: str
    accumulator: Any

    def __init__(self, thresholds: Any = None, name: str | None = None, dtype: Any = None) -> None:
        super().__init__([self._kind], _checked(thresholds, 0.5), name, dtype)
        self.init_thresholds = thresholds

    def result(self) -> Any:
        return self._one_or_all(self.accumulator)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "thresholds": self.init_thresholds}


class TruePositives(_Count):
    """The weight of the positives that score above each threshold."""

    _kind = "true_positives"


class TrueNegatives(_Count):
    """The weight of the negatives that do not score above each threshold."""

    _kind = "true_negatives"


class FalsePositives(_Count):
    """The weight of the negatives that score above each threshold."""

    _kind = "false_positives"


class FalseNegatives(_Count):
    """The weight of the positives that do not score above each threshold."""

    _kind = "false_negatives"


class _ShareOfTruePositives(_Counting):
    _mistakes: str

    def __init__(
        self,
        thresholds: Any = None,
        top_k: int | None = None,
        class_id: int | None = None,
        name: str | None = None,
        dtype: Any = None,
    ) -> None:
        checked = _checked(thresholds, 0.5 if top_k is None else NEG_INF)
        super().__init__(["true_positives", self._mistakes], checked, name, dtype)
        self.init_thresholds, self.top_k, self.class_id = thresholds, top_k, class_id

    def result(self) -> Any:
        return self._one_or_all(_share(self.true_positives, getattr(self, self._mistakes)))

    def get_config(self) -> dict[str, Any]:
        own = {"thresholds": self.init_thresholds, "top_k": self.top_k, "class_id": self.class_id}
        return {**super().get_config(), **own}


class Precision(_ShareOfTruePositives):
    """The fraction of positive predictions that are right, among the `top_k` or for `class_id`."""

    _mistakes = "false_positives"


class Recall(_ShareOfTruePositives):
    """The fraction of positive labels that are predicted, among the `top_k` or for `class_id`."""

    _mistakes = "false_negatives"


class SensitivitySpecificityBase(_Counting):
    """One of the two rates, at the threshold that brings the other nearest to `value`."""

    _target = "value"

    def __init__(
        self, value: float, num_thresholds: int = 200, name: str | None = None, dtype: Any = None
    ) -> None:
        if not 0 <= value <= 1:
            raise ValueError(f"`{self._target}` must be in the range [0, 1]. It is {value}")
        if num_thresholds <= 0:
            raise ValueError(f"`num_thresholds` must be > 0. It is {num_thresholds}")
        thresholds = (
            [0.5] if num_thresholds == 1 else [0.0, *_inner_thresholds(num_thresholds), 1.0]
        )
        super().__init__(_ALL, thresholds, name, dtype)
        self.value, self.num_thresholds = value, num_thresholds
        setattr(self, self._target, value)

    def result(self) -> Any:
        rates = {
            "sensitivity": _share(self.true_positives, self.false_negatives),
            "specificity": _share(self.true_negatives, self.false_positives),
        }
        nearest = reduction_ops.argmin(unary_ops.abs(rates.pop(self._target) - self.value))
        (other,) = rates.values()
        return indexing_ops.gather(other, nearest)

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "num_thresholds": self.num_thresholds,
            self._target: self.value,
        }


class SensitivityAtSpecificity(SensitivitySpecificityBase):
    """The share of positives that are found, at the threshold nearest to this specificity."""

    _target = "specificity"

    def __init__(
        self,
        specificity: float,
        num_thresholds: int = 200,
        name: str | None = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(specificity, num_thresholds, name, dtype)


class SpecificityAtSensitivity(SensitivitySpecificityBase):
    """The share of negatives that are found, at the threshold nearest to this sensitivity."""

    _target = "sensitivity"

    def __init__(
        self,
        sensitivity: float,
        num_thresholds: int = 200,
        name: str | None = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(sensitivity, num_thresholds, name, dtype)


def _member(kind: Any, given: Any, what: str) -> Any:
    name = getattr(given, "name", str(given)).upper()
    if name not in kind.__members__:
        raise ValueError(
            f'Invalid AUC {what} value "{given}". Use one of {[x.value for x in kind]}'
        )
    return kind[name]


class AUC(_Counting):
    """The area under the "ROC" or "PR" curve, from counts at a fixed set of thresholds."""

    def __init__(
        self,
        num_thresholds: int = 200,
        curve: Any = "ROC",
        summation_method: Any = "interpolation",
        name: str | None = None,
        dtype: Any = None,
        thresholds: Any = None,
    ) -> None:
        if thresholds is None and num_thresholds <= 1:
            raise ValueError(f"`num_thresholds` must be > 1. It is {num_thresholds}")
        inner = _inner_thresholds(num_thresholds) if thresholds is None else sorted(thresholds)
        super().__init__(_ALL, [-backend.epsilon(), *inner, 1 + backend.epsilon()], name, dtype)
        self.num_thresholds = len(self.thresholds)
        self.curve = _member(AUCCurve, curve, "curve")
        self.summation_method = _member(AUCSummationMethod, summation_method, "summation method")

    def interpolate_pr_auc(self) -> Any:
        """The area under the PR curve, with the counts linear between its points."""
        return interpolated_precision_area(
            self.true_positives, self.false_positives, self.false_negatives
        )

    def result(self) -> Any:
        recall = _share(self.true_positives, self.false_negatives)
        if self.curve is AUCCurve.ROC:
            x, y = _share(self.false_positives, self.true_negatives), recall
        elif self.summation_method is AUCSummationMethod.INTERPOLATION:
            return self.interpolate_pr_auc()
        else:
            x, y = recall, _share(self.true_positives, self.false_positives)
        bounds = {
            AUCSummationMethod.MINORING: math_ops.minimum,
            AUCSummationMethod.MAJORING: math_ops.maximum,
        }
        height = bounds.get(self.summation_method, lambda a, b: (a + b) / 2.0)
        return reduction_ops.reduce_sum((x[:-1] - x[1:]) * height(y[:-1], y[1:]))

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "num_thresholds": self.num_thresholds,
            "curve": self.curve.value,
            "summation_method": self.summation_method.value,
            "thresholds": self.thresholds[1:-1],
        }


class MeanIoU(Metric):
    """The mean over the classes seen of intersection over union."""

    def __init__(self, num_classes: int, name: str | None = None, dtype: Any = None) -> None:
        super().__init__(name, dtype)
        self.num_classes = num_classes
        self.total_cm = self.add_weight(
            "total_confusion_matrix", [num_classes] * 2, initializer="zeros", dtype=dtypes.float64
        )

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> Any:
        labels, guesses = (array_ops.reshape(each, [-1]) for each in (y_true, y_pred))
        if sample_weight is not None:
            sample_weight = array_ops.broadcast_to(
                array_ops.reshape(sample_weight, [-1]), array_ops.shape(labels)
            )
        counts = metrics.confusion_matrix(
            labels, guesses, self.num_classes, dtypes.float64, weights=sample_weight
        )
        return self.total_cm.assign_add(counts)

    def result(self) -> Any:
        return mean_class_iou(cast_ops.cast(self.total_cm, self.dtype))

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "num_classes": self.num_classes}
