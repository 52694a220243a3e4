"""Counts of a graph's parameters and arithmetic."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.profiler.model_analyzer import *

_namespace.fill(globals())
