"""Heads, which turn a model's logits into predictions, a loss and metrics."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import suiro as tf
from suiro._src.estimator.export import ClassificationOutput, PredictOutput, RegressionOutput
from suiro._src.estimator.specs import EstimatorSpec, ModeKeys
from suiro._src.lookup import lookup_ops


class Head:
    """A subclass defines the predictions, each example's loss and its own metrics."""

    def __init__(self, logits_dimension: int, weight_column: Any, loss_reduction: str) -> None:
        if loss_reduction not in tf.losses.Reduction.all() or loss_reduction == "none":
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
            column = tf.feature_column.numeric_column(column)
        return tf.feature_column.input_layer(features, [column])

    def create_estimator_spec(
        self, features: Any, mode: str, logits: Any, labels: Any, train_op_fn: Callable[[Any], Any]
    ) -> EstimatorSpec:
        """The spec of a model with these logits, which `train_op_fn(loss)` trains."""
        with tf.name_scope("head"):
            predictions = self._predictions(logits)
            if mode == ModeKeys.PREDICT:
                outputs = self._export_outputs(predictions)
                outputs["predict"] = PredictOutput(predictions)
                return EstimatorSpec(mode, predictions, export_outputs=outputs)
            labels, losses = self._labels_and_losses(labels, logits)
            weights = self._weights(features)
            loss = tf.losses.compute_weighted_loss(losses, weights, reduction=self._reduction)
            if mode == ModeKeys.EVAL:
                metrics = self._metrics(labels, predictions, weights)
                metrics["average_loss"] = tf.metrics.mean(losses, weights)
                return EstimatorSpec(mode, predictions, loss, eval_metric_ops=metrics)
            step = tf.group(train_op_fn(loss), tf.get_collection(tf.GraphKeys.UPDATE_OPS))
        if self._reduction == tf.losses.Reduction.SUM:
            with tf.name_scope(""):
                total_weight = tf.reduce_sum(weights * tf.ones_like(losses))
                tf.summary.scalar("average_loss", loss / total_weight)
        return EstimatorSpec(mode, predictions, loss, step)


def _rows_of(labels: Any, width: int, logits: Any) -> Any:
    """`labels` as a matrix with a row for each row of `logits`."""
    if labels is None or isinstance(labels, (tf.SparseTensor, dict)):
        raise ValueError(f"input_fn must give labels as one dense tensor, not {labels!r}")
    labels = tf.convert_to_tensor(labels)
    if labels.shape.ndims == 1:
        labels = labels[:, None]
    if not labels.shape.is_compatible_with([logits.shape[0], width]):
        raise ValueError(f"the labels have shape {labels.shape}, but the model needs {width} a row")
    return tf.reshape(labels, [tf.shape(logits)[0], width])


class RegressionHead(Head):
    """Squared errors."""

    def _predictions(self, logits: Any) -> dict[str, Any]:
        return {"predictions": logits}

    def _export_outputs(self, predictions: dict[str, Any]) -> dict[str, Any]:
        output = RegressionOutput(predictions["predictions"])
        return {"serving_default": output, "regression": output}

    def _labels_and_losses(self, labels: Any, logits: Any) -> tuple[Any, Any]:
        labels = tf.cast(_rows_of(labels, self.logits_dimension, logits), tf.float32)
        return labels, tf.squared_difference(logits, labels)

    def _metrics(self, labels: Any, predictions: dict[str, Any], weights: Any) -> dict[str, Any]:
        return {
            "label/mean": tf.metrics.mean(labels, weights),
            "prediction/mean": tf.metrics.mean(predictions["predictions"], weights),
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
        scores = tf.concat([tf.zeros_like(logits), logits], 1) if self._is_binary else logits
        ids = tf.argmax(scores, 1, name="class_ids")[:, None]
        names = tf.constant(self._vocabulary or [str(i) for i in range(self._count)])
        for_each_row = [tf.shape(logits)[0], 1]
        predictions = {
            "logits": logits,
            "probabilities": tf.nn.softmax(scores, name="probabilities"),
            "class_ids": ids,
            "classes": tf.gather(names, ids),
            "all_class_ids": tf.tile(tf.range(self._count)[None], for_each_row),
            "all_classes": tf.tile(names[None], for_each_row),
        }
        if self._is_binary:
            predictions["logistic"] = tf.sigmoid(logits, "logistic")
        return predictions

    def _export_outputs(self, predictions: dict[str, Any]) -> dict[str, Any]:
        output = ClassificationOutput(predictions["probabilities"], predictions["all_classes"])
        outputs: dict[str, Any] = {"serving_default": output, "classification": output}
        if self._is_binary:
            outputs["regression"] = RegressionOutput(predictions["logistic"])
        return outputs

    def _labels_and_losses(self, labels: Any, logits: Any) -> tuple[Any, Any]:
        labels = _rows_of(labels, 1, logits)
        if (self._vocabulary is not None) != (labels.dtype == tf.string):
            raise ValueError("string labels need a label_vocabulary, which other labels cannot use")
        if self._vocabulary is not None:
            labels = lookup_ops.index_table_from_tensor(self._vocabulary).lookup(labels)
        if self._is_binary:
            labels = tf.cast(labels, tf.float32)
        elif not labels.dtype.is_integer:
            raise ValueError(f"the labels must be integers, not {labels.dtype.name}")
        else:
            labels = tf.cast(labels, tf.int64)
        is_class = tf.reduce_all((labels >= 0) & (labels <= self._count - 1))
        message = f"Labels must lie from 0 to n_classes - 1, which is {self._count - 1}, but are"
        with tf.control_dependencies([tf.Assert(is_class, [message, labels])]):
            labels = tf.identity(labels)
        if self._is_binary:
            return labels, tf.nn.sigmoid_cross_entropy_with_logits(labels=labels, logits=logits)
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels[:, 0], logits=logits)
        return labels, losses[:, None]

    def _metrics(self, labels: Any, predictions: dict[str, Any], weights: Any) -> dict[str, Any]:
        chosen = predictions["class_ids"]
        metrics = {"accuracy": tf.metrics.accuracy(labels, chosen, weights)}
        if not self._is_binary:
            return metrics
        chances, positives = predictions["logistic"], tf.metrics.mean(labels, weights)
        return {
            **metrics,
            "accuracy_baseline": tuple(tf.maximum(share, 1 - share) for share in positives),
            "auc": tf.metrics.auc(labels, chances, weights),
            "auc_precision_recall": tf.metrics.auc(labels, chances, weights, curve="PR"),
            "label/mean": positives,
            "precision": tf.metrics.precision(labels, chosen, weights),
            "prediction/mean": tf.metrics.mean(chances, weights),
            "recall": tf.metrics.recall(labels, chosen, weights),
        }
