"""Sets along the last axis of a tensor."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.ops.set_ops import *
    from suiro._src.ops.set_ops import set_difference as difference, set_size as size
    from suiro._src.ops.set_ops import set_intersection as intersection, set_union as union

_namespace.fill(globals())
