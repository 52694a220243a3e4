"""Ops on images."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._image.geometry import *
    from suiro._image.geometry import resize_images as resize
    from suiro._image.geometry import resize_image_with_crop_or_pad as resize_with_crop_or_pad
    from suiro._image.geometry import transpose_image as transpose
    from suiro._image.color import *
    from suiro._image.color import per_image_standardization as per_image_whitening
    from suiro._image.files import *
    from suiro._ops.blocks import extract_image_patches
    from suiro._ops.random import random_crop
    from suiro._image.quality import *
    from suiro._image.boxes import *

_namespace.fill(globals())
