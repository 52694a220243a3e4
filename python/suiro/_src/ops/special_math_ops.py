"""The incomplete gamma and beta functions, and Bessel's."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import Tensor, name_scope, raw


def igamma(a: Any, x: Any, name: str | None = None) -> Tensor:
    """The chance that a gamma draw of concentration `a` is below `x`."""
    return raw.Igamma(a, x, name=name)


def igammac(a: Any, x: Any, name: str | None = None) -> Tensor:
    """1 - igamma(a, x), and accurate where that is small."""
    return raw.Igammac(a, x, name=name)


def betainc(a: Any, b: Any, x: Any, name: str | None = None) -> Tensor:
    """The chance that a draw from Beta(a, b) is below `x`. Only scalars are broadcast."""
    return raw.Betainc(a, b, x, name=name)


def bessel_i0e(x: Any, name: str | None = None) -> Tensor:
    """bessel_i0(x) * exp(-|x|), which does not overflow."""
    return raw.BesselI0e(x, name=name)


def bessel_i1e(x: Any, name: str | None = None) -> Tensor:
    """bessel_i1(x) * exp(-|x|), which does not overflow."""
    return raw.BesselI1e(x, name=name)


def bessel_i0(x: Any, name: str | None = None) -> Tensor:
    """The modified Bessel function of the first kind and order 0."""
    with name_scope(name, "bessel_i0", [x]):
        return raw.Exp(raw.Abs(x)) * bessel_i0e(x)


def bessel_i1(x: Any, name: str | None = None) -> Tensor:
    """The modified Bessel function of the first kind and order 1."""
    with name_scope(name, "bessel_i1", [x]):
        return raw.Exp(raw.Abs(x)) * bessel_i1e(x)
