"""Reading files on several threads."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._contrib.providers import get_data_files, parallel_read

_namespace.fill(globals())
