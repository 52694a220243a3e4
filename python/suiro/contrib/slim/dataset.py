"""Files of records, with their reader and decoder."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._contrib.providers import Dataset

_namespace.fill(globals())
