"""Layers that slide a window over their input: convolution and pooling."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from suiro._src.framework import TensorShape
from suiro._src.layers import arguments
from suiro._src.layers.base import InputSpec, Layer, as_function
from suiro._src.layers.core import KernelLayer
from suiro._src.ops import array_ops, basic_ops, conv_nd_ops, conv_ops, nn_ops
from suiro._src.ops.atrous_ops import Dilation


class _Windowed:
    """The geometry of a window with `rank` spatial axes."""

    rank: int
    _paddings: tuple[str, ...] = ("valid", "same")

    def _set_geometry(self, strides: Any, padding: str, data_format: str | None) -> None:
        self.strides = arguments.per_axis(strides, self.rank, "strides")
        self.padding = arguments.one_of(padding, self._paddings, "padding")
        self.data_format = arguments.data_format(data_format)
        self.input_spec: Any = InputSpec(ndim=self.rank + 2)
        channels_first = self.data_format == "channels_first"
        self._channel_axis = 1 if channels_first else self.rank + 1
        self._spatial_axes = [a for a in range(1, self.rank + 2) if a != self._channel_axis]
        self._op_format = "NCHW" if channels_first else "NHWC"

    def _arrange(self, batch: Any, spatial: Sequence[Any], channels: Any) -> list[Any]:
        sizes = [batch, *spatial]
        sizes.insert(self._channel_axis, channels)
        return sizes

    def _output_shape(self, input_shape: Any, window: Sequence[int], channels: int | None) -> Any:
        sizes = TensorShape(input_shape).as_list()
        spatial = [
            None if sizes[axis] is None else self._output_size(sizes[axis], extent, stride)
            for axis, extent, stride in zip(self._spatial_axes, window, self.strides)
        ]
        channels = sizes[self._channel_axis] if channels is None else channels
        return TensorShape(self._arrange(sizes[0], spatial, channels))

    def _output_size(self, size: Any, extent: int, stride: int) -> Any:
        return (size - (extent if self.padding == "valid" else 1)) // stride + 1


class _Convolution(KernelLayer, _Windowed):
    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        data_format: str = "channels_last",
        dilation_rate: Any = 1,
        *args: Any,
        **kwargs: Any,
    ) -> None:
        super().__init__(*args, **kwargs)
        self._set_geometry(strides, padding, data_format)
        self.filters = int(filters)
        self.kernel_size = arguments.per_axis(kernel_size, self.rank, "kernel_size")
        self.dilation_rate = arguments.per_axis(dilation_rate, self.rank, "dilation_rate")
        if max(self.strides) > 1 and max(self.dilation_rate) > 1:
            raise ValueError(f"strides {strides} cannot go with dilation_rate {dilation_rate}")
        self._window = [(k - 1) * d + 1 for k, d in zip(self.kernel_size, self.dilation_rate)]

    def build(self, input_shape: Any) -> None:
        depth = self._known_size(input_shape, self._channel_axis)
        self.input_spec = InputSpec(ndim=self.rank + 2, axes={self._channel_axis: depth})
        self._add_kernel_and_bias([*self.kernel_size, depth, self.filters], self.filters)
        self._padding = "SAME" if self.padding == "same" else "VALID"
        self._dilation = None
        if max(self.dilation_rate) > 1:
            self._dilation = Dilation(
                self.dilation_rate, self._padding, self.kernel.shape, self._channel_axis == 1
            )
        else:
            # Unused, but TensorFlow makes it, and later random ops are seeded by the node count.
            basic_ops.constant(self.dilation_rate, name="dilation_rate")

    def _slide(self, op: Any, inputs: Any, data_format: str) -> Any:
        def convolve(x: Any, padding: str = "VALID") -> Any:
            return op(x, self.kernel, self.strides, padding, data_format=data_format)

        if self._dilation is None:
            return self._finish(convolve(inputs, self._padding), self._op_format)
        return self._finish(self._dilation.apply(convolve, inputs, self.kernel), self._op_format)

    def compute_output_shape(self, input_shape: Any) -> Any:
        return self._output_shape(input_shape, self._window, self.filters)


class Conv1D(_Convolution):
    """A convolution along one axis. With "causal" padding, no output sees a later input."""

    rank = 1
    _paddings = ("valid", "same", "causal")

    def call(self, inputs: Any) -> Any:
        if self.padding == "causal":
            inputs = array_ops.pad(
                inputs, self._arrange([0, 0], [[self._window[0] - 1, 0]], [0, 0])
            )
        return self._slide(conv_ops.conv1d, inputs, self._op_format.replace("H", ""))


class Conv2D(_Convolution):
    """A convolution over images, then a bias and an activation."""

    rank = 2

    def call(self, inputs: Any) -> Any:
        return self._slide(conv_ops.conv2d, inputs, self._op_format)


class _SeparableConvolution(_Convolution):
    def __init__(
        self,
        filters: Any,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        data_format: str = "channels_last",
        dilation_rate: Any = 1,
        depth_multiplier: int = 1,
        activation: Any = None,
        use_bias: bool = True,
        depthwise_initializer: Any = None,
        pointwise_initializer: Any = None,
        bias_initializer: Any = "zeros",
        depthwise_regularizer: Any = None,
        pointwise_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        depthwise_constraint: Any = None,
        pointwise_constraint: Any = None,
        bias_constraint: Any = None,
        trainable: bool = True,
        name: Any = None,
        **kwargs: Any,
    ) -> None:
        geometry = filters or 0, kernel_size, strides, padding, data_format, dilation_rate
        super().__init__(
            *geometry,
            activation=activation,
            use_bias=use_bias,
            activity_regularizer=activity_regularizer,
            trainable=trainable,
            name=name,
            **kwargs,
        )
        self.depth_multiplier = depth_multiplier
        self._depthwise = depthwise_initializer, depthwise_regularizer, None, depthwise_constraint
        self._pointwise = pointwise_initializer, pointwise_regularizer, None, pointwise_constraint
        self._bias = bias_initializer, bias_regularizer, None, bias_constraint

    def build(self, input_shape: Any) -> None:
        depth = self._known_size(input_shape, self._channel_axis)
        self.input_spec = InputSpec(ndim=self.rank + 2, axes={self._channel_axis: depth})
        shape = [*self.kernel_size, depth, self.depth_multiplier]
        self.depthwise_kernel = self.add_weight("depthwise_kernel", shape, None, *self._depthwise)
        self.pointwise_kernel = self.bias = None
        depth *= self.depth_multiplier
        if self.filters:
            shape = [*[1] * self.rank, depth, self.filters]
            self.pointwise_kernel = self.add_weight(
                "pointwise_kernel", shape, None, *self._pointwise
            )
        self.filters = self.filters or depth
        if self.use_bias:
            self.bias = self.add_weight("bias", [self.filters], None, *self._bias)

    def _convolve(self, images: Any, kernels: list[Any], strides: Any, rate: Any) -> Any:
        strides = [1, *strides, 1] if self._op_format == "NHWC" else [1, 1, *strides]
        op: Any = conv_ops.separable_conv2d if len(kernels) == 2 else conv_ops.depthwise_conv2d
        return op(
            images, *kernels, strides, self.padding.upper(), rate, data_format=self._op_format
        )

    def _kernels(self) -> list[Any]:
        return [k for k in (self.depthwise_kernel, self.pointwise_kernel) if k is not None]


class SeparableConv1D(_SeparableConvolution):
    """A convolution of each channel along one axis, then one that mixes the channels."""

    rank = 1

    def call(self, inputs: Any) -> Any:
        height = self._spatial_axes[0]
        images = array_ops.expand_dims(inputs, height)
        kernels = [array_ops.expand_dims(kernel, 0) for kernel in self._kernels()]
        outputs = self._convolve(images, kernels, self.strides * 2, (1, *self.dilation_rate))
        if self.use_bias:
            outputs = nn_ops.bias_add(outputs, self.bias, self._op_format)
        return self.activation(array_ops.squeeze(outputs, [height]))


class SeparableConv2D(_SeparableConvolution):
    """A convolution of each channel of an image, then, unless `filters` is None, a mix of them."""

    rank = 2

    def call(self, inputs: Any) -> Any:
        outputs = self._convolve(inputs, self._kernels(), self.strides, self.dilation_rate)
        return self._finish(outputs, self._op_format)


class Conv3D(_Convolution):
    """A convolution over volumes, then a bias and an activation."""

    rank = 3

    def call(self, inputs: Any) -> Any:
        return self._slide(conv_nd_ops.conv3d, inputs, self._op_format.replace("H", "DH"))


class Conv2DTranspose(KernelLayer, _Windowed):
    """The transpose of a convolution over images, which enlarges them by the strides."""

    rank = 2

    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        data_format: str = "channels_last",
        *args: Any,
        **kwargs: Any,
    ) -> None:
        super().__init__(*args, **kwargs)
        self._set_geometry(strides, padding, data_format)
        self.filters = int(filters)
        self.kernel_size = arguments.per_axis(kernel_size, self.rank, "kernel_size")

    def build(self, input_shape: Any) -> None:
        depth = self._known_size(input_shape, self._channel_axis)
        self.input_spec = InputSpec(ndim=self.rank + 2, axes={self._channel_axis: depth})
        self._add_kernel_and_bias([*self.kernel_size, self.filters, depth], self.filters)

    def call(self, inputs: Any) -> Any:
        shape = array_ops.shape(inputs)
        batch, *sizes = [shape[axis] for axis in (0, *self._spatial_axes)]
        sizes = list(map(self._output_size, sizes, self.kernel_size, self.strides))
        output_shape = array_ops.stack(self._arrange(batch, sizes, self.filters))
        _ = output_shape[0]  # As in TensorFlow, whose count of nodes seeds later random ops.
        transpose = conv_nd_ops.conv3d_transpose if self.rank == 3 else conv_ops.conv2d_transpose
        outputs = transpose(
            inputs,
            self.kernel,
            output_shape,
            self._arrange(1, self.strides, 1),
            self.padding.upper(),
            self._op_format.replace("H", "DH") if self.rank == 3 else self._op_format,
        )
        outputs.set_shape(self.compute_output_shape(inputs.shape))
        return self._finish(outputs, self._op_format)

    def compute_output_shape(self, input_shape: Any) -> Any:
        return self._output_shape(input_shape, self.kernel_size, self.filters)

    def _output_size(self, size: Any, extent: int, stride: int) -> Any:
        return size * stride + max(extent - stride, 0) if self.padding == "valid" else size * stride


class Conv3DTranspose(Conv2DTranspose):
    """The transpose of a convolution over volumes."""

    rank = 3


class _Pooling(Layer, _Windowed):
    _function: Any

    def __init__(
        self,
        pool_size: Any,
        strides: Any,
        padding: str = "valid",
        data_format: str = "channels_last",
        name: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(name=name, **kwargs)
        self._set_geometry(strides, padding, data_format)
        self.pool_size = arguments.per_axis(pool_size, self.rank, "pool_size")

    def call(self, inputs: Any) -> Any:
        if self.rank == 2:
            return self._pool_images(inputs, self.pool_size, self.strides)
        if self.rank == 3:
            pool, layout = self._function, self._op_format.replace("H", "DH")
            return pool(inputs, self.pool_size, self.strides, self.padding.upper(), layout)
        width = self._spatial_axes[0] + 1
        images = array_ops.expand_dims(inputs, width)
        return array_ops.squeeze(
            self._pool_images(images, (*self.pool_size, 1), (*self.strides, 1)), width
        )

    def compute_output_shape(self, input_shape: Any) -> Any:
        return self._output_shape(input_shape, self.pool_size, None)

    def _pool_images(self, images: Any, *window_and_strides: Sequence[int]) -> Any:
        last = self.data_format == "channels_last"
        window, strides = ([1, *pair, 1] if last else [1, 1, *pair] for pair in window_and_strides)
        pool = self._function
        return pool(images, window, strides, self.padding.upper(), self._op_format)


class MaxPooling1D(_Pooling):
    """The greatest value in each window along one axis."""

    rank, _function = 1, staticmethod(conv_ops.max_pool)


class MaxPooling2D(_Pooling):
    """The greatest value in each window of an image."""

    rank, _function = 2, staticmethod(conv_ops.max_pool)


class AveragePooling1D(_Pooling):
    """The mean of each window along one axis."""

    rank, _function = 1, staticmethod(conv_ops.avg_pool)


class AveragePooling2D(_Pooling):
    """The mean of each window of an image."""

    rank, _function = 2, staticmethod(conv_ops.avg_pool)


class MaxPooling3D(_Pooling):
    """The greatest value in each window of a volume."""

    rank, _function = 3, staticmethod(conv_nd_ops.max_pool3d)


class AveragePooling3D(_Pooling):
    """The mean of each window of a volume."""

    rank, _function = 3, staticmethod(conv_nd_ops.avg_pool3d)


conv1d = as_function(Conv1D, "conv1d")
conv2d = as_function(Conv2D, "conv2d")
conv2d_transpose = as_function(Conv2DTranspose, "conv2d_transpose")
separable_conv1d = as_function(SeparableConv1D, "separable_conv1d")
separable_conv2d = as_function(SeparableConv2D, "separable_conv2d")
conv3d = as_function(Conv3D, "conv3d")
max_pooling3d = as_function(MaxPooling3D, "max_pooling3d", has_variables=False)
average_pooling3d = as_function(AveragePooling3D, "average_pooling3d", has_variables=False)
max_pooling1d = as_function(MaxPooling1D, "max_pooling1d", has_variables=False)
max_pooling2d = as_function(MaxPooling2D, "max_pooling2d", has_variables=False)
average_pooling1d = as_function(AveragePooling1D, "average_pooling1d", has_variables=False)
average_pooling2d = as_function(AveragePooling2D, "average_pooling2d", has_variables=False)
conv3d_transpose = as_function(Conv3DTranspose, "conv3d_transpose")
