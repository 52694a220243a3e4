"""Input functions over data in memory."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._estimator.inputs import *

_namespace.fill(globals())
