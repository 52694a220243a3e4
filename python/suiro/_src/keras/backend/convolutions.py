"""Convolutions, pooling and biases."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

from suiro._src.keras.backend.arithmetic import batch_dot
from suiro._src.keras.backend.arrays import temporal_padding
from suiro._src.keras.backend.config import normalize_data_format
from suiro._src.keras.backend.values import int_shape, ndim
from suiro._src.ops import array_ops, conv_nd_ops, conv_ops, nn_ops


def _is_first(data_format: Any) -> bool:
    return normalize_data_format(data_format) == "channels_first"


def _with_channels_last(x: Any, rank: int, data_format: Any, apply: Callable[[Any], Any]) -> Any:
    if not _is_first(data_format):
        return apply(x)
    y = apply(array_ops.transpose(x, [0, *range(2, rank + 2), 1]))
    return array_ops.transpose(y, [0, rank + 1, *range(1, rank + 1)])


def _padding(padding: Any) -> str:
    if padding not in ("same", "valid"):
        raise ValueError(f"Invalid padding: {padding!r}; it must be same or valid")
    return padding.upper()


def _window(sizes: Any, rank: int, what: str) -> list[int]:
    """Sizes along the spatial axes, between ones for the batch and the channels."""
    if len(sizes) != rank:
        raise ValueError(f"{what} must be {rank} integers, not {sizes!r}")
    return [1, *sizes, 1]


def _convolution(
    x: Any, kernel: Any, rank: int, strides: Any, padding: str, data_format: Any, rates: Any
) -> Any:
    strides, rates = ([each] * rank if isinstance(each, int) else each for each in (strides, rates))
    return _with_channels_last(
        x,
        rank,
        data_format,
        lambda x: conv_nd_ops.convolution(x, kernel, _padding(padding), strides, rates),
    )


def conv1d(
    x: Any,
    kernel: Any,
    strides: Any = 1,
    padding: str = "valid",
    data_format: Any = None,
    dilation_rate: Any = 1,
) -> Any:
    """Convolves sequences. With "causal" padding, an output sees no later input."""
    if padding != "causal":
        return _convolution(x, kernel, 1, strides, padding, data_format, dilation_rate)
    rate = dilation_rate if isinstance(dilation_rate, int) else dilation_rate[0]
    past = rate * (int_shape(kernel)[0] - 1), 0
    return _with_channels_last(
        x,
        1,
        data_format,
        lambda x: conv1d(
            temporal_padding(x, past), kernel, strides, "valid", "channels_last", rate
        ),
    )


def conv2d(
    x: Any,
    kernel: Any,
    strides: Any = (1, 1),
    padding: str = "valid",
    data_format: Any = None,
    dilation_rate: Any = (1, 1),
) -> Any:
    """Convolves images."""
    return _convolution(x, kernel, 2, strides, padding, data_format, dilation_rate)


def conv3d(
    x: Any,
    kernel: Any,
    strides: Any = (1, 1, 1),
    padding: str = "valid",
    data_format: Any = None,
    dilation_rate: Any = (1, 1, 1),
) -> Any:
    """Convolves volumes."""
    return _convolution(x, kernel, 3, strides, padding, data_format, dilation_rate)


def _output_sizes(x: Any, sizes: Any, rank: int, data_format: Any) -> Any:
    """A transposed convolution's output shape, with the channels last and the batch known."""
    if _is_first(data_format):
        sizes = [sizes[axis] for axis in (0, *range(2, rank + 2), 1)]
    if sizes[0] is None:
        sizes = [array_ops.shape(x)[0], *sizes[1:]]
    return array_ops.stack(list(sizes)) if isinstance(sizes, (list, tuple)) else sizes


def conv2d_transpose(
    x: Any,
    kernel: Any,
    output_shape: Any,
    strides: Any = (1, 1),
    padding: str = "valid",
    data_format: Any = None,
    dilation_rate: Any = (1, 1),
) -> Any:
    """The transpose of `conv2d`."""
    rate, other_rate = dilation_rate
    if rate != other_rate or (rate != 1 and tuple(strides) != (1, 1)):
        raise ValueError(
            f"dilation_rate {dilation_rate} must be equal on both axes, with strides of 1"
        )

    def apply(x: Any) -> Any:
        sizes = _output_sizes(x, output_shape, 2, data_format)
        if rate != 1:
            return conv_nd_ops.atrous_conv2d_transpose(x, kernel, sizes, rate, _padding(padding))
        return conv_ops.conv2d_transpose(
            x, kernel, sizes, _window(strides, 2, "strides"), _padding(padding)
        )

    return _with_channels_last(x, 2, data_format, apply)


def conv3d_transpose(
    x: Any,
    kernel: Any,
    output_shape: Any,
    strides: Any = (1, 1, 1),
    padding: str = "valid",
    data_format: Any = None,
) -> Any:
    """The transpose of `conv3d`."""

    def apply(x: Any) -> Any:
        sizes = _output_sizes(x, output_shape, 3, data_format)
        return conv_nd_ops.conv3d_transpose(
            x, kernel, sizes, _window(strides, 3, "strides"), _padding(padding)
        )

    return _with_channels_last(x, 3, data_format, apply)


