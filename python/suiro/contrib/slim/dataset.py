"""Files of records, with their reader and decoder."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.contrib.slim_data import Dataset

_namespace.fill(globals())
