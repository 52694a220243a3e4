"""Resizing, cropping, padding and turning images."""

from __future__ import annotations

from functools import partial
from typing import Any

from suiro._src.framework import (
    Tensor,
    convert_to_tensor,
    dtypes,
    get_static_value,
    is_tensor,
    name_scope,
    raw,
)
from suiro._src.ops import (
    array_ops,
    basic_ops,
    cast_ops,
    cond_ops,
    indexing_ops,
    math_ops,
    random_ops,
    reduction_ops,
    unary_ops,
)
from suiro._src.ops.arguments import either


class ResizeMethod:
    """The values of resize_images' `method`."""

    BILINEAR = 0
    NEAREST_NEIGHBOR = 1
    BICUBIC = 2
    AREA = 3


def _as_images(image: Any) -> Tensor:
    """One image or a batch. A tensor of unknown rank is taken for one image."""
    image = convert_to_tensor(image, name="image")
    if image.shape.ndims is None:
        return array_ops.ensure_shape(image, [None] * 3)
    if image.shape.ndims not in (3, 4):
        raise ValueError(
            f"'{image.name}' has shape {image.shape}, but an image has rank 3, or 4 in a batch"
        )
    return image


def _sides(image: Tensor) -> list[Any]:
    """The height and the width, as numbers where they are known."""
    sizes = image.shape.as_list()
    return [
        array_ops.shape(image)[axis] if sizes[axis] is None else sizes[axis] for axis in (-3, -2)
    ]


def _number(value: Any) -> Any:
    """An int if `value` is known, and otherwise a tensor."""
    known = get_static_value(value)
    return value if known is None else int(known)


def _at_least_zero(value: Any) -> Any:
    return math_ops.maximum(value, 0) if is_tensor(value) else max(value, 0)


def _per_axis(image: Tensor, rows: Any, columns: Any, other: Any) -> list[Any]:
    return [other, rows, columns, other][-len(image.shape) :]


def _with_sides(result: Tensor, image: Tensor, *sides: Any) -> Tensor:
    known = [None if is_tensor(side) else side for side in sides]
    result.set_shape(image.shape[:-3].concatenate(known).concatenate(image.shape[-1:]))
    return result


def resize_bilinear(
    images: Any,
    size: Any,
    align_corners: bool = False,
    name: str | None = None,
    half_pixel_centers: bool = False,
) -> Tensor:
    """Resizes a batch by linear interpolation, as float32."""
    return raw.ResizeBilinear(**locals())


def resize_bicubic(
    images: Any,
    size: Any,
    align_corners: bool = False,
    name: str | None = None,
    half_pixel_centers: bool = False,
) -> Tensor:
    """Resizes a batch by cubic interpolation, as float32."""
    return raw.ResizeBicubic(**locals())


def resize_nearest_neighbor(
    images: Any,
    size: Any,
    align_corners: bool = False,
    name: str | None = None,
    half_pixel_centers: bool = False,
) -> Tensor:
    """Resizes a batch by repeating or dropping pixels."""
    return raw.ResizeNearestNeighbor(**locals())


def resize_area(
    images: Any, size: Any, align_corners: bool = False, name: str | None = None
) -> Tensor:
    """Resizes a batch by averaging the area that each new pixel covers, as float32."""
    return raw.ResizeArea(**locals())


_RESIZERS: dict[Any, Any] = dict(
    enumerate([resize_bilinear, resize_nearest_neighbor, resize_bicubic, resize_area])
)


def resize_images(
    images: Any,
    size: Any,
    method: int = ResizeMethod.BILINEAR,
    align_corners: bool = False,
    preserve_aspect_ratio: bool = False,
    name: str | None = None,
) -> Tensor:
    """Resizes to `size`, or to the largest size within it that keeps the aspect ratio."""
    if method not in _RESIZERS:
        raise ValueError(f"method must be a tf.image.ResizeMethod, not {method!r}")
    with name_scope(name, "resize", [images, size]):
        images = _as_images(convert_to_tensor(images, name="images"))
        batch = images if len(images.shape) == 4 else array_ops.expand_dims(images, 0)
        size = convert_to_tensor(size, dtypes.int32, "size")
        if preserve_aspect_ratio:
            sides = cast_ops.cast(_sides(batch), dtypes.float32)
            size = cast_ops.cast(
                unary_ops.round(
                    reduction_ops.reduce_min(cast_ops.cast(size, dtypes.float32) / sides) * sides
                ),
                dtypes.int32,
            )
        known = get_static_value(size)
        if known is None or known.tolist() != batch.shape.as_list()[1:3]:
            batch = _RESIZERS[method](batch, size, align_corners)
        return batch if len(images.shape) == 4 else array_ops.squeeze(batch, [0])


