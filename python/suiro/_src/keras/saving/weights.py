"""`save_weights` and `load_weights`, for HDF5 files and for checkpoints of objects."""

from __future__ import annotations

import os
import weakref
from typing import Any

from suiro._engine import local_path
from suiro._src.checkpoint import object_storage
from suiro._src.checkpoint.checkpoint_utils import NewCheckpointReader
from suiro._src.keras import backend
from suiro._src.keras.saving import hdf5
from suiro._src.keras.utils.hdf5_matrix import ask_to_proceed_with_overwrite

_storages: weakref.WeakKeyDictionary[Any, object_storage.Storage] = weakref.WeakKeyDictionary()


def _storage_of(model: Any) -> object_storage.Storage:
    return _storages.setdefault(model, object_storage.Storage())


def session_of(model: Any) -> Any:
    """Keras's session, for the graph of the model's weights."""
    return backend.get_session(model.weights[:1])


def may_write(path: Any, overwrite: bool) -> bool:
    """Unless `overwrite`, asks the user before a file is replaced."""
    asks = not overwrite and hdf5.is_path(path) and os.path.exists(local_path(path))
    return not asks or ask_to_proceed_with_overwrite(os.fsdecode(path))


def write_checkpoint(model: Any, prefix: str) -> None:
    """Its weights and its optimizer's, each under its path from the model."""
    _storage_of(model).write(model, prefix, session_of(model))


def save_weights(model: Any, filepath: Any, overwrite: bool, save_format: str | None) -> None:
    """See `Model.save_weights`."""
    model._assert_weights_created()
    is_hdf5 = not hdf5.is_path(filepath) or os.fsdecode(filepath).endswith(hdf5.SUFFIXES)
    chosen = (save_format or ("h5" if is_hdf5 else "tf")).strip().lower()
    if chosen in ("h5", "hdf5", "keras"):
        if may_write(filepath, overwrite):
            with hdf5.writing(filepath) as file:
                hdf5.write_weights(file, model)
    elif chosen not in ("tf", "tensorflow"):
        raise ValueError(f"Unknown format {save_format!r}: save_format must be 'tf' or 'h5'")
    elif is_hdf5:
        raise ValueError(f"'{filepath}' looks like an HDF5 file, but save_format is 'tf'")
    elif may_write(f"{os.fsdecode(filepath)}.index", overwrite):
        write_checkpoint(model, os.fsdecode(filepath))
        object_storage.record(os.fsdecode(filepath))


class _Loading:
    """Gives a model its values as its variables come to exist, such as at its first call."""

    def __init__(self, model: Any, prefix: str) -> None:
        session = backend.get_session(model.weights[:1] if model.built else ())
        self.restoration = object_storage.Restoration(model, _storage_of(model), prefix)
        self._model, self._graph = model, session.graph
        self._done: set[str] = set()
        hooks = backend.session_hooks
        hooks[:] = [each for each in hooks if getattr(each, "_model", None) is not model]
        hooks.append(self)
        self(session)

    def __call__(self, session: Any) -> None:
        # It stays off the list if it is for a graph that Keras has left, or if it fails.
        backend.session_hooks.remove(self)
        if session.graph is self._graph:
            if any(layer._trainable_weights for layer in self._model._with_inner_layers()):
                self.restoration.assert_nontrivial_match()
            if self.restoration._run_rest(session, self._done):
                backend.session_hooks.append(self)


def load_weights(model: Any, filepath: Any, by_name: bool, skip_mismatch: bool) -> Any:
    """See `Model.load_weights`."""
    if skip_mismatch and not by_name:
        raise ValueError("skip_mismatch needs by_name=True")
    if hdf5.is_path(filepath):
        path = os.fsdecode(filepath)
        is_file = os.path.isfile(local_path(path))
        if not is_file and not path.endswith(hdf5.SUFFIXES):
            NewCheckpointReader(path)  # Says what is missing.
        if os.path.exists(f"{local_path(path)}.index") and not is_file:
            if by_name:
                raise NotImplementedError(f"'{path}' is a checkpoint; by_name is for HDF5 alone")
            if not model._tracked():
                raise AssertionError(f"Nothing to load: the model '{model.name}' has no layers")
            return _Loading(model, path).restoration
    model._assert_weights_created()
    with hdf5.reading(filepath) as file:
        hdf5.read_weights(hdf5.weights_group(file), model, by_name, skip_mismatch)
    return None
