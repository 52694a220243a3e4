"""What the commands print."""

from __future__ import annotations

import json
import math
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from suiro._src.framework import Tensor, TensorShape


class Mistake(Exception):
    """The arguments or the inputs do not suit the model."""


def note(message: str) -> None:
    """Tells of a choice that was made for the user, apart from the results."""
    print("note:", printable(message), file=sys.stderr)


def printable(text: str) -> str:
    """`text` with its control characters spelt out, so that a file cannot steer the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def size_text(byte_count: float) -> str:
    for unit in ("B", "KiB", "MiB"):
        if byte_count < 1024:
            return f"{byte_count:.{0 if unit == 'B' else 1}f} {unit}"
        byte_count /= 1024
    return f"{byte_count:.1f} GiB"


def sizes_of(shape: TensorShape) -> list[int | None] | None:
    return None if shape.ndims is None else shape.as_list()


def shape_text(sizes: Sequence[int | None] | None) -> str:
    if sizes is None:
        return "of any shape"
    return f"[{','.join('?' if size is None else str(size) for size in sizes)}]"


def form_text(tensor: Tensor) -> str:
    """Such as 'float32 [?,10]'."""
    return f"{tensor.dtype.base_dtype.name} {shape_text(sizes_of(tensor.shape))}"


def is_text(tensor: Tensor) -> bool:
    return tensor.dtype.base_dtype.name == "string"


def name_of(tensor: Tensor) -> str:
    return tensor.name.removesuffix(":0")


def table(rows: Iterable[Sequence[Any]], right: Iterable[int] = ()) -> str:
    """Indented columns. Those in `right` are aligned to the right."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths, right = [max(map(len, column)) for column in zip(*cells)], set(right)
    lines = (
        "  ".join(
            c.rjust(w) if i in right else c.ljust(w) for i, (c, w) in enumerate(zip(row, widths))
        )
        for row in cells
    )
    return "\n".join(f"  {line}".rstrip() for line in lines)


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, complex):
        return _plain({"real": value.real, "imag": value.imag})
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            from base64 import b64encode

            return {"b64": b64encode(value).decode()}
    return value


def as_json(value: Any, indent: int | None = None) -> str:
    """Strict JSON. NaN and Infinity become strings, and bytes that are no text {"b64": ...}."""
    return json.dumps(_plain(value), indent=indent, allow_nan=False)
