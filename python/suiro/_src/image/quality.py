"""Edges of images, and how alike two images look."""

from __future__ import annotations

from typing import Any

import numpy as np

from suiro._src.framework import Tensor, convert_to_tensor, dtypes, name_scope
from suiro._src.image.color import convert_image_dtype
from suiro._src.ops import (
    array_ops,
    basic_ops,
    cast_ops,
    conv_ops,
    nn_ops,
    reduction_ops,
    unary_ops,
)

_SCALE_WEIGHTS = (0.0448, 0.2856, 0.3001, 0.2363, 0.1333)


def image_gradients(image: Any) -> tuple[Tensor, Tensor]:
    """The differences to the next row and to the next column of a batch, zero at the far edges."""
    image = convert_to_tensor(image)
    image.shape.assert_has_rank(4)
    down, across = image[:, 1:] - image[:, :-1], image[:, :, 1:] - image[:, :, :-1]
    return (
        array_ops.pad(down, [[0, 0], [0, 1], [0, 0], [0, 0]]),
        array_ops.pad(across, [[0, 0], [0, 0], [0, 1], [0, 0]]),
    )


def _filtered(images: Tensor, filters: Any) -> Tensor:
    """Applies each of the [height, width, count] `filters` to each channel."""
    kernel = basic_ops.constant(filters[:, :, None], images.dtype.base_dtype)
    kernel = array_ops.tile(kernel, [1, 1, array_ops.shape(images)[3], 1])
    return conv_ops.depthwise_conv2d(images, kernel, [1, 1, 1, 1], "VALID")


def sobel_edges(image: Any) -> Tensor:
    """The vertical and horizontal Sobel responses of a batch, along a new last axis."""
    image = convert_to_tensor(image)
    vertical = np.outer([-1, 0, 1], [1, 2, 1])
    padded = array_ops.pad(image, [[0, 0], [1, 1], [1, 1], [0, 0]], "REFLECT")
    edges = _filtered(padded, np.stack([vertical, vertical.T], -1))
    return array_ops.reshape(edges, array_ops.concat([array_ops.shape(image), [2]], 0))


def _batches(first: Any, second: Any, max_val: Any) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Both as float batches, the range of their values, and the shape of a result."""
    first = convert_to_tensor(first)
    second = convert_to_tensor(second, preferred_dtype=first.dtype)
    first.shape.with_rank_at_least(3)[-3:].assert_is_compatible_with(second.shape[-3:])
    x, y, top = (
        convert_image_dtype(each, dtypes.float32)
        for each in (first, second, cast_ops.cast(max_val, first.dtype))
    )
    x, y = x + array_ops.zeros_like(y), y + array_ops.zeros_like(x)
    shape = array_ops.shape(x)
    x, y = (array_ops.reshape(each, [-1, shape[-3], shape[-2], shape[-1]]) for each in (x, y))
    return x, y, top, shape[:-3]


def _similarities(
    x: Tensor, y: Tensor, top: Any, size: int, sigma: float, k1: float, k2: float
) -> tuple[Tensor, Tensor]:
    """Each channel's SSIM, and the same without its term for brightness."""
    bell = np.exp(-0.5 * ((np.arange(size) - (size - 1) / 2) / sigma) ** 2)
    bell /= bell.sum()

    def blurred(images: Tensor) -> Tensor:
        return _filtered(_filtered(images, bell[:, None, None]), bell[None, :, None])

    mean_x, mean_y = blurred(x), blurred(y)
    cross, power = 2 * mean_x * mean_y, unary_ops.square(mean_x) + unary_ops.square(mean_y)
    c1, c2 = unary_ops.square(k1 * top), unary_ops.square(k2 * top)
    structure = (2 * blurred(x * y) - cross + c2) / (blurred(x * x + y * y) - power + c2)
    whole = (cross + c1) / (power + c1) * structure
    return reduction_ops.reduce_mean(whole, [1, 2]), reduction_ops.reduce_mean(structure, [1, 2])


def ssim(
    img1: Any,
    img2: Any,
    max_val: Any,
    filter_size: int = 11,
    filter_sigma: float = 1.5,
    k1: float = 0.01,
    k2: float = 0.03,
) -> Tensor:
    """The structural similarity of Wang et al. (2004), averaged over the channels."""
    with name_scope(None, "SSIM", [img1, img2]):
        x, y, top, shape = _batches(img1, img2, max_val)
        each, _ = _similarities(x, y, top, filter_size, filter_sigma, k1, k2)
        return array_ops.reshape(reduction_ops.reduce_mean(each, 1), shape)


def _halved(images: Tensor) -> Tensor:
    return conv_ops.avg_pool(images, [1, 2, 2, 1], [1, 2, 2, 1], "SAME")


def ssim_multiscale(
    img1: Any,
    img2: Any,
    max_val: Any,
    power_factors: Any = _SCALE_WEIGHTS,
    filter_size: int = 11,
    filter_sigma: float = 1.5,
    k1: float = 0.01,
    k2: float = 0.03,
) -> Tensor:
    """The structural similarity at one scale for each factor, each half the size of the last."""
    with name_scope(None, "MS-SSIM", [img1, img2]):
        x, y, top, shape = _batches(img1, img2, max_val)
        product: Any = 1.0
        for scale, power in enumerate(power_factors, 1):
            if scale > 1:
                x, y = _halved(x), _halved(y)
            whole, structure = _similarities(x, y, top, filter_size, filter_sigma, k1, k2)
            product *= nn_ops.relu(whole if scale == len(power_factors) else structure) ** power
        return array_ops.reshape(reduction_ops.reduce_mean(product, 1), shape)
