"""The heads of regression and classification."""

from __future__ import annotations

from typing import Any

from suiro._src.estimator.export import ClassificationOutput, RegressionOutput
from suiro._src.estimator.head import SingleHead, WithoutKeras, rows_like
from suiro._src.estimator.head_metrics import Batch, Measure, at_thresholds, curve_areas
from suiro._src.framework import control_dependencies, dtypes
from suiro._src.lookup import lookup_ops
from suiro._src.losses.losses import Reduction
from suiro._src.ops import (
    array_ops,
    basic_ops,
    cast_ops,
    indexing_ops,
    math_ops,
    moments_ops,
    nn_ops,
    range_ops,
    reduction_ops,
    sparse_ops,
    unary_ops,
)
from suiro._src.ops.debug_ops import Assert
from suiro._src.ops.sparse_tensor import SparseTensor

_PER_EXAMPLE = "sum_over_batch_size"


def _in_range(labels: Any, count: int) -> Any:
    is_class = reduction_ops.reduce_all((labels >= 0) & (labels <= count - 1))
    message = f"Labels must lie from 0 to n_classes - 1, which is {count - 1}, but are"
    with control_dependencies([Assert(is_class, [message, labels])]):
        return basic_ops.identity(labels)


def _cross_entropy(labels: Any, logits: Any) -> Any:
    return nn_ops.sigmoid_cross_entropy_with_logits(labels=cast_ops.to_float(labels), logits=logits)


def _labels(batch: Batch) -> tuple[Any]:
    return (batch.labels,)


def _predicted(key: str) -> Any:
    return lambda batch: (batch.predictions[key],)


def _labels_and(key: str) -> Any:
    return lambda batch: (batch.labels, batch.predictions[key])


class RegressionHead(SingleHead):
    """Squared errors."""

    _has_loss_for_each_logit = True

    def __init__(
        self,
        label_dimension: int = 1,
        weight_column: Any = None,
        loss_reduction: str = _PER_EXAMPLE,
        loss_fn: Any = None,
        inverse_link_fn: Any = None,
        name: str | None = None,
    ) -> None:
        if label_dimension < 1:
            raise ValueError(f"label_dimension is {label_dimension}, but must be at least 1")
        super().__init__(label_dimension, weight_column, loss_reduction, loss_fn, name)
        self._inverse_link = inverse_link_fn
        self._measures["label/mean"] = Measure("mean", _labels)
        self._measures["prediction/mean"] = Measure("mean", _predicted("predictions"))

    def _predictions(self, logits: Any) -> dict[str, Any]:
        if self._inverse_link:
            return {"predictions": self._inverse_link(logits), "logits": logits}
        return {"predictions": logits}

    def _exports(self, predictions: Any) -> dict[str, Any]:
        output = RegressionOutput(predictions["predictions"])
        return {"serving_default": output, "regression": output, **super()._exports(predictions)}

    def _labels(self, labels: Any, logits: Any) -> Any:
        return cast_ops.to_float(rows_like(logits, labels, self.logits_dimension, "labels"))

    def _losses(self, labels: Any, logits: Any) -> Any:
        return math_ops.squared_difference(logits, labels)


class PoissonRegressionHead(RegressionHead):
    """Counts, whose mean is the exponential of the logit."""

    def __init__(
        self,
        label_dimension: int = 1,
        weight_column: Any = None,
        loss_reduction: str = _PER_EXAMPLE,
        compute_full_loss: bool = True,
        name: str | None = None,
    ) -> None:
        super().__init__(label_dimension, weight_column, loss_reduction, None, unary_ops.exp, name)
        self._is_full = compute_full_loss

    def _losses(self, labels: Any, logits: Any) -> Any:
        return moments_ops.log_poisson_loss(labels, logits, self._is_full)


class LogisticRegressionHead(RegressionHead):
    """Numbers from 0 to 1, as the sigmoid of the logit."""

    def __init__(
        self, weight_column: Any = None, loss_reduction: str = _PER_EXAMPLE, name: str | None = None
    ) -> None:
        super().__init__(1, weight_column, loss_reduction, None, unary_ops.sigmoid, name)

    def _losses(self, labels: Any, logits: Any) -> Any:
        return _cross_entropy(_in_range(labels, 2), logits)


