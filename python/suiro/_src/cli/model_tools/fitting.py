"""Giving data the type and shape of a model's input, where that loses nothing."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from suiro._src.cli.model_tools.text import Mistake, counted, form_text, shape_text, sizes_of
from suiro._src.framework import Tensor


class Rows(np.ndarray):
    """A table, whose rows may stand for examples of any shape."""


def fitted(data: np.ndarray, tensor: Tensor, name: str, source: str) -> np.ndarray:
    try:
        return _with_type(_with_shape(data, tensor), tensor)
    except Mistake as error:
        raise Mistake(
            f"the model expects '{name}' to be {form_text(tensor)}, but '{source}' {error}"
        ) from None


def _with_shape(data: np.ndarray, tensor: Tensor) -> np.ndarray:
    sizes = sizes_of(tensor.shape)
    if sizes is None:
        return np.asarray(data)
    # One example needs no batch axis, and one value no axis at all.
    shapes = [data.shape, (1, *data.shape)]
    if data.size == 1:
        shapes.append((1,) * len(sizes))
    if data.ndim == 1:
        shapes.append((data.size, 1))
    if isinstance(data, Rows):
        if 1 in data.shape:
            shapes.append((data.size,))
        example = [size for size in sizes[1:] if size is not None]
        if len(example) == len(sizes) - 1 and math.prod(example) == data.shape[1]:
            shapes.append((len(data), *example))
    for shape in shapes:
        if tensor.shape.is_compatible_with(shape):
            return np.asarray(data).reshape(shape)
    if isinstance(data, Rows):
        rows, columns = counted(len(data), "row"), counted(data.shape[1], "column")
        raise Mistake(f"has {rows} of {columns}; --columns chooses among them")
    raise Mistake(f"has the shape {shape_text(data.shape)}")


def _with_type(data: np.ndarray, tensor: Tensor) -> np.ndarray:
    dtype = tensor.dtype.base_dtype
    if dtype.name == "resource":
        raise Mistake("cannot hold a handle")
    if dtype.name == "string":
        _require(data, [isinstance(v, (str, bytes)) for v in data.flat], "is no string")
        return data.astype(object)
    if data.dtype.kind not in "biufc":
        _require(data, [isinstance(v, (int, float)) for v in data.flat], "is no number")
    kind = np.dtype(dtype.as_numpy_dtype)
    if data.dtype.kind == "c" and kind.kind != "c":
        raise Mistake("holds complex numbers")
    if kind.kind in "iub" and data.dtype != kind:
        low, high = (0, 1) if kind.kind == "b" else (np.iinfo(kind).min, np.iinfo(kind).max)
        # Python compares large integers with floats exactly.
        exact = data.astype(object) if kind.itemsize == 8 or data.dtype.kind == "b" else data
        with np.errstate(invalid="ignore"):
            _require(data, (exact >= low) & (exact <= high), f"is not from {low} to {high}")
            _require(data, exact % 1 == 0, "is no whole number")
    elif kind.kind == "f" and data.dtype != kind:
        magnitudes = np.abs(data.astype(object) if data.dtype.kind in "bO" else data)
        with np.errstate(invalid="ignore", over="ignore"):
            is_too_large = (magnitudes > float(np.finfo(kind).max)) & (magnitudes != math.inf)
        _require(data, np.logical_not(is_too_large), "is too large")
    return data.astype(kind)


def _require(data: np.ndarray, is_good: Any, fault: str) -> None:
    bad = np.flatnonzero(np.logical_not(is_good))
    if bad.size:
        value = data.reshape(-1)[bad[:1]].tolist()[0]
        where = f" at {shape_text(np.unravel_index(bad[0], data.shape))}" if data.ndim else ""
        raise Mistake(f"has {'null' if value is None else repr(value)[:60]}{where}, which {fault}")
