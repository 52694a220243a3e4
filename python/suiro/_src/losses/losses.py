"""Weighted losses, which also join the LOSSES collection."""

from __future__ import annotations

from typing import Any

from suiro import _engine
from suiro._src.framework import (
    GraphKeys,
    add_to_collection,
    get_collection,
)
from suiro._src.ops import (
    basic_ops,
    math_ops,
)
from suiro._src.ops.arguments import either, required


class Reduction:
    """How the weighted losses become one number."""

    NONE = "none"
    SUM = "weighted_sum"
    MEAN = "weighted_mean"
    SUM_OVER_BATCH_SIZE = "weighted_sum_over_batch_size"
    SUM_BY_NONZERO_WEIGHTS = SUM_OVER_NONZERO_WEIGHTS = "weighted_sum_by_nonzero_weights"

    @classmethod
    def all(cls) -> tuple[str, ...]:
        """Every reduction, in the engine's order."""
        return cls.NONE, cls.SUM, cls.MEAN, cls.SUM_OVER_BATCH_SIZE, cls.SUM_BY_NONZERO_WEIGHTS

    @classmethod
    def validate(cls, key: str) -> None:
        """Raises ValueError unless `key` is a reduction."""
        if key not in cls.all():
            raise ValueError(f"reduction is {key!r}; it must be one of {', '.join(cls.all())}")


_LOSSES = GraphKeys.LOSSES
_USUAL = Reduction.SUM_BY_NONZERO_WEIGHTS


def add_loss(loss: Any, loss_collection: str | None = _LOSSES) -> None:
    """Adds a loss to a collection."""
    if loss_collection:
        add_to_collection(loss_collection, loss)


def get_losses(scope: str | None = None, loss_collection: str = _LOSSES) -> list[Any]:
    """The losses in a collection."""
    return get_collection(loss_collection, scope)


def get_regularization_losses(scope: str | None = None) -> list[Any]:
    """The losses that regularizers made."""
    return get_collection(GraphKeys.REGULARIZATION_LOSSES, scope)


def get_regularization_loss(
    scope: str | None = None, name: str = "total_regularization_loss"
) -> Any:
    """The sum of the losses that regularizers made."""
    losses = get_regularization_losses(scope)
    return math_ops.add_n(losses, name=name) if losses else basic_ops.constant(0.0)


def get_total_loss(
    add_regularization_losses: bool = True, name: str = "total_loss", scope: str | None = None
) -> Any:
    """The sum of all losses."""
    penalties = get_regularization_losses(scope) if add_regularization_losses else []
    return math_ops.add_n(get_losses(scope) + penalties, name=name)


def _weighted(
    build: Any,
    arguments: tuple[Any, ...],
    weights: Any,
    scope: Any,
    collection: Any,
    reduction: str,
) -> Any:
    Reduction.validate(reduction)
    options = _engine.Losses.Options(weights, Reduction.all().index(reduction))
    loss = build(*arguments, options, scope)
    add_loss(loss, collection)
    return loss


def compute_weighted_loss(
    losses: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _USUAL,
) -> Any:
    """`losses * weights`, reduced. By default it is the mean over the weights that are not zero."""
    build, given = _engine.Losses.compute_weighted_loss, (losses,)
    return _weighted(build, given, weights, scope, loss_collection, reduction)


def absolute_difference(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _USUAL,
) -> Any:
    """The absolute error."""
    build, given = _engine.Losses.absolute_difference, (labels, predictions)
    return _weighted(build, given, weights, scope, loss_collection, reduction)


def mean_squared_error(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _USUAL,
) -> Any:
    """The squared error."""
    build, given = _engine.Losses.mean_squared_error, (labels, predictions)
    return _weighted(build, given, weights, scope, loss_collection, reduction)


def cosine_distance(
    labels: Any,
    predictions: Any,
    axis: int | None = None,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _USUAL,
    dim: int | None = None,
) -> Any:
    """One minus the dot product of unit vectors along `axis`."""
    build, given = (
        _engine.Losses.cosine_distance,
        (labels, predictions, required("axis", either(axis=axis, dim=dim))),
    )
    return _weighted(build, given, weights, scope, loss_collection, reduction)


def hinge_loss(
    labels: Any,
    logits: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _USUAL,
) -> Any:
    """The shortfall from a margin of one, for labels of 0 and 1."""
    build, given = _engine.Losses.hinge_loss, (labels, logits)
    return _weighted(build, given, weights, scope, loss_collection, reduction)


def huber_loss(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    delta: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _USUAL,
) -> Any:
    """Half the squared error up to `delta`, and linear beyond."""
    build, given = _engine.Losses.huber_loss, (labels, predictions, delta)
    return _weighted(build, given, weights, scope, loss_collection, reduction)


def log_loss(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    epsilon: float = 1e-7,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _USUAL,
) -> Any:
    """The cross-entropy of probabilities."""
    build, given = _engine.Losses.log_loss, (labels, predictions, epsilon)
    return _weighted(build, given, weights, scope, loss_collection, reduction)


def sigmoid_cross_entropy(
    multi_class_labels: Any,
    logits: Any,
    weights: Any = 1.0,
    label_smoothing: float = 0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _USUAL,
) -> Any:
    """The cross-entropy of independent labels, which smoothing moves towards a half."""
    build, given = (
        _engine.Losses.sigmoid_cross_entropy,
        (multi_class_labels, logits, label_smoothing),
    )
    return _weighted(build, given, weights, scope, loss_collection, reduction)


def softmax_cross_entropy(
    onehot_labels: Any,
    logits: Any,
    weights: Any = 1.0,
    label_smoothing: float = 0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _USUAL,
) -> Any:
    """The cross-entropy of distributions, which smoothing moves towards the uniform one."""
    build, given = _engine.Losses.softmax_cross_entropy, (onehot_labels, logits, label_smoothing)
    return _weighted(build, given, weights, scope, loss_collection, reduction)


def sparse_softmax_cross_entropy(
    labels: Any,
    logits: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _USUAL,
) -> Any:
    """The cross-entropy of class numbers."""
    build, given = _engine.Losses.sparse_softmax_cross_entropy, (labels, logits)
    return _weighted(build, given, weights, scope, loss_collection, reduction)


def mean_pairwise_squared_error(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
) -> Any:
    """The squared error in the differences within each example, summed over examples."""
    loss = _engine.Losses.mean_pairwise_squared_error(labels, predictions, weights, scope)
    add_loss(loss, loss_collection)
    return loss
