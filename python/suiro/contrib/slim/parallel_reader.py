"""Reading files on several threads."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.contrib.slim_data import get_data_files, parallel_read

_namespace.fill(globals())
