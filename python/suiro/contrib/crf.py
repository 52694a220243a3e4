"""Linear-chain conditional random fields."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._contrib.crf import *

_namespace.fill(globals())
