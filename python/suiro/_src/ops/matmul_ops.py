"""Products of matrices and tensors."""

from __future__ import annotations

from numbers import Integral
from typing import Any

from suiro import _engine
from suiro._src.framework import Tensor, convert_to_tensor, get_static_value, is_tensor, name_scope


def matmul(
    a: Any,
    b: Any,
    transpose_a: bool = False,
    transpose_b: bool = False,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    name: str | None = None,
) -> Tensor:
    """The product of two matrices, or of two stacks of them. Sparsity hints change nothing."""
    flags = map(bool, (transpose_a, transpose_b, adjoint_a, adjoint_b))
    return _engine.matmul(a, b, *flags, name)


def tensordot(a: Any, b: Any, axes: Any, name: str | None = None) -> Tensor:
    """Sums products over the last `axes` axes of `a` and first of `b`, or over a pair of lists."""
    if is_tensor(axes) and (known := get_static_value(axes)) is not None:
        axes = known.tolist()
    if isinstance(axes, Integral):
        return _engine.tensordot_by_count(a, b, int(axes), name)
    if not is_tensor(axes) and len(axes) != 2:
        raise ValueError(f"axes must be a number or a pair of lists, not {axes!r}")
    pair = [[side] if isinstance(side, Integral) else side for side in (axes[0], axes[1])]
    return _engine.tensordot(a, b, *pair, name)


def einsum(equation: str, *inputs: Any, name: str | None = None) -> Tensor:
    """A sum of products of `inputs`, written in index notation: "ij,jk->ik"."""
    return _engine.einsum(equation, inputs, name)


def _product(x: Any, y: Any) -> Tensor:
    with name_scope(None, "matmul", [x, y]) as scope:
        if not is_tensor(x):
            x = convert_to_tensor(x, y.dtype.base_dtype, "x")
        elif not is_tensor(y):
            y = convert_to_tensor(y, x.dtype.base_dtype, "y")
        return matmul(x, y, name=scope)


OPERATORS = {"__matmul__": _product, "__rmatmul__": lambda y, x: _product(x, y)}
