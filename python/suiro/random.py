"""Random ops."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._ops.random import categorical, get_seed, multinomial, set_random_seed
    from suiro._ops.random import random_normal as normal
    from suiro._ops.random import random_shuffle as shuffle
    from suiro._ops.random import random_uniform as uniform
    from suiro._ops.random import truncated_normal
    from suiro._ops.candidates import all_candidate_sampler, fixed_unigram_candidate_sampler
    from suiro._ops.candidates import log_uniform_candidate_sampler, uniform_candidate_sampler
    from suiro._ops.rejection import random_gamma as gamma, random_poisson as poisson
    from suiro._ops.random import set_random_seed as set_seed
    from suiro._ops.stateless import *

_namespace.fill(globals())