def depthwise_conv2d(
    x: Any,
    depthwise_kernel: Any,
    strides: Any = (1, 1),
    padding: str = "valid",
    data_format: Any = None,
    dilation_rate: Any = (1, 1),
) -> Any:
    """Convolves each channel of images by itself."""
    settings = depthwise_kernel, _window(strides, 2, "strides"), _padding(padding), dilation_rate
    return _with_channels_last(x, 2, data_format, lambda x: conv_ops.depthwise_conv2d(x, *settings))


def separable_conv2d(
    x: Any,
    depthwise_kernel: Any,
    pointwise_kernel: Any,
    strides: Any = (1, 1),
    padding: str = "valid",
    data_format: Any = None,
    dilation_rate: Any = (1, 1),
) -> Any:
    """Convolves each channel of images by itself, and then mixes the channels."""
    kernels = depthwise_kernel, pointwise_kernel
    settings = *kernels, _window(strides, 2, "strides"), _padding(padding), dilation_rate
    return _with_channels_last(x, 2, data_format, lambda x: conv_ops.separable_conv2d(x, *settings))


def separable_conv1d(
    x: Any,
    depthwise_kernel: Any,
    pointwise_kernel: Any,
    strides: Any = 1,
    padding: str = "valid",
    data_format: Any = None,
    dilation_rate: Any = 1,
) -> Any:
    """`separable_conv2d` for sequences."""
    stride, rate = (each if isinstance(each, int) else each[0] for each in (strides, dilation_rate))

    def apply(x: Any) -> Any:
        image = array_ops.expand_dims(x, 1)
        depthwise, pointwise = (
            array_ops.expand_dims(k, 0) for k in (depthwise_kernel, pointwise_kernel)
        )
        settings = (stride, stride), padding, "channels_last", (1, rate)
        return array_ops.squeeze(separable_conv2d(image, depthwise, pointwise, *settings), [1])

    return _with_channels_last(x, 1, data_format, apply)


def _pool(
    x: Any, rank: int, sizes: Any, strides: Any, padding: str, data_format: Any, mode: str
) -> Any:
    if mode not in ("max", "avg"):
        raise ValueError(f"Invalid pooling mode: {mode!r}; it must be max or avg")
    kinds = (
        (conv_ops.max_pool, conv_ops.avg_pool)
        if rank == 2
        else (conv_nd_ops.max_pool3d, conv_nd_ops.avg_pool3d)
    )
    settings = (
        _window(sizes, rank, "pool_size"),
        _window(strides, rank, "strides"),
        _padding(padding),
    )
    return _with_channels_last(x, rank, data_format, lambda x: kinds[mode == "avg"](x, *settings))


def pool2d(
    x: Any,
    pool_size: Any,
    strides: Any = (1, 1),
    padding: str = "valid",
    data_format: Any = None,
    pool_mode: str = "max",
) -> Any:
    """The "max" or "avg" of each window of images."""
    return _pool(x, 2, pool_size, strides, padding, data_format, pool_mode)


def pool3d(
    x: Any,
    pool_size: Any,
    strides: Any = (1, 1, 1),
    padding: str = "valid",
    data_format: Any = None,
    pool_mode: str = "max",
) -> Any:
    """The "max" or "avg" of each window of volumes."""
    return _pool(x, 3, pool_size, strides, padding, data_format, pool_mode)


def local_conv(
    inputs: Any,
    kernel: Any,
    kernel_size: Any,
    strides: Any,
    output_shape: Any,
    data_format: Any = None,
) -> Any:
    """A convolution with a kernel of its own at each position: [positions, window, channels]."""
    is_first, rank = _is_first(data_format), len(output_shape)
    _, features, channels = int_shape(kernel)
    whole, windows = slice(None), []
    for position in itertools.product(*map(range, output_shape)):
        spans = [
            slice(i * step, i * step + n) for i, step, n in zip(position, strides, kernel_size)
        ]
        window = inputs[(whole, whole, *spans) if is_first else (whole, *spans, whole)]
        windows.append(array_ops.reshape(window, (1, -1, features)))
    y = array_ops.reshape(
        batch_dot(array_ops.concat(windows, 0), kernel), (*output_shape, -1, channels)
    )
    return array_ops.transpose(
        y, [rank, rank + 1, *range(rank)] if is_first else [rank, *range(rank), rank + 1]
    )


def local_conv1d(
    inputs: Any, kernel: Any, kernel_size: Any, strides: Any, data_format: Any = None
) -> Any:
    """`local_conv` for sequences."""
    return local_conv(inputs, kernel, kernel_size, strides, int_shape(kernel)[:1], data_format)


def local_conv2d(
    inputs: Any,
    kernel: Any,
    kernel_size: Any,
    strides: Any,
    output_shape: Any,
    data_format: Any = None,
) -> Any:
    """`local_conv` for images."""
    return local_conv(inputs, kernel, kernel_size, strides, output_shape, data_format)


def bias_add(x: Any, bias: Any, data_format: Any = None) -> Any:
    """Adds a bias for each channel, or for each element of an example."""
    is_first, sizes, rank = _is_first(data_format), int_shape(bias), ndim(x)
    if len(sizes) != 1 and len(sizes) != rank - 1:
        raise ValueError(f"the bias has rank {len(sizes)}, but must have 1 or {rank - 1}")
    if rank not in (3, 4, 5) or (rank == 4 and len(sizes) == 1 and not is_first):
        return nn_ops.bias_add(x, bias)
    *spatial, channels = (1,) * (rank - 1 - len(sizes)) + sizes
    return x + array_ops.reshape(
        bias, (1, channels, *spatial) if is_first else (1, *spatial, channels)
    )
