"""Graphs, tensors, types and shapes: what the rest of the package is written with."""

from suiro._src.framework import raw
from suiro._src.framework.collections import GraphKeys
from suiro._src.framework.conversion import convert_to_tensor, get_static_value, is_tensor
from suiro._src.framework.dtypes import DType, as_dtype
from suiro._src.framework.graph import Graph, add_to_collection, get_collection, get_default_graph
from suiro._src.framework.operators import with_operators
from suiro._src.framework.scopes import control_dependencies, init_scope, name_scope
from suiro._src.framework.shapes import Dimension, TensorShape
from suiro._src.framework.tensor import IndexedSlices, Operation, Tensor

__all__ = [
    "DType",
    "Dimension",
    "Graph",
    "GraphKeys",
    "IndexedSlices",
    "Operation",
    "Tensor",
    "TensorShape",
    "add_to_collection",
    "as_dtype",
    "control_dependencies",
    "convert_to_tensor",
    "get_collection",
    "get_default_graph",
    "get_static_value",
    "init_scope",
    "is_tensor",
    "name_scope",
    "raw",
    "with_operators",
]
