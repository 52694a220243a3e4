"""tf.losses under contrib's signatures, which take the predictions before the labels."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import convert_to_tensor, name_scope
from suiro._src.losses import losses as losses_lib
from suiro._src.ops import array_ops

add_loss = losses_lib.add_loss
get_losses = losses_lib.get_losses
get_regularization_losses = losses_lib.get_regularization_losses
get_total_loss = losses_lib.get_total_loss


def compute_weighted_loss(losses: Any, weights: Any = 1.0, scope: Any = None) -> Any:
    """The mean of the weighted losses whose weight is not zero. Weights match the first axes."""
    with name_scope(scope, "weighted_loss", [losses, weights]):
        losses, weights = convert_to_tensor(losses), convert_to_tensor(weights)
        if losses.shape.ndims is None or weights.shape.ndims is None:
            raise ValueError("the ranks of the losses and the weights must be known")
        if weights.shape.ndims > max(1, losses.shape.ndims):
            weights = array_ops.squeeze(weights, [-1])
        while 0 < weights.shape.ndims < losses.shape.ndims:
            weights = weights[..., None]
        return losses_lib.compute_weighted_loss(losses, weights)


def _weighted(
    loss: Any, labels: Any, predictions: Any, weights: Any, scope: Any, **options: Any
) -> Any:
    each = loss(labels, predictions, loss_collection=None, reduction="none", **options)
    return compute_weighted_loss(each, weights, scope)


def absolute_difference(
    predictions: Any, labels: Any = None, weights: Any = 1.0, scope: Any = None
) -> Any:
    """The mean absolute error."""
    return _weighted(losses_lib.absolute_difference, labels, predictions, weights, scope)


def mean_squared_error(
    predictions: Any, labels: Any = None, weights: Any = 1.0, scope: Any = None
) -> Any:
    """The mean squared error."""
    return _weighted(losses_lib.mean_squared_error, labels, predictions, weights, scope)


def log_loss(
    predictions: Any,
    labels: Any = None,
    weights: Any = 1.0,
    epsilon: float = 1e-7,
    scope: Any = None,
) -> Any:
    """The mean cross-entropy of probabilities."""
    return _weighted(losses_lib.log_loss, labels, predictions, weights, scope, epsilon=epsilon)


def sigmoid_cross_entropy(
    logits: Any,
    multi_class_labels: Any,
    weights: Any = 1.0,
    label_smoothing: float = 0,
    scope: Any = None,
) -> Any:
    """The mean cross-entropy of independent logits."""
    loss, labels = losses_lib.sigmoid_cross_entropy, multi_class_labels
    return _weighted(loss, labels, logits, weights, scope, label_smoothing=label_smoothing)


def softmax_cross_entropy(
    logits: Any,
    onehot_labels: Any,
    weights: Any = 1.0,
    label_smoothing: float = 0,
    scope: Any = None,
) -> Any:
    """The mean cross-entropy of a softmax."""
    loss, labels = losses_lib.softmax_cross_entropy, onehot_labels
    return _weighted(loss, labels, logits, weights, scope, label_smoothing=label_smoothing)


def sparse_softmax_cross_entropy(
    logits: Any, labels: Any, weights: Any = 1.0, scope: Any = None
) -> Any:
    """The mean cross-entropy of a softmax, for labels that are class numbers."""
    labels = array_ops.reshape(labels, [array_ops.shape(labels)[0]])
    return _weighted(losses_lib.sparse_softmax_cross_entropy, labels, logits, weights, scope)


def hinge_loss(logits: Any, labels: Any = None, scope: Any = None) -> Any:
    """Each element's hinge loss, for labels of 0 and 1. It is neither reduced nor collected."""
    return losses_lib.hinge_loss(labels, logits, 1.0, scope, None, "none")
