"""The densely connected networks of Huang and others."""

from __future__ import annotations

from typing import Any

from suiro._src.keras.applications.request import (
    Request,
    application,
    channel_axis,
    channels_of,
)
from suiro._src.keras.applications.resnet import activated
from suiro._src.keras.layers.convolutional import Conv2D
from suiro._src.keras.layers.merge import Concatenate
from suiro._src.keras.layers.pooling import AveragePooling2D, MaxPooling2D
from suiro._src.keras.layers.resizing import ZeroPadding2D

_GROWTH = 32


def _grown(x: Any, name: str) -> Any:
    new = activated(x, f"{name}_0_")
    new = activated(
        Conv2D(4 * _GROWTH, 1, use_bias=False, name=f"{name}_1_conv")(new), f"{name}_1_"
    )
    new = Conv2D(_GROWTH, 3, padding="same", use_bias=False, name=f"{name}_2_conv")(new)
    return Concatenate(channel_axis(), name=f"{name}_concat")([x, new])


def _halved(x: Any, name: str) -> Any:
    x = Conv2D(channels_of(x) // 2, 1, use_bias=False, name=f"{name}_conv")(
        activated(x, f"{name}_")
    )
    return AveragePooling2D(2, name=f"{name}_pool")(x)


def _densenet(request: Request, *blocks: int) -> Any:
    x = request.start(224, 32)
    x = Conv2D(64, 7, 2, use_bias=False, name="conv1/conv")(ZeroPadding2D(3)(x))
    x = MaxPooling2D(3, 2, name="pool1")(ZeroPadding2D(1)(activated(x, "conv1/")))
    for stage, count in enumerate(blocks, 2):
        for number in range(1, count + 1):
            x = _grown(x, f"conv{stage}_block{number}")
        x = _halved(x, f"pool{stage}") if stage <= len(blocks) else activated(x, "")
    x = request.top(x, "avg_pool", "fc1000", is_named=True)
    return request.finish(x, f"densenet{2 * sum(blocks) + 5}")


@application
def DenseNet121(request: Request) -> Any:
    """DenseNet with 121 layers."""
    return _densenet(request, 6, 12, 24, 16)


@application
def DenseNet169(request: Request) -> Any:
    """DenseNet with 169 layers."""
    return _densenet(request, 6, 12, 32, 32)


@application
def DenseNet201(request: Request) -> Any:
    """DenseNet with 201 layers."""
    return _densenet(request, 6, 12, 48, 32)
