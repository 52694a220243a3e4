"""The distributions of tf.contrib that have vectors for events, or are built of others."""

from __future__ import annotations

from typing import Any

import numpy as np

from suiro._src.distributions.distribution import (
    FULLY_REPARAMETERIZED,
    NOT_REPARAMETERIZED,
    Distribution,
    RegisterKL,
    kl_divergence,
)
from suiro._src.distributions.scalar_distributions import Categorical, Normal, _Continuous
from suiro._src.framework import convert_to_tensor, dtypes
from suiro._src.ops import (
    array_ops,
    cast_ops,
    diag_ops,
    indexing_ops,
    linalg_ops,
    math_ops,
    matmul_ops,
    nn_ops,
    random_ops,
    reduction_ops,
    unary_ops,
)


class _Vectors(Distribution):
    """Has the batch shape and, along the last axis, the event shape of the tensor `_model`."""

    _model: Any

    def _batch_shape(self) -> Any:
        return self._model.shape[:-1]

    def _batch_shape_tensor(self) -> Any:
        return array_ops.shape(self._model)[:-1]

    def _event_shape(self) -> Any:
        return self._model.shape[-1:]

    def _event_shape_tensor(self) -> Any:
        return array_ops.shape(self._model)[-1:]


def _solve(lower: Any, right: Any) -> Any:
    """`lower`'s inverse times `right`, with their batches broadcast."""
    zeros = array_ops.zeros_like(lower[..., :1, :1]) + array_ops.zeros_like(right[..., :1, :1])
    return linalg_ops.matrix_triangular_solve(lower + zeros, right + zeros)


class MultivariateNormalTriL(_Vectors, _Continuous):
    """The Gaussian whose covariance is the lower triangle of `scale_tril` times its transpose."""

    def __init__(
        self,
        loc: Any = None,
        scale_tril: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalTriL",
    ) -> None:
        if loc is None and scale_tril is None:
            raise ValueError("give loc or a matrix, for the size of an event")
        if scale_tril is None:
            loc = convert_to_tensor(loc)
            scale_tril = diag_ops.eye(array_ops.shape(loc)[-1], dtype=loc.dtype.base_dtype)
        given = {"scale_tril": scale_tril, "loc": 0.0 if loc is None else loc}
        scale, self.loc = self._start(validate_args, allow_nan_stats, name, **given)
        self._lower = diag_ops.matrix_band_part(scale, -1, 0)
        diagonal = self._positive(
            unary_ops.abs(diag_ops.matrix_diag_part(scale)), "the diagonal's size"
        )
        self._model = self.loc + array_ops.zeros_like(diagonal)
        self._log_scale = reduction_ops.reduce_sum(
            unary_ops.log(diagonal) + array_ops.zeros_like(self._model), -1
        )
        self._standard = Normal(array_ops.zeros_like(self._model), array_ops.ones([], self.dtype))

    def _sample_n(self, n: Any, seed: int | None) -> Any:
        draws = self._standard._sample_n(n, seed)
        return self._model + reduction_ops.reduce_sum(self._lower * draws[..., None, :], -1)

    def _log_prob(self, x: Any) -> Any:
        white = _solve(self._lower, (x - self._model)[..., None])[..., 0]
        return reduction_ops.reduce_sum(self._standard.log_prob(white), -1) - self._log_scale

    def _entropy(self) -> Any:
        return reduction_ops.reduce_sum(self._standard.entropy(), -1) + self._log_scale

    def _mean(self) -> Any:
        return self._model

    def _covariance(self) -> Any:
        product = matmul_ops.matmul(self._lower, self._lower, transpose_b=True)
        return product + array_ops.zeros_like(self._model)[..., None]

    def _variance(self) -> Any:
        return diag_ops.matrix_diag_part(self._covariance())

    _mode = _mean


class MultivariateNormalFullCovariance(MultivariateNormalTriL):
    """The Gaussian with a positive definite `covariance_matrix`."""

    def __init__(
        self,
        loc: Any = None,
        covariance_matrix: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalFullCovariance",
    ) -> None:
        lower = None if covariance_matrix is None else linalg_ops.cholesky(covariance_matrix)
        super().__init__(loc, lower, validate_args, allow_nan_stats, name)


@RegisterKL(MultivariateNormalTriL, MultivariateNormalTriL)
def _between_gaussians(a: Any, b: Any, name: str | None = None) -> Any:
    spread = reduction_ops.reduce_sum(unary_ops.square(_solve(b._lower, a._lower)), [-2, -1])
    return 0.5 * spread - b.log_prob(a.mean()) - a.entropy()


