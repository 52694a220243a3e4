"""Gives standalone Keras 2.1 to 2.3 what its libraries have dropped, and changes only Keras.

Its modules get stand-ins for those libraries, so every other importer sees them as they are.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from suiro._src.framework import is_tensor
from suiro._src.framework.session import Session
from suiro._src.variables.variable import Variable


class _Amended:
    """A module, but for some of its names."""

    def __init__(self, module: ModuleType, **names: Any) -> None:
        vars(self).update(names, _module=module)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._module, name)


def _modules(package: str) -> list[Any]:
    return [x for name, x in list(sys.modules.items()) if name.startswith(package + ".") and x]


def _amend(package: str, library: Any, **names: Any) -> None:
    """Changes what a library is to the loaded modules of `package`."""
    for module in _modules(package):
        for name in [name for name, value in vars(module).items() if value is library]:
            setattr(module, name, _Amended(library, **names))


def repair(keras: Any) -> None:
    """Mends the package, which has just been imported."""
    version = tuple(keras.__version__.split(".")[:2])
    if version not in [("2", minor) for minor in "0123"]:
        return
    if "h5py" in sys.modules:
        _read_strings_as_bytes(sys.modules["h5py"])
    if yaml := sys.modules.get("yaml"):
        _amend("keras", yaml, load=functools.partial(yaml.load, Loader=yaml.Loader))
    _amend("keras.datasets", np, load=functools.partial(np.load, allow_pickle=True), array=_array)
    if random := sys.modules.get("random"):
        for package in ("keras.preprocessing", "keras_preprocessing"):
            _amend(package, random, randint=lambda a, b: random.randint(int(a), int(b)))
    backend = sys.modules.get("keras.backend.tensorflow_backend")
    if backend is not None and version < ("2", "3"):  # From 2.3 on, tf.keras does this work.
        _mend_backend(keras, backend)


def _array(values: Any, *args: Any, **kwargs: Any) -> np.ndarray:
    try:
        return np.array(values, *args, **kwargs)
    except ValueError:  # The rows differ in length.
        return np.fromiter(values, object)


def _with_first(function: Any, change: Callable[[Any], Any]) -> Any:
    return functools.wraps(function)(
        lambda x, *args, **kwargs: function(change(x), *args, **kwargs)
    )


def _read_strings_as_bytes(h5py: Any) -> None:
    """Keras decodes the strings in a file's attributes, which h5py 3 has decoded already."""

    class Attributes(h5py.AttributeManager):
        def __getitem__(self, name: str) -> Any:
            value = super().__getitem__(name)
            if isinstance(value, np.ndarray) and (value.dtype == object or not value.size):
                return np.array([x.encode() if isinstance(x, str) else x for x in value], bytes)
            return value.encode() if isinstance(value, str) else value

    class Group(h5py.Group):
        attrs = property(Attributes)

        def __getitem__(self, name: Any) -> Any:
            return as_of_old(super().__getitem__(name))

    class File(h5py.File):
        attrs = property(lambda file: file["/"].attrs)

        def __getitem__(self, name: Any) -> Any:
            return as_of_old(super().__getitem__(name))

    def as_of_old(item: Any) -> Any:
        """Also for what the program itself opened."""
        if not isinstance(item, h5py.Group) or isinstance(item, (File, Group)):
            return item
        return File(item.id) if isinstance(item, h5py.File) else Group(item.id)

    _amend("keras", h5py, File=File)
    for module in _modules("keras"):
        members = vars(module)
        for name in (
            "load_model",
            "load_weights_from_hdf5_group",
            "load_weights_from_hdf5_group_by_name",
        ):
            if name in members:
                members[name] = _with_first(members[name], as_of_old)
    if store := getattr(sys.modules["keras.utils.io_utils"], "H5Dict", None):
        usual = store.__init__
        store.__init__ = lambda self, path, mode="a": usual(self, as_of_old(path), mode)


def _mend_backend(keras: Any, backend: Any) -> None:
    usual_has_arg, usual_variable = backend.has_arg, backend.variable
    usual_call = backend.Function.__call__

    def has_arg(function: Any, name: str, accept_all: bool = False) -> bool:
        """`inspect` cannot read the signature of a method that is written in C++."""
        if function is Session.run:
            return name in ("options", "run_metadata")
        return usual_has_arg(function, name, accept_all)

    def variable(value: Any, dtype: Any = None, name: Any = None, constraint: Any = None) -> Any:
        """Keras attaches a constraint afterwards, too late for tf.train's optimizers."""
        if constraint is None:
            return usual_variable(value, dtype, name)
        made: Any = Variable(
            value, dtype=dtype or backend.floatx(), name=name, constraint=constraint
        )
        made._keras_shape, made._uses_learning_phase = backend.int_shape(made), False
        return made

    def call(function: Any, inputs: Any) -> Any:
        """Keras feeds tensors only through a private part of TensorFlow's Session."""
        if isinstance(inputs, (list, tuple)) and any(map(is_tensor, inputs)):
            tensors = {place: x for place, x in enumerate(inputs) if is_tensor(x)}
            values = backend.get_session().run(tensors)
            inputs = [values.get(place, x) for place, x in enumerate(inputs)]
        return usual_call(function, inputs)

    backend.has_arg, backend.Function.__call__ = has_arg, call
    backend.variable = keras.backend.variable = variable
