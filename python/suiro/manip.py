"""Rearranging tensors."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro import batch_to_space_nd, gather_nd, reshape, reverse, roll, scatter_nd
    from suiro import space_to_batch_nd, tile

_namespace.fill(globals())
