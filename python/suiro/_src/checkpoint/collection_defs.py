"""A graph's collections, to and from those of a MetaGraphDef."""

from __future__ import annotations

import numbers
from collections.abc import Iterable
from typing import Any

from suiro import _engine
from suiro._src import proto
from suiro._src.checkpoint.saveables import SaveableObject
from suiro._src.framework import Graph, GraphKeys, Operation, Tensor
from suiro._src.framework.internals import proto_functions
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
    message_class, _, from_proto = proto_functions.get(key, (None, None, None))
    if from_proto:
        scope = prefix.removesuffix("/") or None
        return from_proto(message_class.FromString(contents), import_scope=scope)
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


def _item(key: str, item: Any, scope: str | None) -> Any:
    """`item` as the engine takes it, where a str is a node's name; None if it is left out."""
    has_message = key in (*_VARIABLE_KEYS, GraphKeys.SAVERS, GraphKeys.QUEUE_RUNNERS)
    _, to_proto, _ = proto_functions.get(key, (None, None, None))
    if to_proto or has_message and hasattr(item, "to_proto"):
        message = to_proto(item, export_scope=scope) if to_proto else item.to_proto(scope)
        return None if message is None else message.SerializeToString()
    if isinstance(item, SaveableObject):
        return None
    if isinstance(item, SavedTable):
        return item.handle.op.name
    if isinstance(item, (Tensor, Operation, Variable)):
        return item.name
    if isinstance(item, (str, bytes)):
        return as_bytes(item)
    if isinstance(item, numbers.Integral):
        if not -(2**63) <= int(item) < 2**63:
            raise ValueError(f"{item} does not fit in 64 bits")
        return int(item)
    if isinstance(item, numbers.Real):
        return float(item)
    if proto.is_message(item, "Any"):
        return item.type_url, item.value
    raise TypeError(f"a {type(item).__name__} cannot be stored")


def report_left_out(key: str, reason: object) -> None:
    from suiro._src.util.tf_logging import notice

    notice(f"The collection '{key}' is left out of the MetaGraph: {reason}.")


def collection_items(graph: Graph, keys: Iterable[Any], scope: str | None) -> dict[str, list[Any]]:
    """The items of those of the collections that can be stored, as the engine takes them."""
    collections = {}
    for key in (key for key in keys if isinstance(key, str)):
        try:
            listed = [] if key in FLOW_KEYS else graph.get_collection(key)
            items = [_item(key, item, scope) for item in listed]
            collections[key] = [item for item in items if item is not None]
        except (TypeError, ValueError) as error:
            report_left_out(key, error)
    return collections
