"""Layers that join a list of tensors into one."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any

from suiro._src.framework import TensorShape, dtypes
from suiro._src.keras import backend
from suiro._src.keras.layers.arguments import sizes_of
from suiro._src.keras.layers.base import BuiltinLayer
from suiro._src.ops import array_ops, math_ops, reduction_ops


class _Merge(BuiltinLayer):
    """Joins its inputs element by element. Those of lower rank gain axes after the batch's."""

    _takes_only_two = False

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.supports_masking = True

    def build(self, input_shape: Any) -> None:
        if all(TensorShape(shape).ndims for shape in self._listed(input_shape)):
            self.compute_output_shape(input_shape)
        self.built = True

    def call(self, inputs: Any) -> Any:
        return self._merge_function(self._aligned(self._listed(inputs)))

    def compute_output_shape(self, input_shape: Any) -> Any:
        shapes = [sizes_of(shape) for shape in self._listed(input_shape)]
        rank = max(map(len, shapes))
        aligned = [[batch, *[1] * (rank - 1 - len(rest)), *rest] for batch, *rest in shapes]
        batches, *axes = (set(sizes) for sizes in zip(*aligned))
        known = [batches - {None}, *(sizes - {None, 1} for sizes in axes)]
        if any(len(sizes) > 1 for sizes in known):
            raise self._mismatch(shapes, "the same batch size, and shapes that broadcast")
        rest = [None if None in sizes else max(sizes - {1}, default=1) for sizes in axes]
        return TensorShape([max(known[0], default=None), *rest])

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        masks = [
            array_ops.expand_dims(each, 0) for each in self._masks(inputs, mask) if each is not None
        ]
        return backend.all(backend.concatenate(masks, 0), 0) if masks else None

    def _merge_function(self, inputs: list[Any]) -> Any:
        raise NotImplementedError

    def _listed(self, items: Any) -> list[Any]:
        """The inputs, or their shapes, once they are known to be as many as the layer takes."""
        is_list = isinstance(items, list | tuple) and not any(
            item is None or isinstance(item, int) for item in items
        )
        if not is_list or len(items) < 2 or (self._takes_only_two and len(items) > 2):
            count = "two" if self._takes_only_two else "at least two"
            raise ValueError(f"layer '{self.name}' takes a list of {count} inputs, not {items}")
        return list(items)

    def _masks(self, inputs: Any, mask: Any) -> list[Any]:
        """A mask or None for each input; nothing if none is masked."""
        if mask is None:
            return []
        if not isinstance(mask, list | tuple) or len(mask) != len(self._listed(inputs)):
            raise ValueError(f"layer '{self.name}' takes a list with a mask for each input: {mask}")
        return [] if all(each is None for each in mask) else list(mask)

    def _mismatch(self, shapes: list[Any], need: str) -> ValueError:
        found = ", ".join(str(tuple(shape)) for shape in shapes)
        return ValueError(f"layer '{self.name}' needs inputs with {need}, but they have {found}")

    def _aligned(self, inputs: list[Any]) -> list[Any]:
        ranks = [x.shape.ndims for x in inputs]
        if None in ranks:
            rank = functools.reduce(math_ops.maximum, map(array_ops.rank, inputs))
            return [_with_rank(x, rank) for x in inputs]
        for index, own in enumerate(ranks):
            for _ in range(own, max(ranks)):
                inputs[index] = array_ops.expand_dims(inputs[index], 1)
        return inputs


def _with_rank(x: Any, rank: Any) -> Any:
    shape, ones = array_ops.shape(x), array_ops.ones([rank - array_ops.rank(x)], dtypes.int32)
    return array_ops.reshape(x, array_ops.concat([shape[:1], ones, shape[1:]], 0))


class Add(_Merge):
    """The sum of its inputs."""

    def _merge_function(self, inputs: list[Any]) -> Any:
        return functools.reduce(operator.add, inputs)


class Subtract(_Merge):
    """The first input minus the second."""

    _takes_only_two = True

    def _merge_function(self, inputs: list[Any]) -> Any:
        return inputs[0] - inputs[1]


class Multiply(_Merge):
    """The product of its inputs."""

    def _merge_function(self, inputs: list[Any]) -> Any:
        return functools.reduce(operator.mul, inputs)


class Average(_Merge):
    """The mean of its inputs."""

    def _merge_function(self, inputs: list[Any]) -> Any:
        return functools.reduce(operator.add, inputs) / len(inputs)


