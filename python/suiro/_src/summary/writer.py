"""The event files that TensorBoard reads."""

from __future__ import annotations

import os
import time
import warnings
from collections.abc import Iterator
from typing import Any, ClassVar

from suiro import _engine
from suiro._src import proto
from suiro._src.framework import Graph, get_default_graph
from suiro._src.framework.errors import DataLossError
from suiro._src.io.tf_record import tf_record_iterator


class FileWriter:
    """Writes an event file in `logdir`. Each event is written at once, so none awaits a flush."""

    def __init__(
        self,
        logdir: Any,
        graph: Any = None,
        max_queue: int = 10,
        flush_secs: float = 120,
        graph_def: Any = None,
        filename_suffix: str | None = None,
        session: Any = None,
    ) -> None:
        self._logdir, self._suffix = os.fsdecode(logdir), filename_suffix or ""
        self._writer: Any = None
        self._run_tags: set[str] = set()
        self.reopen()
        if graph is not None or graph_def is not None:
            self.add_graph(graph, graph_def=graph_def)

    def get_logdir(self) -> str:
        """The folder that it writes in."""
        return self._logdir

    def _is_open(self) -> bool:
        if self._writer is None:
            warnings.warn(
                "this FileWriter is closed; it writes nothing until reopen()", stacklevel=3
            )
        return self._writer is not None

    def add_summary(self, summary: Any, global_step: Any = None) -> None:
        """Adds a Summary, or the bytes that running a summary gave."""
        if not isinstance(summary, bytes):
            argument = "summary (what a Session's run gave for it)"
            summary = proto.serialized(summary, "Summary", argument)
        if self._is_open():
            self._writer.add_summary(summary, _step(global_step))

    def add_event(self, event: Any) -> None:
        """Adds an Event as it is."""
        if self._is_open():
            self._writer.add_event(proto.serialized(event, "Event", "event"))

    def _add(self, step: Any, **content: Any) -> None:
        self.add_event(proto.Event(wall_time=time.time(), step=_step(step), **content))

    def add_graph(self, graph: Any, global_step: Any = None, graph_def: Any = None) -> None:
        """Adds a Graph, with its shapes, or a GraphDef."""
        if graph is not None and graph_def is not None:
            raise ValueError("give graph or graph_def, not both")
        graph = graph_def if graph is None else graph
        if not isinstance(graph, Graph):
            self._add(global_step, graph_def=proto.serialized(graph, "GraphDef", "graph"))
        elif self._is_open():
            graph._devices.place_new_nodes(graph)
            self._writer.add_graph(graph, _step(global_step))

    def add_meta_graph(self, meta_graph_def: Any, global_step: Any = None) -> None:
        """Adds a MetaGraphDef."""
        content = proto.serialized(meta_graph_def, "MetaGraphDef", "meta_graph_def")
        self._add(global_step, meta_graph_def=content)

    def add_run_metadata(self, run_metadata: Any, tag: str, global_step: Any = None) -> None:
        """Adds a RunMetadata, under a tag that has not been used."""
        if tag in self._run_tags:
            raise ValueError(f"this writer already has run metadata with the tag '{tag}'")
        content = proto.serialized(run_metadata, "RunMetadata", "run_metadata")
        self._run_tags.add(tag)
        self._add(global_step, tagged_run_metadata={"tag": tag, "run_metadata": content})

    def add_session_log(self, session_log: Any, global_step: Any = None) -> None:
        """Adds a SessionLog. START makes TensorBoard drop earlier events of later steps."""
        content = proto.serialized(session_log, "SessionLog", "session_log")
        self._add(global_step, session_log=proto.SessionLog.FromString(content))

    def flush(self) -> None:
        """Has nothing to do: every event is in the file already."""

    def close(self) -> None:
        """Closes the file."""
        self._writer = None

    def reopen(self) -> None:
        """Starts a new file, if it is closed."""
        if self._writer is None:
            self._writer = _engine.FileWriter(self._logdir, self._suffix)

    def __enter__(self) -> FileWriter:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _step(global_step: Any) -> int:
    return 0 if global_step is None else int(global_step)


class FileWriterCache:
    """One shared FileWriter for each folder."""

    _writers: ClassVar[dict[Any, FileWriter]] = {}

    @classmethod
    def get(cls, logdir: Any) -> FileWriter:
        """The folder's writer. A new one starts with the default graph."""
        if logdir not in cls._writers:
            cls._writers[logdir] = FileWriter(logdir, get_default_graph())
        return cls._writers[logdir]

    @classmethod
    def clear(cls) -> None:
        """Closes and forgets them all."""
        while cls._writers:
            cls._writers.popitem()[1].close()


def summary_iterator(path: Any) -> Iterator[Any]:
    """Yields each Event of an event file."""
    from google.protobuf.message import DecodeError

    for number, record in enumerate(tf_record_iterator(path)):
        try:
            yield proto.Event.FromString(record)
        except DecodeError:
            raise DataLossError(None, None, f"record {number} of '{path}' is no Event") from None


class EventsWriter:
    """Writes Events to a new file in the folder of `file_prefix`."""

    def __init__(self, file_prefix: Any) -> None:
        folder, stem = os.path.split(os.fsdecode(file_prefix))
        suffix = "" if stem == "events" else f".{stem}"
        writer = FileWriter(folder or ".", filename_suffix=suffix)
        self.WriteEvent, self.Flush, self.Close = writer.add_event, writer.flush, writer.close
