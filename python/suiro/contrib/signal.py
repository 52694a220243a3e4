"""Frames and spectrograms."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._ops.spectrograms import *

_namespace.fill(globals())
