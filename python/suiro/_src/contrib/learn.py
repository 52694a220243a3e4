"""tf.contrib.learn's estimators, which take arrays as scikit-learn's do, on today's Estimator."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from suiro._src import proto
from suiro._src.contrib.feature_columns import real_valued_column
from suiro._src.estimator import estimator, specs
from suiro._src.estimator.canned_models import Tower, deep_tower, linear_tower, model_of
from suiro._src.estimator.head import Head
from suiro._src.estimator.heads import classification_head, regression_head
from suiro._src.estimator.inputs import numpy_input_fn
from suiro._src.framework import GraphKeys, control_dependencies, get_default_graph
from suiro._src.keras import activations
from suiro._src.losses import losses
from suiro._src.ops import nn_ops
from suiro._src.training.session_run_hook import SessionRunHook
from suiro._src.util import nest
from suiro._src.variables import state_ops
from suiro._src.variables.global_step import get_global_step

_MEAN = losses.Reduction.SUM_OVER_BATCH_SIZE
_OLD_METRIC_NAMES = {
    "accuracy": "accuracy/threshold_0.500000_mean",
    "label/mean": "labels/actual_label_mean",
    "precision": "precision/positive_threshold_0.500000_mean",
    "prediction/mean": "labels/prediction_mean",
    "recall": "recall/positive_threshold_0.500000_mean",
}


def RunConfig(
    master: str | None = None,
    num_cores: int = 0,
    log_device_placement: bool = False,
    gpu_memory_fraction: float = 1,
    **settings: Any,
) -> specs.RunConfig:
    """A tf.estimator.RunConfig."""
    if master:
        raise NotImplementedError("suiro does not support a RunConfig with a master")
    if settings.get("save_checkpoints_steps"):
        settings["save_checkpoints_secs"] = None
    if (log_device_placement or gpu_memory_fraction != 1) and not settings.get("session_config"):
        settings["session_config"] = proto.ConfigProto(
            allow_soft_placement=True,
            log_device_placement=log_device_placement,
            gpu_options={"per_process_gpu_memory_fraction": gpu_memory_fraction},
        )
    return specs.RunConfig(**settings)


def ModelFnOps(
    mode: str,
    predictions: Any = None,
    loss: Any = None,
    train_op: Any = None,
    eval_metric_ops: Any = None,
    **others: Any,
) -> specs.EstimatorSpec:
    """An EstimatorSpec."""
    return specs.EstimatorSpec(mode, predictions, loss, train_op, eval_metric_ops, **others)


def infer_real_valued_columns_from_input(x: Any) -> list[Any]:
    """A column for an array of examples, or one for each array of a dict."""
    arrays = {
        key: np.asarray(each) for key, each in (x if isinstance(x, dict) else {"": x}).items()
    }
    return [
        real_valued_column(key, math.prod(array.shape[1:]), dtype=array.dtype)
        for key, array in sorted(arrays.items())
    ]


def _input(x: Any, y: Any, input_fn: Any, batch_size: int | None, is_training: bool) -> Any:
    if (x is None) == (input_fn is None) or (input_fn and not (y is None and batch_size is None)):
        raise ValueError("give either input_fn, or x with its y and batch_size")
    if input_fn is not None:
        return input_fn
    x, y = (
        {key: np.asarray(each) for key, each in it.items()}
        if isinstance(it, dict)
        else None
        if it is None
        else np.asarray(it)
        for it in (x, y)
    )
    size = batch_size if batch_size and batch_size > 0 else len(nest.flatten(x)[0])
    return numpy_input_fn(x, y, size, None if is_training else 1, is_training)


class _OnceIfConstant(SessionRunHook):
    """An input that is neither a queue nor a dataset never ends, and is the same each time."""

    def begin(self) -> None:
        graph = get_default_graph()
        reads = any(op.type == "IteratorGetNext" for op in graph.get_operations())
        self._is_constant = not (reads or graph.get_collection(GraphKeys.QUEUE_RUNNERS))

    def after_run(self, run_context: Any, run_values: Any) -> None:
        if self._is_constant:
            run_context.request_stop()


class Estimator:
    """A model whose function gives a ModelFnOps, or else its predictions, loss and train op."""

    def __init__(
        self,
        model_fn: Any = None,
        model_dir: Any = None,
        config: Any = None,
        params: Any = None,
        feature_engineering_fn: Any = None,
    ) -> None:
        def spec_of(features: Any, labels: Any, mode: str, params: Any, config: Any) -> Any:
            if feature_engineering_fn is not None:
                features, labels = feature_engineering_fn(features, labels)
            offered = {
                "mode": mode,
                "params": params,
                "config": config,
                "model_dir": config.model_dir,
            }
            result = estimator.call_with(model_fn, features, labels, **offered)
            return ModelFnOps(mode, *result) if isinstance(result, tuple) else result

        self._core = estimator.Estimator(spec_of, model_dir, config, params)
        self.model_dir, self.config = self._core.model_dir, self._core.config
        self.get_variable_names = self._core.get_variable_names
        self.get_variable_value = self._core.get_variable_value

    def fit(
        self,
        x: Any = None,
        y: Any = None,
        input_fn: Any = None,
        steps: int | None = None,
        batch_size: int | None = None,
        monitors: Any = None,
        max_steps: int | None = None,
    ) -> Estimator:
        """Trains on shuffled batches, by default of all the examples. Monitors are hooks."""
        self._core.train(_input(x, y, input_fn, batch_size, True), monitors, steps, max_steps)
        return self

    def partial_fit(
        self,
        x: Any = None,
        y: Any = None,
        input_fn: Any = None,
        steps: int = 1,
        batch_size: int | None = None,
        monitors: Any = None,
    ) -> Estimator:
        """`fit`, for one step by default."""
        return self.fit(x, y, input_fn, steps, batch_size, monitors)

    def evaluate(
        self,
        x: Any = None,
        y: Any = None,
        input_fn: Any = None,
        *,
        batch_size: int | None = None,
        steps: int | None = None,
        name: str | None = None,
        checkpoint_path: Any = None,
        hooks: Any = None,
    ) -> dict[str, Any]:
        """The metrics, the loss and the global step."""
        self._core._trained()
        source = _input(x, y, input_fn, batch_size, False)
        return self._core.evaluate(source, steps, hooks, checkpoint_path, name)

    def predict(
        self,
        x: Any = None,
        input_fn: Any = None,
        batch_size: int | None = None,
        outputs: Any = None,
        as_iterable: bool = True,
    ) -> Any:
        """The predictions, for one example after another or else all together."""
        self._core._trained()
        source = _input(x, None, input_fn, batch_size, False)
        each = self._core.predict(source, outputs, [_OnceIfConstant()])
        return each if as_iterable else nest.map_structure(lambda *rows: np.stack(rows), *each)


def _old_predictions(predictions: dict[str, Any]) -> dict[str, Any]:
    """A head's predictions, with the names and shapes that tf.contrib.learn gave them."""
    if (scores := predictions.get("predictions")) is not None:
        return {"scores": scores[:, 0] if scores.shape[1] == 1 else scores}
    kept = {k: v for k, v in predictions.items() if k in ("logits", "logistic", "probabilities")}
    return {**kept, "classes": predictions["class_ids"][:, 0]}


