"""Inception v3 and Inception-ResNet v2, of Szegedy and others."""

from __future__ import annotations

import re
from typing import Any

from suiro._src.keras import backend
from suiro._src.keras.applications.request import (
    Request,
    application,
    channel_axis,
    channels_of,
)
from suiro._src.keras.layers.activation import Activation
from suiro._src.keras.layers.convolutional import Conv2D
from suiro._src.keras.layers.lambda_layer import Lambda
from suiro._src.keras.layers.merge import Concatenate
from suiro._src.keras.layers.normalization import BatchNormalization
from suiro._src.keras.layers.pooling import AveragePooling2D, MaxPooling2D

# A branch is a row of steps. "96@3" is a convolution with 96 filters of 3 by 3, and "96@1x7" of
# 1 by 7. A final "v" makes it unpadded, and "/2" also gives it a stride of 2. "max" is a pooling of
# that last kind, and "avg" a padded one.
_STEM = "32@3/2 32@3v 64@3 max 80@1v 192@3v max"
_STEP = re.compile(r"(\d+)@(\d)(?:x(\d))?(v|/2)?")


def _convolved(x: Any, filters: int, window: Any, ending: str = "", name: Any = None) -> Any:
    stride, padding = 2 if ending == "/2" else 1, "valid" if ending else "same"
    x = Conv2D(filters, window, stride, padding, use_bias=False, name=name)(x)
    x = BatchNormalization(channel_axis(), scale=False, name=name and f"{name}_bn")(x)
    return Activation("relu", name=name and f"{name}_ac")(x)


def _branch(x: Any, steps: str) -> Any:
    for step in steps.split():
        if match := _STEP.fullmatch(step):
            filters, height, width, ending = match.groups()
            x = _convolved(x, int(filters), (int(height), int(width or height)), ending)
        else:
            x = (MaxPooling2D(3, 2) if step == "max" else AveragePooling2D(3, 1, "same"))(x)
    return x


def _joined(branches: list[Any], name: str | None) -> Any:
    return Concatenate(channel_axis(), name=name)(branches)


def _mixed(x: Any, name: str | None, *branches: str) -> Any:
    return _joined([_branch(x, steps) for steps in branches], name)


@application
def InceptionV3(request: Request) -> Any:
    """Inception with factorised convolutions."""
    x = _branch(request.start(299, 75), _STEM)
    blocks: list[tuple[str, ...]] = [
        ("64@1", "48@1 64@5", "64@1 96@3 96@3", f"avg {n}@1") for n in (32, 64, 64)
    ]
    blocks.append(("384@3/2", "64@1 96@3 96@3/2", "max"))
    blocks += [
        ("192@1", f"{n}@1 {n}@1x7 192@7x1", f"{n}@1 {n}@7x1 {n}@1x7 {n}@7x1 192@1x7", "avg 192@1")
        for n in (128, 160, 160, 192)
    ]
    blocks.append(("192@1 320@3/2", "192@1 192@1x7 192@7x1 192@3/2", "max"))
    for number, branches in enumerate(blocks):
        x = _mixed(x, f"mixed{number}", *branches)
    for number in range(2):
        parts = [
            _branch(x, "320@1"),
            _mixed(_branch(x, "384@1"), f"mixed9_{number}", "384@1x3", "384@3x1"),
            _mixed(_branch(x, "448@1 384@3"), None, "384@1x3", "384@3x1"),
            _branch(x, "avg 192@1"),
        ]
        x = _joined(parts, f"mixed{9 + number}")
    return request.finish(request.top(x, "avg_pool", "predictions"), "inception_v3")


def _residual(x: Any, name: str, branches: tuple[str, ...], scale: float) -> Any:
    """The last block, whose scale is one, has no activation."""
    change = _mixed(x, f"{name}_mixed", *branches)
    change = Conv2D(channels_of(x), 1, padding="same", name=f"{name}_conv")(change)
    x = Lambda(
        lambda inputs, scale: inputs[0] + inputs[1] * scale,
        backend.int_shape(x)[1:],
        arguments={"scale": scale},
        name=name,
    )([x, change])
    return x if scale == 1 else Activation("relu", name=f"{name}_ac")(x)


@application
def InceptionResNetV2(request: Request) -> Any:
    """Inception with residual connections."""
    x = _branch(request.start(299, 75), _STEM)
    stages = [
        (
            ("mixed_5b", "96@1", "48@1 64@5", "64@1 96@3 96@3", "avg 64@1"),
            ("block35", "32@1", "32@1 32@3", "32@1 48@3 64@3"),
            [0.17] * 10,
        ),
        (
            ("mixed_6a", "384@3/2", "256@1 256@3 384@3/2", "max"),
            ("block17", "192@1", "128@1 160@1x7 192@7x1"),
            [0.1] * 20,
        ),
        (
            ("mixed_7a", "256@1 384@3/2", "256@1 288@3/2", "256@1 288@3 320@3/2", "max"),
            ("block8", "192@1", "192@1 224@1x3 256@3x1"),
            [0.2] * 9 + [1.0],
        ),
    ]
    for entry, block, scales in stages:
        x = _mixed(x, *entry)
        for number, scale in enumerate(scales, 1):
            x = _residual(x, f"{block[0]}_{number}", block[1:], scale)
    x = request.top(_convolved(x, 1536, 1, name="conv_7b"), "avg_pool", "predictions")
    return request.finish(x, "inception_resnet_v2")
