"""Layers that rearrange or repeat their input."""

from __future__ import annotations

import math
from typing import Any

from suiro import _engine
from suiro._src.framework import TensorShape, is_tensor
from suiro._src.keras import backend
from suiro._src.keras.engine.input_spec import InputSpec
from suiro._src.keras.layers.arguments import sizes_of
from suiro._src.keras.layers.base import BuiltinLayer
from suiro._src.ops import array_ops


class Reshape(BuiltinLayer):
    """Gives each example `target_shape`, in which one size may be -1."""

    _settings = ("target_shape",)

    def __init__(self, target_shape: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.target_shape = tuple(target_shape)

    def call(self, inputs: Any) -> Any:
        outputs = array_ops.reshape(inputs, (array_ops.shape(inputs)[0], *self.target_shape))
        if inputs.shape.ndims and not any(map(is_tensor, self.target_shape)):
            outputs.set_shape(self.compute_output_shape(inputs.shape))
        return outputs

    def compute_output_shape(self, input_shape: Any) -> Any:
        batch, *sizes = sizes_of(input_shape)
        target = [int(size) for size in self.target_shape]
        unknown = [size for size in target if size < 0]
        missing = None
        if None not in sizes:
            count, known = math.prod(sizes), math.prod(size for size in target if size >= 0)
            missing = count // known if unknown and known else 1
            if len(unknown) > 1 or known * missing != count:
                raise ValueError(
                    f"layer '{self.name}' cannot give examples of shape {tuple(sizes)} the shape "
                    f"{self.target_shape}"
                )
        return TensorShape([batch, *(missing if size < 0 else size for size in target)])


class Flatten(BuiltinLayer):
    """Joins every axis but the first, with the channels varying fastest."""

    _settings = ("data_format",)

    def __init__(self, data_format: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.data_format = backend.normalize_data_format(data_format)
        self.input_spec = InputSpec(min_ndim=1)

    def call(self, inputs: Any) -> Any:
        return _engine.flatten(inputs, self.data_format == "channels_first")

    def compute_output_shape(self, input_shape: Any) -> Any:
        shape = TensorShape(input_shape)
        return shape[:1].concatenate([shape[1:].num_elements()])


class Permute(BuiltinLayer):
    """Reorders the axes after the first, which `dims` counts from 1."""

    _settings = ("dims",)

    def __init__(self, dims: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.dims = tuple(dims)
        if sorted(self.dims) != list(range(1, len(self.dims) + 1)):
            raise ValueError(f"dims is {dims}; it must hold each of 1 to {len(self.dims)} once")
        self.input_spec = InputSpec(ndim=len(self.dims) + 1)

    def call(self, inputs: Any) -> Any:
        return array_ops.transpose(inputs, (0, *self.dims))

    def compute_output_shape(self, input_shape: Any) -> Any:
        sizes = sizes_of(input_shape)
        return TensorShape([sizes[axis] for axis in (0, *self.dims)])


class RepeatVector(BuiltinLayer):
    """Makes a sequence of `n` copies of each vector."""

    _settings = ("n",)

    def __init__(self, n: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.n = n
        self.input_spec = InputSpec(ndim=2)

    def call(self, inputs: Any) -> Any:
        return backend.repeat(inputs, self.n)

    def compute_output_shape(self, input_shape: Any) -> Any:
        batch, depth = sizes_of(input_shape)
        return TensorShape([batch, self.n, depth])
