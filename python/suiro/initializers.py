"""Initialisers for variables."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    pass

_namespace.fill(globals())
