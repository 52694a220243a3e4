"""Cutting down and freezing GraphDefs."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._files.graphs import convert_variables_to_constants, extract_sub_graph
    from suiro._files.graphs import remove_training_nodes, tensor_shape_from_node_def_name

_namespace.fill(globals())
