"""Convolution and pooling along one to three axes, and normalisation across channels."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from suiro._src.framework import (
    Tensor,
    TensorShape,
    convert_to_tensor,
    dtypes,
    is_tensor,
    name_scope,
    raw,
)
from suiro._src.ops import (
    array_ops,
    cast_ops,
    conv_ops,
    indexing_ops,
    nn_ops,
    range_ops,
    reduction_ops,
    space_to_batch_ops,
)
from suiro._src.ops.arguments import either
from suiro._src.ops.atrous_ops import Dilation, is_dilated, spatial_rates, with_space_to_batch
from suiro._src.ops.conv_ops import _for_each_axis


def _on_volumes(op: Callable[..., Tensor], x: Any, data_format: str | None, **sizes: Any) -> Tensor:
    """Calls `op(x, **sizes)` with the channels last, and with five numbers for each size."""
    if data_format in (None, "NDHWC"):
        return op(
            x, **{what: _for_each_axis(size, "NHWC", what, 3) for what, size in sizes.items()}
        )
    if data_format != "NCDHW":
        raise ValueError(f"data_format must be 'NDHWC' or 'NCDHW', not {data_format!r}")
    order = [0, 2, 3, 4, 1]
    sizes = {
        what: [_for_each_axis(size, "NCHW", what, 3)[axis] for axis in order]
        for what, size in sizes.items()
    }
    return array_ops.transpose(op(array_ops.transpose(x, order), **sizes), [0, 4, 1, 2, 3])


def conv3d(
    input: Any,
    filter: Any = None,
    strides: Any = None,
    padding: str | None = None,
    data_format: str | None = "NDHWC",
    dilations: Any = None,
    name: str | None = None,
    filters: Any = None,
) -> Tensor:
    """Convolves a batch of volumes with a filter of shape [depth, height, width, in, out]."""
    op = partial(
        raw.Conv3D, filter=either(filter=filter, filters=filters), padding=padding, name=name
    )
    return _on_volumes(op, input, data_format, strides=strides, dilations=dilations)


def conv3d_transpose(
    value: Any = None,
    filter: Any = None,
    output_shape: Any = None,
    strides: Any = None,
    padding: str = "SAME",
    data_format: str | None = "NDHWC",
    name: str | None = None,
    input: Any = None,
    filters: Any = None,
    dilations: Any = None,
) -> Tensor:
    """The transpose of the conv3d that takes an input of `output_shape` to one like `value`."""
    value, filter = either(value=value, input=input), either(filter=filter, filters=filters)
    with name_scope(name, "conv3d_transpose", [value, filter, output_shape]) as scope:
        if data_format == "NCDHW":
            output_shape = indexing_ops.gather(output_shape, [0, 2, 3, 4, 1])
        op = partial(raw.Conv3DBackpropInputV2, output_shape, filter, padding=padding, name=scope)
        return _on_volumes(op, value, data_format, strides=strides, dilations=dilations)


def conv3d_backprop_filter(
    input: Any,
    filter_sizes: Any,
    out_backprop: Any,
    strides: Any,
    padding: str,
    data_format: str | None = "NDHWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """The gradient of `conv3d` by its filter."""
    if data_format == "NCDHW":
        order = [0, 2, 3, 4, 1]
        input, out_backprop = (array_ops.transpose(x, order) for x in (input, out_backprop))
        strides, dilations = (each and [each[i] for i in order] for each in (strides, dilations))
    elif data_format not in (None, "NDHWC"):
        raise ValueError(f"data_format must be 'NDHWC' or 'NCDHW', not {data_format!r}")
    attrs = {"strides": strides, "padding": padding, "dilations": dilations}
    return raw.Conv3DBackpropFilterV2(input, filter_sizes, out_backprop, name=name, **attrs)


def max_pool3d(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: str,
    data_format: str | None = "NDHWC",
    name: str | None = None,
) -> Tensor:
    """The greatest value in each window of a batch of volumes."""
    with name_scope(name, "MaxPool3D", [input]) as scope:
        return _on_volumes(
            partial(raw.MaxPool3D, padding=padding, name=scope),
            input,
            data_format,
            ksize=ksize,
            strides=strides,
        )


def avg_pool3d(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: str,
    data_format: str | None = "NDHWC",
    name: str | None = None,
) -> Tensor:
    """The mean of each window of a batch of volumes."""
    with name_scope(name, "AvgPool3D", [input]) as scope:
        return _on_volumes(
            partial(raw.AvgPool3D, padding=padding, name=scope),
            input,
            data_format,
            ksize=ksize,
            strides=strides,
        )


def convolution(
    input: Any,
    filter: Any = None,
    padding: str | None = None,
    strides: Any = None,
    dilation_rate: Any = None,
    name: str | None = None,
    data_format: str | None = None,
    filters: Any = None,
    dilations: Any = None,
) -> Tensor:
    """conv1d, conv2d or conv3d, whichever fits the ranks."""
    filter = either(filter=filter, filters=filters)
    dilations = either(dilation_rate=dilation_rate, dilations=dilations)
    with name_scope(name, "convolution", [input, filter]) as scope:
        input = convert_to_tensor(input, name="input")
        filter = convert_to_tensor(filter, input.dtype.base_dtype, "filter")
        rank = input.shape.ndims or filter.shape.ndims
        if rank not in (3, 4, 5):
            raise ValueError(
                f"cannot convolve an input of shape {input.shape}: its rank must be 3, 4 or 5"
            )
        convolve: Any = (conv_ops.conv1d, conv_ops.conv2d, conv3d)[rank - 3]
        if not is_dilated(dilations):
            return convolve(input, filter, strides, padding, data_format=data_format, name=scope)
        if is_dilated(strides):
            raise ValueError(f"strides {strides} cannot go with the dilation rates {dilations}")
        channels_first = (data_format or "").startswith("NC")
        layout = "NCHW" if channels_first else "NHWC"
        rates = spatial_rates(
            _for_each_axis(dilations, layout, "dilations", rank - 2), channels_first
        )
        sizes = filter.shape.with_rank(rank)
        filter_shape = sizes if sizes.is_fully_defined() else array_ops.shape(filter)
        return Dilation(rates, padding, filter_shape, channels_first).apply(
            lambda x: convolve(x, filter, 1, "VALID", data_format=data_format, name=scope),
            input,
            filter,
        )


def _pool_function(pooling_type: str, rank: int) -> Callable[..., Tensor]:
    if rank == 3:
        return max_pool3d if pooling_type == "MAX" else avg_pool3d
    return conv_ops.max_pool if pooling_type == "MAX" else conv_ops.avg_pool


def pool(
    input: Any,
    window_shape: Any,
    pooling_type: str,
    padding: str,
    dilation_rate: Any = None,
    strides: Any = None,
    name: str | None = None,
    data_format: str | None = None,
    dilations: Any = None,
) -> Tensor:
    """Pools by "MAX" or "AVG" along as many axes as `window_shape` has."""
    if pooling_type not in ("MAX", "AVG"):
        raise ValueError(f"pooling_type must be 'MAX' or 'AVG', not {pooling_type!r}")
    dilations = either(dilation_rate=dilation_rate, dilations=dilations)
    window = list(window_shape)
    strides = [1] * len(window) if strides is None else list(strides)
    if is_dilated(dilations) and (padding != "VALID" or is_dilated(strides)):
        raise ValueError(
            f"a dilated pool needs VALID padding and strides of 1, not {padding} and {strides}"
        )
    with name_scope(name, f"{pooling_type.lower()}_pool", [input]) as scope:
        op = _pool_function(pooling_type, len(window))

        def dense(x: Any, *_: Any) -> Tensor:
            if len(window) != 1:
                return op(x, window, strides, padding, data_format, scope)
            axis, planar = (2, "NCHW") if data_format == "NCW" else (1, "NHWC")
            row = op(
                array_ops.expand_dims(x, axis), [1, *window], [1, *strides], padding, planar, scope
            )
            return array_ops.squeeze(row, [axis])

        if not is_dilated(dilations):
            return dense(input)
        return with_space_to_batch(input, dilations, padding, dense, window, None, data_format)


def atrous_conv2d(
    value: Any, filters: Any, rate: Any, padding: str, name: str | None = None
) -> Tensor:
    """`conv2d` with the filter's taps `rate` pixels apart."""
    return convolution(value, filters, padding, dilation_rate=rate, name=name)


