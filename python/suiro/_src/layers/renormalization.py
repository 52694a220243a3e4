"""Batch renormalization (Ioffe, 2017), for the BatchNormalization layer."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from suiro._src.framework import control_dependencies
from suiro._src.layers.arguments import choose
from suiro._src.ops import array_ops, basic_ops, clip_ops, math_ops

Affine = tuple[Any, Any]


def in_training(training: Any, scale: Any, offset: Any) -> Affine:
    """A scale and an offset that change nothing outside training."""
    return (
        choose(training, lambda: scale, lambda: array_ops.ones_like(scale)),
        choose(training, lambda: offset, lambda: array_ops.zeros_like(offset)),
    )


def followed_by(first: Affine, second: Affine) -> Affine:
    """One scale and offset that do the work of two. Those of `second` may be None."""
    scale, offset = first
    if second[0] is not None:
        scale, offset = scale * second[0], offset * second[0]
    return scale, offset if second[1] is None else offset + second[1]


def check_clipping(clipping: Mapping[str, Any] | None) -> dict[str, Any]:
    limits = dict(clipping or {})
    if not set(limits) <= {"rmin", "rmax", "dmax"}:
        raise ValueError(f"renorm_clipping takes rmin, rmax and dmax, not {sorted(limits)}")
    return limits


class DebiasedAverage:
    """A moving average that starts at zero, and the share of it that values have filled."""

    def __init__(self, add_weight: Callable[..., Any], name: str) -> None:
        self.total = add_weight(name, initializer="zeros")
        self.weight = add_weight(f"{name}_weight", initializer="zeros", shape=())

    def filled_with(self, value: Any) -> Any:
        return self.total + (1 - self.weight) * value

    def moved(self, training: Any, value: Any, move: Callable[[Any, Any], Any]) -> Any:
        """The average after `move(variable, target)` has taken in `value`, if in training."""

        def update() -> Any:
            with control_dependencies([value]):
                return move(self.total, value) / move(self.weight, array_ops.ones([], value.dtype))

        return choose(training, update, lambda: basic_ops.identity(self.total))


def correction(batch: Affine, usual: Affine, limits: Mapping[str, Any]) -> Affine:
    """What turns values standardised by one mean and deviation into those of the `usual` ones."""
    scale, offset = batch[1] / usual[1], (batch[0] - usual[0]) / usual[1]
    if limits.get("rmin") is not None:
        scale = math_ops.maximum(scale, limits["rmin"])
    if limits.get("rmax") is not None:
        scale = math_ops.minimum(scale, limits["rmax"])
    if limits.get("dmax") is not None:
        offset = clip_ops.clip_by_value(offset, -limits["dmax"], limits["dmax"])
    return basic_ops.stop_gradient(scale, "renorm_r"), basic_ops.stop_gradient(offset, "renorm_d")
