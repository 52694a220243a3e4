"""Xception, of Chollet."""

from __future__ import annotations

from typing import Any

from suiro._src.keras.applications.request import (
    Request,
    application,
    channel_axis,
)
from suiro._src.keras.layers.activation import Activation
from suiro._src.keras.layers.convolutional import Conv2D, SeparableConv2D
from suiro._src.keras.layers.merge import Add
from suiro._src.keras.layers.normalization import BatchNormalization
from suiro._src.keras.layers.pooling import MaxPooling2D


def _normalized(x: Any, name: str | None = None) -> Any:
    return BatchNormalization(channel_axis(), name=name and f"{name}_bn")(x)


def _relu(x: Any, name: str) -> Any:
    return Activation("relu", name=f"{name}_act")(x)


def _separable(x: Any, filters: int, name: str) -> Any:
    return _normalized(
        SeparableConv2D(filters, 3, padding="same", use_bias=False, name=name)(x), name
    )


def _block(x: Any, block: int, widths: tuple[int, ...]) -> Any:
    """One of two convolutions also halves the size."""
    shortcut, shrinks = x, len(widths) == 2
    if shrinks:
        shortcut = _normalized(Conv2D(widths[-1], 1, 2, padding="same", use_bias=False)(x))
    for number, filters in enumerate(widths, 1):
        name = f"block{block}_sepconv{number}"
        x = _separable(x if (block, number) == (2, 1) else _relu(x, name), filters, name)
    if shrinks:
        x = MaxPooling2D(3, 2, padding="same", name=f"block{block}_pool")(x)
    return Add()([x, shortcut])


@application
def Xception(request: Request) -> Any:
    """A residual network of separable convolutions."""
    x = request.start(299, 71)
    for name, filters, stride in (("block1_conv1", 32, 2), ("block1_conv2", 64, 1)):
        x = _relu(_normalized(Conv2D(filters, 3, stride, use_bias=False, name=name)(x), name), name)
    blocks = [(128, 128), (256, 256), (728, 728), *[(728, 728, 728)] * 8, (728, 1024)]
    for block, widths in enumerate(blocks, 2):
        x = _block(x, block, widths)
    for name, filters in (("block14_sepconv1", 1536), ("block14_sepconv2", 2048)):
        x = _relu(_separable(x, filters, name), name)
    return request.finish(request.top(x, "avg_pool", "predictions"), "xception")
