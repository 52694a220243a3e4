"""Projective transforms of images. Each maps a pixel of the result to where it is read from."""

from __future__ import annotations

from functools import reduce
from typing import Any

from suiro._src.framework import convert_to_tensor, dtypes, name_scope, raw
from suiro._src.ops import (
    array_ops,
    cast_ops,
    clip_ops,
    indexing_ops,
    matmul_ops,
    range_ops,
    unary_ops,
)


def _as_batch(images: Any) -> tuple[Any, Any]:
    """Images of rank 2 to 4 as a batch, and the index that undoes that."""
    images = convert_to_tensor(images, name="images")
    if images.shape.ndims not in (2, 3, 4):
        raise TypeError(f"images must have rank 2, 3 or 4, not shape {images.shape}")
    if images.shape.ndims == 2:
        return images[None, :, :, None], (0, ..., 0)
    return (images[None], 0) if images.shape.ndims == 3 else (images, ...)


def _matrices(transforms: Any) -> Any:
    rows = array_ops.reshape(convert_to_tensor(transforms, dtypes.float32), [-1, 8])
    return array_ops.reshape(array_ops.pad(rows, [[0, 0], [0, 1]], constant_values=1), [-1, 3, 3])


def transform(
    images: Any,
    transforms: Any,
    interpolation: str = "NEAREST",
    output_shape: Any = None,
    name: str | None = None,
) -> Any:
    """Applies one transform, or one for each image: a 3×3 matrix, less its last element of 1."""
    if interpolation.upper() not in ("NEAREST", "BILINEAR"):
        raise ValueError(f"interpolation must be NEAREST or BILINEAR, not {interpolation!r}")
    with name_scope(name, "transform"):
        batch, original = _as_batch(images)
        size = array_ops.shape(batch)[1:3] if output_shape is None else output_shape
        rows = array_ops.reshape(convert_to_tensor(transforms, dtypes.float32), [-1, 8])
        result = raw.ImageProjectiveTransformV2(
            batch, rows, size, interpolation=interpolation.upper()
        )
        if output_shape is None:
            result.set_shape(batch.shape)
        return result[original]


def angles_to_projective_transforms(
    angles: Any, image_height: Any, image_width: Any, name: str | None = None
) -> Any:
    """The transforms that turn images anticlockwise about their centres, by radians."""
    with name_scope(name, "angles_to_projective_transforms"):
        angles = array_ops.reshape(convert_to_tensor(angles, dtypes.float32), [-1])
        cos, sin, zero = unary_ops.cos(angles), unary_ops.sin(angles), array_ops.zeros_like(angles)
        right, bottom = cast_ops.to_float(image_width) - 1, cast_ops.to_float(image_height) - 1
        x = (right - (cos * right - sin * bottom)) / 2
        y = (bottom - (sin * right + cos * bottom)) / 2
        return array_ops.stack([cos, -sin, x, sin, cos, y, zero, zero], 1)


def translations_to_projective_transforms(translations: Any, name: str | None = None) -> Any:
    """The transforms that move images by [right, down]."""
    with name_scope(name, "translations_to_projective_transforms"):
        moves = array_ops.reshape(convert_to_tensor(translations, dtypes.float32), [-1, 2])
        one, zero = array_ops.ones_like(moves[:, 0]), array_ops.zeros_like(moves[:, 0])
        return array_ops.stack([one, zero, -moves[:, 0], zero, one, -moves[:, 1], zero, zero], 1)


def compose_transforms(*transforms: Any) -> Any:
    """The transforms that apply those given, from first to last."""
    product = reduce(matmul_ops.matmul, map(_matrices, transforms))
    return array_ops.reshape(product / product[:, 2:, 2:], [-1, 9])[:, :8]


def rotate(
    images: Any, angles: Any, interpolation: str = "NEAREST", name: str | None = None
) -> Any:
    """Images turned anticlockwise by radians, with zeros in the corners."""
    with name_scope(name, "rotate"):
        shape = array_ops.shape(_as_batch(images)[0])
        turns = angles_to_projective_transforms(angles, shape[1], shape[2])
        return transform(images, turns, interpolation)


def translate(
    images: Any, translations: Any, interpolation: str = "NEAREST", name: str | None = None
) -> Any:
    """Images moved by [right, down], with zeros behind."""
    with name_scope(name, "translate"):
        return transform(images, translations_to_projective_transforms(translations), interpolation)


def dense_image_warp(image: Any, flow: Any, name: str = "dense_image_warp") -> Any:
    """Moves each pixel by its [down, right] in `flow`, bilinearly. The edges extend outwards."""
    with name_scope(name, values=[image, flow]):
        image, flow = convert_to_tensor(image), convert_to_tensor(flow)
        count, height, width, depth = array_ops.unstack(array_ops.shape(image), 4)

        def source(axis: int, places: Any, size: Any) -> tuple[Any, Any]:
            """The pixel before each point along an axis, and the way from it to the next."""
            points = cast_ops.cast(places, flow.dtype) - flow[..., axis]
            before = clip_ops.clip_by_value(
                unary_ops.floor(points), 0, cast_ops.cast(size - 2, flow.dtype)
            )
            way = clip_ops.clip_by_value(cast_ops.cast(points - before, image.dtype), 0, 1)
            return cast_ops.to_int32(before), way[..., None]

        y, down = source(0, range_ops.range(height)[:, None], height)
        x, across = source(1, range_ops.range(width), width)
        pixels = array_ops.reshape(image, [-1, depth])
        corner = (range_ops.range(count)[:, None, None] * height + y) * width + x
        top, bottom = (
            indexing_ops.gather(pixels, left) * (1 - across)
            + indexing_ops.gather(pixels, left + 1) * across
            for left in (corner, corner + width)
        )
        result = top + down * (bottom - top)
        result.set_shape(image.shape)
        return result
