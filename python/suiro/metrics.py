"""Streaming metrics, whose totals are local variables."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._models.metrics import *
    from suiro._models.rankings import *

_namespace.fill(globals())
