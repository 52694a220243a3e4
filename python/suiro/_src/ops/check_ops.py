"""Assertions about values, ranks and types."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from suiro._src.framework import (
    Tensor,
    as_dtype,
    control_dependencies,
    convert_to_tensor,
    dtypes,
    errors,
    get_static_value,
    name_scope,
)
from suiro._src.ops import array_ops, basic_ops, math_ops, reduction_ops, unary_ops
from suiro._src.ops.debug_ops import Assert


def _holds(condition: Any, claim: str, shown: dict[str, Any], *options: Any) -> Any:
    data, summarize, message = options
    if data is None:
        data = [message or "", f"Condition {claim} did not hold element-wise:"]
        for label, tensor in shown.items():
            data += [f"{label} ({tensor.name}) = ", tensor]
    elif message is not None:
        data = [message, *data]
    return Assert(reduction_ops.reduce_all(condition), data, summarize)


def _comparison(relation: str, symbol: str) -> Callable[..., Any]:
    def check(
        x: Any,
        y: Any,
        data: Any = None,
        summarize: int | None = None,
        message: str | None = None,
        name: str | None = None,
    ) -> Any:
        with name_scope(name, check.__name__, [x, y]):
            x = convert_to_tensor(x, name="x")
            y = convert_to_tensor(y, name="y")
            condition = getattr(math_ops, relation)(x, y)
            _refuse_constants(relation, symbol, x, y, data, message)
            return _holds(condition, f"x {symbol} y", {"x": x, "y": y}, data, summarize, message)

    check.__name__ = "assert_" + relation.replace("not_", "none_")
    check.__doc__ = f"An op that fails unless x {symbol} y everywhere."
    return check


def _refuse_constants(relation: str, symbol: str, x: Any, y: Any, data: Any, message: Any) -> None:
    a, b = get_static_value(x), get_static_value(y)
    if a is not None and b is not None and not np.all(getattr(np, relation)(a, b)):
        told = [each for each in (message, *(data or ())) if isinstance(each, str)]
        claim = f"Condition x {symbol} y did not hold element-wise: x = {a}, y = {b}"
        raise errors.InvalidArgumentError(None, None, " ".join([*told, claim]))


def _sign(kind: str, relation: str, symbol: str) -> Callable[..., Any]:
    def check(
        x: Any,
        data: Any = None,
        summarize: int | None = None,
        message: str | None = None,
        name: str | None = None,
    ) -> Any:
        with name_scope(name, check.__name__, [x]):
            x = convert_to_tensor(x, name="x")
            zero = basic_ops.constant(0, x.dtype.base_dtype)
            condition = getattr(math_ops, relation)(x, zero)
            _refuse_constants(relation, symbol, x, zero, data, message)
            return _holds(condition, f"x {symbol} 0", {"x": x}, data, summarize, message)

    check.__name__ = f"assert_{kind}"
    check.__doc__ = f"An op that fails unless x {symbol} 0 everywhere."
    return check


assert_equal = _comparison("equal", "==")
assert_none_equal = _comparison("not_equal", "!=")
assert_less = _comparison("less", "<")
assert_less_equal = _comparison("less_equal", "<=")
assert_greater = _comparison("greater", ">")
assert_greater_equal = _comparison("greater_equal", ">=")
assert_positive = _sign("positive", "greater", ">")
assert_negative = _sign("negative", "less", "<")
assert_non_negative = _sign("non_negative", "greater_equal", ">=")
assert_non_positive = _sign("non_positive", "less_equal", "<=")


def assert_near(
    x: Any,
    y: Any,
    rtol: Any = None,
    atol: Any = None,
    data: Any = None,
    summarize: int | None = None,
    message: str | None = None,
    name: str | None = None,
) -> Any:
    """An op that fails unless |x - y| < atol + rtol |y|. Both default to ten epsilons."""
    with name_scope(name, "assert_near", [x, y]):
        x = convert_to_tensor(x, name="x")
        y = convert_to_tensor(y, x.dtype.base_dtype, name="y")
        default = 10 * np.finfo(x.dtype.as_numpy_dtype).eps
        rtol, atol = (default if given is None else given for given in (rtol, atol))
        close = unary_ops.abs(x - y) < unary_ops.abs(y) * rtol + atol
        return _holds(close, "x ~= y", {"x": x, "y": y}, data, summarize, message)


def _check_rank(x: Any, ranks: Any, at_least: bool, name: str, *options: Any) -> Any:
    with name_scope(name, values=[x]):
        x = convert_to_tensor(x)
        ranks = [convert_to_tensor(rank, dtypes.int32, name="rank") for rank in ranks]
        for rank in ranks:
            rank.shape.assert_has_rank(0)
        known = [get_static_value(rank) for rank in ranks]
        if x.shape.ndims is None or any(rank is None for rank in known):
            fits = (math_ops.greater_equal if at_least else math_ops.equal)(
                array_ops.rank(x), ranks
            )
            shown = {"shape": array_ops.shape(x), "ranks": array_ops.stack(ranks)}
            return _holds(
                reduction_ops.reduce_any(fits), f"on the rank of {x.name}", shown, *options
            )
        if not (x.shape.ndims >= known[0] if at_least else x.shape.ndims in known):
            wanted = "at least " * at_least + " or ".join(map(str, known))
            text = f"{options[-1] or ''} '{x.name}' must have rank {wanted}, but is {x.shape}"
            raise ValueError(text.strip())
        return basic_ops.no_op("static_checks_determined_all_ok")


def assert_rank(
    x: Any,
    rank: Any,
    data: Any = None,
    summarize: Any = None,
    message: Any = None,
    name: Any = None,
) -> Any:
    """An op that fails unless `x` has this rank. A rank known to be wrong raises at once."""
    return _check_rank(x, [rank], False, name or "assert_rank", data, summarize, message)


def assert_rank_at_least(
    x: Any,
    rank: Any,
    data: Any = None,
    summarize: Any = None,
    message: Any = None,
    name: Any = None,
) -> Any:
    """As assert_rank, allowing higher ranks."""
    return _check_rank(x, [rank], True, name or "assert_rank_at_least", data, summarize, message)


def assert_rank_in(
    x: Any,
    ranks: Any,
    data: Any = None,
    summarize: Any = None,
    message: Any = None,
    name: Any = None,
) -> Any:
    """As assert_rank, allowing any of `ranks`."""
    return _check_rank(x, ranks, False, name or "assert_rank_in", data, summarize, message)


def assert_shapes(
    shapes: Any, data: Any = None, summarize: Any = None, message: Any = None, name: Any = None
) -> Any:
    """An op that fails unless each tensor has its shape. What is known to be wrong raises at once.

    `shapes` pairs tensors with sequences of sizes. A size is a number, a symbol that means one size
    wherever it occurs, or None or "." for any. A first `...` or "*" allows more axes in front.
    """
    options = data, summarize, message
    checks: list[Any] = []
    symbols: dict[Any, Any] = {}
    with name_scope(name, "assert_shapes"):
        for value, wanted in shapes.items() if isinstance(shapes, dict) else shapes:
            if wanted is None:
                continue
            x, sizes = convert_to_tensor(value), list(wanted)
            is_open = bool(sizes) and sizes[0] in (..., "*")
            sizes = sizes[is_open:]
            if ... in sizes or "*" in sizes:
                raise ValueError(f"only the first size can be ... or '*', unlike in {wanted!r}")
            # A scalar and a vector of one element stand for each other.
            if not is_open and len(sizes) <= 1:
                checks.append(assert_rank_in(x, [0, 1], *options))
                with control_dependencies(checks[-1:]):
                    x, sizes = array_ops.reshape(x, [-1]), sizes or [1]
            else:
                check = assert_rank_at_least if is_open else assert_rank
                checks.append(check(x, len(sizes), *options))
            with control_dependencies(checks[-1:]):
                checks += _check_sizes(x, sizes, symbols, options)
        return basic_ops.group(checks)


def _check_sizes(x: Tensor, sizes: list[Any], symbols: dict[Any, Any], options: Any) -> list[Any]:
    checks = []
    for axis, symbol in enumerate(sizes, -len(sizes)):
        if symbol is None or symbol == ".":
            continue
        size = x.shape[axis].value
        size = array_ops.shape(x)[axis] if size is None else size
        wanted = int(str(symbol)) if str(symbol).isdigit() else symbols.setdefault(symbol, size)
        if not (isinstance(size, int) and isinstance(wanted, int)):
            shown = {"shape": array_ops.shape(x), "size": convert_to_tensor(wanted)}
            claim = f"that axis {axis} of {x.name} has the size {symbol}"
            checks.append(_holds(math_ops.equal(size, wanted), claim, shown, *options))
        elif size != wanted:
            text = f"'{x.name}' is {x.shape}, but its axis {axis} must have the size {wanted}"
            raise ValueError(f"{options[-1] or ''} {text}".strip())
    return checks


def assert_scalar(tensor: Any, name: str | None = None, message: str | None = None) -> Any:
    """`tensor`, which must be known to be a scalar."""
    tensor = convert_to_tensor(tensor, name=name)
    if tensor.shape.ndims != 0:
        raise ValueError(f"{message or 'expected a scalar'}: '{tensor.name}' is {tensor.shape}")
    return tensor


def assert_type(tensor: Any, tf_type: Any, message: Any = None, name: Any = None) -> Any:
    """Raises TypeError unless `tensor` has this type."""
    with name_scope(name, "assert_type", [tensor]):
        tensor = convert_to_tensor(tensor, name="tensor")
        if tensor.dtype.base_dtype != tf_type:
            raise TypeError(f"{message or 'wrong type'}: {tensor!r} is not {tf_type!r}")
        return basic_ops.no_op("statically_determined_correct_type")


def assert_integer(x: Any, message: str | None = None, name: str | None = None) -> Any:
    """Raises TypeError unless `x` has an integer type."""
    with name_scope(name, "assert_integer", [x]):
        x = convert_to_tensor(x, name="x")
        if not x.dtype.is_integer:
            raise TypeError(f"{message or 'expected integers'}: '{x.name}' is {x.dtype.name}")
        return basic_ops.no_op("statically_determined_was_integer")


def assert_same_float_dtype(tensors: Any = None, dtype: Any = None) -> Any:
    """The one floating type of `tensors` and `dtype`; float32 if there are none."""
    types = {tensor.dtype.base_dtype for tensor in tensors or () if tensor is not None}
    types = (types | {as_dtype(dtype)} if dtype else types) or {dtypes.float32}
    if len(types) > 1 or not all(each.is_floating for each in types):
        raise ValueError(f"expected one floating type, not {sorted(t.name for t in types)}")
    return types.pop()


def assert_proper_iterable(values: Any) -> None:
    """Raises TypeError unless `values` is iterable, and neither a string nor a tensor."""
    if isinstance(values, (Tensor, np.ndarray, str, bytes)) or not np.iterable(values):
        raise TypeError(f"expected a collection of values, not {type(values).__name__}")


def is_numeric_tensor(tensor: Any) -> bool:
    """Whether this is a Tensor of real numbers or integers."""
    return isinstance(tensor, Tensor) and (tensor.dtype.is_floating or tensor.dtype.is_integer)


def is_non_decreasing(x: Any, name: str | None = None) -> Any:
    """Whether no element, in row-major order, is less than the one before it."""
    with name_scope(name, "is_non_decreasing", [x]):
        flat = array_ops.reshape(x, [-1])
        return reduction_ops.reduce_all(flat[:-1] <= flat[1:])


def is_strictly_increasing(x: Any, name: str | None = None) -> Any:
    """Whether each element, in row-major order, is greater than the one before it."""
    with name_scope(name, "is_strictly_increasing", [x]):
        flat = array_ops.reshape(x, [-1])
        return reduction_ops.reduce_all(flat[:-1] < flat[1:])
