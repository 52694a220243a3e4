"""Finds the writes that a program's function made and did not return, as `tf.function` does."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from suiro._src.framework import control_dependencies, get_default_graph
from suiro._src.ops import basic_ops
from suiro._src.util import nest

_WRITES = ("Assign", "Scatter", "ResourceScatter", "ResourceStridedSliceAssign")
# How each op changes the depth inside conds and loops.
_NESTING = {"Switch": 1, "RefSwitch": 1, "Merge": -1, "Enter": 2, "RefEnter": 2, "Exit": -2}

# The graph's version when the watched function was called.
_start: ContextVar[int | None] = ContextVar("start", default=None)


def _effects(start: int, since: int) -> list[Any]:
    """The writes, conds and loops from `since` on that run whenever a node made now would."""
    here = basic_ops.no_op()
    depths: dict[Any, int] = {}
    found = []
    for number, op in enumerate(here.graph.get_operations()[start:], start):
        sources = [*(each.op for each in op.inputs), *op.control_inputs]
        depth = max((depths.get(each, 0) for each in sources), default=0)
        depths[op] = depth + _NESTING.get(op.type, 0)
        if number >= since and (op.type in ("Merge", "Exit") or op.type.startswith(_WRITES)):
            found.append(op)
    return [op for op in found if depths[op] == depths[here]]


def with_effects(function: Callable[[], Any]) -> tuple[Any, list[Any]]:
    """The function's result, and the ops that make its writes."""
    start = get_default_graph().version
    token = _start.set(start)
    try:
        return function(), _effects(start, start)
    finally:
        _start.reset(token)


def after_effects(branch: Callable[[], Any]) -> Any:
    """The result of a cond's branch, which inside `with_effects` waits for the branch's writes."""
    start, since = _start.get(), get_default_graph().version
    result = branch()
    if start is None:
        return result
    with control_dependencies(_effects(start, since)):
        return nest.map_structure(basic_ops.identity, result)
