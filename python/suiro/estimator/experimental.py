"""Early stopping."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._estimator.stopping import *

_namespace.fill(globals())
