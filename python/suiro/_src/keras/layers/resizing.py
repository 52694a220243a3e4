"""Layers that enlarge, pad or crop sequences, images and volumes."""

from __future__ import annotations

from typing import Any

import numpy as np

from suiro._src.image.geometry import resize_bilinear
from suiro._src.keras import backend
from suiro._src.keras.layers.arguments import one_of, per_axis
from suiro._src.keras.layers.base import BuiltinLayer
from suiro._src.keras.layers.windows import Spatial
from suiro._src.ops import array_ops


class _Resizing(BuiltinLayer, Spatial):
    """A layer that changes the spatial sizes. A sequence's channels always come last."""

    def __init__(self, setting: str, data_format: str | None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._set_format(data_format if self.rank > 1 else "channels_last")
        self._settings = (setting, "data_format") if self.rank > 1 else (setting,)

    def compute_output_shape(self, input_shape: Any) -> Any:
        return self._resized(input_shape, self._new_size)

    def _new_size(self, size: int, place: int) -> int:
        raise NotImplementedError

    def _margins(self, given: Any, what: str) -> Any:
        """The amounts before and after each spatial axis; for a sequence, just that pair."""
        if self.rank == 1:
            return per_axis(given, 2, what, least=0)
        pairs = list(given) if np.iterable(given) else [given] * self.rank
        if len(pairs) != self.rank:
            raise ValueError(f"{what} is {given!r}; it must have {self.rank} integers or pairs")
        return tuple(per_axis(pair, 2, what, least=0) for pair in pairs)

    def _pairs(self, margins: Any) -> Any:
        return [margins] if self.rank == 1 else margins


class UpSampling1D(_Resizing):
    """Repeats each step `size` times."""

    rank = 1

    def __init__(self, size: int = 2, **kwargs: Any) -> None:
        super().__init__("size", None, **kwargs)
        self.size = int(size)

    def call(self, inputs: Any) -> Any:
        return backend.repeat_elements(inputs, self.size, 1)

    def _new_size(self, size: int, place: int) -> int:
        return size * self.size


class UpSampling2D(_Resizing):
    """Enlarges images by whole factors, with "nearest" or "bilinear" interpolation."""

    rank = 2

    def __init__(
        self,
        size: Any = (2, 2),
        data_format: str | None = None,
        interpolation: str = "nearest",
        *,
        _half_pixel_centers: bool = True,  # Models from standalone Keras were trained without.
        **kwargs: Any,
    ) -> None:
        super().__init__("size", data_format, **kwargs)
        self.size = per_axis(size, 2, "size")
        self.interpolation = one_of(interpolation, ("nearest", "bilinear"), "interpolation")
        self._half_pixel_centers = _half_pixel_centers or self.interpolation == "nearest"
        self._settings += ("interpolation",)
        if not self._half_pixel_centers:
            self._settings += ("_half_pixel_centers",)

    def call(self, inputs: Any) -> Any:
        if self._half_pixel_centers:
            rows, columns = self.size
            return backend.resize_images(
                inputs, rows, columns, self.data_format, self.interpolation
            )
        is_planar = self.data_format == "channels_first"
        images = array_ops.transpose(inputs, [0, 2, 3, 1]) if is_planar else inputs
        images = resize_bilinear(images, array_ops.shape(images)[1:3] * self.size)
        outputs = array_ops.transpose(images, [0, 3, 1, 2]) if is_planar else images
        outputs.set_shape(self.compute_output_shape(inputs.shape))
        return outputs

    def _new_size(self, size: int, place: int) -> int:
        return size * self.size[place]


class UpSampling3D(_Resizing):
    """Enlarges volumes by whole factors, by repeating each element."""

    rank = 3

    def __init__(
        self, size: Any = (2, 2, 2), data_format: str | None = None, **kwargs: Any
    ) -> None:
        super().__init__("size", data_format, **kwargs)
        self.size = per_axis(size, 3, "size")

    def call(self, inputs: Any) -> Any:
        planes, rows, columns = self.size
        return backend.resize_volumes(inputs, planes, rows, columns, self.data_format)

    def _new_size(self, size: int, place: int) -> int:
        return size * self.size[place]


class _ZeroPadding(_Resizing):
    def __init__(self, padding: Any = 1, data_format: str | None = None, **kwargs: Any) -> None:
        super().__init__("padding", data_format, **kwargs)
        self.padding = self._margins(padding, "padding")

    def call(self, inputs: Any) -> Any:
        return array_ops.pad(inputs, self._arrange((0, 0), self._pairs(self.padding), (0, 0)))

    def _new_size(self, size: int, place: int) -> int:
        return size + sum(self._pairs(self.padding)[place])


class ZeroPadding1D(_ZeroPadding):
    """Adds zeros before and after a sequence."""

    rank = 1

    def __init__(self, padding: Any = 1, **kwargs: Any) -> None:
        super().__init__(padding, None, **kwargs)


class ZeroPadding2D(_ZeroPadding):
    """Adds zeros around an image."""

    rank = 2


class ZeroPadding3D(_ZeroPadding):
    """Adds zeros around a volume."""

    rank = 3


class _Cropping(_Resizing):
    def __init__(self, cropping: Any = 1, data_format: str | None = None, **kwargs: Any) -> None:
        super().__init__("cropping", data_format, **kwargs)
        self.cropping = self._margins(cropping, "cropping")

    def call(self, inputs: Any) -> Any:
        kept = [slice(before, -after or None) for before, after in self._pairs(self.cropping)]
        return inputs[tuple(self._arrange(slice(None), kept, slice(None)))]

    def _new_size(self, size: int, place: int) -> int:
        return size - sum(self._pairs(self.cropping)[place])


class Cropping1D(_Cropping):
    """Drops steps from both ends of a sequence."""

    rank = 1

    def __init__(self, cropping: Any = (1, 1), **kwargs: Any) -> None:
        super().__init__(cropping, None, **kwargs)


class Cropping2D(_Cropping):
    """Drops the edges of an image."""

    rank = 2

    def __init__(self, cropping: Any = 0, data_format: str | None = None, **kwargs: Any) -> None:
        super().__init__(cropping, data_format, **kwargs)


class Cropping3D(_Cropping):
    """Drops the edges of a volume."""

    rank = 3
