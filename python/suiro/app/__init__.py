"""Running a program with command-line flags."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.platform.app import run

_namespace.fill(globals())
