"""tf.keras's metric classes, for `compile`: tf.metrics as Keras's stateful metrics."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import keras
from keras.engine.base_layer import _to_snake_case

import suiro as tf


class _Streaming(keras.layers.Layer):
    """Accumulates over an epoch or an evaluation, before which Keras resets it."""

    _OPTIONS: dict[str, Any]
    _measure: Callable[..., tuple[Any, Any]]

    def __init__(self, name: str | None = None, dtype: Any = None, **options: Any) -> None:
        if unknown := options.keys() - self._OPTIONS.keys():
            raise NotImplementedError(
                f"suiro does not support {', '.join(sorted(unknown))} in {type(self).__name__}"
            )
        super().__init__(name=name or _to_snake_case(type(self).__name__))
        self.stateful = True
        self._options = {**self._OPTIONS, **options}
        self._totals: list[Any] = []

    def __call__(self, y_true: Any, y_pred: Any) -> Any:
        known = len(tf.local_variables())
        _, running = self._measure(tf.cast(y_true, y_pred.dtype), y_pred, **self._options)
        self._totals = tf.local_variables()[known:]
        self.reset_states()
        return running

    def reset_states(self) -> None:
        """Forgets what has been measured."""
        keras.backend.get_session().run([total.initializer for total in self._totals])

    def get_config(self) -> dict[str, Any]:
        """The constructor's arguments."""
        return {"name": self.name, **self._options}


def _metric(name: str, measure: Callable[..., Any], **options: Any) -> type:
    return type(name, (_Streaming,), {"_measure": staticmethod(measure), "_OPTIONS": options})


def _mean_of(name: str, function: Callable[..., Any], **options: Any) -> type:
    def measure(*operands: Any, **given: Any) -> Any:
        return tf.metrics.mean(function(*operands, **given))

    return _metric(name, measure, **options)


def _above_threshold(name: str, measure: Callable[..., Any]) -> type:
    def thresholded(y_true: Any, y_pred: Any, thresholds: float) -> Any:
        return measure(y_true, y_pred > thresholds)

    return _metric(name, thresholded, thresholds=0.5)


def _binary_accuracy(y_true: Any, y_pred: Any, threshold: float) -> Any:
    return tf.equal(y_true, tf.cast(y_pred > threshold, y_true.dtype))


_CLASSES = [
    _metric("AUC", tf.metrics.auc, num_thresholds=200),
    _metric("RootMeanSquaredError", tf.metrics.root_mean_squared_error),
    _above_threshold("Precision", tf.metrics.precision),
    _above_threshold("Recall", tf.metrics.recall),
    _above_threshold("FalseNegatives", tf.metrics.false_negatives),
    _above_threshold("FalsePositives", tf.metrics.false_positives),
    _above_threshold("TrueNegatives", tf.metrics.true_negatives),
    _above_threshold("TruePositives", tf.metrics.true_positives),
    _mean_of("Accuracy", tf.equal),
    _mean_of("BinaryAccuracy", _binary_accuracy, threshold=0.5),
    _mean_of("CategoricalAccuracy", keras.metrics.categorical_accuracy),
    _mean_of("MeanAbsoluteError", keras.metrics.mae),
    _mean_of("MeanSquaredError", keras.metrics.mse),
    _mean_of("SparseCategoricalAccuracy", keras.metrics.sparse_categorical_accuracy),
]


def add_to_keras() -> None:
    """Puts the classes in `keras.metrics`, where `load_model` also looks."""
    for each in _CLASSES:
        setattr(keras.metrics, each.__name__, each)
