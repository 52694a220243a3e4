"""Local files and folders."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.platform.gfile import *

_namespace.fill(globals())
