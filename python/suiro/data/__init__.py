"""Datasets and their iterators."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._data.accessors import *
    from suiro._data.files import *
    from suiro._data.dataset import Dataset, Options
    from suiro._data.iterator import Iterator
    from suiro.data import experimental

_namespace.fill(globals())
