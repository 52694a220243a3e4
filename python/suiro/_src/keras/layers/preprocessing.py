"""The layers with which TensorFlow 2's models prepare their input. Only files hold them."""

from __future__ import annotations

from typing import Any

import numpy as np

from suiro._src.framework import as_dtype, control_dependencies, dtypes
from suiro._src.image.geometry import resize_bilinear, resize_nearest_neighbor
from suiro._src.keras import backend
from suiro._src.keras.layers.arguments import distinct_axes, one_of
from suiro._src.keras.layers.base import BuiltinLayer, ShapePreservingLayer
from suiro._src.ops import (
    array_ops,
    basic_ops,
    cast_ops,
    cond_ops,
    math_ops,
    reduction_ops,
    unary_ops,
)
from suiro._src.ops.debug_ops import Assert
from suiro._src.util import nest


class _OfFloats(BuiltinLayer):
    def _floats(self, inputs: Any) -> Any:
        is_float = as_dtype(self.dtype).is_floating
        return cast_ops.cast(inputs, self.dtype if is_float else backend.floatx())


class Identity(ShapePreservingLayer):
    """Passes its input on."""


class Rescaling(_OfFloats, ShapePreservingLayer):
    """`inputs * scale + offset`, in floats."""

    _settings = ("scale", "offset")

    def __init__(self, scale: Any, offset: Any = 0.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.scale = scale
        self.offset = offset

    def call(self, inputs: Any) -> Any:
        return self._floats(inputs) * self.scale + self.offset


class Normalization(_OfFloats, ShapePreservingLayer):
    """Standardises by a mean and a variance that are given, or that were measured beforehand."""

    _settings = ("axis", "invert")

    def __init__(
        self,
        axis: Any = -1,
        mean: Any = None,
        variance: Any = None,
        invert: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**{**kwargs, "dtype": kwargs.get("dtype") or backend.floatx()})
        self.axis = [] if axis is None else nest.flatten(axis)
        self.invert = invert
        self._given = {"mean": mean, "variance": variance}

    def build(self, input_shape: Any) -> None:
        axes = sorted(distinct_axes(self, input_shape)) if self.axis else []
        sizes = {axis: self._known_size(input_shape, axis) for axis in axes}
        self._shape = [sizes.get(axis, 1) for axis in range(len(input_shape))]
        shape = list(sizes.values())
        if self._given["mean"] is None:
            self.mean = self.add_weight("mean", shape, initializer="zeros", trainable=False)
            self.variance = self.add_weight("variance", shape, initializer="ones", trainable=False)
            self.count = self.add_weight("count", (), dtypes.int64, "zeros", trainable=False)
        else:
            self.mean, self.variance = (
                (np.ones(shape) * value).astype(self.dtype) for value in self._given.values()
            )
        self.built = True

    def call(self, inputs: Any) -> Any:
        mean, variance = (
            array_ops.reshape(each, self._shape) for each in (self.mean, self.variance)
        )
        inputs, deviation = (
            self._floats(inputs),
            math_ops.maximum(unary_ops.sqrt(variance), backend.epsilon()),
        )
        return mean + inputs * deviation if self.invert else (inputs - mean) / deviation

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | self._given


class _ToSize(_OfFloats):
    _settings: tuple[str, ...] = ("height", "width")

    def __init__(self, height: int, width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.height = height
        self.width = width

    def _resized(self, images: Any, interpolation: str = "bilinear") -> Any:
        resize: Any = resize_bilinear
        if interpolation == "nearest":
            resize = resize_nearest_neighbor
        size = self.height, self.width
        return cast_ops.cast(resize(images, size, half_pixel_centers=True), images.dtype)

    def _middle(self, images: Any, height: Any, width: Any) -> Any:
        top, left = array_ops.unstack(
            (array_ops.shape(images)[1:3] - array_ops.stack([height, width])) // 2
        )
        middle = images[:, top : top + height, left : left + width]
        middle.set_shape([images.shape[0], None, None, images.shape[3]])
        return middle

    def _in_proportion(self, images: Any) -> Any:
        """The largest middle part that has the target's proportions."""
        height, width = array_ops.unstack(array_ops.shape(images)[1:3])
        sizes = width * self.height // self.width, height * self.width // self.height
        return self._middle(images, *map(math_ops.minimum, (height, width), sizes))


class Resizing(_ToSize):
    """Resizes images, by "bilinear" or "nearest" interpolation."""

    _settings = ("height", "width", "interpolation", "crop_to_aspect_ratio")

    def __init__(
        self,
        height: int,
        width: int,
        interpolation: str = "bilinear",
        crop_to_aspect_ratio: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(height, width, **kwargs)
        self.interpolation = one_of(interpolation, ("bilinear", "nearest"), "interpolation")
        self.crop_to_aspect_ratio = crop_to_aspect_ratio

    def call(self, inputs: Any) -> Any:
        images = self._floats(inputs)
        images = self._in_proportion(images) if self.crop_to_aspect_ratio else images
        return self._resized(images, self.interpolation)


class CenterCrop(_ToSize):
    """The middle of each image. One that is too small is enlarged."""

    def call(self, inputs: Any) -> Any:
        images = self._floats(inputs)
        outputs = cond_ops.cond(
            reduction_ops.reduce_all(array_ops.shape(images)[1:3] >= [self.height, self.width]),
            lambda: self._middle(images, self.height, self.width),
            lambda: self._resized(self._in_proportion(images)),
        )
        outputs.set_shape([None, self.height, self.width, None])
        return outputs


class _Augmentation(_OfFloats, ShapePreservingLayer):
    """Changes images at random in training, which fails here."""

    def __init__(self, **kwargs: Any) -> None:
        of_layer = ("name", "dtype", "trainable", "batch_input_shape")
        super().__init__(**{key: kwargs.pop(key) for key in of_layer if key in kwargs})
        self._arguments = kwargs

    def call(self, inputs: Any, training: Any = None) -> Any:
        training = backend.learning_phase() if training is None else training
        problem = f"suiro cannot train through the {type(self).__name__} layer '{self.name}'"
        with control_dependencies(
            [Assert(math_ops.equal(cast_ops.cast(training, dtypes.bool), False), [problem])]
        ):
            return basic_ops.identity(self._floats(inputs))

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | self._arguments


class RandomBrightness(_Augmentation):
    """Passes images on, outside training."""


class RandomContrast(_Augmentation):
    """Passes images on, outside training."""


class RandomFlip(_Augmentation):
    """Passes images on, outside training."""


class RandomRotation(_Augmentation):
    """Passes images on, outside training."""


class RandomTranslation(_Augmentation):
    """Passes images on, outside training."""


class RandomZoom(_Augmentation):
    """Passes images on, outside training."""
