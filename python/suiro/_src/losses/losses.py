"""Weighted losses, which also join the LOSSES collection."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from suiro._src.framework import (
    GraphKeys,
    add_to_collection,
    control_dependencies,
    convert_to_tensor,
    dtypes,
    get_collection,
    name_scope,
)
from suiro._src.ops import (
    array_ops,
    basic_ops,
    cast_ops,
    indexing_ops,
    math_ops,
    nn_ops,
    range_ops,
    reduction_ops,
    unary_ops,
)
from suiro._src.ops.arguments import either, required
from suiro._src.ops.weights_broadcast_ops import (
    assert_broadcastable,
    broadcast_weights,
    remove_squeezable_dimensions,
    squeezed_to,
)


class Reduction:
    """How the weighted losses become one number."""

    NONE = "none"
    SUM = "weighted_sum"
    MEAN = "weighted_mean"
    SUM_OVER_BATCH_SIZE = "weighted_sum_over_batch_size"
    SUM_BY_NONZERO_WEIGHTS = SUM_OVER_NONZERO_WEIGHTS = "weighted_sum_by_nonzero_weights"

    @classmethod
    def all(cls) -> tuple[str, ...]:
        """Every reduction."""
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


def _count(losses: Any) -> Any:
    with name_scope("num_elements") as scope:
        return cast_ops.cast(array_ops.size(losses, name=scope), losses.dtype)


def _count_weighted(losses: Any, weights: Any, axes: Any = None) -> Any:
    with name_scope("num_present") as scope:
        present = indexing_ops.where(
            math_ops.equal(weights, 0.0),
            array_ops.zeros_like(weights),
            array_ops.ones_like(weights),
        )
        present = broadcast_weights(present, losses)
        return reduction_ops.reduce_sum(present, axes, keepdims=axes is not None, name=scope)


def compute_weighted_loss(
    losses: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _USUAL,
) -> Any:
    """`losses * weights`, reduced. By default it is the mean over the weights that are not zero."""
    Reduction.validate(reduction)
    with name_scope(scope, "weighted_loss", (losses, weights)):
        with control_dependencies([assert_broadcastable(weights, losses)]):
            given = convert_to_tensor(losses)
            losses, weights = (
                cast_ops.cast(given, dtypes.float32),
                cast_ops.cast(weights, dtypes.float32),
            )
            loss = math_ops.multiply(losses, weights)
            if reduction != Reduction.NONE:
                loss = reduction_ops.reduce_sum(loss)
            if reduction not in (Reduction.NONE, Reduction.SUM):
                if reduction == Reduction.MEAN:
                    divisor = reduction_ops.reduce_sum(array_ops.ones_like(losses) * weights)
                else:
                    usual = reduction == _USUAL
                    divisor = _count_weighted(losses, weights) if usual else _count(losses)
                loss = math_ops.div_no_nan(reduction_ops.reduce_sum(loss), divisor, name="value")
            loss = cast_ops.cast(loss, given.dtype)
    add_loss(loss, loss_collection)
    return loss


@contextmanager
def _comparing(
    scope: str | None, usual: str, labels: Any, predictions: Any, as_float32: bool = True
) -> Iterator[tuple[str, Any, Any]]:
    """Opens a loss's name scope, and gives it with the labels and predictions in one type."""
    given = required("labels", labels), required("predictions", predictions)
    with name_scope(scope, usual, given) as opened:
        if as_float32:
            predictions = cast_ops.cast(predictions, dtypes.float32)
        predictions = convert_to_tensor(predictions)
        labels = cast_ops.cast(labels, predictions.dtype)
        predictions.shape.assert_is_compatible_with(labels.shape)
        yield opened, labels, predictions


def absolute_difference(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _USUAL,
) -> Any:
    """The absolute error."""
    with _comparing(scope, "absolute_difference", labels, predictions) as (scope, y, p):
        losses = unary_ops.abs(math_ops.subtract(p, y))
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


