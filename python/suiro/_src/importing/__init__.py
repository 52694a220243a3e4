"""Makes `import tensorflow` give suiro. Every run starts here, so it imports little."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

__all__ = ["replace_tensorflow"]

_SPAWN = "multiprocessing.spawn"
_CHILD_PATH = os.path.join(os.path.dirname(os.path.abspath(__file__)), "child_path")

# Each changes what multiprocessing sends to a child that it starts afresh.
child_amendments: list[Callable[[dict[str, Any]], None]] = []


def replace_tensorflow() -> None:
    """Makes `import tensorflow`, and its submodules, give suiro from now on in this process."""
    suiro = sys.modules["suiro"]
    if sys.modules.get("tensorflow") not in (None, suiro):
        raise RuntimeError(
            "TensorFlow is already imported. Call suiro.replace_tensorflow() before the first "
            "`import tensorflow`; in a notebook, restart the kernel first."
        )
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)
        if _SPAWN in sys.modules:
            _pass_to_children(sys.modules[_SPAWN])


class _Finder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name == _SPAWN:
            return _spec_with_sequel(name, path, _pass_to_children)
        if name == "horovod":
            return PathFinder.find_spec(name, [_CHILD_PATH])
        if name.removesuffix(".callbacks") in ("horovod.keras", "horovod.tensorflow.keras"):
            return _spec_of_alias(name, "suiro._src.horovod" + name[name.index(".keras") :])
        if _is_public(name) and _has_own_parent(name):
            return _spec_with_sequel(name, path, lambda module: _list_aliases())
        if name.partition(".")[0] != "tensorflow":
            return None
        # Going by the parent's own name makes compat.v1.nn the same module as nn.
        parent, _, child = name.rpartition(".")
        own_name = f"{sys.modules[parent].__name__}.{child}" if parent else "suiro"
        if own_name not in sys.modules and PathFinder.find_spec(own_name, path) is None:
            message = f"No module named {name!r}: suiro does not provide this part of TensorFlow"
            raise ModuleNotFoundError(message, name=name)
        return _spec_of_alias(name, own_name)


class _Loader:
    """Swaps in suiro's module. Returned from create_module, it would lose its own spec."""

    def __init__(self, own_name: str) -> None:
        self._own_name = own_name

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, stand_in: ModuleType) -> None:
        sys.modules[stand_in.__name__] = import_module(self._own_name)
        _list_aliases()


def _spec_of_alias(name: str, own_name: str) -> ModuleSpec:
    loader: Any = _Loader(own_name)
    return ModuleSpec(name, loader, origin="suiro", is_package=True)


def _is_public(name: str) -> bool:
    return name.startswith("suiro.") and "._" not in name


def _has_own_parent(name: str) -> bool:
    """False under a second path to a module, such as compat.v1, which has its own finder."""
    parent = name.rpartition(".")[0]
    return sys.modules[parent].__name__ == parent


def _list_aliases() -> None:
    """Lists loaded modules under both names. `from package import module` asks only for suiro's."""
    if "tensorflow" in sys.modules:
        for name in filter(_is_public, list(sys.modules)):
            sys.modules.setdefault("tensorflow" + name.removeprefix("suiro"), sys.modules[name])


def _spec_with_sequel(
    name: str, path: Sequence[str] | None, sequel: Callable[[ModuleType], None]
) -> ModuleSpec | None:
    """The usual spec of a module, whose loading ends with a call of `sequel`."""
    spec = PathFinder.find_spec(name, path)
    if spec is not None and spec.loader is not None:
        loader: Any = spec.loader
        execute = loader.exec_module

        def execute_with_sequel(module: ModuleType) -> None:
            execute(module)
            if module.__name__ == name:
                sequel(module)

        loader.exec_module = execute_with_sequel
    return spec


def _pass_to_children(spawn: Any) -> None:
    """Puts child_path/tensorflow.py first on the path that multiprocessing gives its children."""
    prepare = spawn.get_preparation_data

    def get_preparation_data(name: str) -> dict[str, Any]:
        data = prepare(name)
        data["sys_path"] = [_CHILD_PATH, *data["sys_path"]]
        for amend in child_amendments:
            amend(data)
        return data

    spawn.get_preparation_data = get_preparation_data
