"""Datasets and their iterators."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.data.accessors import *
    from suiro._src.data.readers import *
    from suiro._src.data.dataset import Dataset, Options
    from suiro._src.data.iterator import Iterator
    from suiro.data import experimental

_namespace.fill(globals())
