"""More transformations of datasets."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._data.transformations import *
    from suiro._data.dataset import AUTOTUNE
    from suiro._data.tables import *
    from suiro._data.streams import *

_namespace.fill(globals())
