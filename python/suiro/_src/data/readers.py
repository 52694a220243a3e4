"""Datasets of the records in files."""

from __future__ import annotations

from typing import Any

from suiro import _engine
from suiro._src.data.dataset import Dataset
from suiro._src.data.structure import Spec
from suiro._src.framework import TensorShape, dtypes


class _FileDataset(Dataset):
    def __init__(self, op: str, filenames: Any, cycle: Any, compression: Any, *sizes: Any) -> None:
        is_dataset = isinstance(filenames, Dataset)
        names = filenames._core if is_dataset else _engine.Dataset.filenames_in(filenames)
        settings = ["" if compression is None else compression, *sizes]
        records = _engine.Dataset.read_files(op, names, settings, cycle, None)
        super().__init__(records.handle(), Spec(dtypes.string, TensorShape([])))


class TextLineDataset(_FileDataset):
    """The lines of files, without their line breaks."""

    def __init__(
        self,
        filenames: Any,
        compression_type: Any = None,
        buffer_size: Any = None,
        num_parallel_reads: Any = None,
    ) -> None:
        super().__init__("TextLineDataset", filenames, num_parallel_reads, compression_type)


class TFRecordDataset(_FileDataset):
    """The records of TFRecord files; those of `num_parallel_reads` files are taken in turn."""

    def __init__(
        self,
        filenames: Any,
        compression_type: Any = None,
        buffer_size: Any = None,
        num_parallel_reads: Any = None,
    ) -> None:
        super().__init__("TFRecordDataset", filenames, num_parallel_reads, compression_type)


class FixedLengthRecordDataset(_FileDataset):
    """Records of `record_bytes` bytes each."""

    def __init__(
        self,
        filenames: Any,
        record_bytes: Any,
        header_bytes: Any = None,
        footer_bytes: Any = None,
        buffer_size: Any = None,
        compression_type: Any = None,
        num_parallel_reads: Any = None,
    ) -> None:
        sizes = [0 if size is None else size for size in (header_bytes, record_bytes, footer_bytes)]
        op = "FixedLengthRecordDatasetV2"
        super().__init__(op, filenames, num_parallel_reads, compression_type, *sizes)
