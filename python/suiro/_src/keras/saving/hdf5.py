"""Keras's HDF5 layout: a group for each layer, whose attribute `weight_names` lists its arrays."""

from __future__ import annotations

import itertools
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from suiro._engine import local_path
from suiro._src.keras import backend
from suiro._src.keras.saving import weight_layouts
from suiro._src.keras.saving.configs import KERAS_VERSION
from suiro._src.keras.saving.weight_layouts import stored_weights

SUFFIXES = (".h5", ".hdf5", ".keras")
# An attribute must fit in an object's header, of 64 KiB.
_ATTRIBUTE_BYTES = 64_000
_OWN_WEIGHTS = "top_level_model_weights"


def _h5py() -> Any:
    try:
        import h5py
    except ImportError:
        raise ImportError("HDF5 files need h5py: pip install 'suiro[keras]'") from None
    return h5py


def is_path(place: Any) -> bool:
    """Otherwise it is an open file, or a group of h5py."""
    return isinstance(place, (str, bytes, os.PathLike))


@contextmanager
def reading(place: Any) -> Iterator[Any]:
    """The root group."""
    h5py = _h5py()
    if isinstance(place, h5py.Group):
        yield place
        return
    if is_path(place):
        place = local_path(place)
        with open(place, "rb") as start:
            is_zip = start.read(2) == b"PK"
        if not h5py.is_hdf5(place):
            cure = "; it is a zip archive of Keras 3, so save it there as .h5" if is_zip else ""
            raise OSError(f"'{place}' is not an HDF5 file{cure}")
    try:
        file = h5py.File(place, "r")
    except OSError as error:
        raise type(error)(f"cannot read the HDF5 file '{place}': {error}") from None
    with file:
        yield file


@contextmanager
def writing(place: Any) -> Iterator[Any]:
    """The root group of a new file, which replaces any old one only once it is whole."""
    h5py = _h5py()
    if isinstance(place, h5py.Group):
        yield place
        place.file.flush()
    elif not is_path(place):
        with h5py.File(place, "w") as file:
            yield file
    else:
        path = os.path.realpath(local_path(place))
        if not os.path.isdir(folder := os.path.dirname(path)):
            raise FileNotFoundError(f"cannot write '{path}', as its folder does not exist")
        with tempfile.TemporaryDirectory(prefix=".saving", dir=folder) as scratch:
            with h5py.File(draft := os.path.join(scratch, "draft"), "w") as file:
                yield file
            os.replace(draft, path)


def _decoded(value: Any) -> Any:
    return value.decode() if isinstance(value, bytes) else value


def text(group: Any, name: str) -> str | None:
    """An attribute, which is bytes or a string according to the h5py that wrote and reads it."""
    return _decoded(group.attrs.get(name))


def _names(group: Any, name: str) -> list[str]:
    numbered = (f"{name}{number}" for number in itertools.count())
    keys = (
        [name] if name in group.attrs else itertools.takewhile(group.attrs.__contains__, numbered)
    )
    return [_decoded(each) for key in keys for each in group.attrs[key]]


def _write_names(group: Any, name: str, names: list[str]) -> None:
    encoded = np.array([each.encode() for each in names], "S")
    if encoded.itemsize > _ATTRIBUTE_BYTES:
        raise RuntimeError(f"a name of {encoded.itemsize} bytes is too long for an HDF5 file")
    size = _ATTRIBUTE_BYTES // encoded.itemsize
    if len(names) <= size:
        group.attrs[name] = encoded
        return
    for number, start in enumerate(range(0, len(names), size)):
        group.attrs[f"{name}{number}"] = encoded[start : start + size]


def write_arrays(group: Any, weights: list[Any], values: list[Any]) -> None:
    """Each value, under its variable's name."""
    names = []
    for number, (weight, value) in enumerate(zip(weights, values)):
        names.append(f"{weight.name}_{number}" if weight.name in group else weight.name)
        group.create_dataset(names[-1], data=value)
    _write_names(group, "weight_names", names)