class _Canned(Estimator):
    _counts_each_tower = False

    def _start(
        self, head: Head, towers: list[Tower], clip: Any, is_centered: bool, *options: Any
    ) -> None:
        """`options` are the model's folder, the config and the feature engineering function."""
        if is_centered:
            raise NotImplementedError("suiro does not support enable_centered_bias")
        model = model_of(head, *(replace(tower, clip_norm=clip) for tower in towers))

        def model_fn(features: Any, labels: Any, mode: str) -> Any:
            spec = model(features if isinstance(features, dict) else {"": features}, labels, mode)
            if "auc" in (metrics := spec.eval_metric_ops):
                metrics.update({old: metrics[new] for new, old in _OLD_METRIC_NAMES.items()})
            if mode == specs.ModeKeys.PREDICT:
                spec = spec._replace(predictions=_old_predictions(spec.predictions))
            if mode == specs.ModeKeys.TRAIN and self._counts_each_tower:
                with control_dependencies([spec.train_op]):
                    step = state_ops.assign_add(get_global_step(), len(towers) - 1)
                spec = spec._replace(train_op=step.op)
            return spec

        model_dir, config, engineer = options
        Estimator.__init__(self, model_fn, model_dir, config, None, engineer)

    def _each(self, key: str, x: Any, input_fn: Any, batch_size: Any, as_iterable: bool) -> Any:
        rows = Estimator.predict(self, x, input_fn, batch_size, [key])
        values: Iterator[Any] = (row[key] for row in rows)
        return values if as_iterable else np.array(list(values))


