"""Cutting a frozen GraphDef down for inference."""

from __future__ import annotations

from typing import Any

import numpy as np

from suiro._src import proto
from suiro._src.io import graph_io
from suiro._src.ops.tensor_util import make_ndarray, make_tensor_proto

_FUSED_NORMS = ("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3")


def node_name_from_input(node_name: str) -> str:
    """The node that an input such as "^a" or "a:1" names."""
    return node_name.removeprefix("^").partition(":")[0]


def ensure_graph_is_valid(graph_def: Any) -> None:
    """Raises ValueError if two nodes have one name, or if an input names no node."""
    names: set[str] = set()
    for node in graph_def.node:
        if node.name in names:
            raise ValueError(f"two nodes are called '{node.name}'")
        names.add(node.name)
    for node in graph_def.node:
        for name in node.input:
            if node_name_from_input(name) not in names:
                raise ValueError(f"the input '{name}' of '{node.name}' is not in the graph")


def _copy(graph_def: Any) -> Any:
    return proto.GraphDef.FromString(proto.serialized(graph_def, "GraphDef", "input_graph_def"))


def strip_unused(
    input_graph_def: Any, input_node_names: Any, output_node_names: Any, placeholder_type_enum: Any
) -> Any:
    """What lies between the inputs, which become placeholders, and the outputs."""
    result, types = _copy(input_graph_def), placeholder_type_enum
    nodes = {node.name: node for node in result.node}
    for place, name in enumerate(graph_io.checked_names(input_node_names, "input_node_names")):
        if ":" in name:
            raise ValueError(f"'{name}' is a tensor; name its node, with no ':0'")
        if name not in nodes:
            raise KeyError(f"the input '{name}' is not in the graph")
        node = nodes[name]
        kept = {key: node.attr[key] for key in ("shape", "_output_shapes") if key in node.attr}
        placeholder = proto.NodeDef(name=name, op="Placeholder", attr=kept)
        placeholder.attr["dtype"].type = types[place] if isinstance(types, list) else types
        node.CopyFrom(placeholder)
    return graph_io.extract_sub_graph(result, output_node_names)


def _folded(norm: Any, nodes: dict[str, Any]) -> list[Any]:
    """The nodes that replace a batch norm of constants after a convolution, or else none."""
    if "is_training" not in norm.attr or norm.attr["is_training"].b or len(norm.input) != 5:
        return []
    conv, *statistics = (nodes[node_name_from_input(name)] for name in norm.input)
    if conv.op not in ("Conv2D", "DepthwiseConv2dNative"):
        return []
    if len({each.attr["data_format"].s or b"NHWC" for each in (conv, norm)}) > 1:
        return []
    constants = [nodes[node_name_from_input(conv.input[1])], *statistics]
    if any(each.op != "Const" for each in constants):
        return []
    kernel, gamma, beta, mean, variance = (make_ndarray(c.attr["value"].tensor) for c in constants)
    scale = gamma / np.sqrt(variance + (norm.attr["epsilon"].f if "epsilon" in norm.attr else 1e-4))
    per_output = scale if conv.op == "Conv2D" else scale.reshape(kernel.shape[2:])

    def constant(suffix: str, value: Any) -> Any:
        tensor = make_tensor_proto(value.astype(kernel.dtype))
        attr = {"dtype": {"type": tensor.dtype}, "value": {"tensor": tensor}}
        return proto.NodeDef(name=f"{norm.name}/folded_{suffix}", op="Const", attr=attr)

    weights, offset = (
        constant("weights", kernel * per_output),
        constant("offset", beta - mean * scale),
    )
    scaled = proto.NodeDef.FromString(conv.SerializeToString())
    scaled.name, scaled.input[1] = f"{norm.name}/folded_{conv.op}", weights.name
    attr = {"T": conv.attr["T"], "data_format": {"s": conv.attr["data_format"].s or b"NHWC"}}
    added = proto.NodeDef(name=norm.name, op="BiasAdd", input=[scaled.name, offset.name], attr=attr)
    return [weights, scaled, offset, added]


def fold_batch_norms(input_graph_def: Any, protected_nodes: Any = ()) -> Any:
    """A copy in which constant fused batch norms are part of the convolutions before them."""
    source = _copy(input_graph_def)
    nodes = {node.name: node for node in source.node}
    inputs = {name for node in source.node for name in node.input}
    has_other_uses = {node_name_from_input(n) for n in inputs if ":" in n and n[-2:] != ":0"}
    result = proto.GraphDef(versions=source.versions, library=source.library)
    for node in source.node:
        folded = (
            _folded(node, nodes)
            if node.op in _FUSED_NORMS and node.name not in has_other_uses
            else []
        )
        is_clear = folded and not any(each.name in nodes for each in folded[:-1])
        result.node.extend(folded if is_clear else [node])
    used = set(map(node_name_from_input, inputs)).difference(protected_nodes)
    return graph_io.extract_sub_graph(result, [name for name in nodes if name not in used])


def optimize_for_inference(
    input_graph_def: Any,
    input_node_names: Any,
    output_node_names: Any,
    placeholder_type_enum: Any,
    toco_compatible: bool = False,
) -> Any:
    """`strip_unused`, `remove_training_nodes` and `fold_batch_norms`. It writes no fused op."""
    ensure_graph_is_valid(input_graph_def)
    part = strip_unused(input_graph_def, input_node_names, output_node_names, placeholder_type_enum)
    return fold_batch_norms(
        graph_io.remove_training_nodes(part, output_node_names), output_node_names
    )
