"""Linear-chain conditional random fields."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.contrib.crf import *

_namespace.fill(globals())
