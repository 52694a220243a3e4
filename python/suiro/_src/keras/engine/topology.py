"""The order of a functional model's layers, which is also the order of its weights in files."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

from suiro._src.keras.engine.node import Node, is_keras_tensor, node_of, postorder
from suiro._src.util import nest as nest_lib


class Topology:
    """The calls between inputs and outputs. Depth is the distance to the farthest output."""

    def __init__(self, inputs: list[Any], outputs: list[Any]) -> None:
        ranks: dict[Any, int] = {}

        def visit(node: Node) -> list[Node]:
            ranks.setdefault(node.outbound_layer, len(ranks))
            return node.parents()

        depths: dict[Node, int] = {}
        layer_depths: dict[Any, int] = {}
        for node in reversed(postorder([node_of(each) for each in outputs], visit)):
            depth = max(depths.get(node, 0), layer_depths.get(node.outbound_layer, 0))
            depths[node] = layer_depths[node.outbound_layer] = depth
            for parent in node.parents():
                depths[parent] = max(depth + 1, depths.get(parent, 0))
        for node in map(node_of, inputs):
            if node.outbound_layer not in layer_depths:
                depths[node] = layer_depths[node.outbound_layer] = 0
                ranks[node.outbound_layer] = -1
        self.nodes = sorted(depths, key=lambda node: -depths[node])
        self.layers = sorted(layer_depths, key=lambda each: (-layer_depths[each], ranks[each]))
        self.nodes_by_depth: dict[int, list[Node]] = defaultdict(list)
        for node, depth in depths.items():
            self.nodes_by_depth[depth].append(node)
        self._check(inputs)

    def _check(self, inputs: list[Any]) -> None:
        given = set(map(node_of, inputs))
        for node in self.nodes:
            if not node.sources and node not in given:
                raise ValueError(
                    f"Graph disconnected: the outputs need the input '{node.outbound_layer.name}', "
                    f"which is not among the model's inputs {[each.name for each in inputs]}"
                )
        for name, count in Counter(layer.name for layer in self.layers).items():
            if count > 1:
                raise ValueError(
                    f'The name "{name}" is used {count} times in the model; all layer names '
                    "should be unique"
                )

    def extend(self, nodes: list[Node], layers: list[Any]) -> None:
        """Adds the calls, such as of losses, that lead to no output. They come last."""
        depths = {node: depth for depth, some in self.nodes_by_depth.items() for node in some}
        known_layers = set(self.layers)
        for node in nodes:
            if node not in depths:
                self.nodes.append(node)
                depths[node] = min(0, *(depths[each] for each in node.parents())) - 1
                self.nodes_by_depth[depths[node]].append(node)
        self.nodes.sort(key=lambda node: -depths[node])
        self.layers += [layer for layer in layers if layer not in known_layers]

    def replay(
        self, inputs: list[Any], values: list[Any], call: Callable[[Node, Any, Any], Any]
    ) -> Callable[[Any], Any]:
        """Makes each call again, as `call(node, inputs, arguments)`, with `values` for `inputs`.

        The function that it returns gives what stands for each Keras tensor in a nest.
        """
        known = {id(tensor): value for tensor, value in zip(inputs, values)}

        def replaced(nest: Any) -> Any:
            leaves = nest_lib.flatten(nest)
            if not any(map(is_keras_tensor, leaves)):
                return nest
            return nest_lib.pack_sequence_as(nest, [known.get(id(x), x) for x in leaves])

        for node in self.nodes:
            if node.sources:
                arguments = {name: replaced(each) for name, each in (node.arguments or {}).items()}
                results = call(node, replaced(node.input_tensors), arguments)
                pairs = zip(nest_lib.flatten(node.output_tensors), nest_lib.flatten(results))
                known.update((id(tensor), result) for tensor, result in pairs)
        return replaced
