"""Summaries for TensorBoard, and the files that hold them."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._files.summaries import *
    from suiro._files.events import FileWriter, FileWriterCache
    from suiro._proto import Event, SessionLog, Summary, SummaryDescription, TaggedRunMetadata

_namespace.fill(globals())
