"""Files, records and parsing."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.io.tf_record import *
    from suiro._src.io.parsing_ops import *
    from suiro._src.queues.readers import decode_csv
    from suiro._src.queues.producers import match_filenames_once
    from suiro._src.queues.queues import PaddingFIFOQueue, QueueBase, RandomShuffleQueue
    from suiro._src.io.parsing_ops import parse_sequence_example
    from suiro._src.io.graph_io import write_graph
    from suiro.io import gfile
    from suiro._src.image.files import decode_bmp, decode_gif, decode_image, decode_jpeg, decode_png
    from suiro._src.ops.bitwise_ops import decode_base64, encode_base64
    from suiro._src.image.files import (
        decode_and_crop_jpeg,
        encode_jpeg,
        extract_jpeg_shape,
        is_jpeg,
    )

_namespace.fill(globals())
