"""GraphDefs: importing, writing, cutting down and freezing."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from suiro import _engine
from suiro._src import proto
from suiro._src.framework import Graph, Tensor, convert_to_tensor, get_default_graph, name_scope
from suiro._src.util.compat import as_str


def read_message(kind: str, path: Any) -> Any:
    """The message in a binary or text file. Any fault in the file is an OSError."""
    from suiro._src.framework.errors import OpError

    try:
        return getattr(proto, kind).FromString(_engine.read_message(kind, os.fsencode(path)))
    except OpError as error:
        raise OSError(error.message) from None


def write_message(message: Any, path: Any, as_text: bool) -> None:
    """Replaces the file in one step, making its folder if need be."""
    kind, contents = message.DESCRIPTOR.name, message.SerializeToString(deterministic=True)
    _engine.write_message(kind, contents, os.fsencode(path), bool(as_text))


def converted_inputs(input_map: Any) -> dict[str, Tensor]:
    """`input_map` with tensors for values."""
    if input_map is None:
        return {}
    if not isinstance(input_map, Mapping) or not all(
        isinstance(k, (str, bytes)) for k in input_map
    ):
        raise TypeError(f"input_map must be a dict from names to tensors, not {input_map!r}")
    if all(isinstance(value, Tensor) for value in input_map.values()):
        return dict(input_map)
    with name_scope("_inputs" if get_default_graph().get_name_scope() else "inputs"):
        return {key: convert_to_tensor(value) for key, value in input_map.items()}


def checked_names(names: Any, argument: str) -> list[str]:
    """`names`, which was given as `argument` and must be a list of strings."""
    listed = None if isinstance(names, (str, bytes)) else list(names)
    if listed is None or not all(isinstance(name, (str, bytes)) for name in listed):
        raise TypeError(f"{argument} must be a list of names, not {names!r}")
    return [as_str(name) for name in listed]


def import_graph_def(
    graph_def: Any,
    input_map: Any = None,
    return_elements: Iterable[str] | None = None,
    name: str | None = None,
    op_dict: Any = None,
    producer_op_list: Any = None,
) -> Any:
    """Adds the nodes of `graph_def` under the scope `name`, and returns `return_elements`."""
    contents = proto.serialized(graph_def, "GraphDef", "graph_def")
    wanted = None if return_elements is None else checked_names(return_elements, "return_elements")
    with get_default_graph().name_scope("import" if name is None else name) as prefix:
        inputs = converted_inputs(input_map)
    imported = _engine.import_graph_def(contents, prefix, inputs, wanted or [])
    if wanted is None:
        return None
    return [imported.output(n) if ":" in n else imported.operation(n) for n in wanted]


def write_graph(graph_or_graph_def: Any, logdir: Any, name: Any, as_text: bool = True) -> str:
    """Writes a Graph or a GraphDef to `logdir`/`name`, and returns that path."""
    message = graph_or_graph_def
    if isinstance(message, Graph):
        message = message.as_graph_def()
    if not hasattr(message, "SerializeToString"):
        raise TypeError(f"expected a Graph or a GraphDef, but got a {type(message).__name__}")
    path = os.path.join(os.fsdecode(logdir), os.fsdecode(name))
    write_message(message, path, as_text)
    return path


def _on_named_nodes(function: Any, graph_def: Any, names: Any, *more: Any) -> Any:
    contents = proto.serialized(graph_def, "GraphDef", "graph_def")
    names = checked_names(names, "the outputs")
    known = {node.name for node in graph_def.node}
    for name in names:
        if name not in known:
            cure = "; name the node, with no ':0'" if ":" in name else ""
            raise AssertionError(f"{name} is not in graph{cure}")
    return proto.GraphDef.FromString(function(contents, names, *more))


def extract_sub_graph(graph_def: Any, dest_nodes: Iterable[str]) -> Any:
    """The part of `graph_def` that the nodes named in `dest_nodes` need."""
    return _on_named_nodes(_engine.extract_sub_graph, graph_def, dest_nodes)


def convert_variables_to_constants(
    sess: Any,
    input_graph_def: Any,
    output_node_names: Iterable[str],
    variable_names_whitelist: Any = None,
    variable_names_blacklist: Any = None,
) -> Any:
    """The part of the graph that the outputs need, with the variables' values as constants."""
    allowed, barred = variable_names_whitelist, variable_names_blacklist or ()

    def read_values(names: list[str]) -> Any:
        chosen = [n for n in names if (allowed is None or n in allowed) and n not in barred]
        return sess.run({name: f"{name}:0" for name in chosen})

    return _on_named_nodes(_engine.freeze, input_graph_def, output_node_names, read_values)


def remove_training_nodes(input_graph: Any, protected_nodes: Iterable[str] | None = None) -> Any:
    """A copy without CheckNumerics nodes, and without the Identity nodes that order nothing."""
    kept = set(protected_nodes or ())
    ops = {node.name: node.op for node in input_graph.node}
    kept.update(name[1:] for node in input_graph.node for name in node.input if name[0] == "^")
    sources = {
        node.name: node.input[0]
        for node in input_graph.node
        if node.op in ("Identity", "CheckNumerics")
        and len(node.input) == 1
        and node.name not in kept
        and ops.get(node.input[0].partition(":")[0]) not in ("Switch", "RefSwitch")
    }
    result = proto.GraphDef(versions=input_graph.versions, library=input_graph.library)
    result.node.extend(node for node in input_graph.node if node.name not in sources)
    for node in result.node:
        node.attr.pop("_class", None)
        for position, name in enumerate(node.input):
            for _ in sources:
                if name.removesuffix(":0") not in sources:
                    break
                name = node.input[position] = sources[name.removesuffix(":0")]
    return result


def tensor_shape_from_node_def_name(graph: Graph, input_name: str) -> Any:
    """The static shape of a NodeDef's input."""
    return graph.get_tensor_by_name(input_name if ":" in input_name else f"{input_name}:0").shape
