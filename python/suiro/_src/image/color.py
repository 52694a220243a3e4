"""Changing the colours of images. Real levels are in [0, 1], and integers use their whole range."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from suiro._src.framework import (
    Tensor,
    as_dtype,
    convert_to_tensor,
    dtypes,
    is_tensor,
    name_scope,
    raw,
)
from suiro._src.ops import (
    array_ops,
    basic_ops,
    cast_ops,
    check_ops,
    math_ops,
    matmul_ops,
    nn_ops,
    random_ops,
    reduction_ops,
    unary_ops,
)


def convert_image_dtype(
    image: Any, dtype: Any, saturate: bool = False, name: str | None = None
) -> Tensor:
    """The same levels in another type. Without `saturate`, those out of range may wrap."""
    image, new = convert_to_tensor(image, name="image"), as_dtype(dtype)
    old = image.dtype.base_dtype
    if old == new:
        return basic_ops.identity(image, name)
    cast = cast_ops.saturate_cast if saturate and new.is_integer else cast_ops.cast
    with name_scope(name, "convert_image", [image]) as scope:
        if not old.is_integer:
            return cast(
                math_ops.multiply(image, new.max + 0.5) if new.is_integer else image, new, scope
            )
        if not new.is_integer:
            return math_ops.multiply(cast(image, new), 1 / old.max, scope)
        old_levels, new_levels = int(old.max) + 1, int(new.max) + 1
        if old_levels > new_levels:
            return cast(math_ops.div(image, old_levels // new_levels), new, scope)
        return math_ops.multiply(cast(image, new), new_levels // old_levels, scope)


def _adjust(
    image: Any,
    change: Callable[[Tensor], Tensor],
    name: str | None,
    usual: str,
    saturate: bool = True,
) -> Tensor:
    """Applies `change` to the image as reals, and restores its type."""
    with name_scope(name, usual, [image]):
        image = convert_to_tensor(image, name="image")
        dtype = image.dtype.base_dtype
        levels = (
            image
            if dtype in (dtypes.float16, dtypes.float32)
            else convert_image_dtype(image, dtypes.float32)
        )
        return convert_image_dtype(change(levels), dtype, saturate)


def adjust_brightness(image: Any, delta: Any) -> Tensor:
    """Adds `delta` to every level."""
    return _adjust(image, lambda x: x + cast_ops.cast(delta, x.dtype), None, "adjust_brightness")


def adjust_contrast(images: Any, contrast_factor: Any) -> Tensor:
    """Multiplies each level's distance from its channel's mean."""
    return _adjust(
        images, lambda x: raw.AdjustContrastv2(x, contrast_factor), None, "adjust_contrast"
    )


def adjust_gamma(image: Any, gamma: Any = 1, gain: Any = 1) -> Tensor:
    """`gain * image ** gamma`."""
    if not is_tensor(gamma) and gamma < 0:
        raise ValueError(f"gamma is {gamma}, but cannot be negative")
    if is_tensor(gamma):
        check = check_ops.assert_non_negative(gamma, message="gamma cannot be negative.")
        gamma = basic_ops.with_dependencies([check], gamma)
    return _adjust(image, lambda x: gain * x**gamma, None, "adjust_gamma")


def adjust_hue(image: Any, delta: Any, name: str | None = None) -> Tensor:
    """Turns each hue by the fraction `delta` of the circle."""
    return _adjust(image, lambda x: raw.AdjustHue(x, delta), name, "adjust_hue", False)


def adjust_saturation(image: Any, saturation_factor: Any, name: str | None = None) -> Tensor:
    """Multiplies each pixel's saturation."""
    return _adjust(
        image,
        lambda x: raw.AdjustSaturation(x, saturation_factor),
        name,
        "adjust_saturation",
        False,
    )


def _delta(most: float, limit: float, seed: int | None) -> Tensor:
    if not 0 <= most <= limit:
        raise ValueError(f"max_delta is {most}, but must be in [0, {limit}]")
    return random_ops.random_uniform([], -most, most, seed=seed)


def _factor(lower: float, upper: float, seed: int | None) -> Tensor:
    if not 0 <= lower < upper:
        raise ValueError(f"lower is {lower} and upper {upper}, but must obey 0 <= lower < upper")
    return random_ops.random_uniform([], lower, upper, seed=seed)


def random_brightness(image: Any, max_delta: float, seed: int | None = None) -> Tensor:
    """adjust_brightness by a uniform amount of at most `max_delta`."""
    return adjust_brightness(image, _delta(max_delta, float("inf"), seed))


def random_hue(image: Any, max_delta: float, seed: int | None = None) -> Tensor:
    """adjust_hue by a uniform amount of at most `max_delta`."""
    return adjust_hue(image, _delta(max_delta, 0.5, seed))


def random_contrast(image: Any, lower: float, upper: float, seed: int | None = None) -> Tensor:
    """adjust_contrast by a uniform factor between the bounds."""
    return adjust_contrast(image, _factor(lower, upper, seed))


def random_saturation(image: Any, lower: float, upper: float, seed: int | None = None) -> Tensor:
    """adjust_saturation by a uniform factor between the bounds."""
    return adjust_saturation(image, _factor(lower, upper, seed))


