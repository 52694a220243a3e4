"""Cutting down and freezing GraphDefs."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.io.graph_io import convert_variables_to_constants, extract_sub_graph
    from suiro._src.io.graph_io import remove_training_nodes, tensor_shape_from_node_def_name

_namespace.fill(globals())
