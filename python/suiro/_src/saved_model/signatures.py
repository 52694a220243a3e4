"""SignatureDefs, which name a model's inputs and outputs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from suiro._src import proto
from suiro._src.checkpoint.collection_defs import prefix_of
from suiro._src.framework import Graph, Tensor, dtypes, get_default_graph
from suiro._src.saved_model import constants

_SPARSE_PARTS = ("indices", "values", "dense_shape")


def build_tensor_info(tensor: Any) -> Any:
    """The TensorInfo of a tensor, a variable or a SparseTensor."""
    info = proto.TensorInfo(dtype=tensor.dtype.as_datatype_enum)
    info.tensor_shape.CopyFrom(tensor.get_shape().as_proto())
    if hasattr(tensor, "dense_shape"):
        for part in _SPARSE_PARTS:
            setattr(info.coo_sparse, f"{part}_tensor_name", getattr(tensor, part).name)
    else:
        info.name = tensor.name
    return info


def get_tensor_from_tensor_info(
    tensor_info: Any, graph: Graph | None = None, import_scope: str | None = None
) -> Any:
    """The Tensor or SparseTensor that `tensor_info` names."""
    find, prefix = (graph or get_default_graph()).get_tensor_by_name, prefix_of(import_scope)
    encoding = tensor_info.WhichOneof("encoding")
    if encoding == "name":
        return find(prefix + tensor_info.name)
    if encoding != "coo_sparse":
        raise ValueError(f"suiro does not support a TensorInfo whose encoding is {encoding}")
    from suiro._src.ops.sparse_tensor import SparseTensor

    parts = (getattr(tensor_info.coo_sparse, f"{part}_tensor_name") for part in _SPARSE_PARTS)
    return SparseTensor(*(find(prefix + name) for name in parts))


def build_signature_def(
    inputs: Any = None, outputs: Any = None, method_name: str | None = None
) -> Any:
    """A SignatureDef, from dicts of TensorInfos."""
    return proto.SignatureDef(inputs=inputs, outputs=outputs, method_name=method_name)


def _signature(inputs: Mapping[str, Any], outputs: Mapping[str, Any], method: str) -> Any:
    if not inputs or not outputs:
        raise ValueError("a signature needs at least one input and one output")
    infos = [{key: build_tensor_info(t) for key, t in some.items()} for some in (inputs, outputs)]
    return build_signature_def(infos[0], infos[1], method)


def _check(tensor: Any, argument: str, dtype: Any) -> None:
    if not isinstance(tensor, Tensor) or tensor.dtype.base_dtype != dtype:
        raise ValueError(f"{argument} must be a {dtype.name} tensor, not {tensor!r}")


def predict_signature_def(inputs: Mapping[str, Any], outputs: Mapping[str, Any]) -> Any:
    """A signature from any named tensors to any others."""
    return _signature(inputs, outputs, constants.PREDICT_METHOD_NAME)


def regression_signature_def(examples: Tensor, predictions: Tensor) -> Any:
    """A signature from serialized Examples to numbers."""
    _check(examples, "examples", dtypes.string)
    _check(predictions, "predictions", dtypes.float32)
    inputs, outputs = {constants.REGRESS_INPUTS: examples}, {constants.REGRESS_OUTPUTS: predictions}
    return _signature(inputs, outputs, constants.REGRESS_METHOD_NAME)


def classification_signature_def(
    examples: Tensor, classes: Tensor | None, scores: Tensor | None
) -> Any:
    """A signature from serialized Examples to labels, scores or both."""
    _check(examples, "examples", dtypes.string)
    outputs = {}
    if classes is not None:
        _check(classes, "classes", dtypes.string)
        outputs[constants.CLASSIFY_OUTPUT_CLASSES] = classes
    if scores is not None:
        _check(scores, "scores", dtypes.float32)
        outputs[constants.CLASSIFY_OUTPUT_SCORES] = scores
    return _signature(
        {constants.CLASSIFY_INPUTS: examples}, outputs, constants.CLASSIFY_METHOD_NAME
    )


def is_valid_signature(signature_def: Any) -> bool:
    """Whether TensorFlow Serving could serve it."""
    if signature_def is None or not signature_def.inputs or not signature_def.outputs:
        return False
    inputs, outputs = (
        {key: dtypes.as_dtype(info.dtype).name for key, info in infos.items() if info.dtype}
        for infos in (signature_def.inputs, signature_def.outputs)
    )
    allowed = {
        constants.REGRESS_METHOD_NAME: {"outputs": "float32"},
        constants.CLASSIFY_METHOD_NAME: {"classes": "string", "scores": "float32"},
    }.get(signature_def.method_name)
    if allowed is None:
        return signature_def.method_name == constants.PREDICT_METHOD_NAME
    return inputs == {"inputs": "string"} and outputs.items() <= allowed.items()
