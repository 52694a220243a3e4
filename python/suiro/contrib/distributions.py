"""Probability distributions."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._models.distribution import *
    from suiro._models.distributions import *
    from suiro._models.gammas import *
    from suiro._models.counts import *
    from suiro._models.vector_distributions import *

_namespace.fill(globals())
