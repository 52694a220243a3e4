"""Elementwise arithmetic on several tensors, and Python's operators."""

from __future__ import annotations

import functools
from collections.abc import Callable, ValuesView
from numbers import Number
from typing import Any

from suiro import _engine
from suiro._src.framework import (
    IndexedSlices,
    Tensor,
    TensorShape,
    convert_to_tensor,
    is_tensor,
    name_scope,
    raw,
)


def add(x: Any, y: Any, name: str | None = None) -> Tensor:
    """x + y."""
    return raw.Add(x, y, name=name)


def subtract(x: Any, y: Any, name: str | None = None) -> Tensor:
    """x - y."""
    return raw.Sub(x, y, name=name)


def multiply(x: Any, y: Any, name: str | None = None) -> Tensor:
    """x * y."""
    return raw.Mul(x, y, name=name)


def realdiv(x: Any, y: Any, name: str | None = None) -> Tensor:
    """x / y, for reals."""
    return raw.RealDiv(x, y, name=name)


def floor_div(x: Any, y: Any, name: str | None = None) -> Tensor:
    """x / y, rounded down."""
    return raw.FloorDiv(x, y, name=name)


def truncatediv(x: Any, y: Any, name: str | None = None) -> Tensor:
    """x / y for integers, rounded towards zero."""
    return raw.TruncateDiv(x, y, name=name)


def floormod(x: Any, y: Any, name: str | None = None) -> Tensor:
    """The remainder that has the sign of `y`."""
    return raw.FloorMod(x, y, name=name)


def truncatemod(x: Any, y: Any, name: str | None = None) -> Tensor:
    """The remainder that has the sign of `x`."""
    return raw.TruncateMod(x, y, name=name)


