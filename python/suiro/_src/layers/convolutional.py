"""Convolutions."""

from __future__ import annotations

from suiro._src.keras.layers import convolutional as keras
from suiro._src.layers.base import Layer
from suiro._src.layers.signatures import as_function, constructor


class Conv1D(keras.Conv1D, Layer):
    """A convolution along one axis. With "causal" padding, no output sees a later input."""

    __init__ = constructor(keras.Conv1D, trainable=True, name=None)


class Conv2D(keras.Conv2D, Layer):
    """A convolution over images, then a bias and an activation."""

    __init__ = constructor(keras.Conv2D, trainable=True, name=None)


class Conv3D(keras.Conv3D, Layer):
    """A convolution over volumes, then a bias and an activation."""

    __init__ = constructor(keras.Conv3D, trainable=True, name=None)


class Conv2DTranspose(keras.Conv2DTranspose, Layer):
    """The transpose of a convolution over images, which enlarges them by the strides."""

    __init__ = constructor(
        keras.Conv2DTranspose, keras.Conv, "dilation_rate", trainable=True, name=None
    )


class Conv3DTranspose(keras.Conv3DTranspose, Layer):
    """The transpose of a convolution over volumes."""

    __init__ = constructor(
        keras.Conv3DTranspose, keras.Conv, "dilation_rate", trainable=True, name=None
    )


class SeparableConv1D(keras.SeparableConv1D, Layer):
    """A convolution of each channel along one axis, then one that mixes the channels."""

    __init__ = constructor(keras.SeparableConv1D, trainable=True, name=None)


class SeparableConv2D(keras.SeparableConv2D, Layer):
    """A convolution of each channel of an image, then one that mixes the channels."""

    __init__ = constructor(keras.SeparableConv2D, trainable=True, name=None)


class DepthwiseConv2D(keras.DepthwiseConv2D, Layer):
    """A convolution of each channel by itself, for contrib."""

    __init__ = constructor(keras.DepthwiseConv2D, trainable=True, name=None)


conv1d = as_function(Conv1D, "conv1d")
conv2d = as_function(Conv2D, "conv2d")
conv3d = as_function(Conv3D, "conv3d")
conv2d_transpose = as_function(Conv2DTranspose, "conv2d_transpose")
conv3d_transpose = as_function(Conv3DTranspose, "conv3d_transpose")
separable_conv1d = as_function(SeparableConv1D, "separable_conv1d")
separable_conv2d = as_function(SeparableConv2D, "separable_conv2d")
