"""The classes that programs take from TensorFlow's extension module."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.checkpoint.checkpoint_utils import NewCheckpointReader
    from suiro._src.summary.writer import EventsWriter

_namespace.fill(globals())
