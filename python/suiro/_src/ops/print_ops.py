"""tf.print."""

from __future__ import annotations

import sys
from typing import Any

from suiro._src.framework import convert_to_tensor, dtypes, is_tensor
from suiro._src.ops import debug_ops, string_ops
from suiro._src.ops.sparse_tensor import SparseTensor
from suiro._src.util import nest


class _Text(str):
    """Shows with no quotes inside a list or a dict."""

    __repr__ = str.__str__


def _is_computed(leaf: Any) -> bool:
    return is_tensor(leaf) or isinstance(leaf, SparseTensor)


def _described(leaf: Any, summarize: int) -> Any:
    if not isinstance(leaf, SparseTensor):
        return string_ops.string_format("{}", leaf, summarize=summarize)
    template = "'SparseTensor(indices={}, values={}, shape={})'"
    return string_ops.string_format(template, list(leaf._components), summarize=summarize)


def print(
    *inputs: Any,
    output_stream: Any = None,
    summarize: int = 3,
    sep: str = " ",
    end: str = "\n",
    name: str | None = None,
) -> Any:
    """An op that writes tensors, nests of them and other values, by default to standard error.

    The stream may also be a logging function, or "file://" and a path to append to.
    """
    tensors = [
        leaf if isinstance(leaf, SparseTensor) else convert_to_tensor(leaf)
        for leaf in filter(_is_computed, nest.flatten(inputs))
    ]

    def write(*values: bytes) -> None:
        texts = (_Text(value.decode(errors="replace")) for value in values)
        shown = nest.map_structure(lambda leaf: next(texts) if _is_computed(leaf) else leaf, inputs)
        text, stream = sep.join(map(str, shown)), output_stream or sys.stderr
        if callable(stream):
            stream(text)
        elif isinstance(stream, str):
            with open(stream.removeprefix("file://"), "a", encoding="utf-8") as file:
                file.write(text + end)
        else:
            stream.write(text + end)
            stream.flush()

    if isinstance(output_stream, str) and not output_stream.startswith("file://"):
        raise ValueError(f"output_stream is {output_stream!r}; a path must start with file://")
    is_message = len(inputs) == len(tensors) == 1 and tensors[0].dtype == dtypes.string
    if not (is_message and tensors[0].shape.ndims == 0):
        tensors = [_described(tensor, summarize) for tensor in tensors]
    return debug_ops.py_func(write, tensors, [], name=name or "PrintV2")