class _OfClasses(_Vectors):
    def _start(self, dtype: Any, kind: Any, logits: Any, probs: Any, *settings: Any) -> None:
        validate_args, allow_nan_stats, name = settings
        self._classes = Categorical(logits, probs, validate_args=validate_args)
        self._model = self.logits = self._classes.logits
        self.probs, self.event_size = self._classes.probs, self._classes.event_size
        dtype = dtype or self.logits.dtype.base_dtype
        super().__init__(dtype, kind, validate_args, allow_nan_stats, name=name)


class OneHotCategorical(_OfClasses):
    """A vector with a one for the class that is drawn, and zeros for the others."""

    def __init__(
        self,
        logits: Any = None,
        probs: Any = None,
        dtype: Any = dtypes.int32,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "OneHotCategorical",
    ) -> None:
        self._start(dtype, NOT_REPARAMETERIZED, logits, probs, validate_args, allow_nan_stats, name)

    def _sample_n(self, n: Any, seed: int | None) -> Any:
        return array_ops.one_hot(
            self._classes._sample_n(n, seed), self.event_size, dtype=self.dtype
        )

    def _log_prob(self, x: Any) -> Any:
        logs = nn_ops.log_softmax(self.logits)
        return reduction_ops.reduce_sum(
            indexing_ops.where_v2(math_ops.equal(x, 0), array_ops.zeros([], logs.dtype), logs), -1
        )

    def _entropy(self) -> Any:
        return self._classes.entropy()

    def _mode(self) -> Any:
        return array_ops.one_hot(self._classes.mode(), self.event_size, dtype=self.dtype)

    def _variance(self) -> Any:
        return self.probs * (1 - self.probs)

    def _covariance(self) -> Any:
        products = self.probs[..., None] * self.probs[..., None, :]
        return diag_ops.matrix_set_diag(-products, self._variance())


@RegisterKL(OneHotCategorical, OneHotCategorical)
def _between_one_hots(a: Any, b: Any, name: str | None = None) -> Any:
    return kl_divergence(a._classes, b._classes)


class ExpRelaxedOneHotCategorical(_OfClasses):
    """The logarithm of a Gumbel-softmax draw (Maddison et al., 2016), which has gradients."""

    def __init__(
        self,
        temperature: Any,
        logits: Any = None,
        probs: Any = None,
        dtype: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str | None = None,
    ) -> None:
        self._start(
            dtype, FULLY_REPARAMETERIZED, logits, probs, validate_args, allow_nan_stats, name
        )
        given = convert_to_tensor(temperature, self.dtype)
        self.temperature = self._valid(given, lambda t: t > 0, "temperature must be positive")

    def _sample_n(self, n: Any, seed: int | None) -> Any:
        shape = array_ops.concat([[n], array_ops.shape(self.logits)], 0)
        tiny = np.finfo(self.dtype.as_numpy_dtype).tiny
        gumbel = -unary_ops.log(
            -unary_ops.log(random_ops.random_uniform(shape, tiny, 1, self.dtype, seed))
        )
        return nn_ops.log_softmax((self.logits + gumbel) / self.temperature[..., None])

    def _log_prob(self, x: Any) -> Any:
        count = cast_ops.cast(self.event_size, self.dtype)
        scores = nn_ops.log_softmax(self.logits - x * self.temperature[..., None])
        return (
            unary_ops.lgamma(count)
            + (count - 1) * unary_ops.log(self.temperature)
            + reduction_ops.reduce_sum(scores, -1)
        )


class RelaxedOneHotCategorical(ExpRelaxedOneHotCategorical):
    """A Gumbel-softmax draw: shares that approach a one-hot vector as `temperature` falls."""

    def _sample_n(self, n: Any, seed: int | None) -> Any:
        return unary_ops.exp(super()._sample_n(n, seed))

    def _log_prob(self, x: Any) -> Any:
        return super()._log_prob(unary_ops.log(x)) - reduction_ops.reduce_sum(unary_ops.log(x), -1)


