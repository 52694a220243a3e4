"""The import hook that gives the public modules, under suiro's name and under TensorFlow's."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from suiro._src.importing import hooks, public_module, registry

# Modules of other packages that are ours after `replace_tensorflow`.
_REPLACED = {
    "tensorflow": "tf",
    "horovod.tensorflow": "tf.horovod",
    "horovod.keras": "tf.horovod.keras",
}
_REAL_FILES = ("_src", "_engine", "__main__")

# The path of each public module that is loaded, by its `__name__`.
_paths = {"suiro": "tf"}


def install(package_members: dict[str, Any]) -> None:
    """Gives the package `suiro` its names and its submodules."""
    registry.load()
    public_module.serve(package_members, "tf")
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)


def replace_tensorflow() -> None:
    """Makes `import tensorflow`, and its submodules, give suiro from now on in this process."""
    if sys.modules.get("tensorflow") not in (None, sys.modules["suiro"]):
        raise RuntimeError(
            "TensorFlow is already imported. Call suiro.replace_tensorflow() before the first "
            "`import tensorflow`; in a notebook, restart the kernel first."
        )
    if not _Finder.replaces_tensorflow:
        _Finder.replaces_tensorflow = True
        if hooks.SPAWN in sys.modules:
            hooks.pass_to_children(sys.modules[hooks.SPAWN])


def replaces_tensorflow() -> bool:
    """Whether `import tensorflow` gives suiro."""
    return _Finder.replaces_tensorflow


class _Finder:
    replaces_tensorflow = False

    @classmethod
    def find_spec(
        cls, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if cls.replaces_tensorflow:
            if name == hooks.SPAWN:
                return hooks.spec_with_callback(name, path, hooks.pass_to_children)
            if name == "horovod":
                return PathFinder.find_spec(name, [hooks.CHILD_PATH])
            if name in _REPLACED:
                return _public_spec(name, _REPLACED[name])
        parent, _, child = name.rpartition(".")
        if name.startswith("suiro._") and name.split(".")[1] not in _REAL_FILES:
            from suiro._src.importing import pickled_names

            return _spec(name, pickled_names.serve) if pickled_names.knows(name) else None
        # Going by the parent's own name makes compat.v1.nn the same module as nn.
        parent_path = _paths.get(getattr(sys.modules.get(parent), "__name__", ""))
        if parent_path is None or (parent_path == "tf" and child in _REAL_FILES):
            return None
        submodules = registry.submodules(parent_path)
        if child in submodules:
            return _public_spec(name, submodules[child])
        message = public_module.unsupported(parent_path, child, submodules)
        raise ModuleNotFoundError(f"No module named {name!r}: {message}", name=name)


class _Loader:
    def __init__(self, execute: Callable[[ModuleType], None]) -> None:
        self.exec_module = execute

    def create_module(self, spec: ModuleSpec) -> None:
        return None


def _spec(name: str, execute: Callable[[ModuleType], None]) -> ModuleSpec:
    loader: Any = _Loader(execute)
    return ModuleSpec(name, loader, origin="suiro", is_package=True)


def _public_spec(name: str, path: str) -> ModuleSpec:
    own_name = registry.module_name(path)

    def execute(module: ModuleType) -> None:
        if name == own_name:
            module.__doc__ = registry.declaration(path).doc
            public_module.serve(vars(module), path)
            _paths[name] = path
        else:
            # Returned from create_module, the real module would lose its own spec.
            sys.modules[name] = import_module(own_name)
        _list_as_tensorflow()

    return _spec(name, execute)


def _list_as_tensorflow() -> None:
    """Lists loaded modules under both names. `from package import module` asks only for suiro's."""
    if sys.modules.get("tensorflow") is sys.modules["suiro"]:
        for name in list(_paths):
            if name in sys.modules:
                sys.modules.setdefault("tensorflow" + name.removeprefix("suiro"), sys.modules[name])
