"""Losses that take the predictions before the labels."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._contrib.losses import *

_namespace.fill(globals())
