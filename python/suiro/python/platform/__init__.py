"""Files."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro.python.platform import gfile

_namespace.fill(globals())
