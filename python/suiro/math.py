"""Mathematical ops."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._ops.math import *
    from suiro._ops.unary import *
    from suiro._ops.reductions import *
    from suiro._ops.math import divide_no_nan, multiply_no_nan, polyval, xdivy, xlogy
    from suiro._ops.nn import log_softmax, softmax, softplus, softsign, zero_fraction
    from suiro._ops.reductions import l2_normalize, reduce_euclidean_norm
    from suiro._ops.reductions import reduce_std, reduce_variance
    from suiro._ops.segments import *
    from suiro._ops.special import *
    from suiro._ops.array import invert_permutation
    from suiro._ops.indexing import in_top_k, top_k
    from suiro._flow.checks import is_non_decreasing, is_strictly_increasing
    from suiro._models.metrics import confusion_matrix
    from suiro._sparse.ops import bincount
    from suiro._models.gammas import lbeta

_namespace.fill(globals())