def mean_squared_error(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _USUAL,
) -> Any:
    """The squared error."""
    with _comparing(scope, "mean_squared_error", labels, predictions) as (scope, y, p):
        losses = math_ops.squared_difference(p, y)
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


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
    axis = required("axis", either(axis=axis, dim=dim))
    with _comparing(scope, "cosine_distance_loss", labels, predictions) as (scope, y, p):
        losses = 1 - reduction_ops.reduce_sum(math_ops.multiply(p, y), (axis,), keepdims=True)
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


def hinge_loss(
    labels: Any,
    logits: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _USUAL,
) -> Any:
    """The shortfall from a margin of one, for labels of 0 and 1."""
    with _comparing(scope, "hinge_loss", labels, logits) as (scope, y, p):
        one = array_ops.ones_like(y)
        losses = nn_ops.relu(
            math_ops.subtract(one, math_ops.multiply(math_ops.subtract(2 * y, one), p))
        )
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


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
    with _comparing(scope, "huber_loss", labels, predictions) as (scope, y, p):
        error = unary_ops.abs(math_ops.subtract(p, y))
        near = math_ops.minimum(error, delta)
        far = math_ops.subtract(error, near)
        half_square = math_ops.multiply(basic_ops.constant(0.5), math_ops.multiply(near, near))
        losses = math_ops.add(half_square, math_ops.multiply(delta, far))
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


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
    with _comparing(scope, "log_loss", labels, predictions) as (scope, y, p):
        positive = -math_ops.multiply(y, unary_ops.log(p + epsilon))
        losses = positive - math_ops.multiply(1 - y, unary_ops.log(1 - p + epsilon))
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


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
    usual = "sigmoid_cross_entropy_loss"
    with _comparing(scope, usual, multi_class_labels, logits, as_float32=False) as (scope, y, p):
        if label_smoothing > 0:
            y = y * (1 - label_smoothing) + label_smoothing / 2
        losses = nn_ops.sigmoid_cross_entropy_with_logits(labels=y, logits=p, name="xentropy")
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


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
    usual = "softmax_cross_entropy_loss"
    with _comparing(scope, usual, onehot_labels, logits, as_float32=False) as (scope, y, p):
        if label_smoothing > 0:
            share = label_smoothing / cast_ops.cast(array_ops.shape(y)[-1], p.dtype)
            y = y * (1.0 - label_smoothing) + share
        y = basic_ops.stop_gradient(y, name="labels_stop_gradient")
        losses = nn_ops.softmax_cross_entropy_with_logits_v2(y, p, name="xentropy")
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


def sparse_softmax_cross_entropy(
    labels: Any,
    logits: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _USUAL,
) -> Any:
    """The cross-entropy of class numbers."""
    given = required("labels", labels), required("logits", logits)
    with name_scope(scope, "sparse_softmax_cross_entropy_loss", given) as scope:
        y, p = remove_squeezable_dimensions(labels, logits, expected_rank_diff=1)
        weights = squeezed_to(convert_to_tensor(weights), y)
        losses = nn_ops.sparse_softmax_cross_entropy_with_logits(
            labels=y, logits=p, name="xentropy"
        )
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


def mean_pairwise_squared_error(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
) -> Any:
    """The squared error in the differences within each example, summed over examples."""
    with _comparing(scope, "mean_pairwise_squared_error", labels, predictions) as (_, y, p):
        weights, error = cast_ops.cast(weights, dtypes.float32), p - y
        axes = range_ops.range(1, array_ops.rank(error))
        count = _count_weighted(error, weights, axes)
        squares = reduction_ops.reduce_sum(unary_ops.square(error), axes, keepdims=True)
        spread = squares - math_ops.div_no_nan(
            reduction_ops.reduce_sum(error, axes, keepdims=True) ** 2, count
        )
        variance = math_ops.div_no_nan(spread, math_ops.maximum(count - 1, 0))
        loss = reduction_ops.reduce_sum(2 * variance * weights, name="value")
    add_loss(loss, loss_collection)
    return loss
