"""Pooling."""

from __future__ import annotations

from typing import Any

from suiro._src.keras.layers import pooling as keras
from suiro._src.layers.base import Layer
from suiro._src.layers.signatures import as_function


class _Pooling(keras._Pooling, Layer):
    def __init__(
        self,
        pool_size: Any,
        strides: Any,
        padding: str = "valid",
        data_format: str = "channels_last",
        name: Any = None,
        **kwargs: Any,
    ) -> None:
        if strides is None:
            raise ValueError("strides is None; it must be an integer, or one for each axis")
        super().__init__(pool_size, strides, padding, data_format, name=name, **kwargs)


class MaxPooling1D(_Pooling, keras.MaxPooling1D):
    """The greatest value in each window along one axis."""


class MaxPooling2D(_Pooling, keras.MaxPooling2D):
    """The greatest value in each window of an image."""


class MaxPooling3D(_Pooling, keras.MaxPooling3D):
    """The greatest value in each window of a volume."""


class AveragePooling1D(_Pooling, keras.AveragePooling1D):
    """The mean of each window along one axis."""


class AveragePooling2D(_Pooling, keras.AveragePooling2D):
    """The mean of each window of an image."""


class AveragePooling3D(_Pooling, keras.AveragePooling3D):
    """The mean of each window of a volume."""


max_pooling1d = as_function(MaxPooling1D, "max_pooling1d", has_variables=False)
max_pooling2d = as_function(MaxPooling2D, "max_pooling2d", has_variables=False)
max_pooling3d = as_function(MaxPooling3D, "max_pooling3d", has_variables=False)
average_pooling1d = as_function(AveragePooling1D, "average_pooling1d", has_variables=False)
average_pooling2d = as_function(AveragePooling2D, "average_pooling2d", has_variables=False)
average_pooling3d = as_function(AveragePooling3D, "average_pooling3d", has_variables=False)
