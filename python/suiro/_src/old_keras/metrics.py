"""tf.keras's metric classes, for `compile`: tf.metrics as Keras's stateful metrics."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import keras
from keras.engine.base_layer import _to_snake_case

import suiro as tf
from suiro._src.old_keras.losses import combined_weights

# A collection of the totals that wait for Keras's session, which a program may set after compiling.
# A key that is not a string keeps it out of a MetaGraph.
_UNINITIALIZED: Any = ("uninitialized metrics",)


class Streaming(keras.layers.Layer):
    """Accumulates over an epoch or an evaluation, before which Keras resets it."""

    _OPTIONS: dict[str, Any]
    _measure: Callable[..., tuple[Any, Any]]

    def __init__(self, name: str | None = None, dtype: Any = None, **options: Any) -> None:
        if dtype is not None and tf.as_dtype(dtype) != tf.float32:
            options["dtype"] = dtype
        if unknown := options.keys() - self._OPTIONS.keys():
            raise NotImplementedError(
                f"suiro does not support {', '.join(sorted(unknown))} in {type(self).__name__}"
            )
        super().__init__(name=name or _to_snake_case(type(self).__name__))
        self.stateful = True
        self._options = {**self._OPTIONS, **options}
        self._totals: list[Any] = []

    def __call__(
        self, y_true: Any, y_pred: Any, sample_weight: Any = None, mask: Any = None
    ) -> Any:
        def weights_of(values: Any) -> Any:
            return combined_weights(tf.cast(values, y_pred.dtype), sample_weight, mask)

        known = len(tf.local_variables())
        labels = tf.cast(y_true, y_pred.dtype)
        _, running = self._measure(labels, y_pred, weights_of, **self._options)
        for total in tf.local_variables()[known:]:
            self._totals.append(total)
            tf.add_to_collection(_UNINITIALIZED, total)
        return running

    def reset_states(self) -> None:
        """Forgets what has been measured."""
        keras.backend.get_session().run([total.initializer for total in self._totals])

    def get_config(self) -> dict[str, Any]:
        """The constructor's arguments."""
        return {"name": self.name, **self._options}


def _metric(name: str, measure: Callable[..., Any], **options: Any) -> type:
    return type(name, (Streaming,), {"_measure": staticmethod(measure), "_OPTIONS": options})


def mean_of(function: Callable[..., Any], name: str = "Mean", **options: Any) -> type:
    """The class of metrics that take the weighted mean of a function of labels and predictions."""

    def measure(y_true: Any, y_pred: Any, weights_of: Any, **given: Any) -> Any:
        values = tf.cast(function(y_true, y_pred, **given), tf.float32)
        if (weights := weights_of(values)) is None:
            return tf.metrics.mean(values)
        weights = tf.cast(weights, tf.float32)
        return tf.metrics.mean(values + tf.zeros_like(weights), weights + tf.zeros_like(values))

    return _metric(name, measure, **options)


def _of_elements(name: str, measure: Callable[..., Any], **options: Any) -> type:
    def weighted(y_true: Any, y_pred: Any, weights_of: Any, **given: Any) -> Any:
        weights = weights_of(y_pred)
        if "thresholds" in given:
            y_pred = y_pred > given.pop("thresholds")
        return measure(y_true, y_pred, weights, **given)

    return _metric(name, weighted, **options)


def sparse_categorical_accuracy(y_true: Any, y_pred: Any) -> Any:
    """Whether each class number has the highest score. Keras's own fails on sequences."""
    best = tf.cast(tf.argmax(y_pred, -1), keras.backend.floatx())
    labels = tf.reshape(tf.cast(y_true, best.dtype), tf.shape(best))
    return tf.cast(tf.equal(labels, best), best.dtype)


def _binary_accuracy(y_true: Any, y_pred: Any, threshold: float) -> Any:
    return tf.equal(y_true, tf.cast(y_pred > threshold, y_true.dtype))


_CLASSES = [
    _of_elements("AUC", tf.metrics.auc, num_thresholds=200),
    _of_elements("RootMeanSquaredError", tf.metrics.root_mean_squared_error),
    _of_elements("Precision", tf.metrics.precision, thresholds=0.5),
    _of_elements("Recall", tf.metrics.recall, thresholds=0.5),
    _of_elements("FalseNegatives", tf.metrics.false_negatives, thresholds=0.5),
    _of_elements("FalsePositives", tf.metrics.false_positives, thresholds=0.5),
    _of_elements("TrueNegatives", tf.metrics.true_negatives, thresholds=0.5),
    _of_elements("TruePositives", tf.metrics.true_positives, thresholds=0.5),
    mean_of(tf.equal, "Accuracy"),
    mean_of(_binary_accuracy, "BinaryAccuracy", threshold=0.5),
    mean_of(keras.metrics.categorical_accuracy, "CategoricalAccuracy"),
    mean_of(keras.metrics.mae, "MeanAbsoluteError"),
    mean_of(keras.metrics.mse, "MeanSquaredError"),
    mean_of(sparse_categorical_accuracy, "SparseCategoricalAccuracy"),
]


def add_to_keras() -> None:
    """Puts these in `keras.metrics`, where `load_model` also looks, and has them initialized."""
    backend = keras.backend.tensorflow_backend
    usual_get_session = backend.get_session

    def get_session() -> Any:
        session = usual_get_session()
        if totals := session.graph.get_collection(_UNINITIALIZED):
            session.run([total.initializer for total in totals])
            session.graph.clear_collection(_UNINITIALIZED)
        return session

    backend.get_session = keras.backend.get_session = get_session
    keras.metrics.sparse_categorical_accuracy = sparse_categorical_accuracy
    for each in _CLASSES:
        setattr(keras.metrics, each.__name__, each)
