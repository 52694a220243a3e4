"""Reading event files."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.summary.writer import summary_iterator

_namespace.fill(globals())
