"""A graph's collections, to and from those of a MetaGraphDef."""

from __future__ import annotations

import numbers
from typing import Any

from suiro import _engine
from suiro._src import proto
from suiro._src.checkpoint.saveables import SaveableObject
from suiro._src.framework import Graph, GraphKeys, Operation, Tensor
from suiro._src.lookup.saved_table import SavedTable
from suiro._src.util.compat import as_bytes
from suiro._src.variables import store
from suiro._src.variables.variable import Variable

# The engine writes these, and finds conds and loops again from the nodes.
FLOW_KEYS = (GraphKeys.COND_CONTEXT, GraphKeys.WHILE_CONTEXT)

_VARIABLE_KEYS = (
    GraphKeys.TRAINABLE_VARIABLES,
    GraphKeys.GLOBAL_VARIABLES,
    GraphKeys.GLOBAL_STEP,
    GraphKeys.LOCAL_VARIABLES,
    GraphKeys.METRIC_VARIABLES,
    GraphKeys.MODEL_VARIABLES,
    GraphKeys.MOVING_AVERAGE_VARIABLES,
)


def prefix_of(scope: str | None) -> str:
    """What the names in `scope` start with."""
    return scope.rstrip("/") + "/" if scope else ""


def _variable(graph: Graph, key: str, contents: bytes, prefix: str) -> Variable:
    message = proto.VariableDef.FromString(contents)
    reference = graph.as_graph_element(prefix + message.variable_name)
    known = store.of(graph).by_reference.get(reference)
    if known is not None:
        return known
    # Older files tell only by this collection, which is read first.
    message.trainable |= key == GraphKeys.TRAINABLE_VARIABLES
    return Variable(variable_def=message, import_scope=prefix)


def _from_bytes(graph: Graph, key: str, contents: bytes, prefix: str) -> Any:
    from suiro._src.checkpoint.saver import Saver
    from suiro._src.queues.queue_runner import QueueRunner

    if key in _VARIABLE_KEYS:
        return _variable(graph, key, contents, prefix)
    if key == GraphKeys.SAVERS:
        return Saver.from_proto(proto.SaverDef.FromString(contents), prefix)
    if key == GraphKeys.QUEUE_RUNNERS:
        return QueueRunner.from_proto(proto.QueueRunnerDef.FromString(contents), prefix)
    return contents


def _saved_tables(meta_graph: Any, graph: Graph, prefix: str) -> list[SavedTable]:
    """TensorFlow's collection does not name their nodes, but they have an attr of their own."""
    tables = [
        graph.get_operation_by_name(prefix + node.name)
        for node in meta_graph.graph_def.node
        if node.op.startswith("MutableHashTable") and node.attr["use_node_name_sharing"].b
    ]
    return [SavedTable(_engine.table_key(table), table.outputs[0]) for table in tables]


def import_collections(meta_graph: Any, graph: Graph, prefix: str) -> None:
    """Adds to the collections of `graph`, whose new nodes' names start with `prefix`."""
    for key in sorted(meta_graph.collection_def, key=lambda k: (k != _VARIABLE_KEYS[0], k)):
        collection = meta_graph.collection_def[key]
        kind = collection.WhichOneof("kind")
        if kind is None or key in FLOW_KEYS or key == "unbound_inputs":
            continue
        values = list(getattr(collection, kind).value)
        if key == GraphKeys.SAVEABLE_OBJECTS:
            values = _saved_tables(meta_graph, graph, prefix)
        elif kind == "node_list":
            values = [graph.as_graph_element(prefix + name) for name in values]
        elif kind == "bytes_list":
            values = [_from_bytes(graph, key, contents, prefix) for contents in values]
        listed = graph.get_collection_ref(key)
        present = {id(item) for item in listed if isinstance(item, Variable)}
        listed.extend(value for value in values if id(value) not in present)


def _entry(key: str, item: Any, scope: str | None) -> tuple[str, Any]:
    """The kind of list that holds `item`, and its value there; None if it is left out."""
    has_message = key in (*_VARIABLE_KEYS, GraphKeys.SAVERS, GraphKeys.QUEUE_RUNNERS)
    if has_message and hasattr(item, "to_proto"):
        message = item.to_proto(scope)
        return "bytes_list", None if message is None else message.SerializeToString()
    if isinstance(item, SaveableObject):
        return "node_list", None
    if isinstance(item, SavedTable):
        item = item.handle.op
    if isinstance(item, (Tensor, Operation, Variable)):
        prefix = prefix_of(scope)
        return "node_list", item.name.removeprefix(prefix) if item.name.startswith(prefix) else None
    if isinstance(item, (str, bytes)):
        return "bytes_list", as_bytes(item)
    if isinstance(item, numbers.Integral):
        return "int64_list", int(item)
    if isinstance(item, numbers.Real):
        return "float_list", float(item)
    if proto.is_message(item, "Any"):
        return "any_list", {"type_url": item.type_url, "value": item.value}
    raise TypeError(f"a {type(item).__name__} cannot be stored")


def export_collection(meta_graph: Any, graph: Graph, key: Any, scope: str | None) -> None:
    """Adds one collection, or says why it is left out."""
    if not isinstance(key, str) or key in FLOW_KEYS:
        return
    try:
        entries = [_entry(key, item, scope) for item in graph.get_collection(key)]
        kinds = {kind for kind, _ in entries}
        if len(kinds) > 1:
            raise TypeError("its items are of several kinds")
        if values := [value for _, value in entries if value is not None]:
            collection = proto.CollectionDef(**{kinds.pop(): {"value": values}})
            meta_graph.collection_def[key].CopyFrom(collection)
    except (TypeError, ValueError) as error:
        from suiro._src.util.tf_logging import notice

        notice(f"The collection '{key}' is left out of the MetaGraph: {error}.")
