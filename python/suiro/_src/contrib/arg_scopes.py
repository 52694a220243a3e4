"""Scopes that give functions default keyword arguments."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_scopes: list[dict[Any, dict[str, Any]]] = [{}]


def current_arg_scope() -> dict[Any, dict[str, Any]]:
    """The defaults in force, for each function."""
    return _scopes[-1]


def arg_scope_func_key(op: Any) -> str:
    """The key of a function's defaults in a scope."""
    return getattr(op, "_key_op", str(op))


def add_arg_scope(func: Callable[..., Any]) -> Callable[..., Any]:
    """Decorates a function so that `arg_scope` can give it defaults."""
    key = arg_scope_func_key(func)

    @functools.wraps(func)
    def with_defaults(*args: Any, **kwargs: Any) -> Any:
        return func(*args, **{**_scopes[-1].get(key, {}), **kwargs})

    vars(with_defaults)["_key_op"] = key
    return with_defaults


def has_arg_scope(func: Any) -> bool:
    """Whether `func` was decorated by `add_arg_scope`."""
    return hasattr(func, "_key_op")


def arg_scoped_arguments(func: Any) -> list[str]:
    """The names of the parameters that have defaults."""
    parameters = inspect.signature(func).parameters.values()
    return [each.name for each in parameters if each.default is not each.empty]


@contextmanager
def arg_scope(list_ops_or_scope: Any, **kwargs: Any) -> Iterator[dict[Any, dict[str, Any]]]:
    """Gives the listed functions these defaults, or enters again a scope that this gave."""
    if isinstance(list_ops_or_scope, dict):
        if kwargs:
            raise ValueError(f"a scope that is entered again takes no arguments: {list(kwargs)}")
        scope = dict(list_ops_or_scope)
    elif isinstance(list_ops_or_scope, (list, tuple)):
        scope = dict(_scopes[-1])
        for function in list_ops_or_scope:
            if not has_arg_scope(function):
                raise ValueError(f"{function!r} is not decorated with @add_arg_scope")
            scope[function._key_op] = {**scope.get(function._key_op, {}), **kwargs}
    else:
        raise TypeError(f"expected a list of functions or a scope, not {list_ops_or_scope!r}")
    _scopes.append(scope)
    try:
        yield scope
    finally:
        _scopes.pop()
