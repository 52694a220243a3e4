"""Reading and writing TFRecord files."""

from __future__ import annotations

import weakref
from collections.abc import Iterator
from typing import Any

from suiro import _engine

_TYPE_NAMES = ("", "ZLIB", "GZIP")


class TFRecordCompressionType:
    """How a whole file is compressed."""

    NONE = 0
    ZLIB = 1
    GZIP = 2


class TFRecordOptions:
    """A file's compression. Settings after the type and level tune only zlib's use of memory."""

    def __init__(
        self,
        compression_type: int | str | None = None,
        flush_mode: int | None = None,
        input_buffer_size: int | None = None,
        output_buffer_size: int | None = None,
        window_bits: int | None = None,
        compression_level: int | None = None,
        compression_method: int | None = None,
        mem_level: int | None = None,
        compression_strategy: int | None = None,
    ) -> None:
        if window_bits is not None and window_bits < 0:
            raise NotImplementedError("suiro does not support raw deflate (negative window_bits)")
        self.get_compression_type_string(compression_type)
        self.compression_type = compression_type
        self.compression_level = compression_level

    @classmethod
    def get_compression_type_string(cls, options: Any) -> str:
        """'', 'ZLIB' or 'GZIP', given options, a type or its name."""
        if isinstance(options, TFRecordOptions):
            options = options.compression_type
        if not options or options in _TYPE_NAMES:
            return options or ""
        if options in range(len(_TYPE_NAMES)):
            return _TYPE_NAMES[options]
        raise ValueError(f"the compression type must be '', 'ZLIB' or 'GZIP', not {options!r}")


def _compression(options: Any) -> int:
    return _TYPE_NAMES.index(TFRecordOptions.get_compression_type_string(options))


def tf_record_iterator(path: Any, options: Any = None) -> Iterator[bytes]:
    """Yields each record. One that is cut off or corrupt raises DataLossError."""
    yield from iter(_engine.RecordReader.open(path, _compression(options)).next, None)


class TFRecordWriter:
    """Writes records to a new file. It is closed at exit, if not before."""

    def __init__(self, path: Any, options: Any = None) -> None:
        level = getattr(options, "compression_level", None)
        self._writer = _engine.RecordWriter.open(
            path, _compression(options), -1 if level is None else level
        )
        self._close = weakref.finalize(self, self._writer.close)

    def write(self, record: bytes | str) -> None:
        """Adds a record."""
        self._writer.write(record)

    def flush(self) -> None:
        """Makes the records so far visible to readers."""
        self._writer.flush()

    def close(self) -> None:
        """Completes the file."""
        self._close()

    def __enter__(self) -> TFRecordWriter:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
