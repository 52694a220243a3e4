"""The distributions of how often each class is drawn."""

from __future__ import annotations

from typing import Any

from suiro._src.distributions.distribution import NOT_REPARAMETERIZED
from suiro._src.distributions.gamma_family import lbeta, salted_seed
from suiro._src.distributions.scalar_distributions import Categorical
from suiro._src.distributions.vector_distributions import _Vectors
from suiro._src.framework import convert_to_tensor
from suiro._src.ops import (
    array_ops,
    cast_ops,
    diag_ops,
    indexing_ops,
    math_ops,
    nn_ops,
    random_gamma_ops,
    random_ops,
    reduction_ops,
    unary_ops,
)


class _OfCounts(_Vectors):
    """Subclasses give `_log_prob_of_order`, and may widen the covariance by `_spread`."""

    _spread: Any = 1.0

    def _start(self, total_count: Any, shares: Any, *settings: Any) -> None:
        validate_args, allow_nan_stats, parameters, name = settings
        super().__init__(
            shares.dtype, NOT_REPARAMETERIZED, validate_args, allow_nan_stats, parameters, [], name
        )
        self.total_count = self._valid(
            convert_to_tensor(total_count, shares.dtype),
            _is_count,
            "total_count must be a count",
        )
        self._total = self.total_count[..., None]
        self._model = self._shares = shares + array_ops.zeros_like(self._total)

    def _log_prob_of_order(self, counts: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define _log_prob_of_order")

    def _log_prob(self, counts: Any) -> Any:
        counts = self._valid(
            counts,
            lambda x: (
                _is_count(x) & math_ops.equal(reduction_ops.reduce_sum(x, -1, True), self._total)
            ),
            "the counts must be whole, and sum to total_count",
        )
        orders = unary_ops.lgamma(self.total_count + 1) - reduction_ops.reduce_sum(
            unary_ops.lgamma(counts + 1), -1
        )
        return orders + self._log_prob_of_order(counts)

    def _mean(self) -> Any:
        return self._total * self._shares

    def _variance(self) -> Any:
        return self._spread * self._mean() * (1 - self._shares)

    def _covariance(self) -> Any:
        products = (self._spread * self._mean())[..., None] * self._shares[..., None, :]
        return diag_ops.matrix_set_diag(-products, self._variance())

    def _tally(self, classes: Any) -> Any:
        """Counts the first `total_count` classes along the last axis."""
        counts = indexing_ops.sequence_mask(
            cast_ops.to_int32(self.total_count), self._most(), self.dtype
        )
        chosen = array_ops.one_hot(classes, array_ops.shape(self._shares)[-1], dtype=self.dtype)
        return reduction_ops.reduce_sum(chosen * counts[..., None], -2)

    def _most(self) -> Any:
        return cast_ops.to_int32(reduction_ops.reduce_max(self.total_count))


def _is_count(x: Any) -> Any:
    return (x >= 0) & math_ops.equal(x, unary_ops.floor(x))


class Multinomial(_OfCounts):
    """The counts of `total_count` draws from one Categorical."""

    def __init__(
        self,
        total_count: Any,
        logits: Any = None,
        probs: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Multinomial",
    ) -> None:
        each = Categorical(logits, probs, validate_args=validate_args)
        self.logits, self.probs = each.logits, each.probs
        parameters = {"total_count": total_count, "logits": logits, "probs": probs}
        self._start(total_count, self.probs, validate_args, allow_nan_stats, parameters, name)

    def _sample_n(self, n: Any, seed: int | None) -> Any:
        logits = self.logits + array_ops.zeros_like(self._shares)
        rows = array_ops.reshape(logits, [-1, array_ops.shape(logits)[-1]])
        draws = random_ops.multinomial(rows, n * self._most(), seed)
        draws = array_ops.transpose(
            array_ops.reshape(draws, [array_ops.shape(rows)[0], n, self._most()]), [1, 0, 2]
        )
        shape = array_ops.concat([[n], self.batch_shape_tensor(), [self._most()]], 0)
        return self._tally(array_ops.reshape(draws, shape))

    def _log_prob_of_order(self, counts: Any) -> Any:
        log_shares = nn_ops.log_softmax(self.logits)
        return reduction_ops.reduce_sum(math_ops.multiply_no_nan(log_shares, counts), -1)


class DirichletMultinomial(_OfCounts):
    """A Multinomial whose probabilities are drawn from a Dirichlet."""

    def __init__(
        self,
        total_count: Any,
        concentration: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "DirichletMultinomial",
    ) -> None:
        parameters = {"total_count": total_count, "concentration": concentration}
        self.validate_args = validate_args
        self.concentration = self._valid(
            convert_to_tensor(concentration), lambda x: x > 0, "concentration must be positive"
        )
        self.total_concentration = reduction_ops.reduce_sum(self.concentration, -1)
        whole = self.total_concentration[..., None]
        shares = self.concentration / whole
        self._start(total_count, shares, validate_args, allow_nan_stats, parameters, name)
        self._spread = (self._total + whole) / (1 + whole)

    def _sample_n(self, n: Any, seed: int | None) -> Any:
        concentration = self.concentration + array_ops.zeros_like(self._shares)
        logits = unary_ops.log(
            random_gamma_ops.random_gamma([n], concentration, None, self.dtype, seed)
        )
        rows = array_ops.reshape(logits, [-1, array_ops.shape(logits)[-1]])
        draws = random_ops.multinomial(
            rows, self._most(), salted_seed(seed, "dirichlet_multinomial")
        )
        return self._tally(
            array_ops.reshape(
                draws, array_ops.concat([array_ops.shape(logits)[:-1], [self._most()]], 0)
            )
        )

    def _log_prob_of_order(self, counts: Any) -> Any:
        return lbeta(self.concentration + counts) - lbeta(self.concentration)
