"""`save_model` and `load_model`."""

from __future__ import annotations

import json
import os
from typing import Any

from suiro._engine import local_path
from suiro._src.keras import backend
from suiro._src.keras.engine.sequential import Sequential
from suiro._src.keras.saving import configs, hdf5, saved_models, weight_layouts
from suiro._src.keras.saving.weights import may_write
from suiro._src.util import tf_logging


def save_model(
    model: Any,
    filepath: Any,
    overwrite: bool = True,
    include_optimizer: bool = True,
    save_format: str | None = None,
    signatures: Any = None,
) -> None:
    """Writes a model's layers, weights and optimizer as HDF5, or with "tf" as a SavedModel."""
    if save_format not in (None, "h5", "tf"):
        raise ValueError(f"save_format must be 'h5' or 'tf', not {save_format!r}")
    if signatures is not None:
        raise NotImplementedError("suiro does not support signatures in save_model")
    if not may_write(filepath, overwrite):
        return
    is_named_hdf5 = not hdf5.is_path(filepath) or os.fsdecode(filepath).endswith(hdf5.SUFFIXES)
    training = configs.training_config(model) if include_optimizer else None
    if save_format == "tf" and not is_named_hdf5:
        saved_models.save(model, filepath, training)
        return
    if not (model._is_graph_network or isinstance(model, Sequential)):
        raise NotImplementedError(
            "Saving the model to HDF5 format requires the model to be a Functional model or a "
            f"Sequential model, but {type(model).__name__} is code; use `save_weights`"
        )
    described = {"class_name": type(model).__name__, "config": model.get_config()}
    with hdf5.writing(filepath) as file:
        file.attrs["keras_version"] = configs.KERAS_VERSION.encode()
        file.attrs["backend"] = b"tensorflow"
        file.attrs["model_config"] = configs.to_json(described).encode()
        hdf5.write_weights(file.create_group("model_weights"), model)
        if training is not None:
            file.attrs["training_config"] = configs.to_json(training).encode()
            if state := model.optimizer.weights:
                group = file.create_group("optimizer_weights")
                hdf5.write_arrays(group, state, backend.batch_get_value(state))


def load_model(filepath: Any, custom_objects: Any = None, compile: bool = True) -> Any:
    """The model that `save_model` wrote, ready to go on training if it was compiled."""
    if hdf5.is_path(filepath) and os.path.isdir(local_path(filepath)):
        return saved_models.load(filepath, custom_objects, compile)
    with hdf5.reading(filepath) as file:
        if (described := hdf5.text(file, "model_config")) is None:
            raise ValueError(
                f"No model found in '{filepath}'; if it holds only weights, build the model and "
                "call its load_weights"
            )
        config = {"keras_version": hdf5.text(file, "keras_version") or "2.0"} | json.loads(
            described
        )
        model = configs.model_from_config(config, custom_objects)
        weights = file["model_weights"]
        names = {layer.name for layer in model.layers if layer.weights}
        hdf5.read_weights(weights, model, by_name=names == hdf5.layers_in(weights).keys())
        if compile and (training := hdf5.text(file, "training_config")):
            _resume(model, json.loads(training), file, custom_objects)
        elif compile:
            tf_logging.warning("'%s' has no training configuration; compile the model.", filepath)
    return model


def _resume(model: Any, training: dict[str, Any], file: Any, custom_objects: Any) -> None:
    settings = training["optimizer_config"]["config"]
    try:
        configs.compile_from(model, training, custom_objects)
    except (TypeError, ValueError) as error:
        if "use_ema" not in settings:
            raise
        # The optimizers since TensorFlow 2.11 can do more than ours. The model still predicts.
        model.optimizer, model._is_compiled = None, False
        tf_logging.warning("The model is not compiled, so compile it to train it: %s", error)
        return
    if "optimizer_weights" not in file:
        return
    if not model.inputs and getattr(model, "_build_input_shape", None):
        model._set_inputs(backend.placeholder(model._build_input_shape, name="input_1"))
        model._build_objective()
    arrays = list(hdf5.read_arrays(file["optimizer_weights"]).values())
    try:
        model._make_train_function()
        optimizer = model.optimizer
        optimizer.set_weights(weight_layouts.optimizer_state(optimizer, settings, arrays))
    except ValueError as error:
        tf_logging.warning("The optimizer starts afresh, as its state does not fit: %s", error)
