"""The decoded items of a dataset."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._contrib.providers import DatasetDataProvider

_namespace.fill(globals())
