"""Decorators with which a library marks its own functions as deprecated."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

from suiro._src.util import tf_logging

_Function = Callable[..., Any]


def _warning(
    date: str | None, instructions: str, arguments: Any, warn_once: bool
) -> Callable[[_Function], _Function]:
    def decorate(function: _Function) -> _Function:
        has_warned = False

        @wraps(function)
        def warned(*args: Any, **kwargs: Any) -> Any:
            nonlocal has_warned
            if not (has_warned and warn_once):
                given = inspect.signature(function).bind(*args, **kwargs).arguments
                used = [name for name in arguments or () if name in given]
                if arguments is None or used:
                    has_warned = True
                    what = f"{function.__name__}({', '.join(used)})"
                    when = f"after {date}" if date else "in a later version"
                    tf_logging.warning("%s will be removed %s. %s", what, when, instructions)
            return function(*args, **kwargs)

        return warned

    return decorate


def deprecated(
    date: str | None, instructions: str, warn_once: bool = True
) -> Callable[[_Function], _Function]:
    """Warns when the function is called."""
    return _warning(date, instructions, None, warn_once)


def deprecated_args(
    date: str | None, instructions: str, *names: Any, warn_once: bool = True
) -> Callable[[_Function], _Function]:
    """Warns when the function is given one of these arguments."""
    arguments = [name if isinstance(name, str) else name[0] for name in names]
    return _warning(date, instructions, arguments, warn_once)
