"""Locally connected layers: convolutions with a kernel of its own at each place."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from suiro._src.keras import backend
from suiro._src.keras.engine.input_spec import InputSpec
from suiro._src.keras.layers.arguments import per_axis
from suiro._src.keras.layers.base import BuiltinLayer
from suiro._src.keras.layers.windows import Windowed
from suiro._src.ops import array_ops, cast_ops, matmul_ops, sparse_ops
from suiro._src.ops.sparse_tensor import SparseTensor


class _LocallyConnected(BuiltinLayer, Windowed):
    """`implementation` chooses how the kernel is stored.

    1 has a matrix for each place. 2 has one matrix from all inputs to all outputs, of which only
    the connected entries count. 3 has just those entries, ordered by output and then by input.
    """

    _settings = (
        *("filters", "kernel_size", "strides", "padding", "data_format"),
        *("use_bias", "implementation"),
    )

    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        data_format: str | None = None,
        activation: Any = None,
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        bias_constraint: Any = None,
        implementation: int = 1,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._keep_options(locals())
        self._set_geometry(strides, padding, data_format)
        self.filters = filters
        self.kernel_size = per_axis(kernel_size, self.rank, "kernel_size")
        self.use_bias = use_bias
        self.implementation = implementation
        if implementation not in (1, 2, 3):
            raise ValueError(f"implementation is {implementation!r}; it must be 1, 2 or 3")
        if implementation == 1 and self.padding != "valid":
            raise ValueError(f"padding {padding!r} needs implementation 2 or 3")

    def build(self, input_shape: Any) -> None:
        sizes = [self._known_size(input_shape, axis) for axis in range(1, self.rank + 2)]
        outputs = self.compute_output_shape(input_shape).as_list()
        depth = sizes[self._channel_axis - 1]
        self._places = tuple(outputs[axis] for axis in self._spatial_axes)
        self._output_sizes = outputs[1:]
        if self.implementation == 1:
            shape = [math.prod(self._places), math.prod(self.kernel_size) * depth, self.filters]
        else:
            self._connected = self._connections(sizes)
            shape = [*sizes, *outputs[1:]]
            if self.implementation == 3:
                shape = [np.count_nonzero(self._connected)]
        self.kernel = self._add("kernel", shape)
        self.bias = self._add("bias", [*self._places, self.filters]) if self.use_bias else None
        self.input_spec = InputSpec(ndim=self.rank + 2, axes={self._channel_axis: depth})
        self.built = True

    def call(self, inputs: Any) -> Any:
        if self.implementation == 1:
            geometry = self.kernel_size, self.strides, self._places, self.data_format
            outputs = backend.local_conv(inputs, self.kernel, *geometry)
        else:
            rows = array_ops.reshape(inputs, [-1, len(self._connected)])
            outputs = array_ops.reshape(self._times_kernel(rows), [-1, *self._output_sizes])
        if self.use_bias:
            outputs = backend.bias_add(outputs, self.bias, self.data_format)
        return self.activation(outputs)

    def compute_output_shape(self, input_shape: Any) -> Any:
        return self._slid_shape(input_shape, self.kernel_size, self.filters)

    def _times_kernel(self, rows: Any) -> Any:
        connected = self._connected
        if self.implementation == 2:
            kernel = array_ops.reshape(self.kernel, connected.shape)
            return matmul_ops.matmul(rows, kernel * cast_ops.cast(connected, kernel.dtype))
        sparse = SparseTensor(np.argwhere(connected.T), self.kernel, connected.T.shape)
        return array_ops.transpose(
            sparse_ops.sparse_tensor_dense_matmul(sparse, rows, adjoint_b=True)
        )

    def _connections(self, sizes: list[int]) -> Any:
        """Booleans, with a row for each input of an example, and a column for each output."""
        factors = []
        geometry = zip(self._spatial_axes, self._places, self.kernel_size, self.strides)
        for axis, places, extent, stride in geometry:
            starts = np.arange(places) * stride - (extent // 2 if self.padding == "same" else 0)
            offsets = np.arange(sizes[axis - 1])[:, None] - starts
            factors.append((offsets >= 0) & (offsets < extent))
        channels = np.ones([sizes[self._channel_axis - 1], self.filters], bool)
        return functools.reduce(np.kron, self._arrange(None, factors, channels)[1:])


class LocallyConnected1D(_LocallyConnected):
    """Like Conv1D, but each output step has weights of its own."""

    rank = 1


class LocallyConnected2D(_LocallyConnected):
    """Like Conv2D, but each output pixel has weights of its own."""

    rank = 2
