"""Heads, which turn a model's logits into predictions, a loss and metrics."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from suiro._src.estimator.export import ClassificationOutput, PredictOutput, RegressionOutput
from suiro._src.estimator.specs import EstimatorSpec, ModeKeys
from suiro._src.feature_column.dense import numeric_column
from suiro._src.feature_column.layers import input_layer
from suiro._src.framework import (
    GraphKeys,
    control_dependencies,
    convert_to_tensor,
    dtypes,
    get_collection,
    name_scope,
)
from suiro._src.lookup import lookup_ops
from suiro._src.losses import losses as losses_lib
from suiro._src.metrics import metrics as metrics_lib
from suiro._src.ops import (
    array_ops,
    basic_ops,
    cast_ops,
    indexing_ops,
    math_ops,
    nn_ops,
    range_ops,
    reduction_ops,
    unary_ops,
)
from suiro._src.ops.debug_ops import Assert
from suiro._src.ops.sparse_tensor import SparseTensor
from suiro._src.summary import summary_ops


class Head:
    """A subclass defines the predictions, each example's loss and its own metrics."""

    def __init__(self, logits_dimension: int, weight_column: Any, loss_reduction: str) -> None:
        if loss_reduction not in losses_lib.Reduction.all() or loss_reduction == "none":
            raise ValueError(f"loss_reduction must reduce to a scalar, but is {loss_reduction!r}")
        self.logits_dimension = logits_dimension
        self._weight_column, self._reduction = weight_column, loss_reduction

    def _predictions(self, logits: Any) -> dict[str, Any]:
        raise NotImplementedError

    def _export_outputs(self, predictions: dict[str, Any]) -> dict[str, Any]:
        raise NotImplementedError

    def _labels_and_losses(self, labels: Any, logits: Any) -> tuple[Any, Any]:
        raise NotImplementedError

    def _metrics(self, labels: Any, predictions: dict[str, Any], weights: Any) -> dict[str, Any]:
        raise NotImplementedError

    def _weights(self, features: Any) -> Any:
        column = self._weight_column
        if column is None:
            return 1.0
        if isinstance(column, str):
            column = numeric_column(column)
        return input_layer(features, [column])

    def create_estimator_spec(
        self, features: Any, mode: str, logits: Any, labels: Any, train_op_fn: Callable[[Any], Any]
    ) -> EstimatorSpec:
        """The spec of a model with these logits, which `train_op_fn(loss)` trains."""
        with name_scope("head"):
            predictions = self._predictions(logits)
            if mode == ModeKeys.PREDICT:
                outputs = self._export_outputs(predictions)
                outputs["predict"] = PredictOutput(predictions)
                return EstimatorSpec(mode, predictions, export_outputs=outputs)
            labels, losses = self._labels_and_losses(labels, logits)
            weights = self._weights(features)
            loss = losses_lib.compute_weighted_loss(losses, weights, reduction=self._reduction)
            if mode == ModeKeys.EVAL:
                metrics = self._metrics(labels, predictions, weights)
                metrics["average_loss"] = metrics_lib.mean(losses, weights)
                return EstimatorSpec(mode, predictions, loss, eval_metric_ops=metrics)
            step = basic_ops.group(train_op_fn(loss), get_collection(GraphKeys.UPDATE_OPS))
        if self._reduction == losses_lib.Reduction.SUM:
            with name_scope(""):
                total_weight = reduction_ops.reduce_sum(weights * array_ops.ones_like(losses))
                summary_ops.scalar("average_loss", loss / total_weight)
        return EstimatorSpec(mode, predictions, loss, step)


def _rows_of(labels: Any, width: int, logits: Any) -> Any:
    """`labels` as a matrix with a row for each row of `logits`."""
    if labels is None or isinstance(labels, (SparseTensor, dict)):
        raise ValueError(f"input_fn must give labels as one dense tensor, not {labels!r}")
    labels = convert_to_tensor(labels)
    if labels.shape.ndims == 1:
        labels = labels[:, None]
    if not labels.shape.is_compatible_with([logits.shape[0], width]):
        raise ValueError(f"the labels have shape {labels.shape}, but the model needs {width} a row")
    return array_ops.reshape(labels, [array_ops.shape(logits)[0], width])


