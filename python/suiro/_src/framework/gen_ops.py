"""The functions of TensorFlow's `gen_*_ops` modules. Each adds one node of the op it is named for.

A public function of the same name may do more: `tf.mod` is FloorMod, while `mod` here is Mod.
"""

from __future__ import annotations

import builtins
import keyword
import re
from collections.abc import Callable
from typing import Any

from suiro import _engine

# TensorFlow's Python has other names for these arguments.
_AXES = ("reduction_indices", "dim", "split_dim", "squeeze_dims")
_RENAMED = {"Select": {"x": "t", "y": "e"}, "Where": {"condition": "input"}}
# The attr that comes last there, for the ops whose attrs have another order here.
_LAST = {
    "Conv3D": "dilations",
    "Conv3DBackpropFilterV2": "dilations",
    "Conv3DBackpropInputV2": "dilations",
    "FixedLengthRecordReaderV2": "encoding",
    "TFRecordReaderV2": "compression_type",
}


def _function_name(op_type: str) -> str:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])", "_", op_type).lower()
    return f"_{name}" if keyword.iskeyword(name) or hasattr(builtins, name) else name


_OP_TYPES = {_function_name(op_type): op_type for op_type in _engine.op_types()}


def _function(op_type: str) -> Callable[..., Any]:
    build = _engine.OpBuilder(op_type)
    attrs = sorted(build.attrs, key=lambda attr: (attr[1], attr[0] == _LAST.get(op_type)))
    parameters = [name for name, _ in (*build.inputs, *attrs)] + ["name"]
    renamed = _RENAMED.get(op_type) or {"axis": next((a for a in _AXES if a in parameters), "axis")}

    def function(*args: Any, **kwargs: Any) -> Any:
        given = dict(zip(parameters, args))
        named = {renamed.get(key, key): value for key, value in kwargs.items()}
        if len(args) > len(parameters) or given.keys() & named.keys():
            raise TypeError(f"{function.__name__} takes, once each: {', '.join(parameters)}")
        return build(**given, **named)

    function.__name__ = function.__qualname__ = _function_name(op_type)
    return function


def __getattr__(name: str) -> Any:
    """Before TensorFlow 1.7, many of the names had an underscore in front."""
    for spelling in (name, f"_{name}", name.removeprefix("_")):
        if spelling in _OP_TYPES:
            return globals().setdefault(name, _function(_OP_TYPES[spelling]))
    raise AttributeError(name)
