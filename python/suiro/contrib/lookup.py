"""Lookup tables."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._lookup import *

_namespace.fill(globals())
