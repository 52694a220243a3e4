"""Running a program with command-line flags."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._app import run

_namespace.fill(globals())
