"""The modules to which those of tf.keras forward."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from suiro._src import old_keras
from suiro._src.api.old_keras import PATHS

__path__: list[str] = []
_OWN = {"backend": "crossentropy", **{n: n for n in ("layers", "losses", "models", "optimizers")}}


def _sources(part: str) -> Iterator[ModuleType]:
    if part == "initializers":
        yield import_module("suiro._src.keras.initializers")
    elif part in _OWN:
        yield old_keras.module(f"{old_keras.__name__}.{_OWN[part]}")
    yield old_keras.module(f"keras.{part}")


class _Part(ModuleType):
    def __getattr__(self, name: str) -> Any:
        for source in _sources(self._part) if not name.startswith("__") else ():
            if name not in ("tf", "np") and hasattr(source, name):
                return getattr(source, name)
        raise AttributeError(name)

    @cache  # noqa: B019
    def __dir__(self) -> list[str]:
        sources = _sources(self._part)
        return [name for each in sources for name in dir(each) if hasattr(self, name)]


for _path in PATHS:
    sys.modules[f"{__name__}.{_path}"] = _part = _Part(f"{__name__}.{_path}")
    vars(_part).update(_part=_path, __path__=[])


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return "2.2.4-tf"
    if name.startswith("_"):
        raise AttributeError(name)
    own = name in ("Model", "Sequential")
    return getattr(old_keras.module(f"{old_keras.__name__}.models" if own else "keras"), name)


def __dir__() -> list[str]:
    return dir(old_keras.module("keras"))