def read_arrays(group: Any) -> dict[str, Any]:
    """The inverse of `write_arrays`."""
    return {name: np.asarray(group[name]) for name in _names(group, "weight_names")}


def _own_weights(model: Any) -> list[Any]:
    return [weight for some in model._own_weights() for weight in some]


def write_weights(group: Any, model: Any) -> None:
    """Those of each layer, and any that the model itself owns."""
    weights = [(layer.name, stored_weights(layer)) for layer in model.layers]
    names = [name for name, _ in weights]
    if len(set(names)) < len(names):
        raise ValueError(f"an HDF5 file needs the layers' names to be unique, but they are {names}")
    _write_names(group, "layer_names", names)
    group.attrs["backend"], group.attrs["keras_version"] = b"tensorflow", KERAS_VERSION.encode()
    if own := _own_weights(model):
        weights.append((_OWN_WEIGHTS, own))
    values = iter(backend.batch_get_value([each for _, some in weights for each in some]))
    for name, some in weights:
        write_arrays(group.require_group(name), some, [next(values) for _ in some])


def layers_in(group: Any) -> dict[str, Any]:
    """The group of each layer that has weights."""
    if "layer_names" not in group.attrs and "layer_names0" not in group.attrs:
        raise ValueError(
            f"'{group.file.filename}' lists no layers, so it does not hold the weights of Keras 2; "
            "from Keras 3, save the whole model as .h5"
        )
    groups = {name: group[name] for name in _names(group, "layer_names")}
    return {name: each for name, each in groups.items() if _names(each, "weight_names")}


def weights_group(file: Any) -> Any:
    """That of a file of weights, or of a whole model."""
    is_whole = "model_weights" in file and "layer_names" not in file.attrs
    return file["model_weights"] if is_whole else file


def _mismatch(weights: list[Any], arrays: list[Any]) -> str | None:
    if len(weights) != len(arrays):
        return f"expects {len(weights)} weight(s), but the saved weights have {len(arrays)}"
    for weight, array in zip(weights, arrays):
        if not weight.shape.is_compatible_with(array.shape):
            return (
                f"has the weight '{weight.name}' of shape {weight.shape}, but the saved weight "
                f"has shape {array.shape}"
            )
    return None


def read_weights(group: Any, model: Any, by_name: bool, skip_mismatch: bool = False) -> None:
    """Sets all of the weights that match, or none."""
    stored = layers_in(group)
    layers = [layer for layer in model.layers if stored_weights(layer)]
    if by_name:
        pairs = [(layer, layer.name) for layer in model.layers if layer.name in stored]
    elif len(stored) == len(layers):
        pairs = list(zip(layers, stored))
    else:
        cure = "" if model.built else "; build or call the model first"
        raise ValueError(
            f"You are trying to load a weight file containing {len(stored)} layers into a model "
            f"with {len(layers)} layers{cure}"
        )
    origin = text(group, "backend") == "theano", "keras_version" not in group.attrs
    values: list[tuple[Any, Any]] = []
    for layer, name in pairs:
        weights, named = stored_weights(layer), read_arrays(stored[name])
        arrays = weight_layouts.converted(layer, list(named.values()), *origin)
        if _mismatch(weights, arrays) and hasattr(layer, "layers"):
            arrays = weight_layouts.by_inner_names(layer, list(named), list(named.values()))
            arrays = weight_layouts.converted(layer, arrays, *origin)
        if (fault := _mismatch(weights, arrays)) is None:
            values += zip(weights, arrays)
        elif not skip_mismatch:
            raise ValueError(f"layer '{layer.name}', which is '{name}' in the file, {fault}")
    own = list(read_arrays(group[_OWN_WEIGHTS]).values()) if _OWN_WEIGHTS in group else []
    if own and (fault := _mismatch(_own_weights(model), own)) is None:
        values += zip(_own_weights(model), own)
    elif own and not by_name:
        raise ValueError(f"the model '{model.name}' itself {fault}")
    backend.batch_set_value(values)
