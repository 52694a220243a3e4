"""Mathematical ops."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.ops.math_ops import *
    from suiro._src.ops.unary_ops import *
    from suiro._src.ops.reduction_ops import *
    from suiro._src.ops.math_ops import divide_no_nan, multiply_no_nan, polyval, xdivy, xlogy
    from suiro._src.ops.nn_ops import log_softmax, softmax, softplus, softsign, zero_fraction
    from suiro._src.ops.reduction_ops import l2_normalize, reduce_euclidean_norm
    from suiro._src.ops.reduction_ops import reduce_std, reduce_variance
    from suiro._src.ops.segment_ops import *
    from suiro._src.ops.special_math_ops import *
    from suiro._src.ops.array_ops import invert_permutation
    from suiro._src.ops.indexing_ops import in_top_k, top_k
    from suiro._src.ops.check_ops import is_non_decreasing, is_strictly_increasing
    from suiro._src.metrics.metrics import confusion_matrix
    from suiro._src.ops.sparse_ops import bincount
    from suiro._src.distributions.gamma_family import lbeta

_namespace.fill(globals())
