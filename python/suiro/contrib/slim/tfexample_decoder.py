"""From a serialized Example to named items."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._contrib.decoders import *

_namespace.fill(globals())
