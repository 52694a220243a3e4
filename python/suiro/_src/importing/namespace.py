"""Public modules whose names are imported on first use.

A namespace lists its contents once, as imports under `if TYPE_CHECKING:`, and then calls
`fill(globals())`. Type checkers read those imports as they stand. At run time they are parsed
rather than executed, and a private module is imported only when one of its names is wanted. A
module that is listed with `import *` must have an `__all__`.
"""

from __future__ import annotations

import _ast
import os
import sys
from functools import cache
from itertools import chain
from typing import Any


def _load(module: str) -> Any:
    __import__(module)
    return sys.modules[module]


@cache
def _source(module: str) -> bytes:
    path = os.path.join(os.path.dirname(__file__), "..", "..", *module.split(".")[1:])
    is_package = os.path.isdir(path)
    with open(os.path.join(path, "__init__.py") if is_package else path + ".py", "rb") as file:
        return file.read()


class _Namespace:
    def __init__(self, members: dict[str, Any]) -> None:
        self._members = members
        self._named: dict[str, tuple[str, str]] = {}
        self._starred: list[str] = []
        self._submodules: set[str] = set()
        for statement in self._listed_imports():
            for alias in statement.names:
                if alias.name == "*":
                    self._starred.append(statement.module)
                else:
                    self._named[alias.asname or alias.name] = (statement.module, alias.name)
        for folder in members.get("__path__", ()):
            stems = (entry.removesuffix(".py") for entry in os.listdir(folder))
            self._submodules.update(s for s in stems if s.isidentifier() and s[0] != "_")

    def _listed_imports(self) -> list[Any]:
        path = self._members["__file__"]
        with open(path, "rb") as file:
            tree: Any = compile(file.read(), path, "exec", _ast.PyCF_ONLY_AST)
        blocks = [statement.body for statement in tree.body if isinstance(statement, _ast.If)]
        return [line for block in blocks for line in block if isinstance(line, _ast.ImportFrom)]

    def names(self) -> list[str]:
        names = {*self._named, *self._submodules}
        for module in self._starred:
            names.update(_load(module).__all__)
        return sorted(names)

    def find(self, name: str) -> Any:
        value = self._members[name] = self._look_up(name)
        return value

    def _look_up(self, name: str) -> Any:
        if name in self._submodules:
            return _load(f"{self._members['__name__']}.{name}")
        if name in self._named:
            module, member = self._named[name]
            return getattr(__import__(module, fromlist=[member]), member)
        if name == "__all__":
            return [public for public in self.names() if not public.startswith("_")]
        if name.startswith("_"):
            raise AttributeError(f"module {self._members['__name__']!r} has no attribute {name!r}")
        # Reading a module costs far less than importing it, so those that quote the name go first.
        quoted = f'"{name}"'.encode()
        likely = (module for module in self._starred if quoted in _source(module))
        for module in chain(likely, self._starred):
            if name in _load(module).__all__:
                return getattr(sys.modules[module], name)
        raise missing(self._members["__name__"], name, self.names())


def missing(module: str, name: str, known: list[str]) -> AttributeError:
    """The error for a `name` that the public `module` lacks."""
    from difflib import get_close_matches

    path = f"tf{module.removeprefix('suiro')}".replace("tf.horovod", "horovod.tensorflow")
    message = f"suiro does not support {path}.{name}"
    near = get_close_matches(name, known, n=3, cutoff=0.7)
    if near:
        message += f" (near names: {', '.join(near)})"
    # With no name, Python does not append a guess of its own.
    return AttributeError(message, name="", obj=None)


def fill(members: dict[str, Any]) -> None:
    """Makes the module with these globals find the names that it lists."""
    namespace = _Namespace(members)
    members["__getattr__"] = namespace.find
    members["__dir__"] = namespace.names
