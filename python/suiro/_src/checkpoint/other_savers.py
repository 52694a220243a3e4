"""Finds the nodes of the Savers that a MetaGraph does not need."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

_SAVES = ("SaveV2", "SaveSlices")
# What a Saver adds to compute the inputs of its save and restore ops.
_PLUMBING = (
    "Const",
    "Identity",
    "LookupTableExportV2",
    "PlaceholderWithDefault",
    "ReadVariableOp",
    "Shape",
    "ShardedFilename",
    "StringJoin",
    "VariableShape",
)


def _node_of(name: str) -> str:
    return name.lstrip("^").partition(":")[0]


def _scope_of(name: str) -> str:
    return name.rpartition("/")[0]


def _reached(starts: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> set[str]:
    found = set(starts)
    pending = list(found)
    while pending:
        new = set(neighbours(pending.pop())) - found
        found |= new
        pending += new
    return found


def nodes_of_other_savers(graph_def: Any, needed: Iterable[str]) -> set[str]:
    """A Saver may share its scope with a model, so its nodes are found by their edges.

    None is among `needed`, and no other node takes any of them.
    """
    ops = {node.name: node.op for node in graph_def.node}
    inputs = defaultdict(list, {n.name: list(map(_node_of, n.input)) for n in graph_def.node})
    users = defaultdict(list)
    for name in ops:
        for source in inputs[name]:
            users[source].append(name)

    def nodes_of_saver(save: str) -> set[str]:
        scope = _scope_of(save)
        inside = {name for name in ops if name.startswith(scope + "/")}
        filename = _reached(inputs[save][:1], lambda name: inside.intersection(inputs[name][:1]))
        nodes = _reached(filename & inside, lambda name: inside.intersection(users[name]))

        def own_inputs(name: str) -> list[str]:
            plumbing = (each for each in inputs[name] if each in inside and ops[each] in _PLUMBING)
            return [each for each in plumbing if _scope_of(each) in (scope, name)]

        return _reached(nodes, own_inputs)

    others = set().union(*(nodes_of_saver(name) for name, op in ops.items() if op in _SAVES))
    kept = [*(ops.keys() - others), *map(_node_of, needed)]
    return others - _reached(kept, inputs.__getitem__)