class Independent(Distribution):
    """Takes the last axes of a batch, by default all but the first, as one event."""

    def __init__(
        self,
        distribution: Any,
        reinterpreted_batch_ndims: int | None = None,
        validate_args: bool = False,
        name: str | None = None,
    ) -> None:
        rank, count = distribution.batch_shape.ndims, reinterpreted_batch_ndims
        if rank is None or not 0 <= (count or 0) <= rank:
            raise ValueError(f"cannot take {count} axes from a batch of {distribution.batch_shape}")
        self.distribution = distribution
        self.reinterpreted_batch_ndims = max(0, rank - 1) if count is None else count
        self._kept = rank - self.reinterpreted_batch_ndims
        kind, allows_nan = distribution.reparameterization_type, distribution.allow_nan_stats
        super().__init__(distribution.dtype, kind, validate_args, allows_nan, name=name)

    def _summed(self, value: Any) -> Any:
        return reduction_ops.reduce_sum(value, list(range(-self.reinterpreted_batch_ndims, 0)))

    def _batch_shape(self) -> Any:
        return self.distribution.batch_shape[: self._kept]

    def _batch_shape_tensor(self) -> Any:
        return self.distribution.batch_shape_tensor()[: self._kept]

    def _event_shape(self) -> Any:
        inner = self.distribution
        return inner.batch_shape[self._kept :].concatenate(inner.event_shape)

    def _event_shape_tensor(self) -> Any:
        inner = self.distribution
        return array_ops.concat(
            [inner.batch_shape_tensor()[self._kept :], inner.event_shape_tensor()], 0
        )

    def _sample_n(self, n: Any, seed: int | None) -> Any:
        return self.distribution.sample(n, seed)

    def _log_prob(self, x: Any) -> Any:
        return self._summed(self.distribution.log_prob(x))

    def _entropy(self) -> Any:
        return self._summed(self.distribution.entropy())

    def _mean(self) -> Any:
        return self.distribution.mean()

    def _variance(self) -> Any:
        return self.distribution.variance()

    def _mode(self) -> Any:
        return self.distribution.mode()


@RegisterKL(Independent, Independent)
def _between_products(a: Any, b: Any, name: str | None = None) -> Any:
    a.event_shape.assert_is_compatible_with(b.event_shape)
    return a._summed(kl_divergence(a.distribution, b.distribution))


class MixtureSameFamily(Distribution):
    """Draws a class, and then from that member of the last axis of a batch of components."""

    def __init__(
        self,
        mixture_distribution: Any,
        components_distribution: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MixtureSameFamily",
    ) -> None:
        self.mixture_distribution = mixture_distribution
        self.components_distribution = parts = components_distribution
        parts.batch_shape[-1:].assert_is_compatible_with(mixture_distribution.logits.shape[-1:])
        self._axis = -1 - len(parts.event_shape)
        super().__init__(
            parts.dtype, NOT_REPARAMETERIZED, validate_args, allow_nan_stats, name=name
        )

    def _batch_shape(self) -> Any:
        return self.components_distribution.batch_shape[:-1]

    def _batch_shape_tensor(self) -> Any:
        return self.components_distribution.batch_shape_tensor()[:-1]

    def _event_shape(self) -> Any:
        return self.components_distribution.event_shape

    def _event_shape_tensor(self) -> Any:
        return self.components_distribution.event_shape_tensor()

    def _mixed(self, shares: Any, values: Any) -> Any:
        return reduction_ops.reduce_sum(
            shares[(..., *[None] * (-1 - self._axis))] * values, self._axis
        )

    def _sample_n(self, n: Any, seed: int | None) -> Any:
        draws = self.components_distribution.sample(n, seed)
        logits = self.mixture_distribution.logits
        batch = array_ops.zeros(self.components_distribution.batch_shape_tensor(), logits.dtype)
        chosen = Categorical(logits + batch).sample(n, seed)
        return self._mixed(
            array_ops.one_hot(chosen, array_ops.shape(logits)[-1], dtype=self.dtype), draws
        )

    def _log_mixed(self, logarithm: Any, x: Any) -> Any:
        each = logarithm(array_ops.expand_dims(x, self._axis))
        return reduction_ops.reduce_logsumexp(
            each + nn_ops.log_softmax(self.mixture_distribution.logits), -1
        )

    def _log_prob(self, x: Any) -> Any:
        return self._log_mixed(self.components_distribution.log_prob, x)

    def _log_cdf(self, x: Any) -> Any:
        return self._log_mixed(self.components_distribution.log_cdf, x)

    def _log_survival_function(self, x: Any) -> Any:
        return self._log_mixed(self.components_distribution.log_survival_function, x)

    def _cdf(self, x: Any) -> Any:
        return unary_ops.exp(self._log_cdf(x))

    def _survival_function(self, x: Any) -> Any:
        return unary_ops.exp(self._log_survival_function(x))

    def _mean(self) -> Any:
        return self._mixed(self.mixture_distribution.probs, self.components_distribution.mean())

    def _variance(self) -> Any:
        parts = self.components_distribution
        apart = math_ops.squared_difference(
            parts.mean(), array_ops.expand_dims(self._mean(), self._axis)
        )
        return self._mixed(self.mixture_distribution.probs, parts.variance() + apart)
