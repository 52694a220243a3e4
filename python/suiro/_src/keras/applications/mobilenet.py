"""The MobileNets of Howard, Sandler and others. `alpha` scales their numbers of channels."""

from __future__ import annotations

import warnings
from typing import Any

from suiro._src.keras import backend
from suiro._src.keras.applications.request import (
    Request,
    channel_axis,
    channels_of,
    image_shape,
    padded_for_stride,
    size_of,
)
from suiro._src.keras.layers.activation import Activation, ReLU
from suiro._src.keras.layers.convolutional import Conv2D, DepthwiseConv2D
from suiro._src.keras.layers.merge import Add
from suiro._src.keras.layers.noise import Dropout
from suiro._src.keras.layers.normalization import BatchNormalization
from suiro._src.keras.layers.pooling import GlobalAveragePooling2D
from suiro._src.keras.layers.reshaping import Reshape
from suiro._src.keras.layers.resizing import ZeroPadding2D

_SIZES = 128, 160, 192, 224
_V1_ALPHAS = {0.25: "2_5", 0.5: "5_0", 0.75: "7_5", 1.0: "1_0"}
_V2_ALPHAS = 0.35, 0.5, 0.75, 1.0, 1.3, 1.4
# The channels of each stage and its number of blocks.
_V1_STAGES = (64, 1), (128, 2), (256, 2), (512, 6), (1024, 2)
# The same, and the stride of its first block.
_V2_STAGES = (16, 1, 1), (24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1)


def _start(request: Request, alpha: float, alphas: Any, sizes: Any, shape: Any) -> tuple[Any, Any]:
    """The images, and their height or, for published weights, the one that those were made for."""
    if request.is_pretrained and alpha not in alphas:
        raise ValueError(f"ImageNet's weights are for an alpha among {list(alphas)}, not {alpha}")
    height, width = size_of(shape) if shape and len(shape) == 3 else (224, 224)
    images = request.start(height if height == width and height in sizes else 224, 32)
    height, width = size_of(request.shape)
    if request.is_pretrained and (height != width or height not in sizes):
        warnings.warn(
            f"The images are not squares of a size in {sizes}, so the weights are those for 224.",
            stacklevel=3,
        )
        return images, 224
    return images, height


def _activated(x: Any, normalization: str, activation: str | None, momentum: float = 0.99) -> Any:
    x = BatchNormalization(channel_axis(), momentum, name=normalization)(x)
    return x if activation is None else ReLU(6.0, name=activation)(x)


def _depthwise(x: Any, stride: int, multiplier: int, name: str) -> Any:
    padding = "same" if stride == 1 else "valid"
    return DepthwiseConv2D(3, stride, padding, multiplier, use_bias=False, name=name)(x)


def _pointwise(x: Any, filters: int, name: str) -> Any:
    return Conv2D(filters, 1, padding="same", use_bias=False, name=name)(x)


def MobileNet(
    input_shape: Any = None,
    alpha: float = 1.0,
    depth_multiplier: int = 1,
    dropout: float = 1e-3,
    include_top: bool = True,
    weights: Any = "imagenet",
    input_tensor: Any = None,
    pooling: str | None = None,
    classes: int = 1000,
) -> Any:
    """A stack of depthwise and pointwise convolutions."""

    def activated(x: Any, name: str) -> Any:
        return _activated(x, f"{name}_bn", f"{name}_relu")

    request = Request(include_top, weights, input_tensor, input_shape, pooling, classes)
    if request.is_pretrained and depth_multiplier != 1:
        raise ValueError(
            f"ImageNet's weights are for a depth_multiplier of 1, not {depth_multiplier}"
        )
    x, size = _start(request, alpha, _V1_ALPHAS, _SIZES, input_shape)
    x = ZeroPadding2D(((0, 1), (0, 1)), name="conv1_pad")(x)
    x = activated(Conv2D(int(32 * alpha), 3, 2, use_bias=False, name="conv1")(x), "conv1")
    blocks = [
        (filters, place == 0 and filters > 64) for filters, n in _V1_STAGES for place in range(n)
    ]
    for number, (filters, shrinks) in enumerate(blocks, 1):
        if shrinks:
            x = ZeroPadding2D(((0, 1), (0, 1)), name=f"conv_pad_{number}")(x)
        first, second = f"conv_dw_{number}", f"conv_pw_{number}"
        x = activated(_depthwise(x, 1 + shrinks, depth_multiplier, first), first)
        x = activated(_pointwise(x, int(filters * alpha), second), second)
    if include_top:
        x = Reshape(image_shape(1, 1, channels_of(x)), name="reshape_1")(
            GlobalAveragePooling2D()(x)
        )
        x = Conv2D(classes, 1, padding="same", name="conv_preds")(
            Dropout(dropout, name="dropout")(x)
        )
        x = Activation("softmax", name="act_softmax")(Reshape((classes,), name="reshape_2")(x))
    else:
        x = request.pooled(x)
    return request.finish(
        x, f"mobilenet_{alpha:.2f}_{size}", f"mobilenet_{_V1_ALPHAS.get(alpha)}_{size}_tf"
    )


