"""Turns a Keras HDF5 file into a graph and a checkpoint, which the commands know."""

from __future__ import annotations

import os
from contextlib import nullcontext
from typing import Any

from suiro._src.checkpoint.saver import Saver
from suiro._src.framework import Graph, raw
from suiro._src.framework.session import Session
from suiro._src.keras import backend
from suiro._src.keras.layers import lambda_layer
from suiro._src.keras.saving import hdf5, saved_models
from suiro._src.keras.saving.models import load_model
from suiro._src.ops import basic_ops


def holds_model(path: str) -> bool:
    """Otherwise it has only weights."""
    with hdf5.reading(path) as file:
        return "model_config" in file.attrs


def convert_model(path: str, folder: str, allows_code: bool) -> tuple[Any, str]:
    """The MetaGraphDef that predicts, and the prefix of its checkpoint in `folder`."""
    guard = nullcontext() if allows_code else lambda_layer.refusing_code("--allow-code")
    with Graph().as_default(), Session() as session, guard:
        backend.set_learning_phase(0)
        model = load_model(path, compile=False)
        if not model.inputs:
            model._set_inputs(backend.placeholder(model._build_input_shape, name="input_1"))
        saver = Saver(allow_empty=True)
        backend.get_session()
        prefix = saver.save(session, os.path.join(folder, "weights"), write_meta_graph=False)
        meta = saver.export_meta_graph()
        for key, signature in saved_models.signatures_of(model, "predict").items():
            meta.signature_def[key].CopyFrom(signature)
    return meta, prefix or ""


def convert_weights(path: str, folder: str) -> str:
    """The prefix of a checkpoint in `folder` with the file's arrays."""
    with hdf5.reading(path) as file:
        arrays = {
            name if name.startswith(f"{layer}/") else f"{layer}/{name}": array
            for layer, group in hdf5.layers_in(hdf5.weights_group(file)).items()
            for name, array in hdf5.read_arrays(group).items()
        }
    prefix, keys = os.path.join(folder, "weights"), [name.removesuffix(":0") for name in arrays]
    with Graph().as_default(), Session() as session:
        feeds = {basic_ops.placeholder(array.dtype): array for array in arrays.values()}
        session.run(raw.SaveV2(prefix, keys, [""] * len(keys), list(feeds)), feeds)
    return prefix
