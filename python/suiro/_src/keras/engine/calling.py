"""The arguments of a layer's `call`, and the call that is under way."""

from __future__ import annotations

import functools
import inspect
import threading
import types
from collections.abc import Callable
from typing import Any, NamedTuple


class Parameters(NamedTuple):
    """Those of a `call` method, without `self`."""

    names: list[str]
    required: list[str]
    takes_any_keyword: bool


@functools.lru_cache(maxsize=512)
def _parameters(function: Callable[..., Any], is_bound: bool) -> Parameters:
    every = list(inspect.signature(function).parameters.values())
    named = [each for each in every if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    if is_bound and named and named[0] is every[0]:
        del named[0]
    return Parameters(
        [each.name for each in named],
        [each.name for each in named if each.default is each.empty],
        any(each.kind == each.VAR_KEYWORD for each in every),
    )


def parameters_of(call: Callable[..., Any]) -> Parameters:
    """Those of a function or a bound method."""
    return _parameters(getattr(call, "__func__", call), inspect.ismethod(call))


def converted(call: Any) -> Any:
    """A bound `call`, rewritten if it is the program's own and might test a tensor."""
    function = getattr(call, "__func__", None)
    if not inspect.isfunction(function) or (function.__module__ or "").startswith("suiro."):
        return call
    from suiro._src.keras.engine import conditionals  # Built-in layers start sooner without it.

    return types.MethodType(conditionals.rewritten(function), call.__self__)


class _Call(threading.local):
    """The innermost call of a layer on this thread. It hands `training` down to inner layers."""

    layer: Any = None
    inputs: Any = None
    training: Any = None


current = _Call()


def default(method: Any) -> Any:
    """Marks a method of a base class, so that `is_default` tells if it has been overridden."""
    method._is_default = True
    return method


def is_default(method: Any) -> bool:
    """See `default`."""
    return hasattr(method, "_is_default")
