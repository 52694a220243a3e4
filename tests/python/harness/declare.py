"""How a file in cases/ declares its cases, and how they are found."""

import functools
import importlib
import inspect
import itertools
import os
import re
import tempfile
from collections import namedtuple
from contextlib import contextmanager
from pathlib import Path

import numpy as np

CASES = Path(__file__).resolve().parent.parent / "cases"

Fed = namedtuple("Fed", "fetches feeds")
Case = namedtuple("Case", "name build options")
Options = namedtuple(
    "Options", "raises nodes shapes runs tolerance", defaults=(False, True, True, 3, None)
)


def case(**options):
    """Sets a case's options, which docs/testing.md lists."""

    def decorate(function):
        function.options = Options(**options)
        return function

    return decorate


def each(**axes):
    """Repeats a case for every combination of values. An axis is a list, or a dict by label."""

    def decorate(function):
        function.axes = {**axes, **getattr(function, "axes", {})}
        return function

    return decorate


@contextmanager
def scratch():
    """Works in an empty folder, and gives its path."""
    before = os.getcwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            yield os.getcwd()
        finally:
            os.chdir(before)


def sample(shape, dtype="float32", low=-2, high=2, seed=0):
    """An array of values in [low, high) that is the same on every version of NumPy."""
    random = np.random.RandomState(seed)
    kind = np.dtype(dtype).kind
    values = random.uniform(low, high, shape)
    if kind == "b":
        values = values > (low + high) / 2
    elif kind == "c":
        values = values + 1j * random.uniform(low, high, shape)
    elif kind in "iu":
        values = np.floor(np.abs(values) if kind == "u" else values)
    return np.asarray(values).astype(dtype)


def areas():
    return sorted(path.stem for path in CASES.glob("[!_]*.py"))


def cases_of(area):
    """The cases of cases/<area>.py: its public functions whose first parameter is `tf`."""
    module = importlib.import_module("cases." + area)
    found = {}
    for name, function in vars(module).items():
        if name.startswith("_") or not inspect.isfunction(function):
            continue
        parameters = list(inspect.signature(function).parameters)
        if function.__module__ != module.__name__ or parameters[:1] != ["tf"]:
            continue
        for one in _expand(name, function):
            if found.setdefault(one.name, one) is not one:
                raise ValueError(f"{area} has two cases named {one.name}; label them with a dict")
    return list(found.values())


def _expand(name, function):
    options = getattr(function, "options", Options())
    axes = getattr(function, "axes", {})
    for choice in itertools.product(*map(_labelled, axes.values())):
        suffix = "[" + "-".join(label for label, _ in choice) + "]" if choice else ""
        arguments = dict(zip(axes, (value for _, value in choice)))
        yield Case(name + suffix, functools.partial(function, **arguments), options)


def _labelled(axis):
    if isinstance(axis, dict):
        return [(str(label), value) for label, value in axis.items()]
    return [(_label(value), value) for value in axis]


def _label(value):
    text = re.sub(r"\s", "", getattr(value, "__name__", None) or str(value))
    if "at0x" in text:
        raise ValueError(f"{value!r} has no stable name; give the axis as a dict by label")
    return text
