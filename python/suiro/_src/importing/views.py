"""Modules that offer the names of others, under the import paths of TensorFlow's source tree."""

from __future__ import annotations

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from suiro._src.importing import namespace


class _View(ModuleType):
    def __init__(self, name: str, sources: list[str]) -> None:
        super().__init__(name)
        self.__path__: list[str] = []
        self.__spec__ = ModuleSpec(name, None, is_package=True)
        self._sources = sources

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return [member for member in dir(self) if not member.startswith("_")]
        if not name.startswith("__"):
            for source in self._sources:
                path, _, only = source.partition(":")
                if only:
                    alias, _, member = only.partition("=")
                    if alias == name:
                        return getattr(_module(path), member or alias)
                elif name not in ("tf", "np") and hasattr(_module(path), name):
                    return getattr(_module(path), name)
        raise namespace.missing(self.__name__, name, [] if name[:2] == "__" else dir(self))

    def __dir__(self) -> list[str]:
        names = {name for name, value in vars(self).items() if isinstance(value, _View)}
        for source in self._sources:
            path, _, only = source.partition(":")
            if only:
                names.add(only.partition("=")[0])
            else:
                module = _module(path)
                is_keras = path.startswith("keras.")
                names.update(getattr(module, "__all__", dir(module) if is_keras else ()))
        return sorted(names)


def _module(path: str) -> ModuleType:
    if path.startswith("keras."):
        return import_module("suiro._src.old_keras").module(path)
    if path.startswith("_src.old_keras."):
        return import_module("suiro._src.old_keras").module(f"suiro.{path}")
    return import_module("suiro" if path == "tf" else f"suiro.{path}")


def add(package: str, table: dict[str, str]) -> None:
    """Gives `package` submodules, each of which searches the sources listed for it, in order.

    A source is a module of suiro ("tf" for the top), or "module:name" or "module:alias=name" for
    one of its members. A path's parents come before it in the table.
    """
    for path, sources in table.items():
        name = f"{package}.{path}"
        parent, _, child = name.rpartition(".")
        sys.modules[name] = _View(name, sources.split())
        setattr(sys.modules[parent], child, sys.modules[name])


class _OtherPath:
    """Finds the submodules of a module that also stands at `path`, so that none loads twice."""

    def __init__(self, path: str, own_name: str) -> None:
        self._prefix, self._own_prefix = f"{path}.", f"{own_name}."

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        loader: Any = self
        return ModuleSpec(name, loader, is_package=True) if name.startswith(self._prefix) else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, stand_in: ModuleType) -> None:
        own_name = self._own_prefix + stand_in.__name__.removeprefix(self._prefix)
        sys.modules[stand_in.__name__] = import_module(own_name)


def replace(path: str, module: ModuleType) -> None:
    """Makes the module that is being imported as `path` be `module`, submodules and all."""
    sys.modules[path] = module
    sys.meta_path.insert(0, _OtherPath(path, module.__name__))
