"""Moving blocks of an image's pixels into its batch or its channels, and back."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import Tensor, raw
from suiro._src.ops.arguments import either


def space_to_batch_nd(
    input: Any, block_shape: Any, paddings: Any, name: str | None = None
) -> Tensor:
    """Pads the axes after the first, and makes each place in a block an image of its own."""
    return raw.SpaceToBatchND(input, block_shape, paddings, name=name)


def batch_to_space_nd(input: Any, block_shape: Any, crops: Any, name: str | None = None) -> Tensor:
    """The reverse of space_to_batch_nd."""
    return raw.BatchToSpaceND(input, block_shape, crops, name=name)


def space_to_batch(
    input: Any,
    paddings: Any,
    block_size: Any = None,
    name: str | None = None,
    block_shape: Any = None,
) -> Tensor:
    """space_to_batch_nd with a square block."""
    return space_to_batch_nd(
        input, [either(block_size=block_size, block_shape=block_shape)] * 2, paddings, name
    )


def batch_to_space(
    input: Any, crops: Any, block_size: Any = None, name: str | None = None, block_shape: Any = None
) -> Tensor:
    """batch_to_space_nd with a square block."""
    return batch_to_space_nd(
        input, [either(block_size=block_size, block_shape=block_shape)] * 2, crops, name
    )


def space_to_depth(
    input: Any, block_size: int, name: str | None = None, data_format: str = "NHWC"
) -> Tensor:
    """Makes each square block of pixels one pixel with all their channels."""
    return raw.SpaceToDepth(input, block_size=block_size, data_format=data_format, name=name)


def depth_to_space(
    input: Any, block_size: int, name: str | None = None, data_format: str = "NHWC"
) -> Tensor:
    """The reverse of space_to_depth."""
    return raw.DepthToSpace(input, block_size=block_size, data_format=data_format, name=name)


def extract_image_patches(
    images: Any,
    ksizes: Any = None,
    strides: Any = None,
    rates: Any = None,
    padding: str | None = None,
    name: str | None = None,
    sizes: Any = None,
) -> Tensor:
    """Gives each place of a sliding window the channels of all the pixels under it."""
    return raw.ExtractImagePatches(
        images,
        ksizes=either(ksizes=ksizes, sizes=sizes),
        strides=strides,
        rates=rates,
        padding=padding,
        name=name,
    )


def extract_patches(
    images: Any, sizes: Any, strides: Any, rates: Any, padding: str, name: str | None = None
) -> Tensor:
    """`extract_image_patches`, under its later name."""
    return extract_image_patches(images, sizes, strides, rates, padding, name)
