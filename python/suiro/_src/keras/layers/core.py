"""Dense and embedding layers, and those that only mask or regularise."""

from __future__ import annotations

from typing import Any

from suiro import _engine
from suiro._src.framework import TensorShape, as_dtype, dtypes
from suiro._src.keras import backend, regularizers
from suiro._src.keras.engine.input_spec import InputSpec
from suiro._src.keras.layers.arguments import sizes_of
from suiro._src.keras.layers.base import BuiltinLayer, ShapePreservingLayer
from suiro._src.ops import (
    array_ops,
    cast_ops,
    math_ops,
    nn_ops,
    reduction_ops,
)
from suiro._src.ops.sparse_tensor import SparseTensor
from suiro._src.util import nest


class Dense(BuiltinLayer):
    """`activation(inputs @ kernel + bias)`, on the last axis."""

    _settings = ("units", "use_bias")

    def __init__(
        self,
        units: int,
        activation: Any = None,
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        bias_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        if "input_dim" in kwargs:
            kwargs.setdefault("input_shape", (kwargs.pop("input_dim"),))
        super().__init__(**kwargs)
        self._keep_options(locals())
        self.units = int(units)
        self.use_bias = use_bias
        self.supports_masking = True
        self.input_spec = InputSpec(min_ndim=2)

    def build(self, input_shape: Any) -> None:
        dtype = as_dtype(self.dtype or backend.floatx())
        if not (dtype.is_floating or dtype.is_complex):
            raise TypeError(f"layer '{self.name}' cannot take {dtype.name}; cast it to float32")
        depth = self._known_size(input_shape, -1)
        self.input_spec = InputSpec(min_ndim=2, axes={-1: depth})
        self.kernel = self._add("kernel", [depth, self.units])
        self.bias = self._add("bias", [self.units]) if self.use_bias else None
        self.built = True

    def call(self, inputs: Any) -> Any:
        if isinstance(inputs, SparseTensor):
            from suiro._src.ops import sparse_ops  # Most programs start sooner without it.

            outputs = sparse_ops.sparse_tensor_dense_matmul(
                cast_ops.cast(inputs, self.dtype), self.kernel
            )
            outputs = nn_ops.bias_add(outputs, self.bias) if self.use_bias else outputs
        else:
            outputs = _engine.dense(inputs, self.kernel, self.bias if self.use_bias else None)
        return outputs if self.activation is None else self.activation(outputs)

    def compute_output_shape(self, input_shape: Any) -> Any:
        shape = TensorShape(input_shape).with_rank_at_least(2)
        self._known_size(shape, -1)
        return shape[:-1].concatenate([self.units])


class Embedding(BuiltinLayer):
    """Replaces each id below `input_dim` with a learned vector. `mask_zero` masks the id 0."""

    _settings = ("input_dim", "output_dim", "mask_zero", "input_length")

    def __init__(
        self,
        input_dim: int,
        output_dim: int,
        embeddings_initializer: Any = "uniform",
        embeddings_regularizer: Any = None,
        activity_regularizer: Any = None,
        embeddings_constraint: Any = None,
        mask_zero: bool = False,
        input_length: Any = None,
        **kwargs: Any,
    ) -> None:
        kwargs.setdefault("input_shape", tuple(nest.flatten(input_length or None)))
        kwargs["dtype"] = kwargs.get("dtype") or backend.floatx()
        super().__init__(**{**kwargs, "autocast": False})
        self._keep_options(locals())
        self.input_dim = input_dim
        self.output_dim = output_dim
        self.mask_zero = self.supports_masking = mask_zero
        self.input_length = input_length

    def build(self, input_shape: Any) -> None:
        self.embeddings = self._add("embeddings", [self.input_dim, self.output_dim])
        self.built = True

    def call(self, inputs: Any) -> Any:
        if inputs.dtype.base_dtype not in (dtypes.int32, dtypes.int64):
            inputs = cast_ops.cast(inputs, dtypes.int32)
        return nn_ops.embedding_lookup(self.embeddings, inputs)

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return math_ops.not_equal(inputs, 0) if self.mask_zero else None

    def compute_output_shape(self, input_shape: Any) -> Any:
        shape = TensorShape(input_shape)
        if self.input_length is not None:
            expected = [None, *nest.flatten(self.input_length)]
            if not shape.is_compatible_with(expected):
                raise ValueError(
                    f"layer '{self.name}' has input_length {self.input_length}, but its input has "
                    f"shape {shape}"
                )
            shape = shape.merge_with(expected)
        return TensorShape([*sizes_of(shape), self.output_dim])


class Masking(ShapePreservingLayer):
    """Masks, and zeroes, each step whose features all equal `mask_value`."""

    _settings = ("mask_value",)

    def __init__(self, mask_value: Any = 0.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.mask_value = mask_value

    def call(self, inputs: Any) -> Any:
        kept = reduction_ops.reduce_any(
            math_ops.not_equal(inputs, self.mask_value), -1, keepdims=True
        )
        outputs = inputs * cast_ops.cast(kept, inputs.dtype)
        outputs._keras_mask = array_ops.squeeze(kept, -1)
        return outputs

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return reduction_ops.reduce_any(math_ops.not_equal(inputs, self.mask_value), -1)


class ActivityRegularization(ShapePreservingLayer):
    """Passes its input on, and adds its L1 and L2 penalties to the losses."""

    _settings = ("l1", "l2")

    def __init__(self, l1: float = 0.0, l2: float = 0.0, **kwargs: Any) -> None:
        super().__init__(activity_regularizer=regularizers.L1L2(l1, l2), **kwargs)
        self.l1 = l1
        self.l2 = l2
