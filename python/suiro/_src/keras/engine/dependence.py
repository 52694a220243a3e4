"""Which nodes of a graph are computed from given tensors."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from suiro._src.framework import Tensor
from suiro._src.framework.scopes import graph_of
from suiro._src.ops.sparse_tensor import SparseTensor
from suiro._src.util import nest
from suiro._src.variables.variable import Variable


def _tensors_in(inputs: Any) -> set[Any]:
    found = set()
    for each in nest.flatten(inputs):
        if isinstance(each, SparseTensor):
            found |= {each.indices, each.values, each.dense_shape}
        elif isinstance(each, Variable):
            found.add(each._ref())
        elif isinstance(each, Tensor):
            found.add(each)
    return found


def dependent_on(inputs: Any, targets: list[Any]) -> list[Any]:
    """Those of the tensors and operations in `targets` that need one of `inputs`."""
    sources = _tensors_in(inputs)
    users, reached = defaultdict(list), []
    pending = [getattr(target, "op", target) for target in targets] if sources else []
    seen = set(pending)
    while pending:
        op = pending.pop()
        if not sources.isdisjoint(op.inputs):
            reached.append(op)
            continue
        for parent in [*(tensor.op for tensor in op.inputs), *op.control_inputs]:
            users[parent].append(op)
            if parent not in seen:
                seen.add(parent)
                pending.append(parent)
    dependent = set(reached)
    while reached:
        new = [user for user in users[reached.pop()] if user not in dependent]
        dependent.update(new)
        reached += new
    return [each for each in targets if each in sources or getattr(each, "op", each) in dependent]


def get_reachable_from_inputs(inputs: Any, targets: Any = None) -> set[Any]:
    """`inputs`, and those of `targets`, by default all ops and tensors, that follow from them."""
    if targets is None:
        ops = graph_of(nest.flatten(inputs)).get_operations()
        targets = [[op, *op.outputs] for op in ops]
    return {*nest.flatten(inputs), *dependent_on(inputs, nest.flatten(targets))}
