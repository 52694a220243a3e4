"""The record of a layer's calls on Keras tensors, from which a functional model is made."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from suiro._src.keras.engine.shapes import tuple_of
from suiro._src.util import nest


class KerasHistory(NamedTuple):
    """Which output of which call of which layer a tensor is."""

    layer: Any
    node_index: int
    tensor_index: int


def is_keras_tensor(value: Any) -> bool:
    """Whether it is an `Input`, or what a layer made of such."""
    return hasattr(value, "_keras_history")


def node_of(tensor: Any) -> Node:
    """The call that made a Keras tensor."""
    layer, index, _ = tensor._keras_history
    return layer._inbound_nodes[index]


class Node:
    """One call of a layer. That of an input layer, or a model's own first, has no `sources`."""

    def __init__(
        self,
        layer: Any,
        input_tensors: Any,
        output_tensors: Any,
        arguments: dict[str, Any] | None = None,
        is_source: bool = False,
    ) -> None:
        self.outbound_layer, self.arguments = layer, arguments
        self.input_tensors, self.output_tensors = input_tensors, output_tensors
        self.input_shapes = nest.map_structure(tuple_of, input_tensors)
        self.output_shapes = nest.map_structure(tuple_of, output_tensors)
        self.index = len(layer._inbound_nodes)
        self._inputs = [] if is_source else nest.flatten(input_tensors)
        # A later call may give the same tensor another history, so these are taken now.
        self.sources: list[KerasHistory] = [each._keras_history for each in self._inputs]
        self._keywords = [
            (*each._keras_history, each)
            for each in nest.flatten(arguments)
            if is_keras_tensor(each)
        ]
        for source in self.sources:
            source.layer._outbound_nodes.append(self)
        layer._inbound_nodes.append(self)

    def _of_sources(self, field: int) -> Any:
        values = [source[field] for source in self.sources]
        return nest.pack_sequence_as(self.input_tensors, values) if values else []

    @property
    def inbound_layers(self) -> Any:
        return self._of_sources(0)

    @property
    def node_indices(self) -> Any:
        return self._of_sources(1)

    @property
    def tensor_indices(self) -> Any:
        return self._of_sources(2)

    def iterate_inbound(self, include_arguments: bool = False) -> list[tuple[Any, ...]]:
        """The layer, node index, tensor index and tensor of each input."""
        inputs = [(*source, tensor) for source, tensor in zip(self.sources, self._inputs)]
        return inputs + self._keywords if include_arguments else inputs

    def parents(self) -> list[Node]:
        """The calls whose results it takes."""
        return [layer._inbound_nodes[index] for layer, index, _, _ in self.iterate_inbound(True)]

    def get_config(self) -> dict[str, Any]:
        """Its connections, by the layers' names."""
        return {
            "outbound_layer": self.outbound_layer.name,
            "inbound_layers": nest.map_structure(lambda each: each.name, self.inbound_layers),
            "node_indices": self.node_indices,
            "tensor_indices": self.tensor_indices,
        }


def record_call(layer: Any, inputs: Any, outputs: Any, arguments: Any = None) -> None:
    """Adds a Node, and makes Keras tensors of the outputs."""
    node = Node(layer, inputs, outputs, arguments)
    for index, tensor in enumerate(nest.flatten(outputs)):
        tensor._keras_history = KerasHistory(layer, node.index, index)


def postorder(roots: list[Any], parents_of: Callable[[Any], list[Any]]) -> list[Any]:
    """What `roots` lead to, each after its parents, with no recursion."""
    order: list[Any] = []
    seen = set()
    stack = [(None, iter(roots))]
    while stack:
        item, parents = stack[-1]
        if (parent := next(parents, None)) is None:
            order.append(item)
            stack.pop()
        elif parent not in seen:
            seen.add(parent)
            stack.append((parent, iter(parents_of(parent))))
    return order[:-1]


def get_source_inputs(tensor: Any, layer: Any = None, node_index: int | None = None) -> Any:
    """The list of the inputs that a Keras tensor is computed from."""
    if not is_keras_tensor(tensor):
        return tensor
    last = node_of(tensor) if layer is None or node_index else layer._inbound_nodes[0]
    first = (node for node in postorder([last], Node.parents) if not node.sources)
    return [each for node in first for each in nest.flatten(node.input_tensors)]


def _masks(tensors: Any) -> Any:
    return nest.map_structure(lambda each: getattr(each, "_keras_mask", None), tensors)


class Connections:
    """A layer's view of its Nodes."""

    name: str
    _inbound_nodes: list[Node]
    _outbound_nodes: list[Node]

    @property
    def inbound_nodes(self) -> list[Node]:
        return self._inbound_nodes

    @property
    def outbound_nodes(self) -> list[Node]:
        return self._outbound_nodes

    def _require_a_call(self, error: type[Exception], wanted: str) -> None:
        if not self._inbound_nodes:
            raise error(
                f"layer '{self.name}' has never been called on a Keras tensor, so it is not "
                f"connected and has no defined {wanted}"
            )

    def _at(self, index: int, attribute: str) -> Any:
        self._require_a_call(RuntimeError, attribute.replace("_", " "))
        if index >= len(self._inbound_nodes):
            count = len(self._inbound_nodes)
            raise ValueError(f"layer '{self.name}' has {count} inbound nodes, and no node {index}")
        value = getattr(self._inbound_nodes[index], attribute)
        return value[0] if isinstance(value, list) and len(value) == 1 else value

    def _only_shape(self, side: str) -> Any:
        self._require_a_call(AttributeError, f"{side} shape")
        shapes = [getattr(node, f"{side}_shapes") for node in self._inbound_nodes]
        if any(shape != shapes[0] for shape in shapes):
            raise AttributeError(
                f"layer '{self.name}' has multiple inbound nodes, with the {side} shapes "
                f"{shapes}; use get_{side}_shape_at(node_index)"
            )
        return shapes[0]

    @property
    def input(self) -> Any:
        """The input of its first call."""
        self._require_a_call(AttributeError, "input")
        return self.get_input_at(0)

    @property
    def output(self) -> Any:
        """The output of its first call."""
        self._require_a_call(AttributeError, "output")
        return self.get_output_at(0)

    @property
    def input_shape(self) -> Any:
        return self._only_shape("input")

    @property
    def output_shape(self) -> Any:
        return self._only_shape("output")

    @property
    def input_mask(self) -> Any:
        return _masks(self.input)

    @property
    def output_mask(self) -> Any:
        return _masks(self.output)

    def get_input_at(self, node_index: int) -> Any:
        """The input of one of its calls."""
        return self._at(node_index, "input_tensors")

    def get_output_at(self, node_index: int) -> Any:
        """The output of one of its calls."""
        return self._at(node_index, "output_tensors")

    def get_input_shape_at(self, node_index: int) -> Any:
        """The shape of `get_input_at`."""
        return self._at(node_index, "input_shapes")

    def get_output_shape_at(self, node_index: int) -> Any:
        """The shape of `get_output_at`."""
        return self._at(node_index, "output_shapes")

    def get_input_mask_at(self, node_index: int) -> Any:
        """The mask of `get_input_at`."""
        return _masks(self.get_input_at(node_index))

    def get_output_mask_at(self, node_index: int) -> Any:
        """The mask of `get_output_at`."""
        return _masks(self.get_output_at(node_index))