class RegressionHead(Head):
    """Squared errors."""

    def _predictions(self, logits: Any) -> dict[str, Any]:
        return {"predictions": logits}

    def _export_outputs(self, predictions: dict[str, Any]) -> dict[str, Any]:
        output = RegressionOutput(predictions["predictions"])
        return {"serving_default": output, "regression": output}

    def _labels_and_losses(self, labels: Any, logits: Any) -> tuple[Any, Any]:
        labels = cast_ops.cast(_rows_of(labels, self.logits_dimension, logits), dtypes.float32)
        return labels, math_ops.squared_difference(logits, labels)

    def _metrics(self, labels: Any, predictions: dict[str, Any], weights: Any) -> dict[str, Any]:
        return {
            "label/mean": metrics_lib.mean(labels, weights),
            "prediction/mean": metrics_lib.mean(predictions["predictions"], weights),
        }


class ClassificationHead(Head):
    """Cross-entropy: of one logistic unit for two classes, and of a softmax for more."""

    def __init__(
        self, n_classes: int, weight_column: Any, label_vocabulary: Any, loss_reduction: str
    ) -> None:
        if n_classes is None or n_classes < 2:
            raise ValueError(f"n_classes is {n_classes}, but must be at least 2")
        if label_vocabulary is not None and not isinstance(label_vocabulary, (list, tuple)):
            raise ValueError(f"label_vocabulary must be a list, not {label_vocabulary!r}")
        self._is_binary = n_classes == 2
        super().__init__(1 if self._is_binary else n_classes, weight_column, loss_reduction)
        self._count, self._vocabulary = n_classes, label_vocabulary

    def _predictions(self, logits: Any) -> dict[str, Any]:
        scores = (
            array_ops.concat([array_ops.zeros_like(logits), logits], 1)
            if self._is_binary
            else logits
        )
        ids = reduction_ops.argmax(scores, 1, name="class_ids")[:, None]
        names = basic_ops.constant(self._vocabulary or [str(i) for i in range(self._count)])
        for_each_row = [array_ops.shape(logits)[0], 1]
        predictions = {
            "logits": logits,
            "probabilities": nn_ops.softmax(scores, name="probabilities"),
            "class_ids": ids,
            "classes": indexing_ops.gather(names, ids),
            "all_class_ids": array_ops.tile(range_ops.range(self._count)[None], for_each_row),
            "all_classes": array_ops.tile(names[None], for_each_row),
        }
        if self._is_binary:
            predictions["logistic"] = unary_ops.sigmoid(logits, "logistic")
        return predictions

    def _export_outputs(self, predictions: dict[str, Any]) -> dict[str, Any]:
        output = ClassificationOutput(predictions["probabilities"], predictions["all_classes"])
        outputs: dict[str, Any] = {"serving_default": output, "classification": output}
        if self._is_binary:
            outputs["regression"] = RegressionOutput(predictions["logistic"])
        return outputs

    def _labels_and_losses(self, labels: Any, logits: Any) -> tuple[Any, Any]:
        labels = _rows_of(labels, 1, logits)
        if (self._vocabulary is not None) != (labels.dtype == dtypes.string):
            raise ValueError("string labels need a label_vocabulary, which other labels cannot use")
        if self._vocabulary is not None:
            labels = lookup_ops.index_table_from_tensor(self._vocabulary).lookup(labels)
        if self._is_binary:
            labels = cast_ops.cast(labels, dtypes.float32)
        elif not labels.dtype.is_integer:
            raise ValueError(f"the labels must be integers, not {labels.dtype.name}")
        else:
            labels = cast_ops.cast(labels, dtypes.int64)
        is_class = reduction_ops.reduce_all((labels >= 0) & (labels <= self._count - 1))
        message = f"Labels must lie from 0 to n_classes - 1, which is {self._count - 1}, but are"
        with control_dependencies([Assert(is_class, [message, labels])]):
            labels = basic_ops.identity(labels)
        if self._is_binary:
            return labels, nn_ops.sigmoid_cross_entropy_with_logits(labels=labels, logits=logits)
        losses = nn_ops.sparse_softmax_cross_entropy_with_logits(labels=labels[:, 0], logits=logits)
        return labels, losses[:, None]

    def _metrics(self, labels: Any, predictions: dict[str, Any], weights: Any) -> dict[str, Any]:
        chosen = predictions["class_ids"]
        metrics = {"accuracy": metrics_lib.accuracy(labels, chosen, weights)}
        if not self._is_binary:
            return metrics
        chances, positives = predictions["logistic"], metrics_lib.mean(labels, weights)
        return {
            **metrics,
            "accuracy_baseline": tuple(math_ops.maximum(share, 1 - share) for share in positives),
            "auc": metrics_lib.auc(labels, chances, weights),
            "auc_precision_recall": metrics_lib.auc(labels, chances, weights, curve="PR"),
            "label/mean": positives,
            "precision": metrics_lib.precision(labels, chosen, weights),
            "prediction/mean": metrics_lib.mean(chances, weights),
            "recall": metrics_lib.recall(labels, chosen, weights),
        }
