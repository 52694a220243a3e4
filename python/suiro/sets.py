"""Sets along the last axis of a tensor."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._sparse.sets import *
    from suiro._sparse.sets import set_difference as difference, set_size as size
    from suiro._sparse.sets import set_intersection as intersection, set_union as union

_namespace.fill(globals())
