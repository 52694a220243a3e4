"""How the flat tensors of a dataset's element nest. Tuples and dicts nest; a list is a tensor."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from suiro._src.framework import DType, Tensor, TensorShape, as_dtype, convert_to_tensor, dtypes
from suiro._src.ops.sparse_tensor import SparseTensor, SparseTensorValue
from suiro._src.util import nest as _nest


def leaves(nest: Any, along: Any = None) -> list[Any]:
    """The parts of `nest` that are where the leaves of `along`, or else its own, are."""
    model = nest if along is None else along
    if isinstance(model, Mapping):
        fits = isinstance(nest, Mapping) and set(nest) == set(model)
        keys: Any = sorted(model)
    elif isinstance(model, tuple):
        fits = isinstance(nest, (tuple, list)) and len(nest) == len(model)
        keys = range(len(model))
    else:
        return [nest]
    if not fits:
        raise TypeError(f"{nest!r} is not nested like {model!r}")
    return [leaf for key in keys for leaf in leaves(nest[key], along and model[key])]


def map_leaves(function: Callable[[Any], Any], nest: Any) -> Any:
    """`nest` with `function` applied to its leaves, in their order."""
    if isinstance(nest, Mapping):
        mapped = {key: map_leaves(function, nest[key]) for key in sorted(nest)}
        return _nest.mapping_like(nest, [(key, mapped[key]) for key in nest])
    if not isinstance(nest, tuple):
        return function(nest)
    items = [map_leaves(function, item) for item in nest]
    return type(nest)(*items) if _nest.is_namedtuple(nest) else tuple(items)


@dataclass(frozen=True)
class Spec:
    """One leaf of an element. A sparse one travels as its indices, values and dense shape."""

    dtype: DType
    shape: TensorShape
    is_sparse: bool = False

    def parts(self) -> list[tuple[DType, TensorShape]]:
        if not self.is_sparse:
            return [(self.dtype, self.shape)]
        rank = self.shape.ndims
        layout = (dtypes.int64, [None, rank]), (self.dtype, [None]), (dtypes.int64, [rank])
        return [(dtype, TensorShape(shape)) for dtype, shape in layout]

    def assemble(self, tensors: Iterator[Tensor]) -> Any:
        if self.is_sparse:
            return SparseTensor(next(tensors), next(tensors), next(tensors))
        return next(tensors)


def flat_parts(structure: Any) -> list[tuple[DType, TensorShape]]:
    """The type and shape of each flat tensor of a nest of Specs."""
    return [part for spec in leaves(structure) for part in spec.parts()]


def assemble(structure: Any, tensors: list[Tensor]) -> Any:
    """The element whose flat tensors are `tensors`."""
    remaining = iter(tensors)
    return map_leaves(lambda spec: spec.assemble(remaining), structure)


def take_apart(element: Any) -> tuple[Any, list[Tensor]]:
    """The structure of `element`, and its flat tensors."""
    tensors: list[Tensor] = []

    def describe(leaf: Any) -> Spec:
        if hasattr(leaf, "dense_shape") and isinstance(leaf, (SparseTensor, SparseTensorValue)):
            sparse = leaf if isinstance(leaf, SparseTensor) else SparseTensor.from_value(leaf)
            tensors.extend(sparse._components)
            return Spec(sparse.dtype, sparse.shape, is_sparse=True)
        tensor = convert_to_tensor(leaf, name=f"component_{len(tensors)}")
        tensors.append(tensor)
        return Spec(tensor.dtype.base_dtype, tensor.shape)

    return map_leaves(describe, element), tensors


def structure_of(types: Any, shapes: Any = None, classes: Any = None) -> Any:
    """A nest of Specs, from nests of their fields."""
    count = len(leaves(types))
    all_shapes = iter([None] * count if shapes is None else leaves(shapes, types))
    all_classes = iter([Tensor] * count if classes is None else leaves(classes, types))
    return map_leaves(
        lambda dtype: Spec(
            as_dtype(dtype), TensorShape(next(all_shapes)), next(all_classes) is not Tensor
        ),
        types,
    )


def has_sparse(structure: Any) -> bool:
    return any(spec.is_sparse for spec in leaves(structure))


def require_dense(structure: Any, verb: str) -> None:
    """Raises if the transformation `verb` would meet a sparse tensor."""
    if has_sparse(structure):
        raise NotImplementedError(
            f"suiro does not support {verb} on sparse tensors; make them dense first, or parse "
            "records after batching them"
        )


class Structured:
    """Something that gives elements of one structure."""

    _structure: Any

    @property
    def output_types(self) -> Any:
        """The type of each component."""
        return map_leaves(lambda spec: spec.dtype, self._structure)

    @property
    def output_shapes(self) -> Any:
        """What is known of the shape of each component."""
        return map_leaves(lambda spec: spec.shape, self._structure)

    @property
    def output_classes(self) -> Any:
        """Tensor or SparseTensor, for each component."""
        return map_leaves(lambda s: SparseTensor if s.is_sparse else Tensor, self._structure)
