"""Convolutions: plain, transposed, separable and depthwise."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import TensorShape
from suiro._src.keras.engine.input_spec import InputSpec
from suiro._src.keras.layers.arguments import per_axis
from suiro._src.keras.layers.base import BuiltinLayer
from suiro._src.keras.layers.windows import Windowed, deconv_output_length
from suiro._src.ops import array_ops, basic_ops, conv_nd_ops, conv_ops, nn_ops
from suiro._src.ops.atrous_ops import Dilation

_GEOMETRY = ("kernel_size", "strides", "padding", "data_format", "use_bias")


class Conv(BuiltinLayer, Windowed):
    """A convolution along `rank` axes, then a bias and an activation."""

    _settings: tuple[str, ...] = ("filters", *_GEOMETRY, "dilation_rate")
    _dilation: Dilation | None = None

    def __init__(
        self,
        filters: Any,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        data_format: str | None = None,
        dilation_rate: Any = 1,
        activation: Any = None,
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        bias_constraint: Any = None,
        *,
        rank: int | None = None,
        groups: int = 1,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._keep_options(locals())
        self.rank = rank or self.rank
        self._set_geometry(strides, padding, data_format)
        self.filters: Any = None if filters is None else int(filters)
        self.kernel_size = per_axis(kernel_size, self.rank, "kernel_size")
        self.dilation_rate = per_axis(dilation_rate, self.rank, "dilation_rate")
        self.use_bias = use_bias
        self.groups = groups
        if groups != 1:
            if type(self).build is not Conv.build:
                raise ValueError(f"{type(self).__name__} cannot have {groups} groups")
            self._settings += ("groups",)

    def build(self, input_shape: Any) -> None:
        depth = self._input_depth(input_shape)
        if depth % self.groups or self.filters % self.groups:
            raise ValueError(
                f"layer '{self.name}' cannot divide {depth} channels and {self.filters} filters "
                f"into {self.groups} groups"
            )
        self.kernel = self._add("kernel", [*self.kernel_size, depth // self.groups, self.filters])
        self._add_bias(self.filters)
        if max(self.dilation_rate) > 1:
            self._dilation = self._dilate(self.kernel)
        else:
            # Unused, but TensorFlow makes it, and later random ops are seeded by the node count.
            basic_ops.constant(self.dilation_rate, name="dilation_rate")

    def call(self, inputs: Any) -> Any:
        return self._finish(self._convolution_op(self._pad_causally(inputs), self.kernel))

    def compute_output_shape(self, input_shape: Any) -> Any:
        return self._slid_shape(input_shape, self._window, self.filters)

    @property
    def _window(self) -> list[int]:
        return [(size - 1) * rate + 1 for size, rate in zip(self.kernel_size, self.dilation_rate)]

    @property
    def _op_padding(self) -> str:
        return "SAME" if self.padding == "same" else "VALID"

    def _input_depth(self, input_shape: Any) -> int:
        """The number of channels, which every later input must have too."""
        if max(self.strides) > 1 and max(self.dilation_rate) > 1:
            raise ValueError(
                f"layer '{self.name}' cannot have both strides {self.strides} and dilation_rate "
                f"{self.dilation_rate}"
            )
        shape = TensorShape(input_shape).with_rank(self.rank + 2)
        depth = self._known_size(shape, self._channel_axis)
        self.input_spec = InputSpec(ndim=self.rank + 2, axes={self._channel_axis: depth})
        return depth

    def _add_bias(self, size: int) -> None:
        self.bias = self._add("bias", [size]) if self.use_bias else None
        self.built = True

    def _dilate(self, kernel: Any) -> Dilation:
        return Dilation(self.dilation_rate, self._op_padding, kernel.shape, self._channel_axis == 1)

    def _pad_causally(self, inputs: Any) -> Any:
        if self.padding != "causal":
            return inputs
        return array_ops.pad(inputs, self._arrange([0, 0], [[self._window[0] - 1, 0]], [0, 0]))

    def _convolution_op(self, inputs: Any, kernel: Any) -> Any:
        op: Any = (conv_ops.conv1d, conv_ops.conv2d, conv_nd_ops.conv3d)[self.rank - 1]
        data_format = self._op_format(self.rank)
        if max(self.dilation_rate) == 1:
            return op(inputs, kernel, self.strides, self._op_padding, data_format=data_format)
        return (self._dilation or self._dilate(kernel)).apply(
            lambda x: op(x, kernel, self.strides, "VALID", data_format=data_format), inputs, kernel
        )

    def _biased(self, outputs: Any) -> Any:
        return nn_ops.bias_add(outputs, self.bias, self._op_format()) if self.use_bias else outputs

    def _activated(self, outputs: Any) -> Any:
        return outputs if self.activation is None else self.activation(outputs)

    def _finish(self, outputs: Any) -> Any:
        return self._activated(self._biased(outputs))


class Conv1D(Conv):
    """A convolution along one axis. With "causal" padding, no output sees a later input."""

    rank, _usual_format = 1, "channels_last"
    _paddings = ("valid", "same", "causal")


class Conv2D(Conv):
    """A convolution over images, then a bias and an activation."""

    rank = 2


class Conv3D(Conv):
    """A convolution over volumes, then a bias and an activation."""

    rank = 3


class _Transposed(Conv):
    _settings: tuple[str, ...] = (*Conv._settings, "output_padding")

    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        output_padding: Any = None,
        *args: Any,
        **kwargs: Any,
    ) -> None:
        super().__init__(filters, kernel_size, strides, padding, *args, **kwargs)
        self.output_padding = output_padding
        if output_padding is not None:
            self.output_padding = per_axis(output_padding, self.rank, "output_padding", least=0)
            if any(extra >= stride for extra, stride in zip(self.output_padding, self.strides)):
                raise ValueError(f"output_padding {output_padding} must be below strides {strides}")

    def build(self, input_shape: Any) -> None:
        depth = self._input_depth(input_shape)
        self.kernel = self._add("kernel", [*self.kernel_size, self.filters, depth])
        self._add_bias(self.filters)

    def call(self, inputs: Any) -> Any:
        shape = array_ops.shape(inputs)
        batch, *sizes = [shape[axis] for axis in (0, *self._spatial_axes)]
        sizes = [self._enlarged(size, place) for place, size in enumerate(sizes)]
        output_shape = array_ops.stack(self._arrange(batch, sizes, self.filters))
        if self.rank == 2:
            _ = output_shape[0]  # As in TensorFlow, whose count of nodes seeds later random ops.
        ops: Any = (
            conv_nd_ops.conv1d_transpose,
            conv_ops.conv2d_transpose,
            conv_nd_ops.conv3d_transpose,
        )
        outputs = ops[self.rank - 1](
            inputs,
            self.kernel,
            output_shape,
            self._arrange(1, self.strides, 1),
            self._op_padding,
            self._op_format(self.rank),
            dilations=self.dilation_rate,
        )
        outputs.set_shape(self.compute_output_shape(inputs.shape))
        return self._finish(outputs)

    def compute_output_shape(self, input_shape: Any) -> Any:
        return self._resized(input_shape, self._enlarged, self.filters)

    def _enlarged(self, size: Any, place: int) -> Any:
        extra = self.output_padding and self.output_padding[place]
        extent = self._window[place]
        return deconv_output_length(size, extent, self.padding, extra, self.strides[place])


class Conv1DTranspose(_Transposed):
    """The transpose of a convolution along one axis, which TensorFlow 2's files may hold."""

    rank, _usual_format = 1, "channels_last"


