"""A model as a SavedModel: a graph to serve, a checkpoint of objects, and the model's JSON."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from suiro._engine import local_path
from suiro._src.checkpoint.object_graph import ObjectGraph
from suiro._src.checkpoint.saver import Saver
from suiro._src.framework import Graph, GraphKeys, get_collection
from suiro._src.framework.session import Session
from suiro._src.keras import backend
from suiro._src.keras.saving import configs, weights
from suiro._src.keras.saving.cloning import Recipe, reported_metrics
from suiro._src.ops import basic_ops
from suiro._src.saved_model.saved_models import Builder
from suiro._src.saved_model.signatures import (
    build_signature_def,
    build_tensor_info,
    predict_signature_def,
)
from suiro._src.util import nest, tf_logging
from suiro._src.variables.variable_collections import (
    local_variables_initializer,
    tables_initializer,
)

_DESCRIPTION = Path("assets", "saved_model.json")
_PREFIX = Path("variables", "variables")
_TAGS = {"train": "train", "eval": "eval", "predict": "serve"}


def _infos(tensors: dict[str, Any]) -> dict[str, Any]:
    return {key: build_tensor_info(each) for key, each in tensors.items()}


def signatures_of(model: Any, mode: str) -> dict[str, Any]:
    """Its inputs and outputs by name and, unless it predicts, its targets, loss and metrics."""
    inputs = dict(zip(model.input_names, nest.flatten(model.inputs)))
    outputs = dict(zip(model.output_names, model.outputs))
    if mode == "predict":
        return {"serving_default": predict_signature_def(inputs, outputs)}
    inputs |= {each.op.name: each for each in model._feed_targets}
    results = {f"predictions/{name}": each for name, each in outputs.items()}
    results["loss"] = model.total_loss
    for name, (value, update) in reported_metrics(model).items():
        results |= {f"metrics/{name}/value": value, f"metrics/{name}/update_op": update}
    method = f"tensorflow/supervised/{'training' if mode == 'train' else 'eval'}"
    return {mode: build_signature_def(_infos(inputs), _infos(results), method)}


def _add_graph(builder: Any, model: Any, mode: str, is_first: bool) -> None:
    session = weights.session_of(model)
    with session.graph.as_default():
        if mode == "train":
            session.graph.add_to_collection("saved_model_train_op", model.train_function.updates_op)
        options = {
            "signature_def_map": signatures_of(model, mode),
            "assets_collection": get_collection(GraphKeys.ASSET_FILEPATHS),
            "main_op": basic_ops.group(local_variables_initializer(), tables_initializer()),
            "saver": Saver(ObjectGraph(model).variables(), allow_empty=True),
            "clear_devices": True,
        }
        if is_first:
            builder.add_meta_graph_and_variables(session, [_TAGS[mode]], **options)
        else:
            builder.add_meta_graph([_TAGS[mode]], **options)


def _describe(model: Any, folder: Path, training: Any = None) -> None:
    try:
        description = configs.description_of(model)
    except NotImplementedError as error:
        tf_logging.warning("The SavedModel can be served, but not loaded by Keras: %s", error)
        return
    (folder / _DESCRIPTION).parent.mkdir(exist_ok=True)
    extra = {} if training is None else {"training_config": training}
    (folder / _DESCRIPTION).write_text(configs.to_json(description | extra))


def _write_as_it_is(model: Any, folder: Path, as_text: bool, training: Any = None) -> None:
    if not model.inputs and getattr(model, "_build_input_shape", None):
        model._set_inputs(backend.placeholder(model._build_input_shape, name="input_1"))
    if not model.inputs:
        raise ValueError(
            f"the model '{model.name}' cannot be saved because the input shapes have not been "
            "set; call its fit or predict first"
        )
    builder = Builder(folder)
    _add_graph(builder, model, "predict", is_first=True)
    weights.write_checkpoint(model, str(folder / _PREFIX))
    _describe(model, folder, training)
    builder.save(as_text)


def save(model: Any, path: Any, training: Any) -> None:
    """Replaces the files of any SavedModel that is there, once the new one is whole."""
    folder = Path(local_path(path))
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".saving", dir=folder) as draft:
        _write_as_it_is(model, Path(draft), False, training)
        (folder / _DESCRIPTION).unlink(missing_ok=True)
        shutil.copytree(draft, folder, copy_function=os.replace, dirs_exist_ok=True)


def export_saved_model(
    model: Any,
    saved_model_path: Any,
    custom_objects: Any = None,
    as_text: bool = False,
    input_signature: Any = None,
    serving_only: bool = False,
) -> None:
    """Writes a graph to serve and, if the model is compiled, graphs to train and to evaluate."""
    folder = Path(local_path(saved_model_path))

    def placeholders() -> Any:
        specs = nest.flatten(input_signature)
        return [backend.placeholder(each.shape, dtype=each.dtype, name=each.name) for each in specs]

    if not (model._is_graph_network or hasattr(model, "_build_input_shape")):
        if not serving_only:
            raise NotImplementedError(
                "Subclassed models can only be exported for serving; give serving_only=True"
            )
        if input_signature is not None and not model.inputs:
            model._set_inputs(nest.pack_sequence_as(input_signature, placeholders()))
        _write_as_it_is(model, folder, as_text)
        return
    if not model.built:
        raise ValueError(f"Weights for sequential model '{model.name}' have not yet been created")
    builder, recipe = Builder(folder), Recipe(model, custom_objects)
    modes = ["train", "eval", "predict"] if model.optimizer and not serving_only else ["predict"]
    with tempfile.TemporaryDirectory() as scratch:
        weights.write_checkpoint(model, original := os.path.join(scratch, "original"))
        for mode in modes:
            with Graph().as_default(), Session():
                clone = recipe.build(mode, None if input_signature is None else placeholders())
                clone.load_weights(original)
                _add_graph(builder, clone, mode, is_first=mode == modes[0])
                if mode == modes[0]:
                    weights.write_checkpoint(clone, str(folder / _PREFIX))
    _describe(model, folder)
    builder.save(as_text)


def load(path: Any, custom_objects: Any, compile: bool) -> Any:
    """Rebuilds the model from its JSON, with the weights in the checkpoint."""
    folder = Path(local_path(path))
    if not (folder / _DESCRIPTION).exists():
        raise OSError(
            f"'{folder}' has no {_DESCRIPTION}, from which Keras rebuilds a model. If it is a "
            "SavedModel, tf.saved_model.load opens its graph"
        )
    description = json.loads((folder / _DESCRIPTION).read_text())
    model = configs.model_from_config(description, custom_objects)
    if compile and "training_config" in description:
        configs.compile_from(model, description["training_config"], custom_objects)
    model.load_weights(str(folder / _PREFIX))
    return model


def load_from_saved_model(saved_model_path: Any, custom_objects: Any = None) -> Any:
    """The uncompiled model that `export_saved_model` wrote."""
    return load(saved_model_path, custom_objects, compile=False)
