"""Helpers for code that serves several versions of Python or of the API."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.util.compat import *
    from suiro._src.framework.shapes import dimension_at_index, dimension_value
    from suiro.compat import v1

_namespace.fill(globals())
