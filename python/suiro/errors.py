"""The exceptions that running a graph raises."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._framework.errors import *

_namespace.fill(globals())