class Conv2DTranspose(_Transposed, Conv2D):
    """The transpose of a convolution over images, which enlarges them by the strides."""


class Conv3DTranspose(_Transposed, Conv3D):
    """The transpose of a convolution over volumes, which enlarges them by the strides."""

    _settings: tuple[str, ...] = ("filters", *_GEOMETRY, "output_padding")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        # No dilation_rate comes between data_format and activation.
        super().__init__(*args[:6], *([1, *args[6:]] if args[6:] else []), **kwargs)
        if max(self.dilation_rate) > 1:
            self._settings += ("dilation_rate",)


class SeparableConv(Conv):
    """A convolution of each channel by itself, then one of a single pixel that mixes them."""

    _settings = (*Conv._settings, "depth_multiplier")

    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        data_format: str | None = None,
        dilation_rate: Any = 1,
        depth_multiplier: int = 1,
        activation: Any = None,
        use_bias: bool = True,
        depthwise_initializer: Any = "glorot_uniform",
        pointwise_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        depthwise_regularizer: Any = None,
        pointwise_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        depthwise_constraint: Any = None,
        pointwise_constraint: Any = None,
        bias_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        geometry = filters, kernel_size, strides, padding, data_format, dilation_rate
        super().__init__(*geometry, use_bias=use_bias, **kwargs)
        self._keep_options(locals())
        self.depth_multiplier = depth_multiplier

    def build(self, input_shape: Any) -> None:
        depth = self._input_depth(input_shape)
        depthwise = [*self.kernel_size, depth, self.depth_multiplier]
        pointwise = [*[1] * self.rank, depth * self.depth_multiplier, self.filters]
        self.depthwise_kernel = self._add("depthwise_kernel", depthwise, "depthwise")
        self.pointwise_kernel = self._add("pointwise_kernel", pointwise, "pointwise")
        self._add_bias(self.filters)

    def _convolve(self, images: Any, kernels: Any, strides: Any, rate: Any) -> Any:
        strides, padding = self._arrange(1, strides, 1), self._op_padding
        outputs = conv_ops.separable_conv2d(
            images, kernels[0], kernels[1], strides, padding, rate, data_format=self._op_format()
        )
        return self._biased(outputs)


