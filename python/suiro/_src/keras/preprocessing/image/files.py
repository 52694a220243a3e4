"""Between files, Pillow's images and arrays."""

from __future__ import annotations

from typing import Any

import numpy as np

from suiro._src.keras.backend.config import floatx, normalize_data_format

CHANNELS = {"grayscale": 1, "rgb": 3, "rgba": 4}
_INTERPOLATIONS = "nearest", "bilinear", "bicubic", "hamming", "box", "lanczos"


def load_img(
    path: Any,
    grayscale: bool = False,
    color_mode: str = "rgb",
    target_size: Any = None,
    interpolation: str = "nearest",
) -> Any:
    """The image in a file, resized to `target_size`, which is (height, width)."""
    from PIL import Image

    color_mode = "grayscale" if grayscale else color_mode
    if color_mode not in CHANNELS:
        raise ValueError(f"color_mode must be one of {list(CHANNELS)}, not {color_mode!r}")
    modes = ("L", "I;16", "I") if color_mode == "grayscale" else (color_mode.upper(),)
    with Image.open(path) as opened:
        opened.load()
    image = opened if opened.mode in modes else opened.convert(modes[0])
    if target_size is None or image.size == (target_size[1], target_size[0]):
        return image
    if interpolation not in _INTERPOLATIONS:
        raise ValueError(
            f"Invalid interpolation method {interpolation}; use one of {_INTERPOLATIONS}"
        )
    return image.resize((target_size[1], target_size[0]), Image.Resampling[interpolation.upper()])


def img_to_array(img: Any, data_format: Any = None, dtype: Any = None) -> np.ndarray:
    """An image as an array of rank 3."""
    pixels = np.asarray(img, dtype or floatx())
    if pixels.ndim not in (2, 3):
        raise ValueError(f"Unsupported image shape: {pixels.shape}")
    pixels = np.atleast_3d(pixels)
    return (
        pixels
        if normalize_data_format(data_format) == "channels_last"
        else pixels.transpose(2, 0, 1)
    )


def array_to_img(x: Any, data_format: Any = None, scale: bool = True, dtype: Any = None) -> Any:
    """An array of rank 3 as an image. With `scale`, its range becomes 0 to 255."""
    from PIL import Image

    pixels = np.asarray(x, dtype or floatx())
    if pixels.ndim != 3:
        raise ValueError(f"Expected image array to have rank 3, but it has shape {pixels.shape}")
    if normalize_data_format(data_format) == "channels_first":
        pixels = pixels.transpose(1, 2, 0)
    if pixels.shape[2] not in CHANNELS.values():
        raise ValueError(f"Unsupported channel number: {pixels.shape[2]}")
    if scale:
        pixels = pixels - pixels.min()
        pixels = pixels / (pixels.max() or 1) * 255
    if pixels.shape[2] > 1:
        return Image.fromarray(pixels.astype(np.uint8))
    return Image.fromarray(pixels[..., 0].astype(np.int32 if pixels.max() > 255 else np.uint8))


def save_img(
    path: Any,
    x: Any,
    data_format: Any = None,
    file_format: str | None = None,
    scale: bool = True,
    **kwargs: Any,
) -> None:
    """Writes an array as an image file. `kwargs` are for Pillow's `save`."""
    image = array_to_img(x, data_format, scale)
    if file_format in ("jpg", "jpeg"):
        image, file_format = image.convert("RGB") if image.mode == "RGBA" else image, "jpeg"
    image.save(path, file_format, **kwargs)
