"""The contents of JPEG, PNG, GIF and BMP files."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import Tensor, as_dtype, control_dependencies, name_scope, raw
from suiro._src.image.color import convert_image_dtype
from suiro._src.ops.cond_ops import cond
from suiro._src.ops.debug_ops import Assert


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
    contents: Any,
    crop_window: Any,
    channels: int = 0,
    ratio: int = 1,
    fancy_upscaling: bool = True,
    try_recover_truncated: bool = False,
    acceptable_fraction: float = 1,
    dct_method: str = "",
    name: str | None = None,
) -> Tensor:
    """Decodes only the window [y, x, height, width]. Its edges may differ from `decode_jpeg`'s."""
    return raw.DecodeAndCropJpeg(**locals())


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


def decode_bmp(contents: Any, channels: int = 0, name: str | None = None) -> Tensor:
    """A uint8 image. With `channels` 0, it has those of the file."""
    return raw.DecodeBmp(**locals())


def decode_gif(contents: Any, name: str | None = None) -> Tensor:
    """The frames, as uint8 of shape [frames, height, width, 3]."""
    return raw.DecodeGif(**locals())


def decode_image(
    contents: Any,
    channels: int | None = None,
    dtype: Any = "uint8",
    name: str | None = None,
    expand_animations: bool = True,
) -> Tensor:
    """The image in a file of any format, with its levels converted to `dtype`.

    A GIF file gives all its frames, and so one more axis, unless `expand_animations` is false.
    """
    if channels not in (None, 0, 1, 3, 4):
        raise ValueError(f"channels must be 0, 1, 3 or 4, not {channels!r}")

    def starts_with(signature: bytes) -> Tensor:
        return raw.Equal(raw.Substr(contents, 0, len(signature)), signature)

    def animation() -> Tensor:
        check = Assert(channels in (None, 0, 3), [f"a GIF image has 3 channels, not {channels}"])
        with control_dependencies([check]):
            frames = decode_gif(contents)
        return convert_image_dtype(frames if expand_animations else frames[0], dtype)

    def still(depth: str) -> Tensor:
        return convert_image_dtype(decode_png(contents, channels or 0, depth), dtype)

    def picture() -> Tensor:
        if as_dtype(dtype) == "uint8":
            return still("uint8")
        return cond(starts_with(b"\x89PNG"), lambda: still("uint16"), lambda: still("uint8"))

    with name_scope(name, "decode_image", [contents]):
        return cond(starts_with(b"GIF8"), animation, picture)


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