def pow(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x` to the power `y`."""
    return raw.Pow(x, y, name=name)


def maximum(x: Any, y: Any, name: str | None = None) -> Tensor:
    """The greater of `x` and `y`."""
    return raw.Maximum(x, y, name=name)


def minimum(x: Any, y: Any, name: str | None = None) -> Tensor:
    """The lesser of `x` and `y`."""
    return raw.Minimum(x, y, name=name)


def squared_difference(x: Any, y: Any, name: str | None = None) -> Tensor:
    """(x - y) squared."""
    return raw.SquaredDifference(x, y, name=name)


def xlogy(x: Any, y: Any, name: str | None = None) -> Tensor:
    """x * log(y), and 0 where `x` is 0."""
    return raw.Xlogy(x, y, name=name)


def xdivy(x: Any, y: Any, name: str | None = None) -> Tensor:
    """x / y, and 0 where `x` is 0."""
    return raw.Xdivy(x, y, name=name)


def equal(x: Any, y: Any, name: str | None = None) -> Tensor:
    """x == y, elementwise."""
    return raw.Equal(x, y, name=name)


def not_equal(x: Any, y: Any, name: str | None = None) -> Tensor:
    """x != y, elementwise."""
    return raw.NotEqual(x, y, name=name)


def less(x: Any, y: Any, name: str | None = None) -> Tensor:
    """x < y."""
    return raw.Less(x, y, name=name)


def less_equal(x: Any, y: Any, name: str | None = None) -> Tensor:
    """x <= y."""
    return raw.LessEqual(x, y, name=name)


def greater(x: Any, y: Any, name: str | None = None) -> Tensor:
    """x > y."""
    return raw.Greater(x, y, name=name)


def greater_equal(x: Any, y: Any, name: str | None = None) -> Tensor:
    """x >= y."""
    return raw.GreaterEqual(x, y, name=name)


def logical_and(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x` and `y`."""
    return raw.LogicalAnd(x, y, name=name)


def logical_or(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x` or `y`."""
    return raw.LogicalOr(x, y, name=name)


def logical_xor(x: Any, y: Any, name: str | None = "LogicalXor") -> Tensor:
    """`x` or `y`, but not both."""
    return _engine.logical_xor(x, y, name)


def divide(x: Any, y: Any, name: str | None = None) -> Tensor:
    """x / y, as the operator gives it."""
    return x / y if name is None else truediv(x, y, name)


def truediv(x: Any, y: Any, name: str | None = None) -> Tensor:
    """x / y; integers give reals."""
    return _engine.divide(x, y, name)


def div(x: Any, y: Any, name: str | None = None) -> Tensor:
    """x / y, rounded down for integers."""
    return _engine.classic_divide(x, y, name)


def floordiv(x: Any, y: Any, name: str | None = None) -> Tensor:
    """x // y."""
    return raw.FloorDiv(x, y, name=name or "floordiv")


def divide_no_nan(x: Any, y: Any, name: str | None = None) -> Tensor:
    """x / y, and 0 where `y` is 0."""
    return raw.DivNoNan(x, y, name=name or "div_no_nan")


def reciprocal_no_nan(x: Any, name: str | None = None) -> Tensor:
    """1 / x, or 0 where `x` is 0."""
    with name_scope(name, "reciprocal_no_nan", [x]) as scope:
        x = convert_to_tensor(x, name="x")
        return raw.DivNoNan(convert_to_tensor(1, x.dtype.base_dtype, "one"), x, name=scope)


def multiply_no_nan(x: Any, y: Any, name: str | None = None) -> Tensor:
    """x * y, and 0 where `y` is 0, whatever `x` is."""
    return raw.MulNoNan(x, y, name=name or "multiply_no_nan")


def atan2(y: Any, x: Any, name: str | None = None) -> Tensor:
    """The angle of the point (x, y)."""
    return raw.Atan2(y, x, name=name)


def polygamma(a: Any, x: Any, name: str | None = None) -> Tensor:
    """The derivative of digamma of order `a`."""
    return raw.Polygamma(a, x, name=name)


def zeta(x: Any, q: Any, name: str | None = None) -> Tensor:
    """Hurwitz's zeta function."""
    return raw.Zeta(x, q, name=name)


def complex(real: Any, imag: Any, name: str | None = None) -> Tensor:
    """Complex numbers with these parts."""
    return _engine.complex(real, imag, name)


mod = floormod
div_no_nan = divide_no_nan


def scalar_mul(scalar: Any, x: Any, name: str | None = None) -> Any:
    """scalar * x; IndexedSlices stay sparse."""
    factor = convert_to_tensor(scalar, x.dtype.base_dtype, "scalar")
    if factor.shape.ndims != 0:
        raise ValueError(f"scalar_mul needs a scalar, but was given shape {factor.shape}")
    if isinstance(x, IndexedSlices):
        return IndexedSlices(multiply(factor, x.values, name), x.indices, x.dense_shape)
    return multiply(factor, x, name)


def _terms(inputs: Any) -> list[Any]:
    if not isinstance(inputs, (list, tuple, ValuesView)) or not inputs:
        raise ValueError("inputs must be a list of at least one tensor")
    return list(inputs)


def add_n(inputs: Any, name: str | None = None) -> Tensor:
    """The sum of tensors of one shape."""
    return _engine.add_n(_terms(inputs), name)


def accumulate_n(
    inputs: Any, shape: Any = None, tensor_dtype: Any = None, name: str | None = None
) -> Tensor:
    """As add_n, checking the terms against `shape` and `tensor_dtype`."""
    terms = [convert_to_tensor(term) for term in _terms(inputs)]
    known = TensorShape(shape)
    for term in terms:
        known = known.merge_with(term.shape)
    if tensor_dtype is not None and terms[0].dtype.base_dtype != tensor_dtype:
        raise TypeError(f"tensor_dtype is {tensor_dtype!r}, but the inputs are {terms[0].dtype!r}")
    if len(terms) == 1:
        return add_n(terms, name)
    return raw.AccumulateNV2(terms, shape=known, name=name)


def polyval(coeffs: Any, x: Any, name: str | None = None) -> Tensor:
    """The polynomial with these coefficients, highest power first, at `x`."""
    with name_scope(name, "polyval", [*coeffs, x]) as scope:
        x = convert_to_tensor(x, name="x")
        if len(coeffs) == 0:
            return _engine.zeros_like(x, None, scope)
        terms: list[Any] = [convert_to_tensor(c, name=f"coeff_{i}") for i, c in enumerate(coeffs)]
        return functools.reduce(lambda value, term: term + value * x, terms)


def _defers_to(y: Any, method: str) -> bool:
    """Whether `y` is of a foreign type that has its own way to combine with a tensor."""
    is_literal = isinstance(y, (Number, str, bytes, list, tuple)) or hasattr(y, "__array__")
    return hasattr(type(y), method) and not is_literal and not is_tensor(y)


def _operator_pair(index: int, name: str) -> dict[str, Callable[..., Any]]:
    def forward(x: Any, y: Any) -> Any:
        try:
            return _engine.apply_operator(index, x, y)
        except TypeError:
            if _defers_to(y, f"__r{name}__"):
                return NotImplemented
            raise

    def reflected(y: Any, x: Any) -> Tensor:
        return _engine.apply_operator(index, x, y)

    return {f"__{name}__": forward, f"__r{name}__": reflected}


def _read_and_call(op_type: str) -> Callable[..., Tensor]:
    return lambda x, *others: getattr(raw, op_type)(convert_to_tensor(x), *others)


# A variable is read before its operator's name scope opens.
OPERATORS: dict[str, Callable[..., Any]] = {
    "__neg__": _read_and_call("Neg"),
    "__abs__": lambda x: _engine.abs(convert_to_tensor(x), None),
    "__invert__": _read_and_call("LogicalNot"),
    "__lt__": _read_and_call("Less"),
    "__le__": _read_and_call("LessEqual"),
    "__gt__": _read_and_call("Greater"),
    "__ge__": _read_and_call("GreaterEqual"),
}
for _index, _name in enumerate(_engine.operator_names()):
    OPERATORS.update(_operator_pair(_index, _name))
