"""Probability distributions."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._models.distribution import *
    from suiro._models.distributions import Bernoulli, Categorical, Exponential, Laplace
    from suiro._models.distributions import Normal, Uniform
    from suiro._models.gammas import *
    from suiro._models.counts import *

_namespace.fill(globals())
