"""Shapes as Keras passes them: tuples or TensorShapes, alone or in nests."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from suiro._src.framework import Dimension, TensorShape


def _is_size(value: Any) -> bool:
    return value is None or isinstance(value, (int, np.integer, Dimension))


def map_shapes(function: Callable[[Any], Any], shapes: Any) -> Any:
    """`shapes`, with each shape in it replaced by `function` of it as a TensorShape."""
    if isinstance(shapes, Mapping):
        return {key: map_shapes(function, each) for key, each in shapes.items()}
    if not isinstance(shapes, (list, tuple)) or all(map(_is_size, shapes)):
        return function(TensorShape(shapes))
    parts = [map_shapes(function, each) for each in shapes]
    return type(shapes)(*parts) if hasattr(shapes, "_fields") else type(shapes)(parts)


def convert_shapes(input_shape: Any, to_tuples: bool = True) -> Any:
    """Each shape in a nest as a tuple, or as a TensorShape."""
    return map_shapes(lambda shape: tuple(shape.as_list()) if to_tuples else shape, input_shape)


def shape_type_conversion(method: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """Gives `build` or `compute_output_shape` tuples, and makes TensorShapes of its result."""

    @functools.wraps(method)
    def converting(layer: Any, input_shape: Any) -> Any:
        result = method(layer, None if input_shape is None else convert_shapes(input_shape))
        return None if result is None else convert_shapes(result, to_tuples=False)

    return converting


def tuple_of(tensor: Any) -> tuple[int | None, ...] | None:
    """The static shape of a tensor; None if its rank is unknown, or if it is no tensor."""
    shape = TensorShape(getattr(tensor, "shape", None))
    return None if shape.ndims is None else tuple(shape.as_list())
