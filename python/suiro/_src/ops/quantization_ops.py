"""Rounding floats to the levels of `num_bits` bits, for training a model to be quantized."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from suiro._src.framework import Tensor, raw


def fake_quant_with_min_max_args(
    inputs: Any,
    min: float = -6,
    max: float = 6,
    num_bits: int = 8,
    narrow_range: bool = False,
    name: str | None = None,
) -> Tensor:
    """The nearest level in a fixed range. `narrow_range` leaves out the lowest one."""
    return raw.FakeQuantWithMinMaxArgs(**locals())


def fake_quant_with_min_max_args_gradient(
    gradients: Any,
    inputs: Any,
    min: float = -6,
    max: float = 6,
    num_bits: int = 8,
    narrow_range: bool = False,
    name: str | None = None,
) -> Tensor:
    """`gradients` where `inputs` is in range, and zero elsewhere."""
    return raw.FakeQuantWithMinMaxArgsGradient(**locals())


def _with_learned_range(op_type: str) -> tuple[Callable[..., Tensor], Callable[..., Any]]:
    def forward(
        inputs: Any,
        min: Any,
        max: Any,
        num_bits: int = 8,
        narrow_range: bool = False,
        name: str | None = None,
    ) -> Tensor:
        """The nearest level between tensors, which get the gradients of what lies beyond them."""
        attrs = {"num_bits": num_bits, "narrow_range": narrow_range}
        return getattr(raw, op_type)(inputs, min, max, name=name, **attrs)

    def backward(
        gradients: Any,
        inputs: Any,
        min: Any,
        max: Any,
        num_bits: int = 8,
        narrow_range: bool = False,
        name: str | None = None,
    ) -> Any:
        """The gradients by `inputs`, `min` and `max`."""
        attrs = {"num_bits": num_bits, "narrow_range": narrow_range}
        return getattr(raw, f"{op_type}Gradient")(gradients, inputs, min, max, name=name, **attrs)

    return forward, backward


fake_quant_with_min_max_vars, fake_quant_with_min_max_vars_gradient = _with_learned_range(
    "FakeQuantWithMinMaxVars"
)
fake_quant_with_min_max_vars_per_channel, fake_quant_with_min_max_vars_per_channel_gradient = (
    _with_learned_range("FakeQuantWithMinMaxVarsPerChannel")
)
