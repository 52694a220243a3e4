"""Descriptions of how raw features become a model's input."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._features.dense import *
    from suiro._features.categorical import *
    from suiro._features.layers import *

_namespace.fill(globals())