class _OfClasses(SingleHead):
    def _name_classes(self, count: int, vocabulary: Any) -> None:
        if count is None or count < 2:
            raise ValueError(f"n_classes is {count}, but must be at least 2")
        if vocabulary is not None and not isinstance(vocabulary, (list, tuple)):
            raise ValueError(f"label_vocabulary must be a list, not {vocabulary!r}")
        self._count, self._vocabulary = count, vocabulary

    def _names(self) -> Any:
        return basic_ops.constant(self._vocabulary or [str(i) for i in range(self._count)])

    def _ids(self, labels: Any) -> Any:
        if (self._vocabulary is not None) != (labels.dtype == dtypes.string):
            raise ValueError("string labels need a label_vocabulary, which other labels cannot use")
        if self._vocabulary is None:
            return labels
        return lookup_ops.index_table_from_tensor(self._vocabulary).lookup(labels)

    def _whole_ids(self, labels: Any) -> Any:
        ids = self._ids(labels)
        if not ids.dtype.is_integer:
            raise ValueError(f"the labels must be integers, not {ids.dtype.name}")
        return _in_range(cast_ops.to_int64(ids), self._count)

    def _choice(self, scores: Any) -> dict[str, Any]:
        ids, names = reduction_ops.argmax(scores, -1, name="class_ids")[..., None], self._names()
        return {
            "probabilities": nn_ops.softmax(scores, name="probabilities"),
            "class_ids": ids,
            "classes": indexing_ops.gather(names, ids),
            "all_class_ids": _for_each_row(range_ops.range(self._count), scores),
            "all_classes": _for_each_row(names, scores),
        }

    def _exports(self, predictions: Any) -> dict[str, Any]:
        scores = predictions["probabilities"]
        output = ClassificationOutput(scores, _for_each_row(self._names(), scores))
        return {
            "serving_default": output,
            "classification": output,
            **super()._exports(predictions),
        }


def _for_each_row(vector: Any, rows: Any) -> Any:
    return array_ops.tile(vector[None], [array_ops.shape(rows)[0], 1])


class BinaryClassHead(_OfClasses):
    """One of two classes, by the cross-entropy of one logistic unit."""

    def __init__(
        self,
        weight_column: Any = None,
        thresholds: Any = None,
        label_vocabulary: Any = None,
        loss_reduction: str = _PER_EXAMPLE,
        loss_fn: Any = None,
        name: str | None = None,
    ) -> None:
        self._name_classes(2, label_vocabulary)
        super().__init__(1, weight_column, loss_reduction, loss_fn, name)
        for kind in ("accuracy", "precision", "recall"):
            self._measures[kind] = Measure(kind, _labels_and("class_ids"))
        self._measures |= {
            "accuracy_baseline": Measure("baseline", _labels),
            "label/mean": Measure("mean", _labels),
            "prediction/mean": Measure("mean", _predicted("logistic")),
            **curve_areas(_labels_and("logistic")),
            **at_thresholds(_labels_and("logistic"), thresholds),
        }

    def _predictions(self, logits: Any) -> dict[str, Any]:
        choice = self._choice(array_ops.concat([array_ops.zeros_like(logits), logits], -1))
        return {"logits": logits, **choice, "logistic": unary_ops.sigmoid(logits, "logistic")}

    def _exports(self, predictions: Any) -> dict[str, Any]:
        return {
            **super()._exports(predictions),
            "regression": RegressionOutput(predictions["logistic"]),
        }

    def _labels(self, labels: Any, logits: Any) -> Any:
        return _in_range(cast_ops.to_float(self._ids(rows_like(logits, labels, 1, "labels"))), 2)

    def _losses(self, labels: Any, logits: Any) -> Any:
        return _cross_entropy(labels, logits)


class MultiClassHead(_OfClasses):
    """One of three or more classes, by the cross-entropy of a softmax."""

    def __init__(
        self,
        n_classes: int,
        weight_column: Any = None,
        label_vocabulary: Any = None,
        loss_reduction: str = _PER_EXAMPLE,
        loss_fn: Any = None,
        name: str | None = None,
    ) -> None:
        self._name_classes(n_classes, label_vocabulary)
        if n_classes == 2:
            raise ValueError("n_classes must be above 2; two classes have a binary head")
        super().__init__(n_classes, weight_column, loss_reduction, loss_fn, name)
        self._measures["accuracy"] = Measure("accuracy", _labels_and("class_ids"))

    def _predictions(self, logits: Any) -> dict[str, Any]:
        return {"logits": logits, **self._choice(logits)}

    def _labels(self, labels: Any, logits: Any) -> Any:
        return self._whole_ids(rows_like(logits, labels, 1, "labels"))

    def _losses(self, labels: Any, logits: Any) -> Any:
        ids = labels[..., 0]
        return nn_ops.sparse_softmax_cross_entropy_with_logits(labels=ids, logits=logits)[..., None]


