"""Dense, dropout and flattening layers."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import TensorShape, as_dtype, convert_to_tensor, dtypes
from suiro._src.keras import initializers
from suiro._src.layers import arguments
from suiro._src.layers.base import InputSpec, Layer, as_function
from suiro._src.ops import array_ops, basic_ops, cast_ops, matmul_ops, nn_ops


class KernelLayer(Layer):
    """A layer that applies a kernel, adds a bias, and applies an activation."""

    def __init__(
        self,
        activation: Any = None,
        use_bias: bool = True,
        kernel_initializer: Any = None,
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        bias_constraint: Any = None,
        trainable: bool = True,
        name: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(trainable, name, activity_regularizer=activity_regularizer, **kwargs)
        self.activation = arguments.activation(activation)
        self.use_bias = use_bias
        self.kernel_initializer = initializers.get(kernel_initializer)
        self.bias_initializer = initializers.get(bias_initializer)
        self.kernel_regularizer = kernel_regularizer
        self.bias_regularizer = bias_regularizer
        self.kernel_constraint = kernel_constraint
        self.bias_constraint = bias_constraint

    def _add_kernel_and_bias(self, kernel_shape: list[int], units: int) -> None:
        self.kernel = self.add_weight(
            "kernel",
            kernel_shape,
            initializer=self.kernel_initializer,
            regularizer=self.kernel_regularizer,
            constraint=self.kernel_constraint,
        )
        self.bias = None
        if self.use_bias:
            self.bias = self.add_weight(
                "bias",
                [units],
                initializer=self.bias_initializer,
                regularizer=self.bias_regularizer,
                constraint=self.bias_constraint,
            )
        self.built = True

    def _finish(self, outputs: Any, data_format: str = "NHWC") -> Any:
        if self.use_bias:
            outputs = nn_ops.bias_add(outputs, self.bias, data_format)
        return self.activation(outputs)


class Dense(KernelLayer):
    """`activation(inputs @ kernel + bias)`, on the last axis."""

    def __init__(self, units: int, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.units = int(units)
        self.input_spec = InputSpec(min_ndim=2)

    def build(self, input_shape: Any) -> None:
        dtype = as_dtype(self.dtype or dtypes.float32)
        if not (dtype.is_floating or dtype.is_complex):
            raise TypeError(f"layer '{self.name}' cannot take {dtype.name}; cast it to float32")
        depth = self._known_size(input_shape, -1)
        self.input_spec = InputSpec(min_ndim=2, axes={-1: depth})
        self._add_kernel_and_bias([depth, self.units], self.units)

    def call(self, inputs: Any) -> Any:
        inputs = convert_to_tensor(inputs)
        rank = inputs.shape.ndims
        if rank == 2:
            return self._finish(matmul_ops.matmul(cast_ops.cast(inputs, self.dtype), self.kernel))
        outputs = matmul_ops.tensordot(inputs, self.kernel, [[rank - 1], [0]])
        outputs.set_shape(self.compute_output_shape(inputs.shape))
        return self._finish(outputs)

    def compute_output_shape(self, input_shape: Any) -> Any:
        return TensorShape(input_shape)[:-1].concatenate([self.units])


class Dropout(Layer):
    """While training, zeroes a fraction `rate` of the elements and scales up the rest."""

    def __init__(
        self,
        rate: Any = 0.5,
        noise_shape: Any = None,
        seed: int | None = None,
        name: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(name=name, **kwargs)
        self.rate = rate
        self.noise_shape = noise_shape
        self.seed = seed

    def call(self, inputs: Any, training: Any = False) -> Any:
        return arguments.choose(
            training,
            lambda: nn_ops.dropout(
                inputs, noise_shape=self.noise_shape, seed=self.seed, rate=self.rate
            ),
            lambda: basic_ops.identity(inputs),
        )

    def compute_output_shape(self, input_shape: Any) -> Any:
        return TensorShape(input_shape)


class Flatten(Layer):
    """Joins every axis but the first, with the channels varying fastest."""

    def __init__(self, data_format: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.data_format = arguments.data_format(data_format)
        self.input_spec = InputSpec(min_ndim=1)

    def call(self, inputs: Any) -> Any:
        rank = inputs.shape.ndims
        if self.data_format == "channels_first" and rank > 1:
            inputs = array_ops.transpose(inputs, [0, *range(2, rank), 1])
        outputs = array_ops.reshape(
            inputs, (inputs.shape[0].value or array_ops.shape(inputs)[0], -1)
        )
        outputs.set_shape(self.compute_output_shape(inputs.shape))
        return outputs

    def compute_output_shape(self, input_shape: Any) -> Any:
        shape = TensorShape(input_shape)
        return shape[:1].concatenate([shape[1:].num_elements()])


dense = as_function(Dense, "dense")


def dropout(
    inputs: Any,
    rate: Any = 0.5,
    noise_shape: Any = None,
    seed: int | None = None,
    training: Any = False,
    name: Any = None,
) -> Any:
    """While training, zeroes a fraction `rate` of the elements and scales up the rest."""
    return Dropout(rate, noise_shape, seed, name)(inputs, training=training)


def flatten(inputs: Any, name: Any = None, data_format: str = "channels_last") -> Any:
    """Joins every axis but the first, with the channels varying fastest."""
    return Flatten(data_format, name=name)(inputs)
