"""Frames and spectrograms."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.ops.signal_ops import *

_namespace.fill(globals())
