"""Nested Python values as the flat lists of tensors that the engine's branches and loops take."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from suiro._src.framework import IndexedSlices, Operation, Tensor, control_dependencies
from suiro._src.ops.basic_ops import constant
from suiro._src.ops.tensor_array_ops import TensorArray
from suiro._src.util import nest


def parts(leaf: Any) -> list[Any]:
    """The tensors that stand for `leaf`."""
    if leaf is None:
        return []
    if isinstance(leaf, TensorArray):
        return [leaf.flow]
    if isinstance(leaf, IndexedSlices):
        return [part for part in (leaf.values, leaf.indices, leaf.dense_shape) if part is not None]
    if isinstance(leaf, Operation):
        with control_dependencies([leaf]):
            return [constant(True, name="control_dependency")]
    return [leaf]


def flatten(structure: Any) -> list[Any]:
    return [part for leaf in nest.flatten(structure) for part in parts(leaf)]


def _rebuild_leaf(model: Any, tensors: Iterator[Tensor]) -> Any:
    if model is None:
        return None
    if isinstance(model, TensorArray):
        return model._with_flow(next(tensors))
    if isinstance(model, IndexedSlices):
        return IndexedSlices(*(next(tensors) for _ in parts(model)))
    return next(tensors)


def rebuild(model: Any, tensors: list[Tensor]) -> Any:
    """The inverse of flatten, for a structure like `model`."""
    remaining = iter(tensors)
    return nest.map_structure(lambda leaf: _rebuild_leaf(leaf, remaining), model)


def _kind(leaf: Any) -> str:
    if leaf is None:
        return "None"
    if isinstance(leaf, IndexedSlices):
        return "IndexedSlices" + (" with no dense_shape" if leaf.dense_shape is None else "")
    return "a TensorArray" if isinstance(leaf, TensorArray) else "a tensor"


def require_alike(first: Any, second: Any, what: str, check_types: bool = True) -> None:
    """Raises unless the two are nested alike and have leaves of the same kinds."""
    try:
        nest.assert_same_structure(first, second, check_types)
    except (TypeError, ValueError) as error:
        raise type(error)(f"{what} must match, but {error}") from None
    for one, other in zip(nest.flatten(first), nest.flatten(second)):
        if _kind(one) != _kind(other):
            raise ValueError(f"{what} must match, but {_kind(one)} meets {_kind(other)}")


def require_callable(**functions: Any) -> None:
    for name, function in functions.items():
        if not callable(function):
            raise TypeError(f"{name} must be a function, such as `lambda: value`, not {function!r}")
