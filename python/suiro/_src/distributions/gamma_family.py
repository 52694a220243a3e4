"""The distributions that are built on gamma draws."""

from __future__ import annotations

import hashlib
import math
from typing import Any

import numpy as np

from suiro._src.distributions.distribution import RegisterKL
from suiro._src.distributions.scalar_distributions import _Continuous
from suiro._src.framework import name_scope
from suiro._src.ops import (
    array_ops,
    basic_ops,
    diag_ops,
    indexing_ops,
    math_ops,
    random_gamma_ops,
    random_ops,
    reduction_ops,
    special_math_ops,
    unary_ops,
)


def lbeta(x: Any, name: str | None = None) -> Any:
    """The logarithm of the multivariate beta function, along the last axis."""
    with name_scope(name, "lbeta", [x]):
        return reduction_ops.reduce_sum(unary_ops.lgamma(x), -1) - unary_ops.lgamma(
            reduction_ops.reduce_sum(x, -1)
        )


def salted_seed(seed: int | None, salt: str) -> int | None:
    """The seed that TensorFlow gives the second random op of a sample."""
    if seed is None:
        return None
    digest = hashlib.md5(f"{seed}{salt}".encode(), usedforsecurity=False).digest()
    return int.from_bytes(digest[:4], "big") % 2**31


class _OfGammas(_Continuous):
    def _start_positive(self, *settings: Any, **given: Any) -> list[Any]:
        tensors = self._start(*settings, **given)
        return [self._positive(tensor, name) for name, tensor in zip(given, tensors)]

    def _mode_where(self, exists: Any, mode: Any) -> Any:
        return self._defined_where(exists, mode, "a mode needs concentrations above 1")


class Gamma(_OfGammas):
    """The distribution of positive numbers with shape `concentration` and inverse scale `rate`."""

    _elementwise_parameters = ("concentration", "rate")

    def __init__(
        self,
        concentration: Any,
        rate: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Gamma",
    ) -> None:
        self.concentration, self.rate = self._start_positive(
            validate_args, allow_nan_stats, name, concentration=concentration, rate=rate
        )

    def _sample_n(self, n: Any, seed: int | None) -> Any:
        return random_gamma_ops.random_gamma([n], self.concentration, self.rate, self.dtype, seed)

    def _log_prob(self, x: Any) -> Any:
        a, rate, x = self.concentration, self.rate, self._positive(x, "a sample")
        return math_ops.xlogy(a - 1, x) - rate * x + a * unary_ops.log(rate) - unary_ops.lgamma(a)

    def _cdf(self, x: Any) -> Any:
        return special_math_ops.igamma(self.concentration, self.rate * x)

    def _survival_function(self, x: Any) -> Any:
        return special_math_ops.igammac(self.concentration, self.rate * x)

    def _entropy(self) -> Any:
        a = self.concentration
        return a - unary_ops.log(self.rate) + unary_ops.lgamma(a) + (1 - a) * unary_ops.digamma(a)

    def _mean(self) -> Any:
        return self.concentration / self.rate

    def _variance(self) -> Any:
        return self._mean() / self.rate

    def _mode(self) -> Any:
        return self._mode_where(self.concentration > 1, (self.concentration - 1) / self.rate)


