"""Random ops."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._ops.random import categorical, get_seed, multinomial, set_random_seed
    from suiro._ops.random import random_normal as normal
    from suiro._ops.random import random_shuffle as shuffle
    from suiro._ops.random import random_uniform as uniform
    from suiro._ops.random import truncated_normal

_namespace.fill(globals())
