"""Keras's weights in TensorFlow's object-based checkpoints."""

from __future__ import annotations

import functools
import os
import weakref
from typing import Any

import keras

import suiro as tf
from suiro._engine import local_path
from suiro._src.checkpoint import object_storage

_HDF5_SUFFIXES = (".h5", ".hdf5", ".keras")

# Keras's attributes that hold layers or variables which are not a subclass's parts.
NOT_PARTS = frozenset(
    [
        "_collected_trainable_weights",
        "_holder",
        "_input_coordinates",
        "_input_layers",
        "_layers",
        "_layers_by_depth",
        "_non_trainable_weights",
        "_output_coordinates",
        "_output_layers",
        "_trainable_weights",
        "_weights_by_name",
        "metrics",
        "stateful_metric_functions",
        "weighted_metrics",
    ]
)

_storages: weakref.WeakKeyDictionary[Any, object_storage.Storage] = weakref.WeakKeyDictionary()


def _tracked(layer: Any) -> dict[str, Any]:
    named = dict(vars(layer).get("_weights_by_name", {}))
    is_stack = isinstance(layer, keras.Sequential)
    if is_stack and (layer._build_input_shape or not layer.built):
        # TensorFlow numbers all the layers of a stack that was given no input shape.
        named.update({f"layer-{n}": part for n, part in enumerate(layer.layers)})
    if is_stack or getattr(layer, "_is_graph_network", False):
        weighted = (part for part in layer.layers if part.weights)
        named.update({f"layer_with_weights-{n}": part for n, part in enumerate(weighted)})
    left_out = NOT_PARTS | {"_states", "callback_model"}
    return named | {name: each for name, each in vars(layer).items() if name not in left_out}


def remember_name(layer: Any, name: str | None, weight: Any) -> None:
    """A checkpoint's key for a weight ends in the name that `add_weight` was given."""
    if name:
        vars(layer).setdefault("_weights_by_name", {})[name] = weight


def save_weights(
    model: Any, filepath: Any, overwrite: bool = True, save_format: str | None = None
) -> None:
    """Writes HDF5 if `save_format` or the file's suffix says so, and otherwise a checkpoint."""
    path = os.fsdecode(filepath)
    chosen = (save_format or ("h5" if path.endswith(_HDF5_SUFFIXES) else "tf")).strip().lower()
    if chosen in ("h5", "hdf5", "keras"):
        return keras.Model.save_weights(model, local_path(path), overwrite)
    if chosen not in ("tf", "tensorflow"):
        raise ValueError(f"save_format must be 'tf' or 'h5', not {save_format!r}")
    if path.endswith(_HDF5_SUFFIXES):
        raise ValueError(f"'{path}' is the name of an HDF5 file, but save_format is 'tf'")
    asks = not overwrite and tf.train.checkpoint_exists(path)
    if not asks or keras.utils.io_utils.ask_to_proceed_with_overwrite(path + ".index"):
        _storage_of(model).write(model, path, keras.backend.get_session())
        object_storage.record(path)


def _storage_of(model: Any) -> object_storage.Storage:
    return _storages.setdefault(model, object_storage.Storage())


class _Loading:
    """Gives a model its values as its variables come to exist, such as at its first call."""

    unfinished: list[_Loading] = []

    def __init__(self, model: Any, prefix: str) -> None:
        session = keras.backend.get_session()
        self.restoration = object_storage.Restoration(model, _storage_of(model), prefix)
        self._model, self._graph, self._count = model, session.graph, -1
        self._done: set[str] = set()
        others = [each for each in self.unfinished if each._model is not model]
        self.unfinished[:] = [*others, self]
        self.advance(session)

    def advance(self, session: Any) -> None:
        count = len(self._graph.get_collection_ref(tf.GraphKeys.GLOBAL_VARIABLES))
        if count == self._count and session.graph is self._graph:
            return
        self._count = count
        # It stays off the list if it is for a graph that Keras has left, or if it fails.
        self.unfinished.remove(self)
        if session.graph is self._graph:
            if self._model.weights:
                self.restoration.assert_nontrivial_match()
            if self.restoration._run_rest(session, self._done):
                self.unfinished.append(self)


def add_to_keras() -> None:
    """Lets any layer be in a `tf.train.Checkpoint`, and any model load one."""
    network, backend = keras.engine.network.Network, keras.backend.tensorflow_backend
    usual_load, usual_get_session = network.load_weights, backend.get_session

    @functools.wraps(usual_load)
    def load_weights(
        model: Any, filepath: Any, by_name: bool = False, *args: Any, **kwargs: Any
    ) -> Any:
        is_path = isinstance(filepath, (str, os.PathLike))
        if not (is_path and os.path.exists(f"{local_path(filepath)}.index")):
            return usual_load(
                model, local_path(filepath) if is_path else filepath, by_name, *args, **kwargs
            )
        if by_name or any((*args, *kwargs.values())):
            raise NotImplementedError(
                f"'{filepath}' is a checkpoint; by_name and reshape are for HDF5 files alone"
            )
        return _Loading(model, os.fspath(filepath)).restoration

    def get_session() -> Any:
        session = usual_get_session()
        for loading in list(_Loading.unfinished):
            loading.advance(session)
        return session

    network.load_weights = load_weights
    backend.get_session = keras.backend.get_session = get_session
    keras.layers.Layer._tracked = _tracked
    keras.optimizers.TFOptimizer._tracked = lambda wrapper: {
        "optimizer": wrapper.optimizer,
        "global_step": wrapper.iterations,
    }