class _Classifier(_Canned):
    def predict(
        self,
        x: Any = None,
        input_fn: Any = None,
        batch_size: int | None = None,
        outputs: Any = None,
        as_iterable: bool = True,
    ) -> Any:
        """The classes, or else the `outputs`."""
        if outputs:
            return super().predict(x, input_fn, batch_size, outputs, as_iterable)
        return self.predict_classes(x, input_fn, batch_size, as_iterable)

    def predict_classes(
        self,
        x: Any = None,
        input_fn: Any = None,
        batch_size: int | None = None,
        as_iterable: bool = True,
    ) -> Any:
        """Each example's likeliest class."""
        return self._each("classes", x, input_fn, batch_size, as_iterable)

    def predict_proba(
        self,
        x: Any = None,
        input_fn: Any = None,
        batch_size: int | None = None,
        as_iterable: bool = True,
    ) -> Any:
        """Each example's probabilities."""
        return self._each("probabilities", x, input_fn, batch_size, as_iterable)


class _Regressor(_Canned):
    def predict(
        self,
        x: Any = None,
        input_fn: Any = None,
        batch_size: int | None = None,
        outputs: Any = None,
        as_iterable: bool = True,
    ) -> Any:
        """The scores, or else the `outputs`."""
        if outputs:
            return super().predict(x, input_fn, batch_size, outputs, as_iterable)
        return self.predict_scores(x, input_fn, batch_size, as_iterable)

    def predict_scores(
        self,
        x: Any = None,
        input_fn: Any = None,
        batch_size: int | None = None,
        as_iterable: bool = True,
    ) -> Any:
        """Each example's predicted value."""
        return self._each("scores", x, input_fn, batch_size, as_iterable)


def _deep(columns: Any, hidden_units: Any, optimizer: Any, activation: Any, dropout: Any) -> Tower:
    activation = activations.get(activation) if isinstance(activation, str) else activation
    return deep_tower(columns, hidden_units, optimizer or "Adagrad", 0.05, activation, dropout)


def _wide(columns: Any, optimizer: Any) -> Tower:
    rate = 0.2 if optimizer else min(0.2, 1 / math.sqrt(len(columns)))
    return linear_tower(columns, optimizer or "Ftrl", rate)


class DNNClassifier(_Classifier):
    """A network of dense layers that chooses among classes."""

    def __init__(
        self,
        hidden_units: Any,
        feature_columns: Any,
        model_dir: Any = None,
        n_classes: int = 2,
        weight_column_name: str | None = None,
        optimizer: Any = None,
        activation_fn: Any = nn_ops.relu,
        dropout: Any = None,
        gradient_clip_norm: Any = None,
        enable_centered_bias: bool = False,
        config: Any = None,
        feature_engineering_fn: Any = None,
    ) -> None:
        head = classification_head(n_classes, weight_column_name, None, _MEAN)
        tower = _deep(feature_columns, hidden_units, optimizer, activation_fn, dropout)
        options = model_dir, config, feature_engineering_fn
        self._start(head, [tower], gradient_clip_norm, enable_centered_bias, *options)


class DNNRegressor(_Regressor):
    """A network of dense layers that predicts numbers."""

    def __init__(
        self,
        hidden_units: Any,
        feature_columns: Any,
        model_dir: Any = None,
        weight_column_name: str | None = None,
        optimizer: Any = None,
        activation_fn: Any = nn_ops.relu,
        dropout: Any = None,
        gradient_clip_norm: Any = None,
        enable_centered_bias: bool = False,
        config: Any = None,
        feature_engineering_fn: Any = None,
        label_dimension: int = 1,
    ) -> None:
        head = regression_head(weight_column_name, label_dimension, _MEAN)
        tower = _deep(feature_columns, hidden_units, optimizer, activation_fn, dropout)
        options = model_dir, config, feature_engineering_fn
        self._start(head, [tower], gradient_clip_norm, enable_centered_bias, *options)


