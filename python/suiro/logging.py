"""Messages, through the standard library's logger `tensorflow`."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._logging import *

_namespace.fill(globals())
