"""Changes to one image, which is an array of rank 3. Angles are in degrees."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from suiro._src.keras.preprocessing.image.files import array_to_img, img_to_array


def apply_affine_transform(
    x: Any,
    theta: float = 0,
    tx: float = 0,
    ty: float = 0,
    shear: float = 0,
    zx: float = 1,
    zy: float = 1,
    row_axis: int = 0,
    col_axis: int = 1,
    channel_axis: int = 2,
    fill_mode: str = "nearest",
    cval: float = 0.0,
    order: int = 1,
) -> Any:
    """`x` rotated, shifted, sheared and zoomed about its centre. `tx` and `zx` are for rows."""
    if (theta, tx, ty, shear, zx, zy) == (0, 0, 0, 0, 1, 1):
        return x
    from scipy.ndimage import affine_transform

    turn, lean = math.radians(theta), math.radians(shear)
    rotation = np.array([[math.cos(turn), -math.sin(turn)], [math.sin(turn), math.cos(turn)]])
    matrix = rotation @ [[zx, -math.sin(lean) * zy], [0, math.cos(lean) * zy]]
    centre = np.array([x.shape[row_axis], x.shape[col_axis]]) / 2 + 0.5
    offset = centre + rotation @ [tx, ty] - matrix @ centre
    planes = np.moveaxis(x, channel_axis, 0)
    moved = [
        affine_transform(p, matrix, offset, order=order, mode=fill_mode, cval=cval) for p in planes
    ]
    return np.stack(moved, channel_axis)


def _moved(x: Any, channel_axis: int, fill_mode: str, cval: float, order: int, **how: Any) -> Any:
    # As in Keras, the centre comes from the first two axes, wherever the channels are.
    return apply_affine_transform(
        x, **how, channel_axis=channel_axis, fill_mode=fill_mode, cval=cval, order=order
    )


def _bounds(given: Any, what: str) -> Any:
    if len(given) != 2:
        raise ValueError(f"`{what}` should be a tuple or list of two floats, not {given!r}")
    return given


def random_rotation(
    x: Any,
    rg: float,
    row_axis: int = 1,
    col_axis: int = 2,
    channel_axis: int = 0,
    fill_mode: str = "nearest",
    cval: float = 0.0,
    interpolation_order: int = 1,
) -> Any:
    """`x` rotated by up to `rg` either way."""
    theta = np.random.uniform(-rg, rg)
    return _moved(x, channel_axis, fill_mode, cval, interpolation_order, theta=theta)


def random_shift(
    x: Any,
    wrg: float,
    hrg: float,
    row_axis: int = 1,
    col_axis: int = 2,
    channel_axis: int = 0,
    fill_mode: str = "nearest",
    cval: float = 0.0,
    interpolation_order: int = 1,
) -> Any:
    """`x` shifted by up to these fractions of its width and height."""
    tx = np.random.uniform(-hrg, hrg) * x.shape[row_axis]
    ty = np.random.uniform(-wrg, wrg) * x.shape[col_axis]
    return _moved(x, channel_axis, fill_mode, cval, interpolation_order, tx=tx, ty=ty)


def random_shear(
    x: Any,
    intensity: float,
    row_axis: int = 1,
    col_axis: int = 2,
    channel_axis: int = 0,
    fill_mode: str = "nearest",
    cval: float = 0.0,
    interpolation_order: int = 1,
) -> Any:
    """`x` sheared by up to `intensity` either way."""
    shear = np.random.uniform(-intensity, intensity)
    return _moved(x, channel_axis, fill_mode, cval, interpolation_order, shear=shear)


def random_zoom_factors(zoom_range: Any) -> Any:
    """One for rows and one for columns."""
    low, high = _bounds(zoom_range, "zoom_range")
    return (1, 1) if low == high == 1 else np.random.uniform(low, high, 2)


def random_zoom(
    x: Any,
    zoom_range: Any,
    row_axis: int = 1,
    col_axis: int = 2,
    channel_axis: int = 0,
    fill_mode: str = "nearest",
    cval: float = 0.0,
    interpolation_order: int = 1,
) -> Any:
    """`x` zoomed along each axis by a factor in this range."""
    zx, zy = random_zoom_factors(zoom_range)
    return _moved(x, channel_axis, fill_mode, cval, interpolation_order, zx=zx, zy=zy)


def apply_channel_shift(x: Any, intensity: float, channel_axis: int = 0) -> Any:
    """`x + intensity`, limited to the range that `x` had."""
    return np.clip(x + float(intensity), x.min(), x.max())


def random_channel_shift(x: Any, intensity_range: float, channel_axis: int = 0) -> Any:
    """`apply_channel_shift` by up to this much either way."""
    return apply_channel_shift(x, np.random.uniform(-intensity_range, intensity_range))


def apply_brightness_shift(x: Any, brightness: float) -> Any:
    """An image with its channels last, scaled to 0 to 255 and then by `brightness`."""
    from PIL import ImageEnhance

    image = ImageEnhance.Brightness(array_to_img(x, "channels_last")).enhance(brightness)
    return img_to_array(image, "channels_last")


def random_brightness(x: Any, brightness_range: Any) -> Any:
    """`apply_brightness_shift` by a factor in this range."""
    return apply_brightness_shift(
        x, np.random.uniform(*_bounds(brightness_range, "brightness_range"))
    )
