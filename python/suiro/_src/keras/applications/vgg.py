"""VGG, of Simonyan and Zisserman."""

from __future__ import annotations

from typing import Any

from suiro._src.keras.applications.request import (
    Request,
    application,
)
from suiro._src.keras.layers.convolutional import Conv2D
from suiro._src.keras.layers.core import Dense
from suiro._src.keras.layers.pooling import MaxPooling2D
from suiro._src.keras.layers.reshaping import Flatten


def _vgg(request: Request, deep_blocks: int) -> Any:
    x, depths = request.start(224, 32), [2, 2] + [deep_blocks] * 3
    for block, (filters, depth) in enumerate(zip([64, 128, 256, 512, 512], depths), 1):
        for number in range(1, depth + 1):
            name = f"block{block}_conv{number}"
            x = Conv2D(filters, 3, activation="relu", padding="same", name=name)(x)
        x = MaxPooling2D(2, name=f"block{block}_pool")(x)
    if request.include_top:
        x = Flatten(name="flatten")(x)
        for name in ("fc1", "fc2"):
            x = Dense(4096, activation="relu", name=name)(x)
        x = Dense(request.classes, activation="softmax", name="predictions")(x)
    else:
        x = request.pooled(x)
    return request.finish(x, f"vgg{sum(depths) + 3}")


@application
def VGG16(request: Request) -> Any:
    """VGG with 16 layers of weights."""
    return _vgg(request, 3)


@application
def VGG19(request: Request) -> Any:
    """VGG with 19 layers of weights."""
    return _vgg(request, 4)