class MultiLabelHead(_OfClasses):
    """Any number of the classes, given as a row of zeros and ones or as sparse labels."""

    def __init__(
        self,
        n_classes: int,
        weight_column: Any = None,
        thresholds: Any = None,
        label_vocabulary: Any = None,
        loss_reduction: str = _PER_EXAMPLE,
        loss_fn: Any = None,
        classes_for_class_based_metrics: Any = None,
        name: str | None = None,
    ) -> None:
        self._name_classes(n_classes, label_vocabulary)
        if label_vocabulary is not None and len(label_vocabulary) != n_classes:
            raise ValueError(f"there are {n_classes} classes, but the names {label_vocabulary}")
        super().__init__(n_classes, weight_column, loss_reduction, loss_fn, name)
        every = _labels_and("probabilities")
        self._measures |= curve_areas(every) | at_thresholds(every, thresholds)
        for chosen in classes_for_class_based_metrics or ():
            self._measure_class(chosen)

    def _measure_class(self, chosen: Any) -> None:
        known = list(self._vocabulary or () if isinstance(chosen, str) else range(self._count))
        if chosen not in known:
            raise ValueError(f"classes_for_class_based_metrics has {chosen!r}, which is no class")
        number = known.index(chosen)

        def pick(batch: Batch) -> tuple[Any, ...]:
            return tuple(x[..., number, None] for x in _labels_and("probabilities")(batch))

        suffix = f"/{self._vocabulary[number]}" if self._vocabulary else f"/class{number}"
        self._measures |= curve_areas(pick, suffix)
        self._measures[f"probability_mean{suffix}"] = Measure("mean", lambda x: pick(x)[1:])

    def _predictions(self, logits: Any) -> dict[str, Any]:
        return {"logits": logits, "probabilities": unary_ops.sigmoid(logits, "probabilities")}

    def _labels(self, labels: Any, logits: Any) -> Any:
        if isinstance(labels, SparseTensor):
            ids = SparseTensor(labels.indices, self._whole_ids(labels.values), labels.dense_shape)
            labels = cast_ops.to_int64(sparse_ops.sparse_to_indicator(ids, self._count))
        return _in_range(rows_like(logits, labels, self._count, "labels"), 2)

    def _losses(self, labels: Any, logits: Any) -> Any:
        return reduction_ops.reduce_mean(_cross_entropy(labels, logits), -1, True)


def _older(kind: type) -> Any:
    return type(kind.__name__, (WithoutKeras, kind), {"__doc__": kind.__doc__})


_Regression, _Poisson, _Logistic = map(
    _older, (RegressionHead, PoissonRegressionHead, LogisticRegressionHead)
)
_Binary, _MultiClass, _MultiLabel = map(_older, (BinaryClassHead, MultiClassHead, MultiLabelHead))
_USUAL = Reduction.SUM_OVER_BATCH_SIZE


def regression_head(
    weight_column: Any = None,
    label_dimension: int = 1,
    loss_reduction: str = _USUAL,
    loss_fn: Any = None,
    inverse_link_fn: Any = None,
    name: str | None = None,
) -> SingleHead:
    """A RegressionHead over `tf.losses` and `tf.metrics`."""
    return _Regression(**locals())


def poisson_regression_head(
    weight_column: Any = None,
    label_dimension: int = 1,
    loss_reduction: str = _USUAL,
    compute_full_loss: bool = True,
    name: str | None = None,
) -> SingleHead:
    """A PoissonRegressionHead over `tf.losses` and `tf.metrics`."""
    return _Poisson(**locals())


def logistic_regression_head(
    weight_column: Any = None, loss_reduction: str = _USUAL, name: str | None = None
) -> SingleHead:
    """A LogisticRegressionHead over `tf.losses` and `tf.metrics`."""
    return _Logistic(**locals())


def binary_classification_head(
    weight_column: Any = None,
    thresholds: Any = None,
    label_vocabulary: Any = None,
    loss_reduction: str = _USUAL,
    loss_fn: Any = None,
    name: str | None = None,
) -> SingleHead:
    """A BinaryClassHead over `tf.losses` and `tf.metrics`."""
    return _Binary(**locals())


def multi_class_head(
    n_classes: int,
    weight_column: Any = None,
    label_vocabulary: Any = None,
    loss_reduction: str = _USUAL,
    loss_fn: Any = None,
    name: str | None = None,
) -> SingleHead:
    """A MultiClassHead over `tf.losses` and `tf.metrics`."""
    return _MultiClass(**locals())


def multi_label_head(
    n_classes: int,
    weight_column: Any = None,
    thresholds: Any = None,
    label_vocabulary: Any = None,
    loss_reduction: str = _USUAL,
    loss_fn: Any = None,
    classes_for_class_based_metrics: Any = None,
    name: str | None = None,
) -> SingleHead:
    """A MultiLabelHead over `tf.losses` and `tf.metrics`."""
    return _MultiLabel(**locals())


def classification_head(
    n_classes: int, weight_column: Any, vocabulary: Any, reduction: str
) -> SingleHead:
    """The head of a canned classifier."""
    if n_classes == 2:
        return binary_classification_head(weight_column, None, vocabulary, reduction)
    return multi_class_head(n_classes, weight_column, vocabulary, reduction)
