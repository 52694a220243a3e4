"""Optimizers outside `tf.train`."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._contrib.scipy_optimizer import ScipyOptimizerInterface
    from suiro._contrib.optimizers import *
    from suiro._contrib.adam_variants import *
    from suiro._contrib.averaging import MovingAverageOptimizer

_namespace.fill(globals())
