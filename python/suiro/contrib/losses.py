"""Losses that take the predictions before the labels."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.contrib.losses import *

_namespace.fill(globals())
