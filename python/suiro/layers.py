"""Layers, as classes and as functions."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.layers.core import *
    from suiro._src.layers.convolutional import *
    from suiro._src.layers.normalization import *
    from suiro._src.layers.base import *

_namespace.fill(globals())
