"""Early stopping."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.estimator.early_stopping import *

_namespace.fill(globals())
