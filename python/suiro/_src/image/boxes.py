"""Bounding boxes, each [top, left, bottom, right] as parts of an image's size."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import Tensor, name_scope, raw


def draw_bounding_boxes(
    images: Any, boxes: Any, name: str | None = None, colors: Any = None
) -> Tensor:
    """A batch of images, with the outlines of each one's boxes."""
    if colors is not None:
        raise NotImplementedError("suiro does not support draw_bounding_boxes(colors=...)")
    return raw.DrawBoundingBoxes(images, boxes, name=name)


def sample_distorted_bounding_box(
    image_size: Any,
    bounding_boxes: Any,
    seed: int | None = None,
    seed2: int | None = None,
    min_object_covered: Any = 0.1,
    aspect_ratio_range: Any = None,
    area_range: Any = None,
    max_attempts: int | None = None,
    use_image_if_no_bounding_boxes: bool | None = None,
    name: str | None = None,
) -> Any:
    """A random crop that covers enough of some box: its begin and size for `slice`, and its box."""

    def floats(pair: Any) -> Any:
        return None if pair is None else [float(each) for each in pair]

    with name_scope(name, "sample_distorted_bounding_box"):
        return raw.SampleDistortedBoundingBoxV2(
            image_size,
            bounding_boxes,
            min_object_covered,
            seed=seed,
            seed2=seed2,
            aspect_ratio_range=floats(aspect_ratio_range),
            area_range=floats(area_range),
            max_attempts=max_attempts,
            use_image_if_no_bounding_boxes=use_image_if_no_bounding_boxes,
            name=name,
        )


def extract_glimpse(
    input: Any,
    size: Any,
    offsets: Any,
    centered: bool = True,
    normalized: bool = True,
    uniform_noise: bool = True,
    name: str | None = None,
) -> Tensor:
    """A window around a [y, x] in each image. What lies outside is noise, alike in every run."""
    return raw.ExtractGlimpse(**locals())
