"""Reading event files."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._files.events import summary_iterator

_namespace.fill(globals())
