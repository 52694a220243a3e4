"""Printing and saving the results of `suiro predict`."""

from __future__ import annotations

import csv
import io
import math
import os
import zipfile
from typing import Any

import numpy as np

from suiro._src.cli.model_tools import text
from suiro._src.cli.model_tools.text import Mistake, shape_text

_MOST_PRINTED = 200


def check_name(path: str | None) -> None:
    if path is not None and _ending(path) not in _WRITERS:
        raise Mistake(
            f"the file '{path}' must end in .npy, .npz, .json or .csv; --fetch chooses outputs"
        )


def deliver(values: dict[str, Any], path: str | None, as_json: bool) -> None:
    arrays = {k: np.asarray(v, object if isinstance(v, bytes) else None) for k, v in values.items()}
    if path is not None:
        contents = _WRITERS[_ending(path)](arrays)
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        with open(path, "wb") as file:
            file.write(contents)
    if as_json:
        print(_json(arrays).decode(), end="")
        return
    for name, array in arrays.items():
        dtype = "string" if array.dtype == object else array.dtype
        print(f"{text.printable(name)}: {dtype} {shape_text(array.shape)}")
        if path is None:
            print(np.array2string(array, threshold=_MOST_PRINTED, max_line_width=100))
    if path is None and any(array.size > _MOST_PRINTED for array in arrays.values()):
        text.note("--json or -o FILE gives every value")


def _ending(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def _listed(array: np.ndarray) -> Any:
    """Floats get the fewest digits that tell them apart in their own type."""
    return (array.astype(str).astype(float) if array.dtype.kind == "f" else array).tolist()


def _npy_bytes(array: np.ndarray) -> bytes:
    if array.dtype == object:
        if any(item.endswith(b"\0") for item in array.flat):
            raise Mistake("a string ends in a zero byte, which NumPy would drop; save as .json")
        array = array.astype(bytes)
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()


def _npy(arrays: dict[str, np.ndarray]) -> bytes:
    if len(arrays) != 1:
        raise Mistake(
            f"a .npy file holds one array; save as .npz, or --fetch one of {', '.join(arrays)}"
        )
    return _npy_bytes(*arrays.values())


def _npz(arrays: dict[str, np.ndarray]) -> bytes:
    # np.savez would take an output called "file" for its own argument.
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, array in arrays.items():
            archive.writestr(f"{name}.npy", _npy_bytes(array))
    return buffer.getvalue()


def _json(arrays: dict[str, np.ndarray]) -> bytes:
    return f"{text.as_json({name: _listed(array) for name, array in arrays.items()})}\n".encode()


def _csv(arrays: dict[str, np.ndarray]) -> bytes:
    """A row for each example, with the outputs side by side."""
    tables = {name: np.atleast_1d(array) for name, array in arrays.items()}
    if len({len(table) for table in tables.values()}) > 1:
        sizes = ", ".join(f"{name} has {len(table)}" for name, table in tables.items())
        raise Mistake(f"the outputs differ in their rows ({sizes}); save as .npz or .json")
    names, blocks = [], []
    for name, table in tables.items():
        width = math.prod(table.shape[1:])
        names += [name] if width == 1 else [f"{name}_{column}" for column in range(width)]
        blocks.append(_listed(table.reshape(len(table), width)))
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    writer.writerow(names)
    for parts in zip(*blocks):
        cells = (cell for part in parts for cell in part)
        writer.writerow(
            c.decode(errors="surrogateescape") if isinstance(c, bytes) else c for c in cells
        )
    return buffer.getvalue().encode(errors="surrogateescape")


_WRITERS = {".npy": _npy, ".npz": _npz, ".json": _json, ".csv": _csv}
