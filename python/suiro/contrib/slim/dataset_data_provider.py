"""The decoded items of a dataset."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.contrib.slim_data import DatasetDataProvider

_namespace.fill(globals())
