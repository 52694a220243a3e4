"""Summaries for TensorBoard, and the files that hold them."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.summary.summary_ops import *
    from suiro._src.summary.writer import FileWriter, FileWriterCache
    from suiro._src.proto import Event, SessionLog, Summary, SummaryDescription, TaggedRunMetadata

_namespace.fill(globals())
