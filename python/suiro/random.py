"""Random ops."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.ops.random_ops import categorical, get_seed, multinomial, set_random_seed
    from suiro._src.ops.random_ops import random_normal as normal
    from suiro._src.ops.random_ops import random_shuffle as shuffle
    from suiro._src.ops.random_ops import random_uniform as uniform
    from suiro._src.ops.random_ops import truncated_normal
    from suiro._src.ops.candidate_sampling_ops import (
        all_candidate_sampler,
        fixed_unigram_candidate_sampler,
    )
    from suiro._src.ops.candidate_sampling_ops import (
        log_uniform_candidate_sampler,
        uniform_candidate_sampler,
    )
    from suiro._src.ops.random_gamma_ops import random_gamma as gamma, random_poisson as poisson
    from suiro._src.ops.random_ops import set_random_seed as set_seed
    from suiro._src.ops.stateless_random_ops import *

_namespace.fill(globals())