def _in_eights(channels: float) -> int:
    """The nearest multiple of 8 that loses at most a tenth."""
    rounded = max(8, int(channels + 4) // 8 * 8)
    return rounded + 8 * (rounded < 0.9 * channels)


def _inverted_residual(inputs: Any, filters: int, stride: int, number: int) -> Any:
    def activated(x: Any, name: str) -> Any:
        return _activated(
            x, f"{name}_BN", None if name.endswith("project") else f"{name}_relu", 0.999
        )

    x, name = inputs, f"block_{number}" if number else "expanded_conv"
    if number:
        x = activated(_pointwise(x, 6 * channels_of(x), f"{name}_expand"), f"{name}_expand")
    if stride == 2:
        x = padded_for_stride(x, 3, f"{name}_pad")
    x = activated(_depthwise(x, stride, 1, f"{name}_depthwise"), f"{name}_depthwise")
    x = activated(_pointwise(x, filters, f"{name}_project"), f"{name}_project")
    keeps_shape = stride == 1 and channels_of(inputs) == filters
    return Add(name=f"{name}_add")([inputs, x]) if keeps_shape else x


def MobileNetV2(
    input_shape: Any = None,
    alpha: float = 1.0,
    include_top: bool = True,
    weights: Any = "imagenet",
    input_tensor: Any = None,
    pooling: str | None = None,
    classes: int = 1000,
) -> Any:
    """A stack of residual blocks that widen, filter by depth, and narrow again."""
    request = Request(include_top, weights, input_tensor, input_shape, pooling, classes)
    if input_tensor is not None and backend.is_keras_tensor(input_tensor):
        if not input_tensor.shape[1:].is_compatible_with(input_shape):
            raise ValueError(
                f"input_shape is {input_shape}, but input_tensor has {input_tensor.shape}"
            )
        input_shape = backend.int_shape(input_tensor)[1:]
    x, size = _start(request, alpha, _V2_ALPHAS, (96, *_SIZES), input_shape)
    x = Conv2D(_in_eights(32 * alpha), 3, 2, use_bias=False, name="Conv1")(
        padded_for_stride(x, 3, "Conv1_pad")
    )
    x = _activated(x, "bn_Conv1", "Conv1_relu", 0.999)
    blocks = [
        (filters, 1 if place else stride) for filters, n, stride in _V2_STAGES for place in range(n)
    ]
    for number, (filters, stride) in enumerate(blocks):
        x = _inverted_residual(x, _in_eights(int(filters * alpha)), stride, number)
    x = Conv2D(_in_eights(1280 * max(alpha, 1)), 1, use_bias=False, name="Conv_1")(x)
    x = request.top(_activated(x, "Conv_1_bn", "out_relu", 0.999), None, "Logits")
    file = f"mobilenet_v2_weights_tf_dim_ordering_tf_kernels_{float(alpha)}_{size}"
    return request.finish(x, f"mobilenetv2_{alpha:.2f}_{size}", file)
