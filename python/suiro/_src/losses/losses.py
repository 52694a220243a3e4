"""Weighted losses, which also join the LOSSES collection."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import suiro as tf
from suiro._src.ops.arguments import either, required
from suiro._src.ops.weights_broadcast_ops import (
    assert_broadcastable,
    broadcast_weights,
    remove_squeezable_dimensions,
    squeezed_to,
)

__all__ = [
    "Reduction",
    "absolute_difference",
    "add_loss",
    "compute_weighted_loss",
    "cosine_distance",
    "get_losses",
    "get_regularization_loss",
    "get_regularization_losses",
    "get_total_loss",
    "hinge_loss",
    "huber_loss",
    "log_loss",
    "mean_pairwise_squared_error",
    "mean_squared_error",
    "sigmoid_cross_entropy",
    "softmax_cross_entropy",
    "sparse_softmax_cross_entropy",
]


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


_LOSSES = tf.GraphKeys.LOSSES
_USUAL = Reduction.SUM_BY_NONZERO_WEIGHTS


def add_loss(loss: Any, loss_collection: str | None = _LOSSES) -> None:
    """Adds a loss to a collection."""
    if loss_collection:
        tf.add_to_collection(loss_collection, loss)


def get_losses(scope: str | None = None, loss_collection: str = _LOSSES) -> list[Any]:
    """The losses in a collection."""
    return tf.get_collection(loss_collection, scope)


def get_regularization_losses(scope: str | None = None) -> list[Any]:
    """The losses that regularizers made."""
    return tf.get_collection(tf.GraphKeys.REGULARIZATION_LOSSES, scope)


def get_regularization_loss(
    scope: str | None = None, name: str = "total_regularization_loss"
) -> Any:
    """The sum of the losses that regularizers made."""
    losses = get_regularization_losses(scope)
    return tf.add_n(losses, name=name) if losses else tf.constant(0.0)


def get_total_loss(
    add_regularization_losses: bool = True, name: str = "total_loss", scope: str | None = None
) -> Any:
    """The sum of all losses."""
    penalties = get_regularization_losses(scope) if add_regularization_losses else []
    return tf.add_n(get_losses(scope) + penalties, name=name)


def _count(losses: Any) -> Any:
    with tf.name_scope("num_elements") as scope:
        return tf.cast(tf.size(losses, name=scope), losses.dtype)


def _count_weighted(losses: Any, weights: Any, axes: Any = None) -> Any:
    with tf.name_scope("num_present") as scope:
        present = tf.where(tf.equal(weights, 0.0), tf.zeros_like(weights), tf.ones_like(weights))
        present = broadcast_weights(present, losses)
        return tf.reduce_sum(present, axes, keepdims=axes is not None, name=scope)


def compute_weighted_loss(
    losses: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = _LOSSES,
    reduction: str = _USUAL,
) -> Any:
    """`losses * weights`, reduced. By default it is the mean over the weights that are not zero."""
    Reduction.validate(reduction)
    with tf.name_scope(scope, "weighted_loss", (losses, weights)):
        with tf.control_dependencies([assert_broadcastable(weights, losses)]):
            given = tf.convert_to_tensor(losses)
            losses, weights = tf.cast(given, tf.float32), tf.cast(weights, tf.float32)
            loss = tf.multiply(losses, weights)
            if reduction != Reduction.NONE:
                loss = tf.reduce_sum(loss)
            if reduction not in (Reduction.NONE, Reduction.SUM):
                if reduction == Reduction.MEAN:
                    divisor = tf.reduce_sum(tf.ones_like(losses) * weights)
                else:
                    usual = reduction == _USUAL
                    divisor = _count_weighted(losses, weights) if usual else _count(losses)
                loss = tf.div_no_nan(tf.reduce_sum(loss), divisor, name="value")
            loss = tf.cast(loss, given.dtype)
    add_loss(loss, loss_collection)
    return loss


@contextmanager
def _comparing(
    scope: str | None, usual: str, labels: Any, predictions: Any, as_float32: bool = True
) -> Iterator[tuple[str, Any, Any]]:
    """Opens a loss's name scope, and gives it with the labels and predictions in one type."""
    given = required("labels", labels), required("predictions", predictions)
    with tf.name_scope(scope, usual, given) as opened:
        if as_float32:
            predictions = tf.cast(predictions, tf.float32)
        predictions = tf.convert_to_tensor(predictions)
        labels = tf.cast(labels, predictions.dtype)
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
        losses = tf.abs(tf.subtract(p, y))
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
        losses = tf.squared_difference(p, y)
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
        losses = 1 - tf.reduce_sum(tf.multiply(p, y), (axis,), keepdims=True)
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
        one = tf.ones_like(y)
        losses = tf.nn.relu(tf.subtract(one, tf.multiply(tf.subtract(2 * y, one), p)))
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
        error = tf.abs(tf.subtract(p, y))
        near = tf.minimum(error, delta)
        far = tf.subtract(error, near)
        half_square = tf.multiply(tf.constant(0.5), tf.multiply(near, near))
        losses = tf.add(half_square, tf.multiply(delta, far))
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
        positive = -tf.multiply(y, tf.log(p + epsilon))
        losses = positive - tf.multiply(1 - y, tf.log(1 - p + epsilon))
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
        losses = tf.nn.sigmoid_cross_entropy_with_logits(labels=y, logits=p, name="xentropy")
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
            share = label_smoothing / tf.cast(tf.shape(y)[-1], p.dtype)
            y = y * (1.0 - label_smoothing) + share
        y = tf.stop_gradient(y, name="labels_stop_gradient")
        losses = tf.nn.softmax_cross_entropy_with_logits_v2(y, p, name="xentropy")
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
    with tf.name_scope(scope, "sparse_softmax_cross_entropy_loss", given) as scope:
        y, p = remove_squeezable_dimensions(labels, logits, expected_rank_diff=1)
        weights = squeezed_to(tf.convert_to_tensor(weights), y)
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels=y, logits=p, name="xentropy")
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
        weights, error = tf.cast(weights, tf.float32), p - y
        axes = tf.range(1, tf.rank(error))
        count = _count_weighted(error, weights, axes)
        squares = tf.reduce_sum(tf.square(error), axes, keepdims=True)
        spread = squares - tf.div_no_nan(tf.reduce_sum(error, axes, keepdims=True) ** 2, count)
        variance = tf.div_no_nan(spread, tf.maximum(count - 1, 0))
        loss = tf.reduce_sum(2 * variance * weights, name="value")
    add_loss(loss, loss_collection)
    return loss
