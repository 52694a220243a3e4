"""Projective transforms of images."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._contrib.warps import *

_namespace.fill(globals())
