"""Python generators as the source of a dataset."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from suiro._src.data.structure import Spec, assemble, leaves
from suiro._src.framework import Tensor, dtypes
from suiro._src.ops import debug_ops


def _as_array(value: Any, spec: Spec) -> np.ndarray:
    try:
        array = np.array(value, spec.dtype.as_numpy_dtype)
    except (TypeError, ValueError):
        raise TypeError(
            f"the generator gave {value!r}, which is no {spec.dtype.name} array"
        ) from None
    if not spec.shape.is_compatible_with(array.shape):
        raise ValueError(f"the generator gave the shape {array.shape}, but must give {spec.shape}")
    return array


class Passes:
    """The running calls of one generator function, each known to the graph by a number."""

    def __init__(self, generator: Callable[..., Any], structure: Any) -> None:
        self._generator = generator
        self._structure = structure
        self._specs = leaves(structure)
        self._numbers = itertools.count()
        self._running: dict[int, Iterator[Any]] = {}

    def _start(self, *args: Any) -> np.int64:
        number = next(self._numbers)
        self._running[number] = iter(self._generator(*args))
        return np.int64(number)

    def _advance(self, number: Any) -> list[np.ndarray]:
        try:
            element = next(self._running[int(number)])
        except StopIteration:
            del self._running[int(number)]
            raise
        return [_as_array(*pair) for pair in zip(leaves(element, self._structure), self._specs)]

    def start(self, args: list[Tensor]) -> Tensor:
        """The number of a new call."""
        number = debug_ops.py_func(self._start, args, dtypes.int64)
        number.set_shape([])
        return number

    def advance(self, number: Tensor) -> Any:
        """That call's next element. After the last, it fails with OutOfRangeError."""
        tensors = debug_ops.py_func(self._advance, [number], [spec.dtype for spec in self._specs])
        for tensor, spec in zip(tensors, self._specs):
            tensor.set_shape(spec.shape)
        return assemble(self._structure, tensors)
