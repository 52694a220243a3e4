"""A Python function, traced once into a part of the graph that a dataset runs for each element."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from suiro import _engine
from suiro._src.data.structure import assemble, flat_parts
from suiro._src.framework import (
    Graph,
    GraphKeys,
    Operation,
    Tensor,
    dtypes,
    get_default_graph,
    init_scope,
    is_tensor,
    raw,
)
from suiro._src.ops import basic_ops
from suiro._src.ops.random_ops import counted_as

_NEVER_CAPTURED = frozenset(["Const", "Variable", "VariableV2"])
# The engine treats these as having state, but only their results matter.
_WITHOUT_EFFECT = frozenset(
    [
        "IteratorToStringHandle",
        "MatchingFiles",
        "PyFuncStateless",
        "ReadFile",
        "TensorArrayConcatV3",
        "TensorArraySizeV3",
    ]
)


def constants_for(*arguments: Any) -> int:
    """How many of `arguments` would become constants."""
    return sum(not (argument is None or is_tensor(argument)) for argument in arguments)


def nodes_for_seeds(seed: Any) -> int:
    """How many nodes TensorFlow makes for the seeds of a shuffle."""
    if seed is None and get_default_graph().seed is None:
        return 2
    return 8 if is_tensor(seed) else 9


@contextmanager
def _function_scope(graph: Graph, name: str) -> Iterator[None]:
    # A summary of an element could not be fetched, and would spoil merge_all.
    summaries = graph.get_collection(GraphKeys.SUMMARIES)
    with graph.as_default(), init_scope(), graph.name_scope(name), counted_as(0, graph):
        graph._seed_offset = -graph.version
        yield
    if summaries:
        graph.get_collection_ref(GraphKeys.SUMMARIES)[:] = summaries
    else:
        graph.clear_collection(GraphKeys.SUMMARIES)


def _is_captured(tensor: Tensor) -> bool:
    """Handles are not, since the function can reach the session's state by itself."""
    if tensor.dtype == dtypes.resource:
        return "Dataset" in tensor.op.type or tensor.op.type == "Placeholder"
    return tensor.op.type not in _NEVER_CAPTURED and not tensor.dtype._is_ref_dtype


def _captures(results: list[Tensor], first_node: int) -> list[Tensor]:
    """The older tensors that `results` need. They are computed when an iterator is initialised."""
    captured: dict[Tensor, None] = {}
    pending, seen = list(results), set()
    while pending:
        item = pending.pop()
        op: Any = getattr(item, "op", item)
        if op._index < first_node:
            if item is not op and _is_captured(item):
                captured[item] = None
        elif op not in seen:
            seen.add(op)
            pending += [*op.inputs, *op.control_inputs]
    return list(captured)


@contextmanager
def _noting_lifted(graph: Graph) -> Iterator[list[range]]:
    outer, graph._lifted = graph._lifted, []
    try:
        yield graph._lifted
    finally:
        graph._lifted = outer


def _effects(graph: Graph, first_node: int, lifted: list[range]) -> list[Operation]:
    """The function's ops that must run whether or not its results need them."""
    excluded = {index for indices in lifted for index in indices}
    ops = [graph._operation_at(index) for index in range(first_node, graph.version)]
    uninitialized = {op for op in ops if op.type in ("Variable", "VariableV2", "VarHandleOp")}
    effects = []
    for op in ops:
        if op.type in _WITHOUT_EFFECT or not _engine.has_side_effect(op):
            continue
        # The first write to a variable that the function makes is its initializer.
        if op.type in ("Assign", "AssignVariableOp") and op.inputs[0].op in uninitialized:
            uninitialized.remove(op.inputs[0].op)
        elif op._index not in excluded:
            effects.append(op)
    return effects


def trace(
    graph: Graph, name: str, structure: Any, body: Callable[..., list[Tensor]]
) -> dict[str, Any]:
    """The arguments by which a dataset op calls `body` on elements of `structure`."""
    first_node = graph.version
    with _function_scope(graph, name):
        arguments = [basic_ops.placeholder(*part, name="element") for part in flat_parts(structure)]
        element = assemble(structure, arguments)
        with _noting_lifted(graph) as lifted:
            results = body(*element) if type(element) is tuple else body(element)
        if effects := _effects(graph, first_node, lifted):
            with graph.control_dependencies([_engine.after_all(effects)]):
                results = [raw.Identity(result) for result in results]
    captured = _captures(results, first_node)
    return {
        "other_arguments": captured,
        "arguments": [tensor.name for tensor in arguments + captured],
        "results": [tensor.name for tensor in results],
    }
