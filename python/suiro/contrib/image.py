"""Projective transforms of images."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.contrib.image_transforms import *

_namespace.fill(globals())
