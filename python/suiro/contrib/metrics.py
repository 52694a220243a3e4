"""Streaming metrics that take the predictions before the labels."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.contrib.metrics import *
    from suiro._src.ops.set_ops import *

_namespace.fill(globals())
