"""What a head measures, as Keras's metric objects or as the ops of `tf.metrics`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from suiro._src.metrics import metrics
from suiro._src.ops import cast_ops, math_ops


class Batch(NamedTuple):
    """What there is to measure."""

    labels: Any
    predictions: dict[str, Any]
    losses: Any


@dataclass
class Measure:
    """A kind of metric, and how to pick its values, or its labels and predictions, from a batch."""

    kind: str
    pick: Callable[[Batch], tuple[Any, ...]]
    threshold: Any = None

    def as_object(self, name: str) -> Any:
        """A new Keras metric."""
        from suiro._src.keras.metrics import confusion, function_means, means

        match self.kind:
            case "mean":
                return means.Mean(name)
            case "baseline":
                return _majority_share_class()(name)
            case "accuracy" if self.threshold is None:
                return function_means.Accuracy(name)
            case "accuracy":
                return function_means.BinaryAccuracy(name, threshold=self.threshold)
            case "precision":
                return confusion.Precision(self.threshold, name=name)
            case "recall":
                return confusion.Recall(self.threshold, name=name)
        return confusion.AUC(curve=self.kind, name=name)

    def as_ops(self, batch: Batch, weights: Any) -> tuple[Any, ...]:
        """The value and the op that updates it."""
        picked = self.pick(batch)
        if self.kind in ("mean", "baseline"):
            pair = metrics.mean(picked[0], weights)
            return pair if self.kind == "mean" else tuple(map(_majority, pair))
        labels, predictions = picked
        if self.kind in ("ROC", "PR"):
            return metrics.auc(labels, predictions, weights, curve=self.kind)
        if self.threshold is None:
            return getattr(metrics, self.kind)(labels, predictions, weights)
        if self.kind == "accuracy":
            return metrics.accuracy(
                labels, cast_ops.to_float(predictions >= self.threshold), weights
            )
        at_thresholds = getattr(metrics, f"{self.kind}_at_thresholds")
        return tuple(x[0] for x in at_thresholds(labels, predictions, [self.threshold], weights))


def _majority(share: Any) -> Any:
    return math_ops.maximum(share, 1 - share)


@cache
def _majority_share_class() -> Any:
    from suiro._src.keras.metrics.means import Mean

    class MajorityShare(Mean):
        def result(self) -> Any:
            return _majority(super().result())

    return MajorityShare


def curve_areas(pick: Callable[[Batch], Any], suffix: str = "") -> dict[str, Measure]:
    """The areas under the two curves of some labels and probabilities."""
    return {
        f"auc{suffix}": Measure("ROC", pick),
        f"auc_precision_recall{suffix}": Measure("PR", pick),
    }


def at_thresholds(pick: Callable[[Batch], Any], thresholds: Any) -> dict[str, Measure]:
    """The accuracy, precision and recall of some labels and probabilities at each threshold."""
    if any(not 0 < threshold < 1 for threshold in thresholds or ()):
        raise ValueError(f"thresholds must lie between 0 and 1, but are {thresholds}")
    return {
        f"{kind}/positive_threshold_{threshold:g}": Measure(kind, pick, threshold)
        for threshold in thresholds or ()
        for kind in ("accuracy", "precision", "recall")
    }
