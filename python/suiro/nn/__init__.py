"""Neural-network ops."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._ops.indexing import in_top_k, top_k

_namespace.fill(globals())