def atrous_conv2d_transpose(
    value: Any, filters: Any, output_shape: Any, rate: Any, padding: str, name: str | None = None
) -> Tensor:
    """The transpose of atrous_conv2d."""
    return conv_ops.conv2d_transpose(
        value,
        filters,
        output_shape,
        1,
        padding,
        dilations=rate,
        name=name or "atrous_conv2d_transpose",
    )


def local_response_normalization(
    input: Any,
    depth_radius: int = 5,
    bias: float = 1,
    alpha: float = 1,
    beta: float = 0.5,
    name: str | None = None,
) -> Tensor:
    """Divides each channel by `(bias + alpha * sum of its neighbours' squares) ** beta`."""
    return raw.LRN(input, depth_radius=depth_radius, bias=bias, alpha=alpha, beta=beta, name=name)


def batch_norm_with_global_normalization(
    t: Any = None,
    m: Any = None,
    v: Any = None,
    beta: Any = None,
    gamma: Any = None,
    variance_epsilon: Any = None,
    scale_after_normalization: bool | None = None,
    name: str | None = None,
    input: Any = None,
    mean: Any = None,
    variance: Any = None,
) -> Tensor:
    """The first form of batch_normalization."""
    t, m, v = either(t=t, input=input), either(m=m, mean=mean), either(v=v, variance=variance)
    return nn_ops.batch_normalization(
        t, m, v, beta, gamma if scale_after_normalization else None, variance_epsilon, name
    )


