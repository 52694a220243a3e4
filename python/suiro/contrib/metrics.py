"""Streaming metrics that take the predictions before the labels."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._contrib.streaming import *
    from suiro._sparse.sets import *

_namespace.fill(globals())
