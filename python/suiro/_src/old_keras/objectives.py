"""How a compiled tf.keras model weights, masks and averages its losses and metrics."""

from __future__ import annotations

from typing import Any

import keras
from keras.engine import training

import suiro as tf
from suiro._src.old_keras import losses, metrics, optimizers


def _loss_objective(function: Any) -> Any:
    def objective(y_true: Any, y_pred: Any, weights: Any, mask: Any = None) -> Any:
        values = tf.convert_to_tensor(losses.preferred(function)(y_true, y_pred))
        weights = losses.combined_weights(values, weights, mask)
        return tf.reduce_mean(values if weights is None else values * weights)

    return None if function is None else objective


def _metric_objective(function: Any, means: list[Any]) -> Any:
    def objective(y_true: Any, y_pred: Any, weights: Any, mask: Any = None) -> Any:
        if isinstance(function, metrics.Streaming):
            return function(y_true, y_pred, weights, mask)
        if getattr(function, "stateful", False):
            return function(y_true, y_pred)
        means.append(metrics.mean_of(losses.preferred(function))())
        return means[-1](y_true, y_pred, weights, mask)

    return objective


def compile_model(model: Any, optimizer: Any, *args: Any, **kwargs: Any) -> None:
    """Keras's `compile`, after which every result but the total loss is a running one."""
    if optimizer is getattr(model, "optimizer", None) and not model._is_compiled:
        # Keras leaves these out when it compiles again, once data has given the model its shapes.
        for name in ("sample_weight_mode", "weighted_metrics")[max(0, len(args) - 3) :]:
            kwargs.setdefault(name, getattr(model, name, None))
    made: list[Any] = []
    means: list[Any] = []

    def objective_of(function: Any) -> Any:
        is_loss = len(made) < len(model.outputs)  # Keras asks for all the losses first.
        made.append(_loss_objective(function) if is_loss else _metric_objective(function, means))
        return made[-1]

    usual, training.weighted_masked_objective = training.weighted_masked_objective, objective_of
    try:
        keras.Model.compile(model, optimizers.get(optimizer), *args, **kwargs)
    finally:
        training.weighted_masked_objective = usual
    if not made:
        return
    if len(model.outputs) > 1:
        for index in range(sum(each is not None for each in model.loss_functions)):
            loss = model.metrics_tensors[index]
            means.append(metrics.mean_of(lambda _, value: value)())
            model.metrics_tensors[index] = means[-1](loss, loss)
    model.stateful_metric_functions += means
    model.stateful_metric_names = model.metrics_names[1:]