def _row_axis(data_format: str | None) -> tuple[int, str]:
    """Where a sequence gains an axis to become an image of one row, and that image's format."""
    if data_format not in (None, "NWC", "NCW"):
        raise ValueError(f"data_format must be 'NWC' or 'NCW', not {data_format!r}")
    return (2, "NCHW") if data_format == "NCW" else (1, "NHWC")


def _along_row(size: Any, axis: int) -> list[int]:
    sizes = [size] if isinstance(size, int) else list(size)
    return [1, sizes[axis] if len(sizes) == 3 else sizes[0]]


def _pool1d(
    function: Any, x: Any, ksize: Any, strides: Any, padding: str, data_format: Any
) -> Tensor:
    axis, layout = _row_axis(data_format)
    window, step = _along_row(ksize, axis), _along_row(strides, axis)
    return array_ops.squeeze(
        function(array_ops.expand_dims(x, axis), window, step, padding, layout), [axis]
    )


def max_pool1d(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: str,
    data_format: str = "NWC",
    name: str | None = None,
) -> Tensor:
    """The greatest value in each window of a batch of sequences."""
    with name_scope(name, "MaxPool1d", [input]):
        return _pool1d(conv_ops.max_pool, input, ksize, strides, padding, data_format)


def avg_pool1d(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: str,
    data_format: str = "NWC",
    name: str | None = None,
) -> Tensor:
    """The mean of each window of a batch of sequences."""
    with name_scope(name, "AvgPool1D", [input]):
        return _pool1d(conv_ops.avg_pool, input, ksize, strides, padding, data_format)


