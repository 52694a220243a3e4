"""Local files and folders."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._files.old_gfile import *

_namespace.fill(globals())
