"""More transformations of datasets."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.data.transformations import *
    from suiro._src.data.dataset import AUTOTUNE
    from suiro._src.data.tabular_readers import *
    from suiro._src.data.stateful import *

_namespace.fill(globals())
