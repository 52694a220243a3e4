"""Pooling, in windows and over whole sequences, images and volumes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from suiro._src.framework import TensorShape
from suiro._src.keras.layers.arguments import per_axis, sizes_of
from suiro._src.keras.layers.base import BuiltinLayer
from suiro._src.keras.layers.windows import Spatial, Windowed
from suiro._src.ops import array_ops, cast_ops, conv_nd_ops, conv_ops, reduction_ops


class _Pooling(BuiltinLayer, Windowed):
    _settings = ("pool_size", "strides", "padding", "data_format")
    _averages = False

    def __init__(
        self,
        pool_size: Any = 2,
        strides: Any = None,
        padding: str = "valid",
        data_format: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.pool_size = per_axis(pool_size, self.rank, "pool_size")
        self._set_geometry(pool_size if strides is None else strides, padding, data_format)

    def call(self, inputs: Any) -> Any:
        if self.rank > 1:
            return self._pool(inputs, self.pool_size, self.strides)
        width = self._spatial_axes[0] + 1
        images = array_ops.expand_dims(inputs, width)
        return array_ops.squeeze(
            self._pool(images, (*self.pool_size, 1), (*self.strides, 1)), width
        )

    def compute_output_shape(self, input_shape: Any) -> Any:
        return self._slid_shape(input_shape, self.pool_size, None)

    def _pool(self, inputs: Any, window: Sequence[int], strides: Sequence[int]) -> Any:
        if len(window) == 2:
            pool: Any = conv_ops.avg_pool if self._averages else conv_ops.max_pool
        else:
            pool = conv_nd_ops.avg_pool3d if self._averages else conv_nd_ops.max_pool3d
        sizes = self._arrange(1, window, 1), self._arrange(1, strides, 1)
        return pool(inputs, *sizes, self.padding.upper(), self._op_format(len(window)))


class MaxPooling1D(_Pooling):
    """The greatest value in each window along one axis."""

    rank, _usual_format = 1, "channels_last"


class MaxPooling2D(_Pooling):
    """The greatest value in each window of an image."""

    rank = 2


class MaxPooling3D(_Pooling):
    """The greatest value in each window of a volume."""

    rank = 3


class AveragePooling1D(_Pooling):
    """The mean of each window along one axis."""

    rank, _usual_format, _averages = 1, "channels_last", True


class AveragePooling2D(_Pooling):
    """The mean of each window of an image."""

    rank, _averages = 2, True


class AveragePooling3D(_Pooling):
    """The mean of each window of a volume."""

    rank, _averages = 3, True


class _GlobalPooling(BuiltinLayer, Spatial):
    _settings: tuple[str, ...] = ("data_format",)
    _averages = False

    def __init__(
        self, data_format: str | None = None, *, keepdims: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self._set_format(data_format)
        self.keepdims = keepdims
        if keepdims:
            self._settings += ("keepdims",)

    def call(self, inputs: Any) -> Any:
        reduce = reduction_ops.reduce_mean if self._averages else reduction_ops.reduce_max
        return reduce(inputs, self._spatial_axes, self.keepdims)

    def compute_output_shape(self, input_shape: Any) -> Any:
        sizes = sizes_of(input_shape)
        spatial = [1] * self.rank if self.keepdims else []
        return TensorShape(self._arrange(sizes[0], spatial, sizes[self._channel_axis]))


class GlobalMaxPooling1D(_GlobalPooling):
    """The greatest value of each channel of a sequence."""

    rank, _usual_format = 1, "channels_last"


class GlobalMaxPooling2D(_GlobalPooling):
    """The greatest value of each channel of an image."""

    rank = 2


class GlobalMaxPooling3D(_GlobalPooling):
    """The greatest value of each channel of a volume."""

    rank = 3


class GlobalAveragePooling1D(_GlobalPooling):
    """The mean of each channel of a sequence, over the steps that are not masked."""

    rank, _usual_format, _averages = 1, "channels_last", True

    def __init__(self, data_format: str | None = None, **kwargs: Any) -> None:
        super().__init__(data_format, **kwargs)
        self.supports_masking = True

    def call(self, inputs: Any, mask: Any = None) -> Any:
        if mask is None:
            return super().call(inputs)
        weights = array_ops.expand_dims(cast_ops.cast(mask, inputs.dtype), self._channel_axis)
        total = reduction_ops.reduce_sum(inputs * weights, self._spatial_axes, self.keepdims)
        return total / reduction_ops.reduce_sum(weights, self._spatial_axes, self.keepdims)

    def compute_mask(self, inputs: Any, mask: Any = None) -> None:
        return None


class GlobalAveragePooling2D(_GlobalPooling):
    """The mean of each channel of an image."""

    rank, _averages = 2, True


class GlobalAveragePooling3D(_GlobalPooling):
    """The mean of each channel of a volume."""

    rank, _averages = 3, True
