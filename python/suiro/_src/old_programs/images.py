"""The image functions that scipy.misc had until SciPy 1.2, on Pillow."""

from __future__ import annotations

from typing import Any

import numpy as np
from PIL import Image

_FILTERS = {"nearest": 0, "lanczos": 1, "bilinear": 2, "bicubic": 3, "cubic": 3}


def bytescale(data: Any, cmin: Any = None, cmax: Any = None, high: int = 255, low: int = 0) -> Any:
    """Stretches the range of `data` over the bytes from `low` to `high`, unless it is bytes."""
    if data.dtype == np.uint8:
        return data
    cmin = data.min() if cmin is None else cmin
    cmax = data.max() if cmax is None else cmax
    if not 0 <= low <= high <= 255 or cmax < cmin:
        raise ValueError(f"cannot scale from [{cmin}, {cmax}] to the bytes in [{low}, {high}]")
    scaled = (data - float(cmin)) * ((high - low) / (float(cmax) - float(cmin) or 1)) + low
    return (scaled.clip(low, high) + 0.5).astype(np.uint8)


def toimage(
    arr: Any,
    high: int = 255,
    low: int = 0,
    cmin: Any = None,
    cmax: Any = None,
    *,
    mode: str | None = None,
    channel_axis: int | None = None,
) -> Any:
    """An image from a matrix, or from an array with an axis of three or four channels."""
    data = np.asarray(arr)
    if data.ndim == 2 and mode == "F":
        return Image.fromarray(data.astype(np.float32))
    if data.ndim != 2:
        if data.ndim != 3 or not {3, 4} & set(data.shape):
            raise ValueError(f"an array of shape {data.shape} is no image")
        found = data.shape.index(3 if 3 in data.shape else 4)
        data = np.moveaxis(data, found if channel_axis is None else channel_axis, -1)
    image = Image.fromarray(bytescale(data, cmin, cmax, high, low))
    if mode is not None and Image.getmodebands(mode) == len(image.getbands()) > 1:
        return Image.frombytes(mode, image.size, image.tobytes())
    return image if mode is None else image.convert(mode)


def fromimage(im: Any, flatten: bool = False, mode: str | None = None) -> Any:
    """The pixels of an image. `flatten` gives them as real shades of grey."""
    if mode is None and im.mode == "P":
        mode = "RGBA" if "transparency" in im.info else "RGB"
    im = im.convert(mode) if mode else im
    return np.array(im.convert("F") if flatten else im.convert("L") if im.mode == "1" else im)


def imread(name: Any, flatten: bool = False, mode: str | None = None) -> Any:
    with Image.open(name) as image:
        return fromimage(image, flatten, mode)


def imsave(name: Any, arr: Any, format: str | None = None) -> None:
    toimage(arr, channel_axis=2).save(name, format)


def imresize(arr: Any, size: Any, interp: str = "bilinear", mode: str | None = None) -> Any:
    """Resizes to a percentage given as an int, a fraction given as a float, or (height, width)."""
    image = toimage(arr, mode=mode)
    if np.ndim(size) == 0:
        factor = size / 100 if isinstance(size, (int, np.integer)) else size
        size = image.height * factor, image.width * factor
    return fromimage(image.resize((int(size[1]), int(size[0])), _FILTERS[interp]))


def imrotate(arr: Any, angle: float, interp: str = "bilinear") -> Any:
    return fromimage(toimage(arr).rotate(angle, _FILTERS[interp]))
