"""Reading and writing TFRecord files."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._files.records import *

_namespace.fill(globals())
