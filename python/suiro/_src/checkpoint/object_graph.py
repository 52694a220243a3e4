"""Walks a program's objects, to describe them in a checkpoint or to match them with one.

An object takes part by having `_tracked()`, which gives what it holds by name. An optimizer also
has `get_slot_names` and `get_slot`. Nothing is recorded as attributes are set: each walk sees the
objects as they are then.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any

from suiro._src import proto
from suiro._src.checkpoint.checkpoint_utils import NewCheckpointReader
from suiro._src.framework.errors import DataLossError
from suiro._src.variables.variable import Variable

KEY = "_CHECKPOINTABLE_OBJECT_GRAPH"


def saved_table(value: Any) -> Any:
    """The SavedTable of a mutable table; otherwise None."""
    return vars(value).get("_saved_table") if hasattr(value, "__dict__") else None


def plain_name(state: Any) -> str:
    """The name of a variable or a mutable table in a checkpoint that is not of objects."""
    return state.op.name if isinstance(state, Variable) else saved_table(state).name


def _attribute_of(value: Any) -> str | None:
    """What its state is called in a checkpoint; None if it has none."""
    if isinstance(value, Variable):
        return "VARIABLE_VALUE"
    return "table" if saved_table(value) else None


def is_trackable(value: Any) -> bool:
    """Whether a checkpoint can hold it. As in TensorFlow, a tuple is left out."""
    return isinstance(value, (Variable, list, dict)) or hasattr(type(value), "_tracked")


def _children(owner: Any) -> dict[str, Any]:
    if isinstance(owner, Variable):
        return {}
    if isinstance(owner, list):
        named: Mapping[Any, Any] = {str(index): each for index, each in enumerate(owner)}
    else:
        named = owner if isinstance(owner, dict) else owner._tracked()
    found = {name: each for name, each in named.items() if _holds_objects(each, set())}
    for name in found:
        if not isinstance(name, str):
            raise ValueError(f"a checkpoint needs strings as a dict's keys, not {name!r}")
    return dict(sorted(found.items())) if isinstance(owner, dict) else found


def _holds_objects(value: Any, seen: set[int]) -> bool:
    if not isinstance(value, (list, dict)):
        return is_trackable(value)
    if id(value) in seen:
        return False
    seen.add(id(value))
    items = value.values() if isinstance(value, dict) else value
    return any(_holds_objects(each, seen) for each in items)


def _slot_of(optimizer: Any, variable: Any, name: str) -> Any:
    try:
        return optimizer.get_slot(variable, name)
    except KeyError:  # Keras's optimizers raise, where tf.train's give None.
        return None


def _escaped(name: str) -> str:
    return name.replace(".", "..").replace("/", ".S")


class ObjectGraph:
    """What can be reached from `root`, breadth first, and then the optimizers' slots for it."""

    def __init__(self, root: Any) -> None:
        self._objects: list[Any] = []
        self._paths: list[str] = []
        self._numbers: dict[int, int] = {}
        self._children: list[dict[str, int]] = []
        self._slots: list[dict[tuple[int, str], int]] = []
        self._number(root, "")
        for number, owner in enumerate(self._objects):
            stem = f"{self._paths[number]}/" if number else ""
            for name, child in _children(owner).items():
                self._children[number][name] = self._number(child, stem + _escaped(name))
        variables = list(self._numbered_variables())
        for number, optimizer in enumerate(list(self._objects)):
            for name in getattr(optimizer, "get_slot_names", list)():
                suffix = f".OPTIMIZER_SLOT/{self._paths[number]}/{_escaped(name)}"
                for primary, variable in variables:
                    if (slot := _slot_of(optimizer, variable, name)) is not None:
                        path = f"{self._paths[primary]}/{suffix}"
                        self._slots[number][primary, name] = self._number(slot, path)

    def _number(self, value: Any, path: str) -> int:
        if id(value) not in self._numbers:
            self._numbers[id(value)] = len(self._objects)
            self._objects.append(value)
            self._paths.append(path)
            self._children.append({})
            self._slots.append({})
        return self._numbers[id(value)]

    def _numbered_variables(self) -> Iterator[tuple[int, Variable]]:
        return ((n, each) for n, each in enumerate(self._objects) if isinstance(each, Variable))

    def _key(self, number: int) -> str:
        return f"{self._paths[number]}/.ATTRIBUTES/{_attribute_of(self._objects[number])}"

    def _numbered_states(self) -> Iterator[tuple[int, Any]]:
        return ((n, each) for n, each in enumerate(self._objects) if _attribute_of(each))

    def variables(self) -> dict[str, Any]:
        """The variables and mutable tables, by the keys under which they are saved."""
        return {self._key(number): state for number, state in self._numbered_states()}

    def serialized(self) -> bytes:
        """The TrackableObjectGraph."""
        message = proto.TrackableObjectGraph()
        for children, slots in zip(self._children, self._slots):
            node = message.nodes.add()
            for name, number in children.items():
                node.children.add(node_id=number, local_name=name)
            for (primary, name), number in slots.items():
                node.slot_variables.add(
                    original_variable_node_id=primary, slot_name=name, slot_variable_node_id=number
                )
        for number, state in self._numbered_states():
            message.nodes[number].attributes.add(
                name=_attribute_of(state),
                full_name=plain_name(state),
                checkpoint_key=self._key(number),
            )
        return message.SerializeToString()

    def match(self, nodes: Any) -> dict[str, Any]:
        """The variables that the same names lead to in the stored `nodes`, by their keys there."""
        own: dict[int, int] = {}
        taken: set[int] = set()
        pending = deque([(0, 0)])

        def pair(stored: int, number: int | None) -> bool:
            if number is None or stored in own or number in taken:
                return False
            own[stored] = number
            taken.add(number)
            return True

        while pending:
            stored, number = pending.popleft()
            if pair(stored, number):
                children = self._children[number]
                pending.extend(
                    (child.node_id, children[child.local_name])
                    for child in _dependable(nodes[stored].children)
                    if child.local_name in children
                )
        for stored, number in list(own.items()):
            for slot in nodes[stored].slot_variables:
                place = own.get(slot.original_variable_node_id, -1), slot.slot_name
                pair(slot.slot_variable_node_id, self._slots[number].get(place))
        return {
            attribute.checkpoint_key: self._objects[number]
            for stored, number in own.items()
            for attribute in nodes[stored].attributes
            if attribute.name == _attribute_of(self._objects[number])
        }


