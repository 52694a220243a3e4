"""tf.keras.estimator.model_to_estimator."""

from __future__ import annotations

import os
import re
from typing import Any

from suiro._src.checkpoint.saver import Saver
from suiro._src.estimator.estimator import Estimator
from suiro._src.estimator.export import PredictOutput
from suiro._src.estimator.specs import EstimatorSpec, ModeKeys, WarmStartSettings
from suiro._src.framework import Graph, convert_to_tensor
from suiro._src.framework.session import Session
from suiro._src.keras import backend
from suiro._src.keras.saving.cloning import Recipe, reported_metrics
from suiro._src.keras.saving.models import load_model
from suiro._src.ops import array_ops, cast_ops
from suiro._src.ops.sparse_tensor import SparseTensor
from suiro._src.util import nest, tf_logging
from suiro._src.variables.global_step import get_or_create_global_step


def _ordered(given: Any, names: list[str], role: str) -> list[Any]:
    if isinstance(given, dict):
        if missing := [name for name in names if name not in given]:
            raise KeyError(
                f"the {role} {sorted(given)} lack {missing}, which the Keras model needs"
            )
        return [given[name] for name in names]
    return list(given) if isinstance(given, (list, tuple)) else [given]


def _like(value: Any, model_tensor: Any) -> Any:
    """A tensor with the dtype of the model's, and with a last axis if it is one short."""
    if not isinstance(value, SparseTensor):
        value = convert_to_tensor(value)
        if value.shape.ndims == 1 and model_tensor.shape.ndims == 2:
            value = array_ops.expand_dims(value, 1)
    return cast_ops.cast(value, model_tensor.dtype)


def _inputs(model: Any, features: Any) -> Any:
    if model._is_graph_network:
        return list(map(_like, _ordered(features, model.input_names, "features"), model.inputs))
    if not isinstance(features, dict):
        return nest.map_structure(convert_to_tensor, features)
    numbered = [f"input_{number + 1}" for number in range(len(features))]
    return _ordered(features, numbered, "features") if {*numbered} == {*features} else features


def _model_fn(model: Any, recipe: Recipe) -> Any:
    def model_fn(features: Any, labels: Any, mode: str) -> Any:
        weights = None
        if isinstance(features, dict) and features.keys() == {"features", "sample_weights"}:
            features, weights = features["features"], features["sample_weights"]

        def targets(clone: Any) -> Any:
            given = [] if labels is None else _ordered(labels, clone.output_names, "labels")
            return list(map(_like, given, clone.outputs))

        def sample_weights(clone: Any) -> Any:
            given = _ordered(weights, clone.output_names, "sample_weights")
            return [cast_ops.cast(each, backend.floatx()) for each in given]

        step = get_or_create_global_step()
        weighting = None if weights is None else sample_weights
        kind = "predict" if mode == ModeKeys.PREDICT else mode
        clone = recipe.build(kind, _inputs(model, features), targets, weighting, step)
        predictions = dict(zip(clone.output_names, clone.outputs))
        return EstimatorSpec(
            mode,
            predictions,
            None if kind == "predict" else clone.total_loss,
            clone.train_function.updates_op if kind == "train" else None,
            reported_metrics(clone),
            {"serving_default": PredictOutput(predictions)},
        )

    return model_fn


def _first_checkpoint(model: Any, recipe: Recipe, folder: str) -> Any:
    """Saves the weights under the names that they have in the Estimator's graphs."""
    values = model.get_weights()
    with Graph().as_default(), Session() as session:
        clone = recipe.build("predict")
        clone.set_weights(values)
        weights = {weight.op.name: weight for weight in clone.weights}
        os.makedirs(folder, exist_ok=True)
        path = Saver(weights).save(session, os.path.join(folder, "keras_model.ckpt"))
    return WarmStartSettings(path, [f"{re.escape(name)}:0$" for name in weights])


def model_to_estimator(
    keras_model: Any = None,
    keras_model_path: Any = None,
    custom_objects: Any = None,
    model_dir: Any = None,
    config: Any = None,
    checkpoint_format: str = "saver",
) -> Any:
    """An Estimator that starts from the weights of a compiled model, or of a saved one."""
    if (keras_model is None) == (keras_model_path is None):
        raise ValueError("give either `keras_model` or `keras_model_path`, but not both")
    if checkpoint_format in ("checkpoint", None):
        raise NotImplementedError("suiro does not support checkpoint_format='checkpoint'")
    if checkpoint_format != "saver":
        raise ValueError(f"checkpoint_format must be 'saver', not {checkpoint_format!r}")
    model = keras_model or load_model(keras_model_path, custom_objects)
    if not model.optimizer:
        raise ValueError(f"the model '{model.name}' has not been compiled yet; call its compile")
    recipe = Recipe(model, custom_objects)
    model_fn = _model_fn(model, recipe)
    estimator = Estimator(model_fn, model_dir, config)
    is_stack = getattr(model, "_build_input_shape", None) is not None
    if not (model._is_graph_network or is_stack):
        if model.built:
            tf_logging.warning("The Estimator of the subclass '%s' starts afresh.", model.name)
    elif model.weights:
        start = _first_checkpoint(model, recipe, os.path.join(estimator.model_dir, "keras"))
        return Estimator(model_fn, None, estimator.config, None, start)
    return estimator
