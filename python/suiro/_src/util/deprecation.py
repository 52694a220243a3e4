"""Decorators with which a library marks its own functions as deprecated."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from suiro._src.util import tf_logging
from suiro._src.util.tf_decorator import make_decorator

_Function = Callable[..., Any]
_Decorator = Callable[[_Function], _Function]

_silenced = False


def _warning(
    date: str | None, instructions: str, tests: dict[str, _Function] | None, warn_once: bool
) -> _Decorator:
    """`tests` say which values of which arguments are deprecated. With None, every call is."""

    def decorate(function: _Function) -> _Function:
        has_warned = False

        @wraps(function)
        def warned(*args: Any, **kwargs: Any) -> Any:
            nonlocal has_warned
            if not (_silenced or has_warned and warn_once):
                bound = inspect.signature(function).bind(*args, **kwargs).arguments if tests else {}
                given = bound | kwargs
                used = [k for k, test in (tests or {}).items() if k in given and test(given[k])]
                if tests is None or used:
                    has_warned = True
                    what = f"{function.__name__}({', '.join(used)})"
                    when = f"after {date}" if date else "in a later version"
                    tf_logging.warning("%s will be removed %s. %s", what, when, instructions)
            return function(*args, **kwargs)

        return make_decorator(function, warned, "deprecated")

    return decorate


def deprecated(date: str | None, instructions: str, warn_once: bool = True) -> _Decorator:
    """Warns when the function is called."""
    return _warning(date, instructions, None, warn_once)


def deprecated_args(
    date: str | None, instructions: str, *names: Any, warn_once: bool = True
) -> _Decorator:
    """Warns when the function is given one of these arguments. `(name, value)` excuses a value."""

    def test_for(entry: Any) -> _Function:
        return lambda value: isinstance(entry, str) or not _is_same(value, entry[1])

    tests = {each if isinstance(each, str) else each[0]: test_for(each) for each in names}
    return _warning(date, instructions, tests, warn_once)


def deprecated_arg_values(
    date: str | None, instructions: str, warn_once: bool = True, **deprecated_kwargs: Any
) -> _Decorator:
    """Warns when the function is given one of these values."""
    tests: dict[str, _Function] = {
        name: lambda value, old=old: _is_same(value, old) for name, old in deprecated_kwargs.items()
    }
    return _warning(date, instructions, tests, warn_once)


def _is_same(value: Any, other: Any) -> bool:
    return value is other or (value == other) is True


def deprecated_argument_lookup(new_name: str, new_value: Any, old_name: str, old_value: Any) -> Any:
    """Whichever of the two was given."""
    if old_value is not None and new_value is not None:
        raise ValueError(f"give either '{old_name}' or '{new_name}', not both")
    return new_value if old_value is None else old_value


@contextmanager
def silence() -> Iterator[None]:
    """A scope with none of these warnings."""
    global _silenced
    before, _silenced = _silenced, True
    try:
        yield
    finally:
        _silenced = before