def rgb_to_hsv(images: Any, name: str | None = None) -> Tensor:
    """Each pixel's hue, saturation and value."""
    return raw.RGBToHSV(images, name=name)


def hsv_to_rgb(images: Any, name: str | None = None) -> Tensor:
    """The reverse of rgb_to_hsv."""
    return raw.HSVToRGB(images, name=name)


def rgb_to_grayscale(images: Any, name: str | None = None) -> Tensor:
    """Each pixel's luma, as its only channel."""

    def luma(levels: Tensor) -> Tensor:
        return reduction_ops.reduce_sum(levels * [0.2989, 0.587, 0.114], -1, keepdims=True)

    images = convert_to_tensor(images, name="images")
    images.shape[-1:].assert_is_compatible_with([3])
    return _adjust(images, luma, name, "rgb_to_grayscale", False)


def grayscale_to_rgb(images: Any, name: str | None = None) -> Tensor:
    """Repeats the only channel three times."""
    with name_scope(name, "grayscale_to_rgb", [images]) as scope:
        images = convert_to_tensor(images, name="images")
        channels = images.shape.with_rank_at_least(2)[-1].value
        if channels not in (None, 1):
            raise ValueError(f"a grey image has one channel, but the shape is {images.shape}")
        if channels is None:
            images = array_ops.squeeze(images, [-1])[..., None]
        return array_ops.concat([images] * 3, -1, scope)


def per_image_standardization(image: Any) -> Tensor:
    """Gives each image the mean 0 and, unless it is nearly even, the variance 1."""
    with name_scope(None, "per_image_standardization", [image]) as scope:
        image = convert_to_tensor(image)
        levels = cast_ops.cast(image, dtypes.float32)
        mean, variance = nn_ops.moments(levels, [-3, -2, -1], keep_dims=True)
        count = cast_ops.cast(
            reduction_ops.reduce_prod(array_ops.shape(levels)[-3:]), dtypes.float32
        )
        result = math_ops.div(
            levels - mean, math_ops.maximum(unary_ops.sqrt(variance), unary_ops.rsqrt(count)), scope
        )
        return cast_ops.cast(result, image.dtype) if image.dtype.is_floating else result


def total_variation(images: Any, name: str | None = None) -> Tensor:
    """For each image, the sum of the absolute differences between neighbouring pixels."""
    with name_scope(name, "total_variation", [images]):
        x = convert_to_tensor(images)
        down, across = x[..., 1:, :, :] - x[..., :-1, :, :], x[..., 1:, :] - x[..., :-1, :]
        return reduction_ops.reduce_sum(
            unary_ops.abs(down), [-3, -2, -1]
        ) + reduction_ops.reduce_sum(unary_ops.abs(across), [-3, -2, -1])


def psnr(a: Any, b: Any, max_val: Any, name: str | None = None) -> Tensor:
    """The peak signal-to-noise ratio between each pair of images, in decibels."""
    with name_scope(name, "PSNR", [a, b]):
        a = convert_to_tensor(a)
        a, b, peak = (
            convert_image_dtype(x, dtypes.float32) for x in (a, b, cast_ops.cast(max_val, a.dtype))
        )
        error = reduction_ops.reduce_mean(math_ops.squared_difference(a, b), [-3, -2, -1])
        return math_ops.divide(10 * unary_ops.log(peak * peak / error), unary_ops.log(10.0))


# Rows are the red, green and blue that go into brightness and two differences of colour.
_TO_YIQ = (
    (0.299, 0.59590059, 0.2115),
    (0.587, -0.27455667, -0.52273617),
    (0.114, -0.32134392, 0.31119955),
)
_TO_YUV = (
    (0.299, -0.14714119, 0.61497538),
    (0.587, -0.28886916, -0.51496512),
    (0.114, 0.43601035, -0.10001026),
)
# As in TensorFlow, these invert those only to about four digits.
_FROM_YIQ = (
    (1.0, 1.0, 1.0),
    (0.95598634, -0.27201283, -1.10674021),
    (0.6208248, -0.64720424, 1.70423049),
)
_FROM_YUV = (
    (1.0, 1.0, 1.0),
    (0.0, -0.394642334, 2.03206185),
    (1.13988303, -0.58062185, 0.0),
)


def _mixed(images: Any, matrix: Any) -> Tensor:
    images = convert_to_tensor(images, name="images")
    return matmul_ops.tensordot(images, basic_ops.constant(matrix, images.dtype.base_dtype), 1)


def rgb_to_yiq(images: Any) -> Tensor:
    """Floating-point images in NTSC's colour space."""
    return _mixed(images, _TO_YIQ)


def yiq_to_rgb(images: Any) -> Tensor:
    """The inverse of rgb_to_yiq."""
    return _mixed(images, _FROM_YIQ)


def rgb_to_yuv(images: Any) -> Tensor:
    """Floating-point images in PAL's colour space."""
    return _mixed(images, _TO_YUV)


def yuv_to_rgb(images: Any) -> Tensor:
    """The inverse of rgb_to_yuv."""
    return _mixed(images, _FROM_YUV)