class Dirichlet(_OfGammas):
    """The distribution of vectors of shares, along the last axis of `concentration`."""

    def __init__(
        self,
        concentration: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Dirichlet",
    ) -> None:
        [self.concentration] = self._start_positive(
            validate_args, allow_nan_stats, name, concentration=concentration
        )
        self.total_concentration = reduction_ops.reduce_sum(self.concentration, -1)

    def _batch_shape(self) -> Any:
        return self.concentration.shape[:-1]

    def _batch_shape_tensor(self) -> Any:
        return array_ops.shape(self.concentration)[:-1]

    def _event_shape(self) -> Any:
        return self.concentration.shape[-1:]

    def _event_shape_tensor(self) -> Any:
        return array_ops.shape(self.concentration)[-1:]

    def _sample_n(self, n: Any, seed: int | None) -> Any:
        draws = random_gamma_ops.random_gamma([n], self.concentration, None, self.dtype, seed)
        return draws / reduction_ops.reduce_sum(draws, -1, True)

    def _log_prob(self, x: Any) -> Any:
        a, x = self.concentration, self._positive(x, "a sample")
        x = self._valid(x, _sums_to_one, "a sample's shares must sum to 1")
        return reduction_ops.reduce_sum(math_ops.xlogy(a - 1, x), -1) - lbeta(a)

    def _expected_logs(self) -> Any:
        return (
            unary_ops.digamma(self.concentration)
            - unary_ops.digamma(self.total_concentration)[..., None]
        )

    def _entropy(self) -> Any:
        a = self.concentration
        return lbeta(a) - reduction_ops.reduce_sum((a - 1) * self._expected_logs(), -1)

    def _mean(self) -> Any:
        return self.concentration / self.total_concentration[..., None]

    def _variance(self) -> Any:
        return self._mean() * (1 - self._mean()) / (1 + self.total_concentration[..., None])

    def _covariance(self) -> Any:
        scaled = self._mean() / (1 + self.total_concentration[..., None])
        return diag_ops.matrix_set_diag(
            -scaled[..., None] * self._mean()[..., None, :], self._variance()
        )

    def _mode(self) -> Any:
        excess = self.concentration - 1
        return self._mode_where(
            reduction_ops.reduce_all(excess > 0, -1, True),
            excess / reduction_ops.reduce_sum(excess, -1, True),
        )


class Beta(_OfGammas):
    """The distribution on (0, 1) whose mean is `concentration1` over the sum of the two."""

    _elementwise_parameters = ("concentration1", "concentration0")

    def __init__(
        self,
        concentration1: Any = None,
        concentration0: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Beta",
    ) -> None:
        both = self._start_positive(
            validate_args,
            allow_nan_stats,
            name,
            concentration1=concentration1,
            concentration0=concentration0,
        )
        self.concentration1, self.concentration0 = both
        self.total_concentration = math_ops.add(*both)
        self._pair = Dirichlet(
            array_ops.stack(list(map(self._spread, both)), -1), False, allow_nan_stats
        )

    def _sample_n(self, n: Any, seed: int | None) -> Any:
        ones, zeros = (
            random_gamma_ops.random_gamma(
                [n], self._spread(concentration), None, self.dtype, own_seed
            )
            for concentration, own_seed in (
                (self.concentration1, seed),
                (self.concentration0, salted_seed(seed, "beta")),
            )
        )
        return ones / (ones + zeros)

    def _cdf(self, x: Any) -> Any:
        return _betainc(self.concentration1, self.concentration0, x)

    def _survival_function(self, x: Any) -> Any:
        below = self._cdf(x)
        above = _betainc(self.concentration0, self.concentration1, 1 - x)
        return indexing_ops.where_v2(below < 0.5, 1 - below, above)

    def _log_prob(self, x: Any) -> Any:
        a, b = self.concentration1, self.concentration0
        x = self._valid(x, lambda x: (x > 0) & (x < 1), "a sample must lie between 0 and 1")
        powers = math_ops.xlogy(a - 1, x) + math_ops.multiply_no_nan(unary_ops.log1p(-x), b - 1)
        return powers - lbeta(self._pair.concentration)

    def _entropy(self) -> Any:
        return self._pair._entropy()

    def _mean(self) -> Any:
        return self._pair._mean()[..., 0]

    def _variance(self) -> Any:
        return self._pair._variance()[..., 0]

    def _mode(self) -> Any:
        return self._pair._mode()[..., 0]


