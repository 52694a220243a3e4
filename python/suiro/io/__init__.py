"""Files, records and parsing."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._files.records import *
    from suiro._files.parsing import *
    from suiro._input.readers import decode_csv
    from suiro._input.producers import match_filenames_once
    from suiro._input.queues import PaddingFIFOQueue, QueueBase, RandomShuffleQueue
    from suiro._files.parsing import parse_sequence_example
    from suiro._files.graphs import write_graph
    from suiro.io import gfile
    from suiro._image.files import decode_bmp, decode_gif, decode_image, decode_jpeg, decode_png
    from suiro._ops.bits import decode_base64, encode_base64
    from suiro._image.files import decode_and_crop_jpeg, encode_jpeg, extract_jpeg_shape, is_jpeg

_namespace.fill(globals())
