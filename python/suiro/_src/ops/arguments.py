"""Checks of Python arguments that several families of ops share."""

from __future__ import annotations

import operator
from typing import Any


def either(**spellings: Any) -> Any:
    """The value of an argument that has an old and a new name, of which one may be given."""
    given = [value for value in spellings.values() if value is not None]
    if len(given) > 1:
        raise ValueError(f"give only one of {' and '.join(spellings)}")
    return given[0] if given else None


def required(name: str, value: Any) -> Any:
    """`value`, which the engine would take for a default if it were None."""
    if value is None:
        raise ValueError(f"{name} must be given, but is None")
    return value


def optional_int(value: Any) -> int | None:
    """An integer, a Dimension or None, as a plain int or None."""
    value = getattr(value, "value", value)
    return None if value is None else operator.index(value)


def member_named(enumeration: Any, argument: str, name: str) -> Any:
    """The member of one of the engine's enumerations that a string argument names."""
    members = enumeration.__members__
    if name not in members:
        raise ValueError(f"{argument} must be one of {', '.join(members)}, not {name!r}")
    return members[name]
