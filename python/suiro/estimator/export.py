"""What an exported model takes and gives."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._estimator.exports import *

_namespace.fill(globals())
