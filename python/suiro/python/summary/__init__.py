"""Reading event files."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro.python.summary import summary_iterator

_namespace.fill(globals())
