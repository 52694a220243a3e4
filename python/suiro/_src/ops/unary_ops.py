"""Elementwise functions of one tensor."""

from __future__ import annotations

from typing import Any

from suiro import _engine
from suiro._src.framework import Tensor, raw


def negative(x: Any, name: str | None = None) -> Tensor:
    """-x."""
    return raw.Neg(x, name=name)


def abs(x: Any, name: str | None = None) -> Tensor:
    """The magnitude of each element, which is real even if `x` is complex."""
    return _engine.abs(x, name)


def sign(x: Any, name: str | None = None) -> Tensor:
    """-1, 0 or 1; for a complex number, its direction."""
    return raw.Sign(x, name=name)


def square(x: Any, name: str | None = None) -> Tensor:
    """x * x."""
    return raw.Square(x, name=name)


def sqrt(x: Any, name: str | None = None) -> Tensor:
    """The square root."""
    return raw.Sqrt(x, name=name)


def rsqrt(x: Any, name: str | None = None) -> Tensor:
    """1 / sqrt(x)."""
    return raw.Rsqrt(x, name=name)


def reciprocal(x: Any, name: str | None = None) -> Tensor:
    """1 / x."""
    return raw.Reciprocal(x, name=name)


def exp(x: Any, name: str | None = None) -> Tensor:
    """e to the power `x`."""
    return raw.Exp(x, name=name)


def expm1(x: Any, name: str | None = None) -> Tensor:
    """exp(x) - 1, accurate near zero."""
    return raw.Expm1(x, name=name)


def log(x: Any, name: str | None = None) -> Tensor:
    """The natural logarithm."""
    return raw.Log(x, name=name)


def log1p(x: Any, name: str | None = None) -> Tensor:
    """log(1 + x), accurate near zero."""
    return raw.Log1p(x, name=name)


def sigmoid(x: Any, name: str | None = None) -> Tensor:
    """1 / (1 + exp(-x))."""
    return raw.Sigmoid(x, name=name)


def log_sigmoid(x: Any, name: str | None = None) -> Tensor:
    """log(sigmoid(x)), without underflow."""
    return _engine.log_sigmoid(x, name)


def sin(x: Any, name: str | None = None) -> Tensor:
    """The sine."""
    return raw.Sin(x, name=name)


def cos(x: Any, name: str | None = None) -> Tensor:
    """The cosine."""
    return raw.Cos(x, name=name)


def tan(x: Any, name: str | None = None) -> Tensor:
    """The tangent."""
    return raw.Tan(x, name=name)


def asin(x: Any, name: str | None = None) -> Tensor:
    """The inverse sine."""
    return raw.Asin(x, name=name)


def acos(x: Any, name: str | None = None) -> Tensor:
    """The inverse cosine."""
    return raw.Acos(x, name=name)


def atan(x: Any, name: str | None = None) -> Tensor:
    """The inverse tangent."""
    return raw.Atan(x, name=name)


def sinh(x: Any, name: str | None = None) -> Tensor:
    """The hyperbolic sine."""
    return raw.Sinh(x, name=name)


def cosh(x: Any, name: str | None = None) -> Tensor:
    """The hyperbolic cosine."""
    return raw.Cosh(x, name=name)


def tanh(x: Any, name: str | None = None) -> Tensor:
    """The hyperbolic tangent."""
    return raw.Tanh(x, name=name)


def asinh(x: Any, name: str | None = None) -> Tensor:
    """The inverse hyperbolic sine."""
    return raw.Asinh(x, name=name)


def acosh(x: Any, name: str | None = None) -> Tensor:
    """The inverse hyperbolic cosine."""
    return raw.Acosh(x, name=name)


def atanh(x: Any, name: str | None = None) -> Tensor:
    """The inverse hyperbolic tangent."""
    return raw.Atanh(x, name=name)


def erf(x: Any, name: str | None = None) -> Tensor:
    """The error function."""
    return raw.Erf(x, name=name)


def erfc(x: Any, name: str | None = None) -> Tensor:
    """1 - erf(x), accurate for large `x`."""
    return raw.Erfc(x, name=name)


def lgamma(x: Any, name: str | None = None) -> Tensor:
    """The logarithm of the gamma function's magnitude."""
    return raw.Lgamma(x, name=name)


def digamma(x: Any, name: str | None = None) -> Tensor:
    """The derivative of lgamma."""
    return raw.Digamma(x, name=name)


def floor(x: Any, name: str | None = None) -> Tensor:
    """The greatest whole number that is not above `x`."""
    return raw.Floor(x, name=name)


def ceil(x: Any, name: str | None = None) -> Tensor:
    """The least whole number that is not below `x`."""
    return raw.Ceil(x, name=name)


def rint(x: Any, name: str | None = None) -> Tensor:
    """The nearest whole number; halves go to the even one."""
    return raw.Rint(x, name=name)


def round(x: Any, name: str | None = None) -> Tensor:
    """As rint, but it also takes integers."""
    return _engine.round(x, name)


def is_nan(x: Any, name: str | None = None) -> Tensor:
    """Whether each element is NaN."""
    return raw.IsNan(x, name=name)


def is_inf(x: Any, name: str | None = None) -> Tensor:
    """Whether each element is infinite."""
    return raw.IsInf(x, name=name)


def is_finite(x: Any, name: str | None = None) -> Tensor:
    """Whether each element is neither infinite nor NaN."""
    return raw.IsFinite(x, name=name)


def logical_not(x: Any, name: str | None = None) -> Tensor:
    """Not `x`."""
    return raw.LogicalNot(x, name=name)


def conj(x: Any, name: str | None = None) -> Tensor:
    """The complex conjugate."""
    return _engine.conj(x, name)


def real(input: Any, name: str | None = None) -> Tensor:
    """The real part."""
    return _engine.real(input, name)


def imag(input: Any, name: str | None = None) -> Tensor:
    """The imaginary part."""
    return _engine.imag(input, name)


def angle(input: Any, name: str | None = None) -> Tensor:
    """The argument of each complex number; zeros for real numbers."""
    return _engine.angle(input, name)