class StudentT(_OfGammas):
    """Student's distribution with `df` degrees of freedom, stretched and then moved to `loc`."""

    _elementwise_parameters = ("df", "loc", "scale")

    def __init__(
        self,
        df: Any,
        loc: Any,
        scale: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "StudentT",
    ) -> None:
        df, self.loc, self.scale = self._start(
            validate_args, allow_nan_stats, name, df=df, loc=loc, scale=scale
        )
        self.df = self._positive(df, "df")

    def _sample_n(self, n: Any, seed: int | None) -> Any:
        half = self._spread(self.df) / 2
        normal = random_ops.random_normal(self._draw_shape(n), dtype=self.dtype, seed=seed)
        precision = random_gamma_ops.random_gamma(
            [n], half, half, self.dtype, salted_seed(seed, "student_t")
        )
        return normal * unary_ops.rsqrt(precision) * self.scale + self.loc

    def _log_normalizer(self) -> Any:
        gammas = unary_ops.lgamma(self.df / 2) - unary_ops.lgamma((self.df + 1) / 2)
        return (
            gammas + unary_ops.log(math.pi * self.df) / 2 + unary_ops.log(unary_ops.abs(self.scale))
        )

    def _reach(self, x: Any) -> Any:
        return unary_ops.square((x - self.loc) / self.scale) / self.df

    def _log_prob(self, x: Any) -> Any:
        return -(self.df + 1) / 2 * unary_ops.log1p(self._reach(x)) - self._log_normalizer()

    def _side(self, x: Any, is_tail: Any) -> Any:
        tail = _betainc(self.df / 2, 0.5, 1 / (1 + self._reach(x))) / 2
        return indexing_ops.where_v2(is_tail, tail, 1 - tail)

    def _cdf(self, x: Any) -> Any:
        return self._side(x, x < self.loc)

    def _survival_function(self, x: Any) -> Any:
        return self._side(x, x > self.loc)

    def _entropy(self) -> Any:
        power = (self.df + 1) / 2
        excess = power * (unary_ops.digamma(power) - unary_ops.digamma(self.df / 2))
        return self._spread(self._log_normalizer() + excess)

    def _mean(self) -> Any:
        return self._defined_where(self.df > 1, self._mode(), "a mean needs df above 1")

    def _variance(self) -> Any:
        is_finite = self.df > 2
        ratio = self.df / indexing_ops.where_v2(
            is_finite, self.df - 2, array_ops.ones_like(self.df)
        )
        finite = self._spread(unary_ops.square(self.scale) * ratio)
        variance = indexing_ops.where_v2(
            is_finite, finite, basic_ops.constant(math.inf, self.dtype)
        )
        return self._defined_where(self.df > 1, variance, "a variance needs df above 1")

    def _mode(self) -> Any:
        return self._spread(self.loc)


def _sums_to_one(x: Any) -> Any:
    slack = 20 * np.finfo(x.dtype.as_numpy_dtype).eps
    return unary_ops.abs(reduction_ops.reduce_sum(x, -1) - 1) < slack


def _betainc(a: Any, b: Any, x: Any) -> Any:
    """With its operands broadcast."""
    zeros = array_ops.zeros_like(a + b + x)
    return special_math_ops.betainc(a + zeros, b + zeros, x + zeros)


@RegisterKL(Gamma, Gamma)
def _between_gammas(p: Gamma, q: Gamma, name: str | None = None) -> Any:
    a, b, ratio = p.concentration, q.concentration, q.rate / p.rate
    shapes = (a - b) * unary_ops.digamma(a) + unary_ops.lgamma(b) - unary_ops.lgamma(a)
    return shapes + a * (ratio - 1) - b * unary_ops.log(ratio)


@RegisterKL(Dirichlet, Dirichlet)
def _between_shares(p: Dirichlet, q: Dirichlet, name: str | None = None) -> Any:
    a, b = p.concentration, q.concentration
    return reduction_ops.reduce_sum((a - b) * p._expected_logs(), -1) + lbeta(b) - lbeta(a)


@RegisterKL(Beta, Beta)
def _between_betas(p: Beta, q: Beta, name: str | None = None) -> Any:
    return _between_shares(p._pair, q._pair)
