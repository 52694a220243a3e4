"""The classes that programs take from TensorFlow's extension module."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._files.checkpoints import NewCheckpointReader
    from suiro._files.events import EventsWriter

_namespace.fill(globals())
