"""Optimizers outside `tf.train`."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.contrib.scipy_optimizer import ScipyOptimizerInterface
    from suiro._src.contrib.weight_decay_optimizers import *
    from suiro._src.contrib.adam_variants import *
    from suiro._src.contrib.moving_average_optimizer import MovingAverageOptimizer

_namespace.fill(globals())
