"""Descriptions of how raw features become a model's input."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.feature_column.dense import *
    from suiro._src.feature_column.categorical import *
    from suiro._src.feature_column.layers import *

_namespace.fill(globals())
