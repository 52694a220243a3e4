"""Weighted losses, and the collections of them."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.losses.losses import *

_namespace.fill(globals())
