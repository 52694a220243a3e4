"""Element types."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._framework.dtypes import *
    from suiro._ops.casts import cast, saturate_cast
    from suiro._ops.math import complex

_namespace.fill(globals())
