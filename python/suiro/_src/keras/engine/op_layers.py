"""The layers that stand for plain ops, losses and metrics in a functional model."""

from __future__ import annotations

from typing import Any

import numpy as np

from suiro import _engine
from suiro._src import proto
from suiro._src.framework import Tensor, TensorShape, as_dtype, convert_to_tensor, get_static_value
from suiro._src.keras import backend
from suiro._src.keras.engine.base_layer import Layer
from suiro._src.keras.engine.node import is_keras_tensor, postorder, record_call
from suiro._src.ops import basic_ops
from suiro._src.ops.tensor_util import make_ndarray
from suiro._src.util import nest

_PREFIX = "tf_op_layer_"
# The inputs of ops that are no data, and the attrs that give their dtypes.
_INDEX_INPUTS = frozenset(
    ["axis", "begin", "dim", "dimension", "dims", "end", "indices", "multiples", "paddings"]
    + ["perm", "reduction_indices", "segment_ids", "shape", "size", "size_splits", "strides"]
)
_INDEX_TYPES = ("Tidx", "Index", "Tindices", "TI", "Tlen", "index_type")


class TensorFlowOpLayer(Layer):
    """One node. `constants` holds, by position, the inputs that are not Keras tensors."""

    _tracks_attributes = False

    def __init__(
        self,
        node_def: Any,
        name: str,
        constants: dict[Any, Any] | None = None,
        trainable: bool = True,
        dtype: Any = None,
    ) -> None:
        super().__init__(name=_PREFIX + name, trainable=trainable, dtype=dtype)
        if isinstance(node_def, dict):
            from google.protobuf import json_format

            self.node_def = json_format.ParseDict(node_def, proto.NodeDef(), True)
        else:
            contents = node_def.encode() if isinstance(node_def, str) else node_def
            self.node_def = proto.NodeDef.FromString(contents)
        self.constants = {int(index): value for index, value in (constants or {}).items()}
        self.built = True

    def call(self, inputs: Any) -> Any:
        tensors = [convert_to_tensor(each) for each in nest.flatten(inputs)]
        graph = tensors[0].graph
        for index, value in sorted(self.constants.items()):
            if isinstance(value, Tensor) and value.graph is not graph:
                value = _value_of(value)
            if not isinstance(value, Tensor):
                name = self.node_def.input[index].split(":")[0]
                value = basic_ops.constant(value, self._dtype_at(index, value), name=name)
            tensors.insert(index, value)
        attrs = {
            name: _plain(value)
            for name, value in self.node_def.attr.items()
            if not name.startswith("_") and name not in _NEWER_DEFAULTS
        }
        op = graph.create_op(self.node_def.op, tensors, name=self.node_def.name, attrs=attrs)
        return op.outputs[0] if len(op.outputs) == 1 else op.outputs

    def _dtype_at(self, index: int, value: Any) -> Any:
        """JSON keeps no dtype, so that of a constant from a file is one of the node's."""
        if isinstance(value, (np.ndarray, np.generic)):
            return None
        attrs = self.node_def.attr
        types = {name: as_dtype(each.type) for name, each in attrs.items() if each.type}
        count = attrs["N"].i if "N" in attrs else 1
        arguments = _engine.OpBuilder(self.node_def.op).inputs
        name = [each for each, length in arguments for _ in range(count if length else 1)][index]
        if np.asarray(value).dtype.kind not in "if" or name in ("depth", "k", "split_dim"):
            return None
        keys = _INDEX_TYPES if name in _INDEX_INPUTS else ("T", "Tidx")
        return next((types[key] for key in (f"T{name}", *keys) if key in types), None)

    def get_config(self) -> dict[str, Any]:
        from google.protobuf import json_format

        return super().get_config() | {
            "name": self.name.removeprefix(_PREFIX),
            "node_def": json_format.MessageToDict(self.node_def),
            "constants": {index: _value_of(each) for index, each in self.constants.items()},
        }


# Hints that TensorFlow 2 writes, which change no result.
_NEWER_DEFAULTS = frozenset(["grad_a", "grad_b", "grad_x", "grad_y", "incompatible_shape_error"])


def _value_of(constant: Any) -> Any:
    if not isinstance(constant, Tensor):
        return constant
    with constant.graph.as_default():
        return backend.get_session([constant]).run(constant)


def _plain(attr: Any) -> Any:
    """An AttrValue as `create_op` takes it."""
    kind = attr.WhichOneof("value")
    if kind == "list":
        fields = attr.list.ListFields()
        return [_item(field.name, each) for field, values in fields for each in values]
    return _item(kind, getattr(attr, kind))


def _item(kind: str, value: Any) -> Any:
    convert = {"type": as_dtype, "shape": TensorShape, "tensor": make_ndarray}
    return convert[kind](value) if kind in convert else value


def _plain_inputs(op: Any) -> list[Any]:
    """The ops that give those of its inputs which might need a history."""
    unknown = (each for each in op.inputs if not is_keras_tensor(each))
    return [each.op for each in unknown if not hasattr(each, "_keras_history_checked")]


def connect(tensors: list[Any]) -> None:
    """Makes Keras tensors of those that are computed from such, with a layer for each op.

    It leaves alone what comes out of a loop, which cannot be cut into layers.
    """
    plain = (each for each in tensors if isinstance(each, Tensor) and not is_keras_tensor(each))
    roots = [each.op for each in plain if not hasattr(each, "_keras_history_checked")]
    ops = postorder(roots, _plain_inputs)
    used: dict[Any, None] = {}
    for op in ops:
        if any(is_keras_tensor(each) or each.op in used for each in op.inputs):
            used[op] = None
    if any(op.type == "Enter" for op in used):
        return
    for op in ops:
        if op not in used:
            for output in op.outputs:
                output._keras_history_checked = True
    for op in used:
        inputs = [each for each in op.inputs if is_keras_tensor(each)]
        constants = {
            index: _constant(each)
            for index, each in enumerate(op.inputs)
            if not is_keras_tensor(each)
        }
        if inputs:
            layer = TensorFlowOpLayer(op.node_def.SerializeToString(), op.name, constants)
            record_call(layer, inputs, op.outputs)


def _constant(tensor: Any) -> Any:
    """Its value if that is fixed. A variable's read or a random op stays a tensor."""
    if not tensor.graph.finalized:
        # TensorFlow runs the tensor here. The nodes that this adds decide later ops' seeds.
        backend.function([], tensor)
        backend.get_session([tensor])
    value = get_static_value(tensor)
    return tensor if value is None else np.asarray(value, tensor.dtype.as_numpy_dtype)[()]


class AddLoss(Layer):
    """Adds its input to the model's losses."""

    def __init__(self, unconditional: bool, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.unconditional = unconditional

    def call(self, inputs: Any) -> Any:
        self.add_loss(inputs, inputs=None if self.unconditional else True)
        return inputs

    def get_config(self) -> dict[str, Any]:
        return self._config("unconditional")


class AddMetric(Layer):
    """Adds its input to the model's metrics."""

    def __init__(self, aggregation: Any = None, metric_name: Any = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.aggregation, self.metric_name = aggregation, metric_name

    def call(self, inputs: Any) -> Any:
        self.add_metric(inputs, self.aggregation, self.metric_name)
        return inputs

    def get_config(self) -> dict[str, Any]:
        return self._config("aggregation", "metric_name")
