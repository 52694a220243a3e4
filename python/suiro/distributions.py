"""Probability distributions."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.distributions.distribution import *
    from suiro._src.distributions.scalar_distributions import (
        Bernoulli,
        Categorical,
        Exponential,
        Laplace,
    )
    from suiro._src.distributions.scalar_distributions import Normal, Uniform
    from suiro._src.distributions.gamma_family import *
    from suiro._src.distributions.multinomials import *

_namespace.fill(globals())
