"""TPUEstimator, for use without a TPU."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.estimator.tpu import *
    from suiro._src.estimator.tpu import CrossShardOptimizer

_namespace.fill(globals())