class LinearClassifier(_Classifier):
    """A linear model that chooses among classes."""

    def __init__(
        self,
        feature_columns: Any,
        model_dir: Any = None,
        n_classes: int = 2,
        weight_column_name: str | None = None,
        optimizer: Any = None,
        gradient_clip_norm: Any = None,
        enable_centered_bias: bool = False,
        *,
        config: Any = None,
        feature_engineering_fn: Any = None,
    ) -> None:
        head = classification_head(n_classes, weight_column_name, None, _MEAN)
        options = gradient_clip_norm, enable_centered_bias, model_dir, config
        self._start(head, [_wide(feature_columns, optimizer)], *options, feature_engineering_fn)


class LinearRegressor(_Regressor):
    """A linear model that predicts numbers."""

    def __init__(
        self,
        feature_columns: Any,
        model_dir: Any = None,
        weight_column_name: str | None = None,
        optimizer: Any = None,
        gradient_clip_norm: Any = None,
        enable_centered_bias: bool = False,
        label_dimension: int = 1,
        *,
        config: Any = None,
        feature_engineering_fn: Any = None,
    ) -> None:
        head = regression_head(weight_column_name, label_dimension, _MEAN)
        options = gradient_clip_norm, enable_centered_bias, model_dir, config
        self._start(head, [_wide(feature_columns, optimizer)], *options, feature_engineering_fn)


class DNNLinearCombinedClassifier(_Classifier):
    """The sum of a linear model and a network.

    Each of the two adds one to the global step, unless `fix_global_step_increment_bug`.
    """

    def __init__(
        self,
        model_dir: Any = None,
        n_classes: int = 2,
        weight_column_name: str | None = None,
        linear_feature_columns: Any = None,
        linear_optimizer: Any = None,
        *,
        dnn_feature_columns: Any = None,
        dnn_optimizer: Any = None,
        dnn_hidden_units: Any = None,
        dnn_activation_fn: Any = nn_ops.relu,
        dnn_dropout: Any = None,
        gradient_clip_norm: Any = None,
        enable_centered_bias: bool = False,
        config: Any = None,
        feature_engineering_fn: Any = None,
        fix_global_step_increment_bug: bool = False,
    ) -> None:
        towers = [_wide(linear_feature_columns, linear_optimizer)] if linear_feature_columns else []
        if dnn_feature_columns:
            settings = dnn_hidden_units, dnn_optimizer, dnn_activation_fn, dnn_dropout
            towers.append(_deep(dnn_feature_columns, *settings))
        if not towers:
            raise ValueError("give linear_feature_columns, dnn_feature_columns or both")
        self._counts_each_tower = not fix_global_step_increment_bug
        head = classification_head(n_classes, weight_column_name, None, _MEAN)
        options = model_dir, config, feature_engineering_fn
        self._start(head, towers, gradient_clip_norm, enable_centered_bias, *options)


class SKCompat:
    """An estimator with scikit-learn's arguments, and batches of 128."""

    def __init__(self, estimator: Estimator) -> None:
        self._estimator = estimator

    def fit(
        self,
        x: Any,
        y: Any,
        batch_size: int = 128,
        steps: int | None = None,
        max_steps: int | None = None,
        monitors: Any = None,
    ) -> SKCompat:
        """Trains on shuffled batches."""
        self._estimator.fit(x, y, None, steps, batch_size, monitors, max_steps)
        return self

    def score(
        self,
        x: Any,
        y: Any,
        batch_size: int = 128,
        steps: int | None = None,
        *,
        name: str | None = None,
    ) -> dict[str, Any]:
        """The metrics, the loss and the global step."""
        return self._estimator.evaluate(x, y, batch_size=batch_size, steps=steps, name=name)

    def predict(self, x: Any, batch_size: int = 128, outputs: Any = None) -> Any:
        """All the predictions. A canned classifier's "classes" are numbers."""
        return Estimator.predict(self._estimator, x, None, batch_size, outputs, False)
