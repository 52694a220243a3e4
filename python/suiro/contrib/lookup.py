"""Lookup tables."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.lookup.lookup_ops import *

_namespace.fill(globals())
