"""Branches, maps and gradients."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import dtypes, is_tensor
from suiro._src.keras.backend.graph_state import learning_phase
from suiro._src.keras.backend.values import ndim
from suiro._src.ops import array_ops, basic_ops, cast_ops, cond_ops, indexing_ops, loop_ops
from suiro._src.ops import gradients as gradients_lib


def _value(expression: Any) -> Any:
    return expression() if callable(expression) else expression


def switch(condition: Any, then_expression: Any, else_expression: Any) -> Any:
    """One of two tensors, or functions that give them. `condition` may span their first axes."""
    if condition.dtype != dtypes.bool:
        condition = cast_ops.cast(condition, dtypes.bool)
    rank = ndim(condition)
    if not rank:
        return cond_ops.cond(
            condition, lambda: _value(then_expression), lambda: _value(else_expression)
        )
    chosen, other = _value(then_expression), _value(else_expression)
    if rank > ndim(chosen):
        raise ValueError(f"the condition has rank {rank}, but the values only {ndim(chosen)}")
    if rank > 1:
        sizes = array_ops.concat([array_ops.shape(condition), [1] * (ndim(chosen) - rank)], 0)
        condition, full_sizes = array_ops.reshape(condition, sizes), array_ops.shape(chosen)
        copies = indexing_ops.where(
            full_sizes - sizes > 0, full_sizes, array_ops.ones_like(full_sizes)
        )
        condition = array_ops.tile(condition, copies)
    return indexing_ops.where(condition, chosen, other)


def in_train_phase(x: Any, alt: Any, training: Any = None) -> Any:
    """`x` in training, and `alt` otherwise. Either may be a function that gives a tensor."""
    if training is None:
        training = learning_phase()
    return switch(training, x, alt) if is_tensor(training) else _value(x if training else alt)


def in_test_phase(x: Any, alt: Any, training: Any = None) -> Any:
    """`alt` in training, and `x` otherwise."""
    return in_train_phase(alt, x, training)


def map_fn(fn: Any, elems: Any, name: str | None = None, dtype: Any = None) -> Any:
    """`fn` of each row, stacked."""
    return loop_ops.map_fn(fn, elems, dtype=dtype, name=name)


def foldl(fn: Any, elems: Any, initializer: Any = None, name: str | None = None) -> Any:
    """The rows combined by `fn(so_far, row)`, from the first."""
    return loop_ops.foldl(fn, elems, initializer, name=name)


def foldr(fn: Any, elems: Any, initializer: Any = None, name: str | None = None) -> Any:
    """The rows combined by `fn(so_far, row)`, from the last."""
    return loop_ops.foldr(fn, elems, initializer, name=name)


def gradients(loss: Any, variables: Any) -> list[Any]:
    """The gradient of `loss` by each of `variables`."""
    return gradients_lib.gradients(loss, variables)


def stop_gradient(variables: Any) -> Any:
    """A tensor, or a list of them, through which no gradient passes."""
    if isinstance(variables, (list, tuple)):
        return [basic_ops.stop_gradient(each) for each in variables]
    return basic_ops.stop_gradient(variables)
