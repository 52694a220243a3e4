"""The contents of JPEG and PNG files."""

from __future__ import annotations

from typing import Any

import suiro as tf
from suiro._flow.branches import cond
from suiro._framework import Tensor, as_dtype, name_scope, raw
from suiro._image.color import convert_image_dtype

__all__ = [
    "decode_and_crop_jpeg",
    "decode_image",
    "decode_jpeg",
    "decode_png",
    "encode_jpeg",
    "encode_png",
    "extract_jpeg_shape",
    "is_jpeg",
]


def decode_jpeg(
    contents: Any,
    channels: int = 0,
    ratio: int = 1,
    fancy_upscaling: bool = True,
    try_recover_truncated: bool = False,
    acceptable_fraction: float = 1,
    dct_method: str = "",
    name: str | None = None,
) -> Tensor:
    """A uint8 image, `ratio` times smaller. With `channels` 0, it has those of the file."""
    return raw.DecodeJpeg(**locals())


def decode_and_crop_jpeg(
    contents: Any, crop_window: Any, *args: Any, name: str | None = None, **kwargs: Any
) -> Tensor:
    """The window [y, x, height, width] of what `decode_jpeg` gives for the other arguments."""
    with name_scope(name, "DecodeAndCropJpeg", [contents, crop_window]) as scope:
        given = tf.convert_to_tensor(crop_window, tf.int32)
        has_area = tf.Assert(tf.reduce_all(given[2:] > 0), ["crop_window is empty:", given])
        with tf.control_dependencies([has_area]):
            y, x, height, width = tf.unstack(given, 4)
        image = decode_jpeg(contents, *args, **kwargs)
        window = tf.slice(image, [y, x, 0], [height, width, -1], scope)
        window.set_shape([None, None, image.shape[2]])
        return window


def extract_jpeg_shape(
    contents: Any, output_type: Any = "int32", name: str | None = None
) -> Tensor:
    """The height, width and channels, read from the header alone."""
    return raw.ExtractJpegShape(**locals())


def is_jpeg(contents: Any, name: str | None = None) -> Tensor:
    """Whether the contents start as those of a JPEG file do."""
    with name_scope(name, "is_jpeg", [contents]):
        return raw.Equal(raw.Substr(contents, 0, 3), b"\xff\xd8\xff", name=name)


def decode_png(
    contents: Any, channels: int = 0, dtype: Any = "uint8", name: str | None = None
) -> Tensor:
    """A uint8 or uint16 image. With `channels` 0, it has those of the file."""
    return raw.DecodePng(**locals())


def decode_image(
    contents: Any,
    channels: int | None = None,
    dtype: Any = "uint8",
    name: str | None = None,
    expand_animations: bool = True,
) -> Tensor:
    """The image in a JPEG or PNG file, with its levels converted to `dtype`."""
    with name_scope(name, "decode_image", [contents]):
        if as_dtype(dtype) == "uint8":
            return decode_png(contents, channels or 0)
        return cond(
            raw.Equal(raw.Substr(contents, 0, 4), b"\x89PNG"),
            lambda: convert_image_dtype(decode_png(contents, channels or 0, "uint16"), dtype),
            lambda: convert_image_dtype(decode_jpeg(contents, channels or 0), dtype),
        )


def encode_jpeg(
    image: Any,
    format: str = "",
    quality: int = 95,
    progressive: bool = False,
    optimize_size: bool = False,
    chroma_downsampling: bool = True,
    density_unit: str = "in",
    x_density: int = 300,
    y_density: int = 300,
    xmp_metadata: str = "",
    name: str | None = None,
) -> Tensor:
    """The contents of a JPEG file that holds a uint8 image of one or three channels."""
    return raw.EncodeJpeg(**locals())


def encode_png(image: Any, compression: int = -1, name: str | None = None) -> Tensor:
    """The contents of a PNG file that holds a uint8 or uint16 image of one to four channels."""
    return raw.EncodePng(**locals())
