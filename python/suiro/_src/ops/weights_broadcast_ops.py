"""Lines up the shapes of labels, predictions and weights."""

from __future__ import annotations

from typing import Any

from suiro import _engine


def assert_broadcastable(weights: Any, values: Any) -> Any:
    """An op that fails unless `weights` is a scalar, or has the rank of `values` and fits it."""
    return _engine.Losses.assert_broadcastable(weights, values)


def broadcast_weights(weights: Any, values: Any) -> Any:
    """`weights` in the shape and type of `values`."""
    return _engine.Losses.broadcast_weights(weights, values)


def squeezed_to(x: Any, other: Any, difference: int = 0) -> Any:
    """`x` without its last axis if its rank is one more than `other`'s plus `difference`."""
    return _engine.Losses.squeezed_to(x, other, difference)


def remove_squeezable_dimensions(
    labels: Any, predictions: Any, expected_rank_diff: int = 0, name: str | None = None
) -> tuple[Any, Any]:
    """Both, after dropping a last axis from the one whose rank is one more than expected."""
    return _engine.Losses.remove_squeezable_dimensions(
        labels, predictions, expected_rank_diff, name
    )
