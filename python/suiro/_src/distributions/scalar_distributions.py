"""The common probability distributions."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from suiro._src.distributions.distribution import (
    FULLY_REPARAMETERIZED,
    NOT_REPARAMETERIZED,
    Distribution,
    RegisterKL,
)
from suiro._src.distributions.normal_tails import LOG_SQRT_TAU, log_ndtr, ndtr, ndtri
from suiro._src.framework import control_dependencies, convert_to_tensor, dtypes, is_tensor
from suiro._src.ops import (
    array_ops,
    basic_ops,
    cast_ops,
    check_ops,
    clip_ops,
    diag_ops,
    indexing_ops,
    math_ops,
    nn_ops,
    random_ops,
    reduction_ops,
    unary_ops,
)
from suiro._src.ops.debug_ops import Assert


class _Continuous(Distribution):
    def _start(
        self, validate_args: bool, allow_nan_stats: bool, name: str, **given: Any
    ) -> list[Any]:
        """Initialises the base, and gives the parameters as tensors of one type."""
        first = next(iter(given.values()))
        is_typed = isinstance(first, (np.ndarray, np.generic)) and first.dtype.kind == "f"
        dtype = check_ops.assert_same_float_dtype(
            [each for each in given.values() if is_tensor(each)]
            or [convert_to_tensor(first, preferred_dtype=None if is_typed else dtypes.float32)]
        )
        tensors = [convert_to_tensor(each, dtype) for each in given.values()]
        Distribution.__init__(
            self, dtype, FULLY_REPARAMETERIZED, validate_args, allow_nan_stats, given, tensors, name
        )
        return tensors

    def _positive(self, value: Any, name: str) -> Any:
        return self._valid(value, lambda x: x > 0, f"{name} must be positive")

    def _defined_where(self, exists: Any, statistic: Any, otherwise: str) -> Any:
        if self.allow_nan_stats:
            return indexing_ops.where_v2(
                exists, statistic, basic_ops.constant(math.nan, self.dtype)
            )
        with control_dependencies([Assert(reduction_ops.reduce_all(exists), [otherwise])]):
            return basic_ops.identity(statistic)

    def _spread(self, value: Any) -> Any:
        return value + array_ops.zeros_like(sum(self._parents))

    def _draw_shape(self, n: Any) -> Any:
        return array_ops.concat([[n], self.batch_shape_tensor()], 0)

    def _uniform(self, n: Any, seed: int | None) -> Any:
        return random_ops.random_uniform(self._draw_shape(n), dtype=self.dtype, seed=seed)


class _Symmetric(_Continuous):
    """Each tail comes from the lower tail of the standard form, so that neither loses digits."""

    loc: Any
    scale: Any
    _standard_cdf: Any
    _standard_log_cdf: Any

    def _cdf(self, x: Any) -> Any:
        return self._standard_cdf((x - self.loc) / self.scale)

    def _log_cdf(self, x: Any) -> Any:
        return self._standard_log_cdf((x - self.loc) / self.scale)

    def _survival_function(self, x: Any) -> Any:
        return self._standard_cdf((self.loc - x) / self.scale)

    def _log_survival_function(self, x: Any) -> Any:
        return self._standard_log_cdf((self.loc - x) / self.scale)


class Normal(_Symmetric):
    """The Gaussian with mean `loc` and deviation `scale`."""

    _elementwise_parameters = ("loc", "scale")

    def __init__(
        self,
        loc: Any,
        scale: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Normal",
    ) -> None:
        self.loc, scale = self._start(validate_args, allow_nan_stats, name, loc=loc, scale=scale)
        self.scale = self._positive(scale, "scale")

    def _sample_n(self, n: Any, seed: int | None) -> Any:
        return (
            random_ops.random_normal(self._draw_shape(n), dtype=self.dtype, seed=seed) * self.scale
            + self.loc
        )

    def _log_prob(self, x: Any) -> Any:
        return -0.5 * unary_ops.square((x - self.loc) / self.scale) - (
            LOG_SQRT_TAU + unary_ops.log(self.scale)
        )

    _standard_cdf = staticmethod(ndtr)
    _standard_log_cdf = staticmethod(log_ndtr)

    def _quantile(self, p: Any) -> Any:
        return self.loc + self.scale * ndtri(p)

    def _entropy(self) -> Any:
        return self._spread(0.5 + LOG_SQRT_TAU + unary_ops.log(self.scale))

    def _mean(self) -> Any:
        return self._spread(self.loc)

    def _stddev(self) -> Any:
        return self._spread(self.scale)

    def _variance(self) -> Any:
        return unary_ops.square(self._stddev())

    _mode = _mean


class Laplace(_Symmetric):
    """The two-sided exponential distribution around `loc`."""

    _elementwise_parameters = ("loc", "scale")

    def __init__(
        self,
        loc: Any,
        scale: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Laplace",
    ) -> None:
        self.loc, scale = self._start(validate_args, allow_nan_stats, name, loc=loc, scale=scale)
        self.scale = self._positive(scale, "scale")

    def _sample_n(self, n: Any, seed: int | None) -> Any:
        # A draw of exactly -1 would give an infinity.
        signed = math_ops.maximum(2 * self._uniform(n, seed) - 1, -1 + 2.0**-24)
        return self.loc - self.scale * unary_ops.sign(signed) * unary_ops.log1p(
            -unary_ops.abs(signed)
        )

    def _log_prob(self, x: Any) -> Any:
        return -unary_ops.abs(x - self.loc) / self.scale - unary_ops.log(2 * self.scale)

    def _standard_cdf(self, z: Any) -> Any:
        return unary_ops.exp(self._standard_log_cdf(z))

    def _standard_log_cdf(self, z: Any) -> Any:
        return indexing_ops.where_v2(
            z < 0, z - math.log(2), unary_ops.log1p(-0.5 * unary_ops.exp(-math_ops.maximum(z, 0)))
        )

    def _entropy(self) -> Any:
        return self._spread(1 + unary_ops.log(2 * self.scale))

    def _mean(self) -> Any:
        return self._spread(self.loc)

    def _variance(self) -> Any:
        return self._spread(2 * unary_ops.square(self.scale))

    _mode = _mean


class Uniform(_Continuous):
    """The uniform distribution on [low, high)."""

    _elementwise_parameters = ("low", "high")

    def __init__(
        self,
        low: Any = 0.0,
        high: Any = 1.0,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Uniform",
    ) -> None:
        low, self.high = self._start(validate_args, allow_nan_stats, name, low=low, high=high)
        self.low = self._valid(low, lambda x: x < self.high, "low must be less than high")

    def range(self, name: str = "range") -> Any:
        """high - low."""
        return math_ops.subtract(self.high, self.low, name)

    def _sample_n(self, n: Any, seed: int | None) -> Any:
        return self.low + self.range() * self._uniform(n, seed)

    def _prob(self, x: Any) -> Any:
        density = cast_ops.cast((x >= self.low) & (x < self.high), self.dtype) / self.range()
        return indexing_ops.where_v2(unary_ops.is_nan(x), x, density)

    def _cdf(self, x: Any) -> Any:
        return clip_ops.clip_by_value((x - self.low) / self.range(), 0, 1)

    def _entropy(self) -> Any:
        return unary_ops.log(self.range())

    def _mean(self) -> Any:
        return (self.low + self.high) / 2

    def _variance(self) -> Any:
        return unary_ops.square(self.range()) / 12


class Exponential(_Continuous):
    """The waiting time for events at `rate`."""

    _elementwise_parameters = ("rate",)

    def __init__(
        self,
        rate: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Exponential",
    ) -> None:
        self.rate = self._positive(
            self._start(validate_args, allow_nan_stats, name, rate=rate)[0], "rate"
        )

    def _sample_n(self, n: Any, seed: int | None) -> Any:
        return -unary_ops.log(math_ops.maximum(self._uniform(n, seed), 1e-38)) / self.rate

    def _log_prob(self, x: Any) -> Any:
        return unary_ops.log(self.rate) - self.rate * self._positive(x, "a sample")

    def _cdf(self, x: Any) -> Any:
        return -unary_ops.expm1(-self.rate * x)

    def _survival_function(self, x: Any) -> Any:
        return unary_ops.exp(-self.rate * x)

    def _log_survival_function(self, x: Any) -> Any:
        return -self.rate * x

    def _entropy(self) -> Any:
        return 1 - unary_ops.log(self.rate)

    def _mean(self) -> Any:
        return 1 / self.rate

    def _variance(self) -> Any:
        return 1 / unary_ops.square(self.rate)

    def _mode(self) -> Any:
        """As of a Gamma of concentration 1, to which TensorFlow gives none."""
        nothing = self._spread(math.nan)
        return self._defined_where(False, nothing, "a mode needs a concentration above 1")

    @property
    def concentration(self) -> Any:
        return array_ops.ones([], self.dtype)


class MultivariateNormalDiag(_Continuous):
    """Independent Gaussians along the last axis, taken as one event."""

    def __init__(
        self,
        loc: Any = None,
        scale_diag: Any = None,
        scale_identity_multiplier: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalDiag",
    ) -> None:
        if loc is None and scale_diag is None:
            raise ValueError("give loc or scale_diag, for the size of an event")
        if scale_identity_multiplier is not None:
            extra = array_ops.expand_dims(scale_identity_multiplier, -1)
            scale_diag = extra if scale_diag is None else scale_diag + extra
        settings = validate_args, allow_nan_stats, name
        if loc is None:
            scale, self.loc = self._start(*settings, scale=scale_diag, loc=0.0)
        else:
            given = 1.0 if scale_diag is None else scale_diag
            self.loc, scale = self._start(*settings, loc=loc, scale=given)
        self._each = Normal(self.loc, unary_ops.abs(scale), validate_args)

    def _batch_shape(self) -> Any:
        return self._each.batch_shape[:-1]

    def _batch_shape_tensor(self) -> Any:
        return self._each.batch_shape_tensor()[:-1]

    def _event_shape(self) -> Any:
        return self._each.batch_shape[-1:]

    def _event_shape_tensor(self) -> Any:
        return self._each.batch_shape_tensor()[-1:]

    def _sample_n(self, n: Any, seed: int | None) -> Any:
        return self._each._sample_n(n, seed)

    def _log_prob(self, x: Any) -> Any:
        return reduction_ops.reduce_sum(self._each.log_prob(x), -1)

    def _entropy(self) -> Any:
        return reduction_ops.reduce_sum(self._each.entropy(), -1)

    def _mean(self) -> Any:
        return self._each.mean()

    def _variance(self) -> Any:
        return self._each.variance()

    def _covariance(self) -> Any:
        return diag_ops.matrix_diag(self._variance())

    _mode = _mean


class _Discrete(Distribution):
    _from_logits: Any
    _from_probs: Any

    def __init__(
        self,
        logits: Any = None,
        probs: Any = None,
        dtype: Any = dtypes.int32,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str | None = None,
    ) -> None:
        if (logits is None) == (probs is None):
            raise ValueError("give exactly one of logits and probs")
        given = convert_to_tensor(probs if logits is None else logits)
        parameters = {"logits": logits, "probs": probs, "dtype": dtype}
        super().__init__(
            dtype, NOT_REPARAMETERIZED, validate_args, allow_nan_stats, parameters, [given], name
        )
        if logits is None:
            self.probs = self._valid(
                given, lambda p: (p >= 0) & (p <= 1), "probs must be in [0, 1]"
            )
            self.logits = self._from_probs(self.probs)
        else:
            self.logits, self.probs = given, self._from_logits(given)


class Bernoulli(_Discrete):
    """One with probability `probs`, or `sigmoid(logits)`, and otherwise zero."""

    _elementwise_parameters = ("logits",)

    _from_logits = staticmethod(unary_ops.sigmoid)

    def _from_probs(self, probs: Any) -> Any:
        return unary_ops.log(probs) - unary_ops.log1p(-probs)

    def _sample_n(self, n: Any, seed: int | None) -> Any:
        shape = array_ops.concat([[n], self.batch_shape_tensor()], 0)
        return cast_ops.cast(
            random_ops.random_uniform(shape, dtype=self.probs.dtype, seed=seed) < self.probs,
            self.dtype,
        )

    def _log_prob(self, x: Any) -> Any:
        x = cast_ops.cast(x, self.logits.dtype)
        x = self._valid(x, lambda x: math_ops.equal(x * x, x), "an event must be 0 or 1")
        labels, logits = (
            x + array_ops.zeros_like(self.logits),
            self.logits + array_ops.zeros_like(x),
        )
        return -nn_ops.sigmoid_cross_entropy_with_logits(labels=labels, logits=logits)

    def _entropy(self) -> Any:
        return nn_ops.softplus(-self.logits) + self.logits * (1 - self.probs)

    def _mean(self) -> Any:
        return basic_ops.identity(self.probs)

    def _variance(self) -> Any:
        return self.probs * (1 - self.probs)

    def _mode(self) -> Any:
        return cast_ops.cast(self.probs > 0.5, self.dtype)


class Categorical(_Discrete):
    """A class number, with `probs`, or `softmax(logits)`, along the last axis."""

    _from_logits = staticmethod(nn_ops.softmax)
    _from_probs = staticmethod(unary_ops.log)

    @property
    def event_size(self) -> Any:
        return array_ops.shape(self.logits)[-1]

    def _batch_shape(self) -> Any:
        return self.logits.shape[:-1]

    def _batch_shape_tensor(self) -> Any:
        return array_ops.shape(self.logits)[:-1]

    def _sample_n(self, n: Any, seed: int | None) -> Any:
        draws = random_ops.multinomial(
            array_ops.reshape(self.logits, [-1, self.event_size]), n, seed
        )
        shape = array_ops.concat([[n], self.batch_shape_tensor()], 0)
        return cast_ops.cast(array_ops.reshape(array_ops.transpose(draws), shape), self.dtype)

    def _log_prob(self, x: Any) -> Any:
        labels = cast_ops.to_int32(x) + array_ops.zeros_like(self.logits[..., 0], dtypes.int32)
        logits = self.logits + array_ops.zeros_like(labels, self.logits.dtype)[..., None]
        return -nn_ops.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits)

    def _cdf(self, x: Any) -> Any:
        """As in TensorFlow, the chance of a class below `x`, which leaves out `x` itself."""
        is_below = indexing_ops.sequence_mask(x, self.event_size, self.probs.dtype)
        return reduction_ops.reduce_sum(is_below * self.probs, -1)

    def _entropy(self) -> Any:
        return -reduction_ops.reduce_sum(nn_ops.log_softmax(self.logits) * self.probs, -1)

    def _mode(self) -> Any:
        return cast_ops.cast(reduction_ops.argmax(self.logits, -1), self.dtype)


@RegisterKL(Normal, Normal)
def _between_normals(a: Normal, b: Normal, name: str | None = None) -> Any:
    ratio = unary_ops.square(a.scale / b.scale)
    return 0.5 * (unary_ops.square((a.loc - b.loc) / b.scale) + ratio - 1 - unary_ops.log(ratio))


@RegisterKL(MultivariateNormalDiag, MultivariateNormalDiag)
def _between_vectors(a: Any, b: Any, name: str | None = None) -> Any:
    return reduction_ops.reduce_sum(_between_normals(a._each, b._each), -1)


@RegisterKL(Exponential, Exponential)
def _between_waits(a: Exponential, b: Exponential, name: str | None = None) -> Any:
    ratio = b.rate / a.rate
    return ratio - 1 - unary_ops.log(ratio)


@RegisterKL(Bernoulli, Bernoulli)
def _between_coins(a: Bernoulli, b: Bernoulli, name: str | None = None) -> Any:
    softplus = nn_ops.softplus
    heads, tails = (softplus(sign * b.logits) - softplus(sign * a.logits) for sign in (-1, 1))
    return unary_ops.sigmoid(a.logits) * heads + unary_ops.sigmoid(-a.logits) * tails


@RegisterKL(Categorical, Categorical)
def _between_classes(a: Categorical, b: Categorical, name: str | None = None) -> Any:
    surprise = nn_ops.log_softmax(a.logits) - nn_ops.log_softmax(b.logits)
    return reduction_ops.reduce_sum(nn_ops.softmax(a.logits) * surprise, -1)
