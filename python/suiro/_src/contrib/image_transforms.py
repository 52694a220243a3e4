"""Projective transforms of images. Each maps a pixel of the result to where it is read from."""

from __future__ import annotations

from functools import reduce
from typing import Any

import suiro as tf

__all__ = [
    "angles_to_projective_transforms",
    "compose_transforms",
    "dense_image_warp",
    "rotate",
    "transform",
    "translate",
    "translations_to_projective_transforms",
]


def _as_batch(images: Any) -> tuple[Any, Any]:
    """Images of rank 2 to 4 as a batch, and the index that undoes that."""
    images = tf.convert_to_tensor(images, name="images")
    if images.shape.ndims not in (2, 3, 4):
        raise TypeError(f"images must have rank 2, 3 or 4, not shape {images.shape}")
    if images.shape.ndims == 2:
        return images[None, :, :, None], (0, ..., 0)
    return (images[None], 0) if images.shape.ndims == 3 else (images, ...)


def _matrices(transforms: Any) -> Any:
    rows = tf.reshape(tf.convert_to_tensor(transforms, tf.float32), [-1, 8])
    return tf.reshape(tf.pad(rows, [[0, 0], [0, 1]], constant_values=1), [-1, 3, 3])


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
    with tf.name_scope(name, "transform"):
        batch, original = _as_batch(images)
        count, height, width, depth = tf.unstack(tf.shape(batch), 4)
        rows, columns = (
            (height, width)
            if output_shape is None
            else tf.unstack(tf.convert_to_tensor(output_shape, tf.int32), 2)
        )
        across, down = tf.to_float(tf.range(columns)), tf.to_float(tf.range(rows))[:, None]
        m = tf.stop_gradient(_matrices(transforms))[..., None, None]
        x, y, scale = (m[:, i, 0] * across + m[:, i, 1] * down + m[:, i, 2] for i in range(3))
        x, y = x / scale, y / scale
        pixels = tf.reshape(batch, [-1, depth])

        def read(y: Any, x: Any) -> Any:
            """Zeros outside the image."""
            is_inside = (y >= 0) & (y < tf.to_float(height)) & (x >= 0) & (x < tf.to_float(width))
            y, x = (tf.to_int32(tf.where_v2(is_inside, each, 0.0)) for each in (y, x))
            found = tf.gather(pixels, (tf.range(count)[:, None, None] * height + y) * width + x)
            return tf.where_v2(is_inside[..., None], found, tf.zeros([], found.dtype))

        if interpolation.upper() == "NEAREST":
            result = read(*(tf.sign(each) * tf.floor(tf.abs(each) + 0.5) for each in (y, x)))
        else:
            real = tf.float64 if pixels.dtype == tf.float64 else tf.float32
            corners = [(tf.floor(y) + i, tf.floor(x) + j) for i in (0, 1) for j in (0, 1)]
            shares = [tf.multiply(1 - tf.abs(y - i), 1 - tf.abs(x - j)) for i, j in corners]
            terms = [
                tf.cast(read(*at), real) * tf.cast(s[..., None], real)
                for at, s in zip(corners, shares)
            ]
            result = tf.cast(tf.add_n(terms), pixels.dtype)
        result.set_shape(
            batch.shape if output_shape is None else [batch.shape[0], None, None, batch.shape[3]]
        )
        return result[original]


def angles_to_projective_transforms(
    angles: Any, image_height: Any, image_width: Any, name: str | None = None
) -> Any:
    """The transforms that turn images anticlockwise about their centres, by radians."""
    with tf.name_scope(name, "angles_to_projective_transforms"):
        angles = tf.reshape(tf.convert_to_tensor(angles, tf.float32), [-1])
        cos, sin, zero = tf.cos(angles), tf.sin(angles), tf.zeros_like(angles)
        right, bottom = tf.to_float(image_width) - 1, tf.to_float(image_height) - 1
        x = (right - (cos * right - sin * bottom)) / 2
        y = (bottom - (sin * right + cos * bottom)) / 2
        return tf.stack([cos, -sin, x, sin, cos, y, zero, zero], 1)


def translations_to_projective_transforms(translations: Any, name: str | None = None) -> Any:
    """The transforms that move images by [right, down]."""
    with tf.name_scope(name, "translations_to_projective_transforms"):
        moves = tf.reshape(tf.convert_to_tensor(translations, tf.float32), [-1, 2])
        one, zero = tf.ones_like(moves[:, 0]), tf.zeros_like(moves[:, 0])
        return tf.stack([one, zero, -moves[:, 0], zero, one, -moves[:, 1], zero, zero], 1)


def compose_transforms(*transforms: Any) -> Any:
    """The transforms that apply those given, from first to last."""
    product = reduce(tf.matmul, map(_matrices, transforms))
    return tf.reshape(product / product[:, 2:, 2:], [-1, 9])[:, :8]


def rotate(
    images: Any, angles: Any, interpolation: str = "NEAREST", name: str | None = None
) -> Any:
    """Images turned anticlockwise by radians, with zeros in the corners."""
    with tf.name_scope(name, "rotate"):
        shape = tf.shape(_as_batch(images)[0])
        turns = angles_to_projective_transforms(angles, shape[1], shape[2])
        return transform(images, turns, interpolation)


def translate(
    images: Any, translations: Any, interpolation: str = "NEAREST", name: str | None = None
) -> Any:
    """Images moved by [right, down], with zeros behind."""
    with tf.name_scope(name, "translate"):
        return transform(images, translations_to_projective_transforms(translations), interpolation)


def dense_image_warp(image: Any, flow: Any, name: str = "dense_image_warp") -> Any:
    """Moves each pixel by its [down, right] in `flow`, bilinearly. The edges extend outwards."""
    with tf.name_scope(name, values=[image, flow]):
        image, flow = tf.convert_to_tensor(image), tf.convert_to_tensor(flow)
        count, height, width, depth = tf.unstack(tf.shape(image), 4)

        def source(axis: int, places: Any, size: Any) -> tuple[Any, Any]:
            """The pixel before each point along an axis, and the way from it to the next."""
            points = tf.cast(places, flow.dtype) - flow[..., axis]
            before = tf.clip_by_value(tf.floor(points), 0, tf.cast(size - 2, flow.dtype))
            way = tf.clip_by_value(tf.cast(points - before, image.dtype), 0, 1)
            return tf.to_int32(before), way[..., None]

        y, down = source(0, tf.range(height)[:, None], height)
        x, across = source(1, tf.range(width), width)
        pixels = tf.reshape(image, [-1, depth])
        corner = (tf.range(count)[:, None, None] * height + y) * width + x
        top, bottom = (
            tf.gather(pixels, left) * (1 - across) + tf.gather(pixels, left + 1) * across
            for left in (corner, corner + width)
        )
        result = top + down * (bottom - top)
        result.set_shape(image.shape)
        return result