def _dependable(children: Any) -> list[Any]:
    """A Keras model's "layer-N" may or may not count an input layer, so it is a last resort."""
    has_better = any(child.local_name.startswith("layer_with_weights-") for child in children)
    return [each for each in children if not (has_better and each.local_name.startswith("layer-"))]


def stored_nodes(prefix: Any) -> Any:
    """The objects that a checkpoint describes, or None if it is by variables' names."""
    from google.protobuf.message import DecodeError

    reader = NewCheckpointReader(prefix)
    if not reader.has_tensor(KEY):
        return None
    damaged = DataLossError(None, None, f"the checkpoint '{prefix}' has a damaged {KEY}")
    try:
        nodes = proto.TrackableObjectGraph.FromString(reader.get_tensor(KEY)).nodes
    except (DecodeError, TypeError):
        raise damaged from None
    numbers = [0, *(child.node_id for node in nodes for child in node.children)]
    numbers += [slot.slot_variable_node_id for node in nodes for slot in node.slot_variables]
    if not 0 <= min(numbers) <= max(numbers) < len(nodes):
        raise damaged
    return nodes


def stored_keys(nodes: Any) -> dict[str, str]:
    """Each key that must be restored, with the name of the variable that it was saved from."""
    return {
        attribute.checkpoint_key: attribute.full_name
        for node in nodes
        for attribute in node.attributes
        if not attribute.optional_restore and attribute.name != "OBJECT_CONFIG_JSON"
    }
