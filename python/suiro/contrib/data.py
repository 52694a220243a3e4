"""Datasets, under their older names."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._data.transformations import *
    from suiro._data.files import *
    from suiro._data.dataset import AUTOTUNE, Dataset
    from suiro._data.iterator import Iterator
    from suiro._data.transformations import batch_and_drop_remainder
    from suiro._data.tables import *
    from suiro._data.streams import *
    from suiro._data.streams import sliding_window_batch
    from suiro._data.transformations import padded_batch_and_drop_remainder

_namespace.fill(globals())
