"""Datasets, under their older names."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.data.transformations import *
    from suiro._src.data.readers import *
    from suiro._src.data.dataset import AUTOTUNE, Dataset
    from suiro._src.data.iterator import Iterator
    from suiro._src.data.transformations import batch_and_drop_remainder
    from suiro._src.data.tabular_readers import *
    from suiro._src.data.stateful import *
    from suiro._src.data.stateful import sliding_window_batch
    from suiro._src.data.transformations import padded_batch_and_drop_remainder

_namespace.fill(globals())
