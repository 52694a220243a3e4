"""Layers, as classes and as functions."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._layers.core import *
    from suiro._layers.windows import *
    from suiro._layers.normalization import *
    from suiro._layers.base import *

_namespace.fill(globals())