def conv1d_transpose(
    input: Any,
    filters: Any,
    output_shape: Any,
    strides: Any,
    padding: str = "SAME",
    data_format: str = "NWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """The transpose of conv1d, for filters of [width, output channels, input channels]."""
    axis, layout = _row_axis(data_format)
    with name_scope(name, "conv1d_transpose", [input, filters, output_shape]):
        shape = convert_to_tensor(output_shape, dtypes.int32)
        rows = conv_ops.conv2d_transpose(
            array_ops.expand_dims(input, axis),
            array_ops.expand_dims(filters, 0),
            array_ops.concat([shape[:axis], [1], shape[axis:]], 0),
            _along_row(strides, axis),
            padding,
            layout,
            dilations=_along_row(dilations or 1, axis),
        )
        return array_ops.squeeze(rows, [axis])


def max_pool_with_argmax(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: str,
    data_format: str = "NHWC",
    Targmax: Any = None,
    name: str | None = None,
    output_dtype: Any = None,
    include_batch_in_index: bool = False,
) -> tuple[Tensor, Tensor]:
    """max_pool, and the row-major offset of each first maximum in its image or in the batch."""
    if data_format != "NHWC":
        raise ValueError(f"data_format must be 'NHWC', not {data_format!r}")
    window, step = (
        _for_each_axis(x, "NHWC", what) for x, what in ((ksize, "ksize"), (strides, "strides"))
    )
    with name_scope(name, "MaxPoolWithArgmax", [input]):
        input = convert_to_tensor(input, name="input")
        pooled = conv_ops.max_pool(input, window, step, padding)
        shape = array_ops.shape(input, out_type=dtypes.int64)
        batch, height, width, depth = array_ops.unstack(shape, 4)

        def windows(images: Tensor, channels: Any) -> Tensor:
            flat = space_to_batch_ops.extract_image_patches(
                images, window, step, [1, 1, 1, 1], padding
            )
            sizes = [
                array_ops.shape(flat, out_type=dtypes.int64)[:3],
                [window[1] * window[2], channels],
            ]
            return array_ops.reshape(flat, array_ops.concat(sizes, 0))

        # Pixels count down from the first, so that it wins a tie and padding never does.
        countdown = array_ops.reshape(range_ops.range(height * width, 0, -1), [1, height, width, 1])
        is_top = ~(windows(input, depth) < pooled[:, :, :, None])
        ranks = windows(cast_ops.cast(countdown, dtypes.float64), 1) * cast_ops.cast(
            is_top, dtypes.float64
        )
        pixels = height * width - cast_ops.cast(reduction_ops.reduce_max(ranks, 3), dtypes.int64)
        if include_batch_in_index:
            pixels += range_ops.range(batch)[:, None, None, None] * (height * width)
        dtype = either(Targmax=Targmax, output_dtype=output_dtype) or dtypes.int64
        places = cast_ops.cast(pixels * depth + range_ops.range(depth), dtype)
        places.set_shape(pooled.shape)
        return pooled, places


def _for_rank(input: Any, *functions: Callable[..., Tensor]) -> tuple[Callable[..., Tensor], str]:
    """The one of the 1-D to 3-D functions that fits `input`, and its usual data format."""
    shape = input.shape if is_tensor(input) else TensorShape(np.shape(input))
    if shape.ndims not in (3, 4, 5):
        raise ValueError(f"the input has shape {shape}, but its rank must be 3, 4 or 5")
    return functions[shape.ndims - 3], ("NWC", "NHWC", "NDHWC")[shape.ndims - 3]


def max_pool_v2(
    input: Any, ksize: Any, strides: Any, padding: str, data_format: Any = None, name: Any = None
) -> Tensor:
    """max_pool1d, max_pool or max_pool3d, whichever fits the rank."""
    function, usual = _for_rank(input, max_pool1d, conv_ops.max_pool, max_pool3d)
    return function(input, ksize, strides, padding, data_format or usual, name)


def avg_pool_v2(
    input: Any, ksize: Any, strides: Any, padding: str, data_format: Any = None, name: Any = None
) -> Tensor:
    """avg_pool1d, avg_pool or avg_pool3d, whichever fits the rank."""
    function, usual = _for_rank(input, avg_pool1d, conv_ops.avg_pool, avg_pool3d)
    return function(input, ksize, strides, padding, data_format or usual, name)


def conv_transpose(
    input: Any,
    filters: Any,
    output_shape: Any,
    strides: Any,
    padding: str = "SAME",
    data_format: str | None = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """conv1d_transpose, conv2d_transpose or conv3d_transpose, whichever fits the rank."""
    function, usual = _for_rank(
        input, conv1d_transpose, conv_ops.conv2d_transpose, conv3d_transpose
    )
    geometry = output_shape, strides, padding, data_format or usual
    return function(input, filters, *geometry, dilations=dilations, name=name)
