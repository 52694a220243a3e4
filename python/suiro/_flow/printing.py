"""tf.print."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

import suiro as tf


class _Text(str):
    """Shows with no quotes inside a list or a dict."""

    __repr__ = str.__str__


def _shown(array: Any, edge: int, depth: int = 0) -> str:
    """`edge` items at each end of each axis; all of them if it is negative."""
    if array.ndim == 0:
        item = array.item()
        if isinstance(item, bytes):
            return f'"{item.decode(errors="replace")}"'
        if isinstance(item, float):
            short, exact = (".15g", ".17g") if array.dtype == np.float64 else (".6g", ".9g")
            return format(item, short if array.dtype.type(format(item, short)) == array else exact)
        return str(int(item) if isinstance(item, bool) else item)
    count = len(array)
    places = (
        [*range(edge), None, *range(count - edge, count)] if 0 <= edge < count / 2 else range(count)
    )
    parts = ("..." if i is None else _shown(array[i, ...], edge, depth + 1) for i in places)
    gap = " " if array.ndim == 1 else "\n" * (array.ndim - 1) + " " * (depth + 1)
    return f"[{gap.join(parts)}]"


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
    tensors = [leaf for leaf in tf.nest.flatten(inputs) if tf.is_tensor(leaf)]

    def write(*values: Any) -> None:
        arrays = (np.asarray(each, object if isinstance(each, bytes) else None) for each in values)
        shown = tf.nest.map_structure(
            lambda leaf: _Text(_shown(next(arrays), summarize)) if tf.is_tensor(leaf) else leaf,
            inputs,
        )
        text, stream = sep.join(map(str, shown)), output_stream or sys.stderr
        if len(inputs) == len(values) == 1 and isinstance(values[0], bytes):
            text = values[0].decode(errors="replace")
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
    return tf.py_func(write, tensors, [], name=name or "PrintV2")
