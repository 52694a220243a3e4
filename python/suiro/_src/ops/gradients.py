"""Differentiation, and gradients of the user's own."""

from __future__ import annotations

import functools
from collections.abc import Callable, ValuesView
from typing import Any

from suiro import _engine
from suiro._src.framework import Operation, Tensor, convert_to_tensor
from suiro._src.framework.scopes import graph_of
from suiro._src.util import nest


class AggregationMethod:
    """Ways to add up a gradient's terms. They all give the same sum here."""

    ADD_N = DEFAULT = 0
    EXPERIMENTAL_TREE = 1
    EXPERIMENTAL_ACCUMULATE_N = 2


class UnconnectedGradients:
    """What gradients() gives for an x that the ys do not depend on."""

    NONE = "none"
    ZERO = "zero"


def _as_list(values: Any) -> list[Any]:
    return list(values) if isinstance(values, (list, tuple, ValuesView)) else [values]


def gradients(
    ys: Any,
    xs: Any,
    grad_ys: Any = None,
    name: str | None = "gradients",
    colocate_gradients_with_ops: bool = False,
    gate_gradients: bool = False,
    aggregation_method: int | None = None,
    stop_gradients: Any = None,
    unconnected_gradients: str = UnconnectedGradients.NONE,
) -> list[Any]:
    """The derivative of the sum of `ys` by each of `xs`: a Tensor, IndexedSlices or None."""
    if unconnected_gradients not in ("none", "zero"):
        raise ValueError(
            f"unconnected_gradients is 'none' or 'zero', not {unconnected_gradients!r}"
        )
    return _engine.gradients(
        _as_list(ys),
        _as_list(xs),
        [] if grad_ys is None else _as_list(grad_ys),
        [] if stop_gradients is None else _as_list(stop_gradients),
        unconnected_gradients == "zero",
        name,
    )


def hessians(
    ys: Any,
    xs: Any,
    name: str | None = "hessians",
    colocate_gradients_with_ops: bool = False,
    gate_gradients: bool = False,
    aggregation_method: int | None = None,
) -> list[Tensor]:
    """The second derivatives of the sum of `ys` by each of `xs`."""
    return _engine.hessians(_as_list(ys), _as_list(xs), name)


class RegisterGradient:
    """Decorates `rule(op, *gradients)` as the gradient of an op type, or under a new name."""

    def __init__(self, op_type: str) -> None:
        if not isinstance(op_type, str):
            raise TypeError(f"op_type must be a string, not {op_type!r}")
        self._op_type = op_type

    def __call__(self, f: Callable[..., Any]) -> Callable[..., Any]:
        _engine.register_gradient(self._op_type, lambda op, *grads: _as_list(f(op, *grads)))
        return f


def NotDifferentiable(op_type: str) -> None:
    """Declares that no gradient flows through ops of this type."""
    _engine.register_gradient(op_type, None)


NoGradient = NotDifferentiable


def _variables_read(results: list[Tensor], first_id: int, arguments: list[Tensor]) -> list[Any]:
    """The trainable resource variables that `results` use by way of nodes from `first_id` on."""
    used: set[Tensor] = set()
    seen: set[Operation] = set()
    pending = list(results)
    while pending:
        tensor = pending.pop()
        used.add(tensor)
        if tensor.op._id >= first_id and tensor.op not in seen:
            seen.add(tensor.op)
            pending += tensor.op.inputs
    candidates = results[0].graph.get_collection("trainable_variables")
    used.difference_update(arguments)
    return [v for v in candidates if getattr(v, "handle", None) in used]


def custom_gradient(f: Callable[..., Any]) -> Callable[..., Any]:
    """Decorates a function that returns its result and a function for that result's gradient."""

    @functools.wraps(f)
    def decorated(*args: Any, **kwargs: Any) -> Any:
        import inspect

        if kwargs:
            raise ValueError("a function with a custom_gradient takes no keyword arguments")
        arguments = [convert_to_tensor(arg) for arg in args]
        graph = graph_of(arguments)
        first_id = graph.version + 1
        result, grad_fn = f(*arguments)
        results = [convert_to_tensor(leaf) for leaf in nest.flatten(result)]
        variables = _variables_read(results, first_id, arguments)
        spec = inspect.getfullargspec(grad_fn)
        if variables and not (spec.varkw or "variables" in spec.args + spec.kwonlyargs):
            raise TypeError(
                f"{f.__name__} uses the variables {[v.name for v in variables]}, so its gradient "
                "function must take `variables` and also return their gradients"
            )

        def rule(grads: list[Tensor]) -> list[Any]:
            if not variables:
                return nest.flatten(grad_fn(*grads))
            return nest.flatten(grad_fn(*grads, variables=variables))

        graph._callbacks.append(rule)
        return nest.pack_sequence_as(
            result, _engine.custom_gradient(results, arguments + variables, rule)
        )

    return decorated


def grad_pass_through(f: Callable[..., Any]) -> Callable[..., Any]:
    """`f`, with the gradient of the identity."""

    def passed_on(*grads: Any, variables: Any = None) -> Any:
        return grads if variables is None else (grads, [None] * len(variables))

    return functools.wraps(f)(custom_gradient(lambda *args: (f(*args), passed_on)))
