"""Freezing a model that is in files."""

from __future__ import annotations

import os
from typing import Any

from suiro._src.checkpoint import meta_graph
from suiro._src.checkpoint.checkpoint_utils import NewCheckpointReader
from suiro._src.checkpoint.saver import Saver
from suiro._src.framework import Graph
from suiro._src.framework.session import Session
from suiro._src.io import graph_io
from suiro._src.saved_model import saved_models


def _split(names: str | None) -> list[str]:
    return [name for name in (names or "").replace(" ", "").split(",") if name]


def _restore_by_name(session: Session, checkpoint: Any) -> None:
    keys = NewCheckpointReader(checkpoint).get_variable_to_shape_map()
    stored = {op.name: op.outputs[0] for op in session.graph.get_operations() if op.name in keys}
    Saver(stored, allow_empty=True).restore(session, checkpoint)


def freeze_graph(
    input_graph: Any,
    input_saver: Any,
    input_binary: bool,
    input_checkpoint: Any,
    output_node_names: str,
    restore_op_name: Any,
    filename_tensor_name: Any,
    output_graph: Any,
    clear_devices: bool,
    initializer_nodes: str,
    variable_names_whitelist: str = "",
    variable_names_blacklist: str = "",
    input_meta_graph: Any = None,
    input_saved_model_dir: Any = None,
    saved_model_tags: str = "serve",
    checkpoint_version: int = 2,
) -> Any:
    """Joins a graph and its variables in one GraphDef, which it writes to `output_graph`.

    Lists are separated by commas. The files tell their own formats, and the Saver's nodes.
    """
    if not _split(output_node_names):
        raise ValueError("output_node_names must name at least one node")
    with Graph().as_default(), Session() as session:
        if input_saved_model_dir:
            saved_models.load(session, _split(saved_model_tags), input_saved_model_dir)
        elif input_meta_graph:
            if saver := meta_graph.import_meta_graph(input_meta_graph):
                saver.restore(session, input_checkpoint)
        else:
            graph_io.import_graph_def(graph_io.read_message("GraphDef", input_graph), name="")
            if input_saver:
                saver_def = graph_io.read_message("SaverDef", input_saver)
                Saver(saver_def=saver_def).restore(session, input_checkpoint)
            else:
                _restore_by_name(session, input_checkpoint)
        session.run(_split(initializer_nodes))
        frozen = graph_io.convert_variables_to_constants(
            session,
            session.graph_def,
            _split(output_node_names),
            _split(variable_names_whitelist) or None,
            _split(variable_names_blacklist),
        )
    for node in frozen.node if clear_devices else ():
        node.device = ""
    if output_graph:
        graph_io.write_message(frozen, os.fspath(output_graph), as_text=False)
    return frozen
