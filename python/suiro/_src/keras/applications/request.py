"""What every application does around its layers: the input, the top, and the weights."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from suiro._src.keras import backend
from suiro._src.keras.applications import published
from suiro._src.keras.engine.input_layer import Input
from suiro._src.keras.engine.node import get_source_inputs
from suiro._src.keras.engine.training import Model
from suiro._src.keras.layers.core import Dense
from suiro._src.keras.layers.pooling import GlobalAveragePooling2D, GlobalMaxPooling2D
from suiro._src.keras.layers.resizing import ZeroPadding2D


def channel_axis() -> int:
    """That of a batch of images."""
    return 3 if backend.image_data_format() == "channels_last" else 1


def channels_of(x: Any) -> int:
    """How many channels a batch of images has."""
    return backend.int_shape(x)[channel_axis()]


def size_of(shape: Any) -> tuple[Any, ...]:
    """The height and width in the shape of an image or of a batch."""
    return tuple(shape[-3:-1] if channel_axis() == 3 else shape[-2:])


def image_shape(height: Any, width: Any, channels: Any) -> tuple[Any, ...]:
    """These in the default layout."""
    return (height, width, channels) if channel_axis() == 3 else (channels, height, width)


def padded_for_stride(x: Any, window: int, name: str) -> Any:
    """`x` padded as "same" would for a stride of 2. An unknown size counts as even."""
    half = window // 2
    amounts = [(half - 1 + (size or 0) % 2, half) for size in size_of(backend.int_shape(x))]
    return ZeroPadding2D(tuple(amounts), name=name)(x)


@dataclass
class Request:
    """The arguments that all applications take."""

    include_top: bool
    weights: Any
    input_tensor: Any
    input_shape: Any
    pooling: str | None
    classes: int

    def __post_init__(self) -> None:
        self.is_pretrained = self.weights == "imagenet"
        if not (self.is_pretrained or self.weights is None or os.path.exists(self.weights)):
            raise ValueError(
                f"weights must be None, 'imagenet' or the path of a file, not {self.weights!r}"
            )
        if self.is_pretrained and self.include_top and self.classes != 1000:
            raise ValueError(
                f"ImageNet's weights with include_top have 1000 classes, not {self.classes}"
            )

    def _shape(self, usual: int, least: int, is_fixed: bool) -> tuple[Any, ...]:
        default = image_shape(usual, usual, 3)
        if not self.input_shape:
            return default if is_fixed else image_shape(None, None, 3)
        shape = tuple(self.input_shape)
        if len(shape) != 3:
            rule = "three sizes"
        elif self.is_pretrained and self.include_top and shape != default:
            rule = f"{default} for ImageNet's weights with include_top"
        elif self.is_pretrained and shape[channel_axis() - 1] != 3:
            rule = "3 channels for ImageNet's weights"
        elif any(size is not None and size < least for size in size_of(shape)):
            rule = f"a size of at least {least}x{least}"
        elif is_fixed and None in shape:
            rule = "no unknown size"
        else:
            return shape
        raise ValueError(f"input_shape is {shape}, but must have {rule}")

    def start(self, usual_size: int, least_size: int, is_fixed: bool = False) -> Any:
        """The images that the first layer takes."""
        self.shape = self._shape(usual_size, least_size, is_fixed or self.include_top)
        if self.input_tensor is not None and backend.is_keras_tensor(self.input_tensor):
            self._images = self.input_tensor
        else:
            self._images = Input(self.shape, tensor=self.input_tensor)
        return self._images

    def pooled(self, x: Any, is_named: bool = False) -> Any:
        """The features, pooled as was asked."""
        if self.pooling not in ("avg", "max"):
            return x
        kind = GlobalAveragePooling2D if self.pooling == "avg" else GlobalMaxPooling2D
        return kind(name=f"{self.pooling}_pool" if is_named else None)(x)

    def top(self, x: Any, pool: str | None, dense: str, is_named: bool = False) -> Any:
        """The usual top, with layers of these names, or else the pooled features."""
        if not self.include_top:
            return self.pooled(x, is_named)
        x = GlobalAveragePooling2D(name=pool)(x)
        return Dense(self.classes, activation="softmax", name=dense)(x)

    def finish(self, outputs: Any, name: str, weights_name: str | None = None) -> Model:
        """The model, with its weights loaded."""
        inputs = self._images if self.input_tensor is None else get_source_inputs(self._images)
        model = Model(inputs, outputs, name=name)
        if self.is_pretrained:
            model.load_weights(published.fetch(weights_name or name, self.include_top))
        elif self.weights is not None:
            model.load_weights(self.weights)
        return model


def application(build: Callable[[Request], Model]) -> Callable[..., Model]:
    """`build` with the usual arguments."""

    def make(
        include_top: bool = True,
        weights: Any = "imagenet",
        input_tensor: Any = None,
        input_shape: Any = None,
        pooling: str | None = None,
        classes: int = 1000,
    ) -> Model:
        return build(Request(include_top, weights, input_tensor, input_shape, pooling, classes))

    for attribute in ("__name__", "__qualname__", "__module__", "__doc__"):
        setattr(make, attribute, getattr(build, attribute))
    return make
