"""Logic and shifts on the bits of integers."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._ops.bits import *

_namespace.fill(globals())
