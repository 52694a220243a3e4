"""The table that `Model.summary` prints."""

from __future__ import annotations

from typing import Any

from suiro._src.keras.engine.parts import unique


def count_params(weights: Any) -> int:
    """The number of elements in these variables, each counted once."""
    return sum(weight.shape.num_elements() for weight in unique(weights))


def _is_chain(model: Any) -> bool:
    if not model._is_graph_network or type(model).__name__ == "Sequential":
        return True
    levels = model._nodes_by_depth.values()
    is_line = all(len(nodes) == 1 and len(nodes[0].sources) <= 1 for nodes in levels)
    return is_line and len(levels) == len(model.layers)


def _rows(layer: Any, nodes: set[Any] | None) -> list[list[Any]]:
    """With `nodes`, there is a row for each input of the layer's calls among them."""
    shape = getattr(layer, "output_shape", "multiple")
    fields = [f"{layer.name} ({type(layer).__name__})", shape, layer.count_params()]
    if nodes is None:
        return [fields]
    sources = [each for node in layer._inbound_nodes if node in nodes for each in node.sources]
    first, *rest = [f"{source.name}[{call}][{index}]" for source, call, index in sources] or [""]
    return [[*fields, first], *(["", "", "", each] for each in rest)]


def print_summary(
    model: Any, line_length: int | None = None, positions: Any = None, print_fn: Any = None
) -> None:
    """`positions` gives where each column ends, in characters or as a part of `line_length`."""
    show, is_chain = print_fn or print, _is_chain(model)
    width = line_length or (65 if is_chain else 98)
    ends = positions or ([0.45, 0.85, 1.0] if is_chain else [0.33, 0.55, 0.67, 1.0])
    ends = [int(width * end) for end in ends] if ends[-1] <= 1 else ends

    def show_row(fields: list[Any]) -> None:
        line = ""
        for field, end in zip(fields, ends):
            line = f"{line and line[:-1] + ' '}{field}"[:end].ljust(end)
        show(line)

    show(f'Model: "{model.name}"')
    show("_" * width)
    show_row(["Layer (type)", "Output Shape", "Param #", "Connected to"][: 3 if is_chain else 4])
    show("=" * width)
    nodes, layers = None if is_chain else set(model._topology.nodes), model.layers
    for layer in layers:
        for row in _rows(layer, nodes):
            show_row(row)
        show(("=" if layer is layers[-1] else "_") * width)
    trainable = count_params(
        getattr(model, "_collected_trainable_weights", model.trainable_weights)
    )
    rest = count_params(model.non_trainable_weights)
    show(f"Total params: {trainable + rest:,}")
    show(f"Trainable params: {trainable:,}")
    show(f"Non-trainable params: {rest:,}")
    show("_" * width)
