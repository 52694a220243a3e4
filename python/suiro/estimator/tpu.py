"""TPUEstimator, for use without a TPU."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._estimator.tpu import *

_namespace.fill(globals())
