"""The residual networks of He and others, in their first and second versions."""

from __future__ import annotations

from typing import Any

from suiro._src.keras.applications.request import (
    Request,
    application,
    channel_axis,
)
from suiro._src.keras.layers.activation import Activation
from suiro._src.keras.layers.convolutional import Conv2D
from suiro._src.keras.layers.merge import Add
from suiro._src.keras.layers.normalization import BatchNormalization
from suiro._src.keras.layers.pooling import MaxPooling2D
from suiro._src.keras.layers.resizing import ZeroPadding2D

_BLOCKS = {50: (3, 4, 6, 3), 101: (3, 4, 23, 3), 152: (3, 8, 36, 3)}


def normalized(x: Any, name: str) -> Any:
    """Batch normalisation as Caffe's models have it."""
    return BatchNormalization(channel_axis(), epsilon=1.001e-5, name=name)(x)


def activated(x: Any, prefix: str) -> Any:
    """That, and then a ReLU."""
    x = normalized(x, prefix + "bn")
    return Activation("relu", name=prefix + "relu")(x)


def _block(x: Any, filters: int, stride: int, projects: bool, name: str) -> Any:
    shortcut = x
    if projects:
        shortcut = Conv2D(4 * filters, 1, stride, name=f"{name}_0_conv")(x)
        shortcut = normalized(shortcut, f"{name}_0_bn")
    x = activated(Conv2D(filters, 1, stride, name=f"{name}_1_conv")(x), f"{name}_1_")
    x = activated(Conv2D(filters, 3, padding="same", name=f"{name}_2_conv")(x), f"{name}_2_")
    x = normalized(Conv2D(4 * filters, 1, name=f"{name}_3_conv")(x), f"{name}_3_bn")
    return Activation("relu", name=f"{name}_out")(Add(name=f"{name}_add")([shortcut, x]))


def _preactivated_block(x: Any, filters: int, stride: int, projects: bool, name: str) -> Any:
    shortcut, x = x, activated(x, f"{name}_preact_")
    if projects:
        shortcut = Conv2D(4 * filters, 1, stride, name=f"{name}_0_conv")(x)
    elif stride > 1:
        shortcut = MaxPooling2D(1, stride)(shortcut)
    x = activated(Conv2D(filters, 1, use_bias=False, name=f"{name}_1_conv")(x), f"{name}_1_")
    x = ZeroPadding2D(1, name=f"{name}_2_pad")(x)
    x = Conv2D(filters, 3, stride, use_bias=False, name=f"{name}_2_conv")(x)
    x = Conv2D(4 * filters, 1, name=f"{name}_3_conv")(activated(x, f"{name}_2_"))
    return Add(name=f"{name}_out")([shortcut, x])


def _resnet(request: Request, depth: int, is_v2: bool = False) -> Any:
    x = request.start(224, 32)
    x = Conv2D(64, 7, 2, name="conv1_conv")(ZeroPadding2D(3, name="conv1_pad")(x))
    x = ZeroPadding2D(1, name="pool1_pad")(x if is_v2 else activated(x, "conv1_"))
    x = MaxPooling2D(3, 2, name="pool1_pool")(x)
    block = _preactivated_block if is_v2 else _block
    for stage, count in enumerate(_BLOCKS[depth]):
        for number in range(1, count + 1):
            # The first version shrinks as a stage starts, and the second as the one before ends.
            shrinks = (number == count and stage < 3) if is_v2 else (number == 1 and stage > 0)
            x = block(x, 64 << stage, 1 + shrinks, number == 1, f"conv{stage + 2}_block{number}")
    x = request.top(activated(x, "post_") if is_v2 else x, "avg_pool", "probs", is_named=True)
    return request.finish(x, f"resnet{depth}" + "v2" * is_v2)


@application
def ResNet50(request: Request) -> Any:
    """ResNet with 50 layers."""
    return _resnet(request, 50)


@application
def ResNet101(request: Request) -> Any:
    """ResNet with 101 layers."""
    return _resnet(request, 101)


@application
def ResNet152(request: Request) -> Any:
    """ResNet with 152 layers."""
    return _resnet(request, 152)


@application
def ResNet50V2(request: Request) -> Any:
    """ResNet with 50 layers, which normalises before each convolution."""
    return _resnet(request, 50, is_v2=True)


@application
def ResNet101V2(request: Request) -> Any:
    """ResNet with 101 layers, which normalises before each convolution."""
    return _resnet(request, 101, is_v2=True)


@application
def ResNet152V2(request: Request) -> Any:
    """ResNet with 152 layers, which normalises before each convolution."""
    return _resnet(request, 152, is_v2=True)
