"""Arrays to and from TensorProtos."""

from __future__ import annotations

from typing import Any

import numpy as np

from suiro import _engine
from suiro._src import proto
from suiro._src.framework import Graph, TensorShape
from suiro._src.ops.basic_ops import constant


def make_tensor_proto(
    values: Any,
    dtype: Any = None,
    shape: Any = None,
    verify_shape: bool = False,
    allow_broadcast: bool = False,
) -> Any:
    """The TensorProto that `tf.constant` would hold, given the same arguments."""
    if proto.is_message(values, "TensorProto"):
        return values
    if allow_broadcast and shape is not None:
        count = _engine.static_shape(values).num_elements()
        if verify_shape or count not in (1, TensorShape(shape).num_elements()):
            raise TypeError(f"allow_broadcast needs one value or all of {shape}, unverified")
    with Graph().as_default():
        node = constant(values, dtype, shape, verify_shape=verify_shape).op
    return node.node_def.attr["value"].tensor


def make_ndarray(tensor: Any) -> np.ndarray:
    """The value of a TensorProto."""
    return _engine.tensor_from_bytes(proto.serialized(tensor, "TensorProto", "tensor"))
