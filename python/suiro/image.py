"""Ops on images."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.image.geometry import *
    from suiro._src.image.geometry import resize_images as resize
    from suiro._src.image.geometry import resize_image_with_crop_or_pad as resize_with_crop_or_pad
    from suiro._src.image.geometry import transpose_image as transpose
    from suiro._src.image.color import *
    from suiro._src.image.color import per_image_standardization as per_image_whitening
    from suiro._src.image.files import *
    from suiro._src.ops.space_to_batch_ops import extract_image_patches
    from suiro._src.ops.random_ops import random_crop
    from suiro._src.image.quality import *
    from suiro._src.image.boxes import *

_namespace.fill(globals())
