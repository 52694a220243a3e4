"""MetaGraphs: a graph with its collections and its Saver."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from suiro import _engine
from suiro._src import proto
from suiro._src.checkpoint import collection_defs
from suiro._src.checkpoint.saver import Saver
from suiro._src.framework import Graph, GraphKeys, get_default_graph
from suiro._src.io import graph_io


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
    given = {
        "meta_info_def": (meta_info_def, "MetaInfoDef"),
        "graph_def": (graph_def, "GraphDef"),
        "saver_def": (saver_def, "SaverDef"),
    }
    messages = {
        field: proto.serialized(message, kind, field)
        for field, (message, kind) in given.items()
        if message is not None
    }
    keys = graph.collections if collection_list is None else collection_list
    collections = collection_defs.collection_items(graph, keys, export_scope)
    flags = map(bool, (clear_devices, clear_extraneous_savers, strip_default_attrs))
    options = _engine.ExportOptions(export_scope or "", *flags)
    contents, left_out = _engine.meta_graph_bytes(
        graph, collections, collection_list is not None, messages, options
    )
    for key in left_out:
        collection_defs.report_left_out(key, "its items are of several kinds")
    meta_graph = proto.MetaGraphDef.FromString(contents)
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
    graph: Any = None,
) -> Saver | None:
    """Adds a MetaGraph to `graph`, or the default one. Returns its Saver, if it has variables."""
    if graph is not None:
        with graph.as_default():
            return import_meta_graph(
                meta_graph_or_file, clear_devices, import_scope, input_map=input_map
            )
    meta_graph = meta_graph_or_file
    if not proto.is_message(meta_graph, "MetaGraphDef"):
        meta_graph = graph_io.read_message("MetaGraphDef", meta_graph_or_file)
    prefix = import_into_default_graph(meta_graph, import_scope, input_map, clear_devices)
    if meta_graph.HasField("saver_def"):
        return Saver.from_proto(meta_graph.saver_def, prefix)
    keys = GraphKeys.GLOBAL_VARIABLES, GraphKeys.SAVEABLE_OBJECTS
    return Saver() if any(map(get_default_graph().get_collection, keys)) else None
