"""Helpers for code that serves several versions of Python or of the API."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._text import *
    from suiro._framework.shapes import dimension_at_index, dimension_value
    from suiro.compat import v1

_namespace.fill(globals())
