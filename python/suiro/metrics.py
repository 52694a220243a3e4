"""Streaming metrics, whose totals are local variables."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.metrics.metrics import *
    from suiro._src.metrics.top_k import *

_namespace.fill(globals())
