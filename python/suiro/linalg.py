"""Linear algebra."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._ops.reductions import l2_normalize, norm

_namespace.fill(globals())
