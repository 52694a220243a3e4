"""Datasets of the records in files."""

from __future__ import annotations

from typing import Any

from suiro._src.data.dataset import Dataset
from suiro._src.data.structure import Spec
from suiro._src.framework import TensorShape, convert_to_tensor, dtypes, raw
from suiro._src.ops import array_ops


class _FileDataset(Dataset):
    def __init__(self, op: Any, filenames: Any, cycle: Any, compression: Any, *inputs: Any) -> None:
        strings = Spec(dtypes.string, TensorShape([]))

        def read(names: Any) -> Dataset:
            return Dataset(op(names, "" if compression is None else compression, *inputs), strings)

        if isinstance(filenames, Dataset):
            names = filenames
        else:
            flat = array_ops.reshape(convert_to_tensor(filenames, dtypes.string), [-1])
            names = Dataset.from_tensor_slices(flat)
        records = (
            names.flat_map(read) if cycle is None else names._interleave(read, cycle, 1, cycle)
        )
        super().__init__(records._handle, strings)


class TextLineDataset(_FileDataset):
    """The lines of files, without their line breaks."""

    def __init__(
        self,
        filenames: Any,
        compression_type: Any = None,
        buffer_size: Any = None,
        num_parallel_reads: Any = None,
    ) -> None:
        super().__init__(raw.TextLineDataset, filenames, num_parallel_reads, compression_type)


class TFRecordDataset(_FileDataset):
    """The records of TFRecord files; those of `num_parallel_reads` files are taken in turn."""

    def __init__(
        self,
        filenames: Any,
        compression_type: Any = None,
        buffer_size: Any = None,
        num_parallel_reads: Any = None,
    ) -> None:
        super().__init__(raw.TFRecordDataset, filenames, num_parallel_reads, compression_type)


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
        op = raw.FixedLengthRecordDatasetV2
        super().__init__(op, filenames, num_parallel_reads, compression_type, *sizes)
