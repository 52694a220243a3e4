"""The exceptions that running a graph raises."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.framework.errors import *

_namespace.fill(globals())