def crop_to_bounding_box(
    image: Any, offset_height: Any, offset_width: Any, target_height: Any, target_width: Any
) -> Tensor:
    """The part of the given size whose top left corner is at the offsets."""
    with name_scope(None, "crop_to_bounding_box", [image]):
        image = _as_images(image)
        sides = _number(target_height), _number(target_width)
        if any(not is_tensor(side) and side <= 0 for side in sides):
            raise ValueError(f"cannot crop to {target_height} by {target_width} pixels")
        corner = _per_axis(image, offset_height, offset_width, 0)
        return _with_sides(
            array_ops.slice(image, corner, _per_axis(image, *sides, -1)), image, *sides
        )


def pad_to_bounding_box(
    image: Any, offset_height: Any, offset_width: Any, target_height: Any, target_width: Any
) -> Tensor:
    """Zeros of the given size, with the image's top left corner at the offsets."""
    with name_scope(None, "pad_to_bounding_box", [image]):
        image = _as_images(image)
        sides = _number(target_height), _number(target_width)
        rows, columns = (
            [offset, side - old - offset]
            for offset, side, old in zip((offset_height, offset_width), sides, _sides(image))
        )
        return _with_sides(
            array_ops.pad(image, _per_axis(image, rows, columns, [0, 0])), image, *sides
        )


