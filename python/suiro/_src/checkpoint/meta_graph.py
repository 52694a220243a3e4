"""MetaGraphs: a graph with its collections and its Saver."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from suiro import _engine
from suiro._src import proto
from suiro._src.checkpoint import collection_defs
from suiro._src.checkpoint.saver import Saver
from suiro._src.framework import Graph, GraphKeys, Operation, Tensor, get_default_graph
from suiro._src.io import graph_io

_UNBOUND = "$unbound_inputs_"


def _keep_nodes(graph_def: Any, is_kept: Any) -> None:
    kept = [node for node in graph_def.node if is_kept(node.name)]
    smaller = proto.GraphDef(node=kept, versions=graph_def.versions, library=graph_def.library)
    graph_def.CopyFrom(smaller)


def _cut_to_scope(meta_graph: Any, prefix: str) -> None:
    """Inputs from outside the scope become unbound, for `input_map` to give on import."""
    _keep_nodes(meta_graph.graph_def, lambda name: name.startswith(prefix))
    unbound: dict[str, None] = {}
    for node in meta_graph.graph_def.node:
        node.name = node.name.removeprefix(prefix)
        node.attr.pop("_class", None)
        for position, whole in enumerate(node.input):
            mark, name = ("^", whole[1:]) if whole.startswith("^") else ("", whole)
            is_inside = name.startswith(prefix)
            node.input[position] = mark + (name[len(prefix) :] if is_inside else _UNBOUND + name)
            if not is_inside:
                unbound[node.input[position]] = None
    meta_graph.ClearField("collection_def")
    if unbound:
        meta_graph.collection_def["unbound_inputs"].bytes_list.value.extend(
            map(str.encode, unbound)
        )


def _drop_other_savers(meta_graph: Any, graph: Graph, keys: list[Any]) -> None:
    from suiro._src.checkpoint.other_savers import nodes_of_other_savers

    items = (item for key in keys for item in graph.get_collection(key))
    needed = [item.name for item in items if isinstance(item, (Tensor, Operation))]
    needed += [meta_graph.saver_def.save_tensor_name, meta_graph.saver_def.restore_op_name]
    others = nodes_of_other_savers(meta_graph.graph_def, needed)
    _keep_nodes(meta_graph.graph_def, lambda name: name not in others)


def export_meta_graph(
    filename: Any = None,
    meta_info_def: Any = None,
    graph_def: Any = None,
    saver_def: Any = None,
    collection_list: Iterable[str] | None = None,
    as_text: bool = False,
    graph: Graph | None = None,
    export_scope: str | None = None,
    clear_devices: bool = False,
    clear_extraneous_savers: bool = False,
    strip_default_attrs: bool = False,
    save_debug_info: bool = False,
) -> Any:
    """A graph and its collections as a MetaGraphDef, which is also written to `filename`."""
    if save_debug_info:
        raise NotImplementedError("suiro does not support save_debug_info")
    graph = get_default_graph() if graph is None else graph
    graph._devices.place_new_nodes(graph)
    contents = _engine.meta_graph_bytes(graph, bool(strip_default_attrs))
    meta_graph = proto.MetaGraphDef.FromString(contents)
    given = {"meta_info_def": meta_info_def, "graph_def": graph_def, "saver_def": saver_def}
    for field, message in given.items():
        if message is not None:
            part = getattr(meta_graph, field)
            part.ParseFromString(proto.serialized(message, part.DESCRIPTOR.name, field))
    keys = graph.collections if collection_list is None else list(collection_list)
    if collection_list is not None or graph_def is not None:
        for key in set(collection_defs.FLOW_KEYS).difference(keys):
            meta_graph.collection_def.pop(key, None)
    if clear_extraneous_savers:
        keys = [key for key in keys if key != GraphKeys.SAVERS]
        _drop_other_savers(meta_graph, graph, keys)
    if export_scope:
        _cut_to_scope(meta_graph, collection_defs.prefix_of(export_scope))
    for key in keys:
        collection_defs.export_collection(meta_graph, graph, key, export_scope)
    if clear_devices:
        for node in meta_graph.graph_def.node:
            node.device = ""
    if filename:
        graph_io.write_message(meta_graph, filename, as_text)
    return meta_graph


def import_into_default_graph(
    meta_graph: Any, import_scope: str | None, input_map: Any = None, clear_devices: bool = False
) -> str:
    """Adds the nodes and collections, and returns what the nodes' names now start with."""
    graph = get_default_graph()
    with graph.name_scope(
        import_scope or collection_defs.prefix_of(graph.get_name_scope())
    ) as prefix:
        inputs = graph_io.converted_inputs(input_map)
    contents = meta_graph.SerializeToString()
    _engine.import_meta_graph(contents, prefix, inputs, bool(clear_devices))
    collection_defs.import_collections(meta_graph, graph, prefix)
    return prefix


def import_meta_graph(
    meta_graph_or_file: Any,
    clear_devices: bool = False,
    import_scope: str | None = None,
    *,
    input_map: Any = None,
) -> Saver | None:
    """Adds a MetaGraph to the default graph. Returns its Saver, or None if it has no variables."""
    meta_graph = meta_graph_or_file
    if not proto.is_message(meta_graph, "MetaGraphDef"):
        meta_graph = graph_io.read_message("MetaGraphDef", meta_graph_or_file)
    prefix = import_into_default_graph(meta_graph, import_scope, input_map, clear_devices)
    if meta_graph.HasField("saver_def"):
        return Saver.from_proto(meta_graph.saver_def, prefix)
    keys = GraphKeys.GLOBAL_VARIABLES, GraphKeys.SAVEABLE_OBJECTS
    return Saver() if any(map(get_default_graph().get_collection, keys)) else None
