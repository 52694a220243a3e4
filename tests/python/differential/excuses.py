"""The differences that docs/guarantees.md justifies, under "Where suiro is more right".

An excuse covers the `problems` and `flavours` that match those patterns. Of their results, it
covers the elements that `applies` picks, or everything if that is None.
"""

import re
from collections import namedtuple

import numpy as np

Excuse = namedtuple("Excuse", "reason problems flavours applies", defaults=(None,))


def _ours_is_nan(result):
    return np.isnan(result.mine)


def _theirs_is_nan(result):
    return np.isnan(result.expected) | np.isnan(result.other)


def _is_degenerate(result):
    return np.all([(v == 0) | ~np.isfinite(v) for v in (result.mine, result.expected)], 0)


def _named(*names):
    return lambda result: np.full(result.mine.shape, result.name in names)


_EXTREMES = "scatter_m(ax|in) maximum minimum reduce_m(ax|in) sparse_reduce_max"
_SIGNS = "abs sign norm total_variation bessel_i[01]e? huber_loss absolute_difference"
_CHOICES = (
    "(arg)?sort top_k argm(ax|in) max_pool.* .*segment_m(ax|in) sparse_arithmetic clip_by_value"
)
_DETERMINANTS = "matrix_determinant slogdet"
_AVERAGES = "sparse_update/train.(Adam|RMSProp)Optimizer"
_WINDOWS = ".*conv[123]d.* lrn"
_ROOTS = "embedding_lookup .*Optimizer"
_AT_INFINITY = f"digamma polygamma zeta cholesky .*segment_prod {_DETERMINANTS}"
_AT_ZERO = "resize_area FtrlOptimizer divide complex/.* unary/sqrt gradient_penalty"
_NOT_FINITE = "nan|huge|infinite"

EXCUSES = [
    Excuse("NaN propagates", f"{_EXTREMES} {_SIGNS}", "nan", _ours_is_nan),
    Excuse("NaN propagates", f"{_AVERAGES} {_DETERMINANTS} lrn crf", _NOT_FINITE, _ours_is_nan),
    Excuse("NaN propagates", _CHOICES, "nan"),
    Excuse("needless NaN", f"{_WINDOWS} {_ROOTS} ctc_loss", _NOT_FINITE, _theirs_is_nan),
    Excuse("needless NaN", _AT_INFINITY, "infinite", _theirs_is_nan),
    Excuse("needless NaN", _AT_ZERO, ".*", _theirs_is_nan),
    Excuse("no slope", "complex/(angle|log)", "zeros", lambda result: np.isinf(result.expected)),
    Excuse("FTRL has overflowed", "FtrlOptimizer", "huge|infinite", _is_degenerate),
    Excuse("integer overflow", "integer/(floor)?div", "huge|infinite"),
    Excuse("tiny selu", "selu", "huge", _named("dx0", "ddx0")),
    Excuse("sign of a determinant", "slogdet", "infinite|nan", _named("y0")),
    Excuse("norm of one number", "reduce_euclidean_norm", ".*", lambda result: result.expected < 0),
    Excuse("ties in 3D pooling", "max_pool3d", "zeros|masked|huge|infinite", _named("dx0")),
    Excuse("second gradient of labels", "softmax_.*_with_logits_v2", ".*", _named("ddx0")),
    Excuse("uninitialised memory", "(separable|depthwise)_conv2d", "empty", lambda r: r.mine == 0),
]


def excuses_for(trial):
    def covers(excuse):
        patterns = (f"(.*[/.])?{pattern}" for pattern in excuse.problems.split())
        return any(re.fullmatch(pattern, trial.problem) for pattern in patterns)

    return [e for e in EXCUSES if re.fullmatch(e.flavours, trial.flavour) and covers(e)]
