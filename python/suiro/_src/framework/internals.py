"""The small parts of TensorFlow's private framework that libraries use."""

from __future__ import annotations

import itertools
import re
from typing import Any

from suiro._src.framework.conversion import convert_to_tensor, get_static_value
from suiro._src.framework.graph import Graph
from suiro._src.framework.scopes import graph_of
from suiro._src.util.compat import as_str

uid = itertools.count(1).__next__

# For a collection's name: its message class, and the functions to and from such a message.
proto_functions: dict[str, tuple[Any, Any, Any]] = {}


class EagerTensor:
    """Nothing is an instance of this."""


class CompositeTensor:
    """A base for a library's values that are made of several tensors."""


class TypeSpec:
    """A base for a library's descriptions of those values. Nothing in suiro asks for one."""


class CodeTransformer:
    """AutoGraph's base class, from which libraries derive as they are imported."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        raise NotImplementedError("suiro does not support AutoGraph")


def evaluate_constant(graph: Graph, tensor: Any) -> Any:
    """The value of `tensor` if it is known without running, or None."""
    return get_static_value(tensor)


def never(*args: Any) -> bool:
    """Answers the questions whether XLA, MKL or TensorFlow 2's behaviour is in use."""
    return False


def register_proto_function(
    collection_name: str, proto_type: Any = None, to_proto: Any = None, from_proto: Any = None
) -> None:
    """Says how the items of a collection are stored in a MetaGraphDef."""
    if not all(each is None or callable(each) for each in (to_proto, from_proto)):
        raise TypeError("to_proto and from_proto must be functions")
    if collection_name in proto_functions:
        raise KeyError(f"the collection '{collection_name}' has such functions already")
    proto_functions[collection_name] = proto_type, to_proto, from_proto


def _marker_and_name(name: str | bytes) -> tuple[str, str]:
    *_, marker, rest = re.split(r"^(\^|loc:@|)", as_str(name), maxsplit=1)
    return marker, rest


def prepend_name_scope(name: Any, import_scope: str | None) -> Any:
    """The name of a node, a tensor or a control input, inside `import_scope`."""
    if not import_scope:
        return name
    marker, rest = _marker_and_name(name)
    return f"{marker}{import_scope.removesuffix('/')}/{rest}"


def strip_name_scope(name: Any, export_scope: str | None) -> Any:
    """The reverse of `prepend_name_scope`."""
    if not export_scope:
        return name
    marker, rest = _marker_and_name(name)
    return marker + rest.removeprefix(export_scope.removesuffix("/") + "/")


def name_from_scope_name(name: str | None) -> str | None:
    """The name without a last slash."""
    return name and name.removesuffix("/")


def convert_n_to_tensor(
    values: Any, dtype: Any = None, name: str | None = None, preferred_dtype: Any = None
) -> list[Any]:
    """Each of `values` as a Tensor."""
    return [
        convert_to_tensor(value, dtype, name and f"{name}_{i}", preferred_dtype)
        for i, value in enumerate(values)
    ]


def _get_graph_from_inputs(op_input_list: Any, graph: Graph | None = None) -> Graph:
    return graph or graph_of(op_input_list)
