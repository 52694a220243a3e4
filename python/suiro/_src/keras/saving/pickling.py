"""A pickled model holds what its HDF5 file would."""

from __future__ import annotations

import io
import pickle
from typing import Any

from suiro._src.keras.saving import hdf5
from suiro._src.keras.saving.models import load_model, save_model


def state_of(model: Any) -> dict[str, Any]:
    """For `__getstate__`."""
    save_model(model, contents := io.BytesIO())
    return {"hdf5": contents.getvalue()}


def _fill(group: Any, tree: dict[str, Any]) -> None:
    """Keras 2.2, which served suiro 0.1.0, pickled the file's groups as dicts."""
    for name, value in tree.items():
        if isinstance(value, dict):
            _fill(group.require_group(name), value)
        elif f"_{name}_pickled" in tree:
            group[name] = pickle.loads(value)
        elif not isinstance(value, bool):
            group.attrs[name] = value


def restore(model: Any, state: dict[str, Any]) -> None:
    """For `__setstate__`."""
    contents = io.BytesIO(state.get("hdf5", b""))
    if "hdf5" not in state:
        with hdf5.writing(contents) as file:
            _fill(file, state)
    vars(model).update(vars(load_model(contents)))
    for node in model._inbound_nodes:
        node.outbound_layer = model
    if model.optimizer:
        model._trainability[0] = model, model.trainable