def resize_image_with_crop_or_pad(image: Any, target_height: Any, target_width: Any) -> Tensor:
    """Brings each side to its target by cutting both ends, or by adding zeros to both."""
    with name_scope(None, "resize_image_with_crop_or_pad", [image]):
        image = _as_images(image)
        targets, sides = (_number(target_height), _number(target_width)), _sides(image)
        excess = [_at_least_zero(side - target) for side, target in zip(sides, targets)]
        kept = [side - extra for side, extra in zip(sides, excess)]
        image = crop_to_bounding_box(image, excess[0] // 2, excess[1] // 2, *kept)
        top, left = ((target - side) // 2 for target, side in zip(targets, kept))
        return pad_to_bounding_box(image, top, left, *targets)


def resize_image_with_pad(
    image: Any,
    target_height: Any,
    target_width: Any,
    method: int = ResizeMethod.BILINEAR,
    align_corners: bool = False,
) -> Tensor:
    """Resizes to fit the target, keeping the aspect ratio, and fills the rest with zeros."""
    with name_scope(None, "resize_image_with_pad", [image]):
        image = _as_images(image)
        sides = cast_ops.cast(_sides(image), dtypes.float64)
        targets = cast_ops.cast([target_height, target_width], dtypes.float64)
        fitted = sides / reduction_ops.reduce_max(sides / targets)
        top, left = array_ops.unstack(cast_ops.cast((targets - fitted) / 2, dtypes.int32))
        image = resize_images(image, cast_ops.cast(fitted, dtypes.int32), method, align_corners)
        return pad_to_bounding_box(image, top, left, target_height, target_width)


def central_crop(image: Any, central_fraction: float) -> Tensor:
    """The middle of the image, with that fraction of each side."""
    if not 0 < central_fraction <= 1:
        raise ValueError(f"central_fraction is {central_fraction}, but must be in (0, 1]")

    def margin(side: Any) -> Any:
        real = cast_ops.cast(side, dtypes.float64) if is_tensor(side) else side
        half = (real - real * central_fraction) / 2
        return cast_ops.cast(half, dtypes.int32) if is_tensor(half) else int(half)

    with name_scope(None, "central_crop", [image]):
        image = _as_images(image)
        height, width = _sides(image)
        top, left = margin(height), margin(width)
        return crop_to_bounding_box(image, top, left, height - 2 * top, width - 2 * left)


def _flip(image: Any, axis: int, scope_name: str) -> Tensor:
    with name_scope(None, scope_name, [image]):
        image = _as_images(image)
        return array_ops.reverse(image, [axis + len(image.shape)])


def flip_left_right(image: Any) -> Tensor:
    """The image with its columns reversed."""
    return _flip(image, -2, "flip_left_right")


def flip_up_down(image: Any) -> Tensor:
    """The image with its rows reversed."""
    return _flip(image, -3, "flip_up_down")


def _random_flip(image: Any, axis: int, seed: int | None, scope_name: str) -> Tensor:
    with name_scope(None, scope_name, [image]) as scope:
        image = _as_images(image)
        if len(image.shape) == 4:
            flips = random_ops.random_uniform([array_ops.shape(image)[0]], 0, 1.0, seed=seed) > 0.5
            return indexing_ops.where(flips, array_ops.reverse(image, [axis]), image, scope)
        flips = math_ops.less(random_ops.random_uniform([], 0, 1.0, seed=seed), 0.5)
        return cond_ops.cond(
            flips, lambda: array_ops.reverse(image, [axis]), lambda: image, name=scope
        )


def random_flip_left_right(image: Any, seed: int | None = None) -> Tensor:
    """Reverses each image's columns half of the time."""
    return _random_flip(image, -2, seed, "random_flip_left_right")


def random_flip_up_down(image: Any, seed: int | None = None) -> Tensor:
    """Reverses each image's rows half of the time."""
    return _random_flip(image, -3, seed, "random_flip_up_down")


def transpose_image(image: Any, name: str | None = None) -> Tensor:
    """The image with its rows as columns."""
    with name_scope(name, "transpose", [image]):
        image = _as_images(image)
        return array_ops.transpose(image, [0, 2, 1, 3] if len(image.shape) == 4 else [1, 0, 2])


def rot90(image: Any, k: Any = 1, name: str | None = None) -> Tensor:
    """The image turned anticlockwise by `k` quarters."""

    def turned(quarters: int) -> Tensor:
        axes = [axis for axis, counts in ((-2, (1, 2)), (-3, (2, 3))) if quarters in counts]
        flipped = array_ops.reverse(image, basic_ops.constant(axes, dtypes.int32))
        return transpose_image(flipped) if quarters % 2 else flipped

    with name_scope(name, "rot90", [image, k]):
        image, k = _as_images(image), _number(k) % 4
        if not is_tensor(k):
            return turned(k)
        cases = [(math_ops.equal(k, quarters), partial(turned, quarters)) for quarters in (1, 2, 3)]
        return cond_ops.case(cases, partial(turned, 0))


def crop_and_resize(
    image: Any,
    boxes: Any,
    box_ind: Any = None,
    crop_size: Any = None,
    method: str = "bilinear",
    extrapolation_value: float = 0,
    name: str | None = None,
    box_indices: Any = None,
) -> Tensor:
    """Resamples boxes [top, left, bottom, right], in fractions of the sides, from a batch."""
    return raw.CropAndResize(
        image,
        boxes,
        either(box_ind=box_ind, box_indices=box_indices),
        crop_size,
        method=method,
        extrapolation_value=extrapolation_value,
        name=name,
    )


def non_max_suppression(
    boxes: Any,
    scores: Any,
    max_output_size: Any,
    iou_threshold: Any = 0.5,
    score_threshold: Any = float("-inf"),
    name: str | None = None,
) -> Tensor:
    """The numbers of the best boxes, leaving out those that overlap a better one too much."""
    with name_scope(name, "non_max_suppression"):
        return raw.NonMaxSuppressionV3(
            boxes, scores, max_output_size, iou_threshold, score_threshold
        )


def non_max_suppression_padded(
    boxes: Any,
    scores: Any,
    max_output_size: Any,
    iou_threshold: Any = 0.5,
    score_threshold: Any = float("-inf"),
    pad_to_max_output_size: bool = False,
    name: str | None = None,
) -> Any:
    """As non_max_suppression, with zeros after the numbers if asked, and their count."""
    with name_scope(name, "non_max_suppression_padded"):
        return raw.NonMaxSuppressionV4(
            boxes,
            scores,
            max_output_size,
            iou_threshold,
            score_threshold,
            pad_to_max_output_size=pad_to_max_output_size,
        )


def non_max_suppression_with_scores(
    boxes: Any,
    scores: Any,
    max_output_size: Any,
    iou_threshold: Any = 0.5,
    score_threshold: Any = float("-inf"),
    soft_nms_sigma: Any = 0.0,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """As non_max_suppression, with the scores, which overlaps lower if there is a sigma."""
    with name_scope(name, "non_max_suppression_with_scores"):
        limits = max_output_size, iou_threshold, score_threshold, soft_nms_sigma
        chosen, kept_scores, _ = raw.NonMaxSuppressionV5(boxes, scores, *limits)
        return chosen, kept_scores
