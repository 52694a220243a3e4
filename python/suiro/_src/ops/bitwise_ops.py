"""Values as bits."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from suiro._src.framework import Tensor, raw


def _binary(op_type: str, doc: str) -> Callable[..., Tensor]:
    def function(x: Any, y: Any, name: str | None = None) -> Tensor:
        return getattr(raw, op_type)(x, y, name=name)

    function.__doc__ = doc
    return function


bitwise_and = _binary("BitwiseAnd", "The bits that are set in both.")
bitwise_or = _binary("BitwiseOr", "The bits that are set in either.")
bitwise_xor = _binary("BitwiseXor", "The bits that are set in one alone.")
left_shift = _binary("LeftShift", "`x << y`, with `y` clamped to below the type's width.")
right_shift = _binary("RightShift", "`x >> y`, with `y` clamped to below the type's width.")


def invert(x: Any, name: str | None = None) -> Tensor:
    """Each bit flipped."""
    return raw.Invert(x, name=name)


def bitcast(input: Any, type: Any, name: str | None = None) -> Tensor:
    """The same bytes as another type. A change of width adds or removes a last axis."""
    return raw.Bitcast(input, type=type, name=name)


def encode_base64(input: Any, pad: bool = False, name: str | None = None) -> Tensor:
    """Each string in web-safe Base64."""
    return raw.EncodeBase64(input, pad=pad, name=name)


def decode_base64(input: Any, name: str | None = None) -> Tensor:
    """The bytes of each string of web-safe Base64, padded or not."""
    return raw.DecodeBase64(input, name=name)