class SeparableConv1D(SeparableConv):
    """A convolution of each channel along one axis, then one that mixes the channels."""

    rank = 1
    _paddings = ("valid", "same", "causal")

    def call(self, inputs: Any) -> Any:
        height = self._spatial_axes[0]
        images = array_ops.expand_dims(self._pad_causally(inputs), height)
        kernels = [
            array_ops.expand_dims(k, 0) for k in (self.depthwise_kernel, self.pointwise_kernel)
        ]
        outputs = self._convolve(images, kernels, self.strides * 2, (1, *self.dilation_rate))
        return self._activated(array_ops.squeeze(outputs, [height]))


class SeparableConv2D(SeparableConv):
    """A convolution of each channel of an image, then one that mixes the channels."""

    rank = 2

    def call(self, inputs: Any) -> Any:
        kernels = self.depthwise_kernel, self.pointwise_kernel
        return self._activated(self._convolve(inputs, kernels, self.strides, self.dilation_rate))


class DepthwiseConv2D(Conv2D):
    """Convolves each channel of an image by itself, into `depth_multiplier` channels."""

    _settings = (*_GEOMETRY, "dilation_rate", "depth_multiplier")

    def __init__(
        self,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        depth_multiplier: int = 1,
        data_format: str | None = None,
        activation: Any = None,
        use_bias: bool = True,
        depthwise_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        depthwise_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        depthwise_constraint: Any = None,
        bias_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        geometry = None, kernel_size, strides, padding, data_format
        super().__init__(*geometry, use_bias=use_bias, **kwargs)
        self._options = ()
        self._keep_options(locals())
        self.depth_multiplier = depth_multiplier

    def build(self, input_shape: Any) -> None:
        depth = self._input_depth(input_shape)
        shape = [*self.kernel_size, depth, self.depth_multiplier]
        self.depthwise_kernel = self._add("depthwise_kernel", shape, "depthwise")
        self._add_bias(depth * self.depth_multiplier)

    def call(self, inputs: Any) -> Any:
        geometry = self._arrange(1, self.strides, 1), self._op_padding, self.dilation_rate
        kernel, data_format = self.depthwise_kernel, self._op_format()
        return self._finish(
            conv_ops.depthwise_conv2d(inputs, kernel, *geometry, data_format=data_format)
        )

    def compute_output_shape(self, input_shape: Any) -> Any:
        depth = self._known_size(input_shape, self._channel_axis)
        return self._slid_shape(input_shape, self._window, depth * self.depth_multiplier)