class Maximum(_Merge):
    """The greatest of its inputs, element by element."""

    def _merge_function(self, inputs: list[Any]) -> Any:
        return functools.reduce(math_ops.maximum, inputs)


class Minimum(_Merge):
    """The least of its inputs, element by element."""

    def _merge_function(self, inputs: list[Any]) -> Any:
        return functools.reduce(math_ops.minimum, inputs)


class Concatenate(_Merge):
    """Its inputs side by side along `axis`."""

    _settings = ("axis",)

    def __init__(self, axis: int = -1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.axis = axis

    def call(self, inputs: Any) -> Any:
        return backend.concatenate(self._listed(inputs), self.axis)

    def compute_output_shape(self, input_shape: Any) -> Any:
        shapes = [sizes_of(shape) for shape in self._listed(input_shape)]
        rank = len(shapes[0])
        if any(len(shape) != rank for shape in shapes) or not -rank <= self.axis < rank:
            raise self._mismatch(shapes, f"the same rank, and an axis {self.axis}")
        result = []
        for axis, sizes in enumerate(zip(*shapes)):
            known = set(sizes) - {None}
            if axis == self.axis % rank:
                result.append(None if None in sizes else sum(sizes))
            elif len(known) > 1:
                raise self._mismatch(shapes, f"the same sizes on every axis but {self.axis}")
            else:
                result.append(max(known, default=None))
        return TensorShape(result)

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        def widened(x: Any, own: Any) -> Any:
            if own is not None:
                return array_ops.expand_dims(own, -1) if own.shape.ndims < x.shape.ndims else own
            joins_features = self.axis in (-1, x.shape.ndims - 1)
            return array_ops.ones_like(x if joins_features else x[..., :1], dtypes.bool)

        if not (masks := self._masks(inputs, mask)):
            return None
        return backend.all(backend.concatenate(list(map(widened, inputs, masks)), self.axis), -1)


class Dot(_Merge):
    """Each example's dot product of two inputs along `axes`; with `normalize`, their cosine."""

    _settings = ("axes", "normalize")
    _takes_only_two = True

    def __init__(self, axes: Any, normalize: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if not isinstance(axes, int | list | tuple):
            raise TypeError(f"axes is {axes!r}; it must be an integer or a pair of them")
        if not isinstance(axes, int) and [type(axis) for axis in axes] != [int, int]:
            raise ValueError(f"axes is {axes!r}; it must be an integer or a pair of them")
        self.axes = axes
        self.normalize = normalize

    def call(self, inputs: Any) -> Any:
        inputs = self._listed(inputs)
        axes = self._axes([sizes_of(x.shape) for x in inputs])
        if self.normalize:
            inputs = [reduction_ops.l2_normalize(x, axis) for x, axis in zip(inputs, axes)]
        return backend.batch_dot(inputs[0], inputs[1], axes)

    def compute_output_shape(self, input_shape: Any) -> Any:
        first, second = shapes = [sizes_of(shape) for shape in self._listed(input_shape)]
        for shape, axis in zip(shapes, self._axes(shapes)):
            del shape[axis]
        return TensorShape([first[0], *(first[1:] + second[1:] or [1])])

    def compute_mask(self, inputs: Any, mask: Any = None) -> None:
        return None

    def _axes(self, shapes: list[Any]) -> list[int]:
        pairs = list(zip(shapes, [self.axes] * 2 if isinstance(self.axes, int) else self.axes))
        are_there = all(-len(shape) <= axis < len(shape) for shape, axis in pairs)
        if not are_there or len({shape[axis] for shape, axis in pairs} - {None}) > 1:
            raise self._mismatch(shapes, f"the same size on axes {self.axes}")
        return [axis % len(shape) for shape, axis in pairs]


def _as_function(layer_class: type[_Merge]) -> Callable[..., Any]:
    def function(inputs: Any, *args: Any, **kwargs: Any) -> Any:
        return layer_class(*args, **kwargs)(inputs)

    function.__name__ = function.__qualname__ = layer_class.__name__.lower()
    function.__doc__ = layer_class.__doc__
    return function


add = _as_function(Add)
average = _as_function(Average)
concatenate = _as_function(Concatenate)
dot = _as_function(Dot)
maximum = _as_function(Maximum)
minimum = _as_function(Minimum)
multiply = _as_function(Multiply)
subtract = _as_function(Subtract)
