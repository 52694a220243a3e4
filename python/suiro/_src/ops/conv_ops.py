"""Convolution and pooling."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from suiro import _engine
from suiro._src.framework import Tensor, convert_to_tensor, name_scope, raw
from suiro._src.ops import array_ops
from suiro._src.ops.arguments import either
from suiro._src.ops.atrous_ops import Dilation, spatial_rates


def _for_each_axis(value: Any, data_format: str, what: str, spatial: int = 2) -> list[Any]:
    """One number, one for each spatial axis, or one for every axis, as the last of these."""
    sizes = [1] if value is None else list(value) if isinstance(value, Collection) else [value]
    if len(sizes) == spatial + 2:
        return sizes
    if len(sizes) not in (1, spatial):
        raise ValueError(
            f"{what} is {value!r}, but must have 1, {spatial} or {spatial + 2} numbers"
        )
    sizes = sizes * (spatial // len(sizes))
    return [1, 1, *sizes] if data_format == "NCHW" else [1, *sizes, 1]


def _window(padding: Any, data_format: str | None, **sizes: Any) -> dict[str, Any]:
    """The attrs of an op that slides a window."""
    data_format = data_format or "NHWC"
    attrs = {what: _for_each_axis(value, data_format, what) for what, value in sizes.items()}
    if isinstance(padding, list | tuple):
        if len(padding) != 4 or any(not isinstance(p, Collection) or len(p) != 2 for p in padding):
            raise ValueError(f"padding is {padding!r}, but must be four pairs, 'SAME' or 'VALID'")
        attrs["explicit_paddings"] = [size for pair in padding for size in pair]
        padding = "EXPLICIT"
    return {**attrs, "padding": padding, "data_format": data_format}


def conv2d(
    input: Any,
    filter: Any = None,
    strides: Any = None,
    padding: Any = None,
    use_cudnn_on_gpu: bool = True,
    data_format: str | None = "NHWC",
    dilations: Any = None,
    name: str | None = None,
    filters: Any = None,
) -> Tensor:
    """Convolves a batch of images with a filter of shape [height, width, in, out]."""
    attrs = _window(padding, data_format, strides=strides, dilations=dilations)
    filter = either(filter=filter, filters=filters)
    return raw.Conv2D(input, filter, use_cudnn_on_gpu=use_cudnn_on_gpu, name=name, **attrs)


def conv2d_backprop_input(
    input_sizes: Any,
    filter: Any = None,
    out_backprop: Any = None,
    strides: Any = None,
    padding: Any = None,
    use_cudnn_on_gpu: bool = True,
    data_format: str | None = "NHWC",
    dilations: Any = None,
    name: str | None = None,
    filters: Any = None,
) -> Tensor:
    """The gradient of `conv2d` by its input."""
    attrs = _window(padding, data_format, strides=strides, dilations=dilations)
    inputs = input_sizes, either(filter=filter, filters=filters), out_backprop
    return raw.Conv2DBackpropInput(*inputs, use_cudnn_on_gpu=use_cudnn_on_gpu, name=name, **attrs)


def conv2d_backprop_filter(
    input: Any,
    filter_sizes: Any,
    out_backprop: Any,
    strides: Any,
    padding: Any,
    use_cudnn_on_gpu: bool = True,
    data_format: str | None = "NHWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """The gradient of `conv2d` by its filter."""
    attrs = _window(padding, data_format, strides=strides, dilations=dilations)
    inputs = input, filter_sizes, out_backprop
    return raw.Conv2DBackpropFilter(*inputs, use_cudnn_on_gpu=use_cudnn_on_gpu, name=name, **attrs)


def conv2d_transpose(
    value: Any = None,
    filter: Any = None,
    output_shape: Any = None,
    strides: Any = None,
    padding: Any = "SAME",
    data_format: str | None = "NHWC",
    name: str | None = None,
    input: Any = None,
    filters: Any = None,
    dilations: Any = None,
) -> Tensor:
    """The transpose of the `conv2d` that takes `output_shape` to the shape of `value`."""
    attrs = _window(padding, data_format, strides=strides, dilations=dilations)
    inputs = output_shape, either(filter=filter, filters=filters), either(value=value, input=input)
    return raw.Conv2DBackpropInput(*inputs, name=name or "conv2d_transpose", **attrs)


def conv1d(
    value: Any = None,
    filters: Any = None,
    stride: Any = None,
    padding: Any = None,
    use_cudnn_on_gpu: bool | None = None,
    data_format: str | None = None,
    name: str | None = None,
    input: Any = None,
    dilations: Any = None,
) -> Tensor:
    """Convolves a batch of sequences with a filter of shape [width, in, out]."""
    data_format = {None: "NHWC", "NWC": "NHWC", "NCW": "NCHW"}.get(data_format, data_format) or ""
    sizes = {}
    for what, given in (("strides", stride), ("dilations", dilations)):
        sizes[what] = _for_each_axis(given, data_format, what, spatial=1)
        sizes[what].insert(2 if data_format == "NCHW" else 1, 1)
    attrs = _window(padding, data_format, **sizes)
    return _engine.conv1d(either(value=value, input=input), filters, attrs, name)


def _dilated_depthwise(x: Tensor, filter: Tensor, attrs: dict[str, Any], name: str) -> Tensor:
    channels_first = attrs["data_format"] == "NCHW"
    rates = spatial_rates(attrs["dilations"], channels_first)
    if attrs["strides"] != [1] * 4:
        raise ValueError(f"strides {attrs['strides']} cannot go with the dilation rates {rates}")
    dense = {**attrs, "dilations": [1] * 4, "padding": "VALID"}
    x.shape.with_rank(4)
    return Dilation(rates, attrs["padding"], array_ops.shape(filter), channels_first).apply(
        lambda images: raw.DepthwiseConv2dNative(images, filter, name=name, **dense), x, filter
    )


def depthwise_conv2d(
    input: Any,
    filter: Any,
    strides: Any,
    padding: str,
    rate: Any = None,
    name: str | None = None,
    data_format: str | None = None,
    dilations: Any = None,
) -> Tensor:
    """Convolves each channel on its own, with a filter of shape [height, width, in, multiplier]."""
    rate = either(rate=rate, dilations=dilations)
    attrs = _window(padding, data_format, strides=strides, dilations=rate)
    if attrs["dilations"] == [1] * 4:
        return _engine.depthwise_conv2d(input, filter, attrs, name)
    with name_scope(name, "depthwise", [input, filter]) as scope:
        input = convert_to_tensor(input, name="tensor_in")
        filter = convert_to_tensor(filter, input.dtype.base_dtype, "filter_in")
        return _dilated_depthwise(input, filter, attrs, scope)


def separable_conv2d(
    input: Any,
    depthwise_filter: Any,
    pointwise_filter: Any,
    strides: Any,
    padding: str,
    rate: Any = None,
    name: str | None = None,
    data_format: str | None = None,
    dilations: Any = None,
) -> Tensor:
    """`depthwise_conv2d`, and then a convolution of one pixel that mixes the channels."""
    rate = either(rate=rate, dilations=dilations)
    attrs = _window(padding, data_format, strides=strides, dilations=rate)
    if attrs["dilations"] == [1] * 4:
        return _engine.separable_conv2d(input, depthwise_filter, pointwise_filter, attrs, name)
    with name_scope(name, "separable_conv2d", [input, depthwise_filter, pointwise_filter]) as scope:
        input = convert_to_tensor(input, name="tensor_in")
        first = convert_to_tensor(depthwise_filter, input.dtype.base_dtype, "depthwise_filter")
        second = convert_to_tensor(pointwise_filter, input.dtype.base_dtype, "pointwise_filter")
        second.shape.assert_is_compatible_with([1, 1, None, None])
        images = _dilated_depthwise(input, first, attrs, "depthwise")
        return conv2d(images, second, 1, "VALID", data_format=data_format, name=scope)


def depthwise_conv2d_native(
    input: Any,
    filter: Any,
    strides: Any,
    padding: str,
    data_format: str | None = "NHWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """`depthwise_conv2d` as one node."""
    attrs = _window(padding, data_format, strides=strides, dilations=dilations)
    return raw.DepthwiseConv2dNative(input, filter, name=name, **attrs)


def depthwise_conv2d_native_backprop_input(
    input_sizes: Any,
    filter: Any,
    out_backprop: Any,
    strides: Any,
    padding: str,
    data_format: str | None = "NHWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """The gradient of `depthwise_conv2d` by its input."""
    attrs = _window(padding, data_format, strides=strides, dilations=dilations)
    inputs = input_sizes, filter, out_backprop
    return raw.DepthwiseConv2dNativeBackpropInput(*inputs, name=name, **attrs)


def depthwise_conv2d_native_backprop_filter(
    input: Any,
    filter_sizes: Any,
    out_backprop: Any,
    strides: Any,
    padding: str,
    data_format: str | None = "NHWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """The gradient of `depthwise_conv2d` by its filter."""
    attrs = _window(padding, data_format, strides=strides, dilations=dilations)
    inputs = input, filter_sizes, out_backprop
    return raw.DepthwiseConv2dNativeBackpropFilter(*inputs, name=name, **attrs)


def max_pool(
    value: Any = None,
    ksize: Any = None,
    strides: Any = None,
    padding: str | None = None,
    data_format: str | None = "NHWC",
    name: str | None = None,
    input: Any = None,
) -> Tensor:
    """The greatest element in each window of a batch of images."""
    attrs = _window(padding, data_format, ksize=ksize, strides=strides)
    return raw.MaxPool(either(value=value, input=input), name=name, **attrs)


def avg_pool(
    value: Any = None,
    ksize: Any = None,
    strides: Any = None,
    padding: str | None = None,
    data_format: str | None = "NHWC",
    name: str | None = None,
    input: Any = None,
) -> Tensor:
    """The mean of each window of a batch of images, not counting padding."""
    attrs = _window(padding, data_format, ksize=ksize, strides=strides)
    return raw.AvgPool(either(value=value, input=input), name=name, **attrs)


def max_pool2d(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: str,
    data_format: str = "NHWC",
    name: str | None = None,
) -> Tensor:
    """`max_pool`, under its later name."""
    return max_pool(input, ksize, strides, padding, data_format, name or "MaxPool2d")


avg_pool2d = avg_pool
