"""The sizes of a model."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._contrib.training import analyze_vars

_namespace.fill(globals())
