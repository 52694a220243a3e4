"""Readers, which take file names from a queue and give the files' records."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import Operation, Tensor, raw


class ReaderBase:
    """What all readers can do."""

    def __init__(self, reader_ref: Tensor, supports_serialize: bool = False) -> None:
        self.reader_ref = reader_ref
        self.supports_serialize = supports_serialize

    def read(self, queue: Any, name: str | None = None) -> tuple[Tensor, Tensor]:
        """The key and the value of the next record."""
        return raw.ReaderReadV2(self.reader_ref, getattr(queue, "queue_ref", queue), name=name)

    def read_up_to(
        self, queue: Any, num_records: Any, name: str | None = None
    ) -> tuple[Tensor, Tensor]:
        """The keys and values of at most `num_records` records, all of one file."""
        handle = getattr(queue, "queue_ref", queue)
        return raw.ReaderReadUpToV2(self.reader_ref, handle, num_records, name=name)

    def num_records_produced(self, name: str | None = None) -> Tensor:
        """How many records have been read."""
        return raw.ReaderNumRecordsProducedV2(self.reader_ref, name=name)

    def num_work_units_completed(self, name: str | None = None) -> Tensor:
        """How many files have been read to their end."""
        return raw.ReaderNumWorkUnitsCompletedV2(self.reader_ref, name=name)

    def reset(self, name: str | None = None) -> Operation:
        """An op that drops the open file and zeroes the counts."""
        return raw.ReaderResetV2(self.reader_ref, name=name)


class WholeFileReader(ReaderBase):
    """Gives each file's name and contents."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(raw.WholeFileReaderV2(name=name))


class IdentityReader(ReaderBase):
    """Gives each string of the queue as both key and value."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(raw.IdentityReaderV2(name=name))


class TextLineReader(ReaderBase):
    """Gives lines, without their line breaks."""

    def __init__(self, skip_header_lines: int | None = None, name: str | None = None) -> None:
        super().__init__(raw.TextLineReaderV2(skip_header_lines=skip_header_lines, name=name))


class FixedLengthRecordReader(ReaderBase):
    """Gives records of `record_bytes` bytes, which start every `hop_bytes` if that is given."""

    def __init__(
        self,
        record_bytes: int,
        header_bytes: int | None = None,
        footer_bytes: int | None = None,
        hop_bytes: int | None = None,
        name: str | None = None,
        encoding: str | None = None,
    ) -> None:
        handle = raw.FixedLengthRecordReaderV2(
            record_bytes=record_bytes,
            header_bytes=header_bytes,
            footer_bytes=footer_bytes,
            hop_bytes=hop_bytes,
            encoding=encoding,
            name=name,
        )
        super().__init__(handle)


class TFRecordReader(ReaderBase):
    """Gives the records of TFRecord files."""

    def __init__(self, name: str | None = None, options: Any = None) -> None:
        kind = getattr(options, "compression_type", options)
        kind = {0: "", 1: "ZLIB", 2: "GZIP"}.get(kind, kind)
        super().__init__(raw.TFRecordReaderV2(compression_type=kind, name=name))


def decode_csv(
    records: Any,
    record_defaults: Any,
    field_delim: str = ",",
    use_quote_delim: bool = True,
    name: str | None = None,
    na_value: str = "",
    select_cols: Any = None,
) -> list[Tensor]:
    """A tensor for each column, typed like its default. An empty default requires the field."""
    return raw.DecodeCSV(
        records,
        record_defaults,
        field_delim=field_delim,
        use_quote_delim=use_quote_delim,
        na_value=na_value,
        select_cols=select_cols,
        name=name,
    )
