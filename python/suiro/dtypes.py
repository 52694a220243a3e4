"""Element types."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._framework.dtypes import *

_namespace.fill(globals())
