"""Weighted losses, and the collections of them."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._models.losses import *

_namespace.fill(globals())
