"""Greyscale dilation and erosion of NHWC images."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import Tensor, name_scope, raw
from suiro._src.ops import array_ops, unary_ops
from suiro._src.ops.arguments import either


def dilation2d(
    input: Any,
    filter: Any = None,
    strides: Any = None,
    rates: Any = None,
    padding: str | None = None,
    name: str | None = None,
    filters: Any = None,
    dilations: Any = None,
) -> Tensor:
    """The greatest sum, in each window, of a pixel and the [height, width, channels] filter."""
    filter, rates = either(filter=filter, filters=filters), either(rates=rates, dilations=dilations)
    return raw.Dilation2D(input, filter, strides=strides, rates=rates, padding=padding, name=name)


def erosion2d(
    value: Any, kernel: Any, strides: Any, rates: Any, padding: str, name: str | None = None
) -> Tensor:
    """The least difference, in each window, of a pixel and the mirrored kernel."""
    with name_scope(name, "erosion2d", [value, kernel]) as scope:
        negated, mirrored = unary_ops.negative(value), array_ops.reverse(kernel, [0, 1])
        return unary_ops.negative(dilation2d(negated, mirrored, strides, rates, padding, scope))
