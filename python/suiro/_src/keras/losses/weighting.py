"""Weights losses and reduces them."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import convert_to_tensor, dtypes, name_scope
from suiro._src.ops import array_ops, cast_ops, cond_ops, math_ops, reduction_ops
from suiro._src.ops.weights_broadcast_ops import (
    broadcast_weights,
    remove_squeezable_dimensions,
    squeezed_to,
)


class ReductionV2:
    """How the losses of a batch become one. AUTO means SUM_OVER_BATCH_SIZE."""

    AUTO = "auto"
    NONE = "none"
    SUM = "sum"
    SUM_OVER_BATCH_SIZE = "sum_over_batch_size"

    @classmethod
    def all(cls) -> tuple[str, ...]:
        """The four of them."""
        return cls.AUTO, cls.NONE, cls.SUM, cls.SUM_OVER_BATCH_SIZE

    @classmethod
    def validate(cls, key: Any) -> None:
        """Raises ValueError unless `key` is one of them."""
        if key not in cls.all():
            raise ValueError(f"Invalid Reduction Key {key}; it must be one of {cls.all()}")


Reduction = ReductionV2


def squeeze_or_expand_dimensions(y_pred: Any, y_true: Any = None, sample_weight: Any = None) -> Any:
    """The arguments with ranks that differed by one made equal. The weight is left out if None."""
    if y_true is not None:
        ranks = y_pred.shape.ndims, y_true.shape.ndims
        if None in ranks and y_pred.shape[-1:].num_elements() is None:
            has_classes = math_ops.equal(array_ops.rank(y_pred) - array_ops.rank(y_true), 1) & (
                array_ops.shape(y_pred)[-1] > 1
            )
            given = y_true, y_pred
            y_true, y_pred = cond_ops.cond(
                has_classes, lambda: given, lambda: remove_squeezable_dimensions(*given)
            )
        elif None in ranks or ranks[0] - ranks[1] != 1 or y_pred.shape[-1] == 1:
            y_true, y_pred = remove_squeezable_dimensions(y_true, y_pred)
    if sample_weight is None:
        return y_pred, y_true
    weights = convert_to_tensor(sample_weight)
    if weights.shape.ndims == 0:
        return y_pred, y_true, weights
    weights = squeezed_to(weights, y_pred)
    if None in (weights.shape.ndims, y_pred.shape.ndims):
        lacks_axis = math_ops.equal(array_ops.rank(y_pred) - array_ops.rank(weights), 1) & (
            array_ops.rank(weights) > 0
        )
        return (
            y_pred,
            y_true,
            cond_ops.cond(lacks_axis, lambda: weights[..., None], lambda: weights),
        )
    lacks_axis = y_pred.shape.ndims - weights.shape.ndims == 1
    return y_pred, y_true, array_ops.expand_dims(weights, -1) if lacks_axis else weights


def reduce_weighted_loss(
    weighted_losses: Any, reduction: str = Reduction.SUM_OVER_BATCH_SIZE
) -> Any:
    """The losses themselves, their sum, or their mean, which is zero if there are none."""
    if reduction == Reduction.NONE:
        return weighted_losses
    total = reduction_ops.reduce_sum(weighted_losses)
    if reduction == Reduction.SUM:
        return total
    return math_ops.div_no_nan(
        total, cast_ops.cast(array_ops.size(weighted_losses), total.dtype), "value"
    )


def compute_weighted_loss(
    losses: Any,
    sample_weight: Any = None,
    reduction: str = Reduction.SUM_OVER_BATCH_SIZE,
    name: str | None = None,
) -> Any:
    """The losses times their weights, reduced."""
    Reduction.validate(reduction)
    with name_scope(name or "weighted_loss"):
        losses = convert_to_tensor(losses)
        wide = losses if losses.dtype == dtypes.float64 else cast_ops.cast(losses, dtypes.float32)
        if sample_weight is not None:
            weights = squeeze_or_expand_dimensions(
                wide, None, cast_ops.cast(sample_weight, wide.dtype)
            )[2]
            wide *= broadcast_weights(weights, wide)
        return cast_ops.cast(reduce_weighted_loss(wide, reduction), losses.dtype)
