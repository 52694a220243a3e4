"""Gives a public module its names, each when it is first used."""

from __future__ import annotations

import sys
from _thread import get_ident
from collections.abc import Iterable
from importlib import import_module
from types import FrameType
from typing import Any

from suiro._src.importing import registry

_loading: set[tuple[int, str, str]] = set()


def serve(members: dict[str, Any], path: str) -> None:
    """Makes the module whose globals are `members` be the public module at `path`."""
    origins, submodules = registry.members(path), registry.submodules(path)
    forwards_to = registry.declaration(path).forwards_to

    def names() -> list[str]:
        forwarded = dir(_source(forwards_to)) if forwards_to else ()
        return sorted({*origins, *submodules, *(name for name in forwarded if name[0] != "_")})

    def find(name: str) -> Any:
        if name in origins:
            value = _load(*origins[name])
        elif name in submodules:
            value = import_module(registry.module_name(submodules[name]))
        elif name == "__all__":
            return [public for public in names() if not public.startswith("_")]
        elif name.startswith("__"):
            raise AttributeError(f"module {members['__name__']!r} has no attribute {name!r}")
        elif forwards_to and name in dir(_source(forwards_to)):
            value = getattr(_source(forwards_to), name)
        elif _is_importing_a_name(sys._getframe().f_back):
            if "python" in path.split(".") and name in registry.borrowed(path):
                return _stand_in(name, unsupported(*registry.borrowed(path)[name], ()))
            # Python would replace an AttributeError with a message of its own.
            raise ImportError(unsupported(path, name, names()), name=members["__name__"])
        else:
            # With no name, Python does not append a guess of its own.
            raise AttributeError(unsupported(path, name, names()), name="", obj=None)
        members[name] = value
        return value

    members.update(__getattr__=find, __dir__=names)


def unsupported(path: str, name: str, known: Iterable[str]) -> str:
    """The message for a `name` that the public module at `path` lacks."""
    message = f"suiro does not support {registry.shown(path)}.{name}"
    if name.startswith("_"):  # Python and its tools ask for many of these.
        return message
    from difflib import get_close_matches

    near = get_close_matches(name, list(known), n=3, cutoff=0.7)
    return f"{message} (near names: {', '.join(near)})" if near else message


def _stand_in(name: str, message: str) -> type:
    """Libraries import much that they seldom use, so this fails only when it is called."""

    def refuse(*args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError(message)

    return type(name, (), {"__new__": refuse, "__doc__": message})


def _load(source: str, member: str) -> Any:
    # A program's import hook may ask for the very name whose source is being imported.
    request = (get_ident(), source, member)
    if request in _loading:
        raise AttributeError(f"{member} is still being imported")
    _loading.add(request)
    try:
        return getattr(_source(source), member)
    finally:
        _loading.remove(request)


def _source(name: str) -> Any:
    return import_module(f"{registry.PACKAGE}.{name}")


def _is_importing_a_name(frame: FrameType | None) -> bool:
    from opcode import opmap

    return frame is not None and frame.f_code.co_code[frame.f_lasti] == opmap["IMPORT_FROM"]
