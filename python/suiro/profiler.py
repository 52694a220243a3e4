"""Counts of a graph's parameters and arithmetic."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._diagnose.counting import *

_namespace.fill(globals())
