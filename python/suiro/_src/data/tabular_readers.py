"""Datasets of rows with named columns, from CSV files and from Examples."""

from __future__ import annotations

import csv
import gzip
from collections import OrderedDict
from collections.abc import Callable
from itertools import islice
from typing import Any

from suiro._src.data import transformations
from suiro._src.data.dataset import AUTOTUNE, Dataset
from suiro._src.data.readers import TextLineDataset, TFRecordDataset
from suiro._src.framework import DType, convert_to_tensor, dtypes
from suiro._src.io import parsing_ops
from suiro._src.ops import array_ops, basic_ops, cast_ops
from suiro._src.platform import gfile
from suiro._src.queues.readers import decode_csv


class CsvDataset(Dataset):
    """A tuple for each line of CSV files. A dtype in place of a default makes a field required."""

    def __init__(
        self,
        filenames: Any,
        record_defaults: Any,
        compression_type: Any = None,
        buffer_size: Any = None,
        header: bool = False,
        field_delim: str = ",",
        use_quote_delim: bool = True,
        na_value: str = "",
        select_cols: Any = None,
    ) -> None:
        def lines(name: Any) -> Dataset:
            return TextLineDataset(name, compression_type).skip(cast_ops.cast(header, dtypes.int64))

        def fields(line: Any) -> tuple[Any, ...]:
            defaults = [
                basic_ops.constant([], each)
                if isinstance(each, DType)
                else array_ops.reshape(each, [-1])
                for each in record_defaults
            ]
            return tuple(
                decode_csv(
                    line, defaults, field_delim, use_quote_delim, None, na_value, select_cols
                )
            )

        names = Dataset.from_tensor_slices(array_ops.reshape(convert_to_tensor(filenames), [-1]))
        rows = names.flat_map(lines).map(fields)
        super().__init__(rows._handle, rows._structure)


def _matches(patterns: Any) -> list[str]:
    each = patterns if isinstance(patterns, list) else [patterns]
    if not (names := sorted(name for pattern in each for name in gfile.Glob(pattern))):
        raise ValueError(f"no file matches {patterns!r}")
    return names


def _batches(
    names: list[str], read: Any, cycle: int, shuffling: Any, epochs: Any, size: int, drop: bool
) -> Dataset:
    """`shuffling` is a buffer size and a seed, or None."""
    files = Dataset.from_tensor_slices(names)
    files = files.shuffle(len(names), shuffling[1]) if shuffling else files
    rows = files._interleave(read, cycle, 1, cycle)
    rows = rows.shuffle(*shuffling) if shuffling else rows
    return (rows if epochs == 1 else rows.repeat(epochs)).batch(size, drop or epochs is None)


def _with_label(features: dict[str, Any], label: str | None) -> Any:
    return features if label is None else (features, features.pop(label))


def _narrowest_type(texts: list[str]) -> Any:
    try:
        largest = max((abs(int(text) + 0.5) for text in texts), default=None)
        if largest is None or largest < 2**63:
            return (
                dtypes.string
                if largest is None
                else dtypes.int32
                if largest < 2**31
                else dtypes.int64
            )
    except ValueError:
        pass
    try:
        fits = all(float(text) < 3.4e38 for text in texts)
    except ValueError:
        return dtypes.string
    return dtypes.float32 if fits else dtypes.float64


def make_csv_dataset(
    file_pattern: Any,
    batch_size: int,
    column_names: Any = None,
    column_defaults: Any = None,
    label_name: str | None = None,
    select_columns: Any = None,
    field_delim: str = ",",
    use_quote_delim: bool = True,
    na_value: str = "",
    header: bool = True,
    num_epochs: int | None = None,
    shuffle: bool = True,
    shuffle_buffer_size: int = 10000,
    shuffle_seed: int | None = None,
    prefetch_buffer_size: int = AUTOTUNE,
    num_parallel_reads: int = 1,
    sloppy: bool = False,
    num_rows_for_inference: int | None = 100,
    compression_type: str | None = None,
    ignore_errors: bool = False,
) -> Dataset:
    """Batches of CSV rows as dicts by column. Names and types default to what the files show."""
    names = _matches(file_pattern)

    def first_rows(name: str, count: int | None) -> list[list[str]]:
        quoting: Any = csv.QUOTE_MINIMAL if use_quote_delim else csv.QUOTE_NONE
        opener: Any = gzip.open if compression_type == "GZIP" else open
        with opener(name, "rt", encoding="utf-8", newline="") as file:
            return list(islice(csv.reader(file, delimiter=field_delim, quoting=quoting), count))

    if column_names is None:
        headers = [row for name in names for row in first_rows(name, 1)]
        if not header or len(headers) < len(names) or any(row != headers[0] for row in headers):
            raise ValueError("without column_names, every file needs the same header")
        column_names = headers[0]
    if len(set(column_names)) != len(column_names):
        raise ValueError(f"the columns' names repeat: {column_names}")
    wanted = range(len(column_names)) if select_columns is None else select_columns
    places = sorted(each if isinstance(each, int) else column_names.index(each) for each in wanted)
    if len(set(places)) != len(places) or not all(0 <= i < len(column_names) for i in places):
        raise ValueError(f"select_columns is {select_columns}, but the columns are {column_names}")
    kept = [column_names[i] for i in places]
    if label_name is not None and label_name not in kept:
        raise ValueError(f"label_name is '{label_name}', but the columns are {kept}")
    if column_defaults is None:
        limit = num_rows_for_inference and num_rows_for_inference + header
        rows = [row for name in names for row in first_rows(name, limit)[header:]]
        if any(len(row) != len(column_names) for row in rows):
            raise ValueError(f"a row does not have the {len(column_names)} columns {column_names}")
        seen = rows[:num_rows_for_inference]
        types = [
            _narrowest_type([r[i] for r in seen if r[i] not in ("", na_value)]) for i in places
        ]
        column_defaults = [array_ops.zeros([1], dtype) for dtype in types]
    if len(column_defaults) != len(kept):
        raise ValueError(f"there are {len(column_defaults)} defaults for the columns {kept}")

    def read(name: Any) -> Dataset:
        layout = (
            header,
            field_delim,
            use_quote_delim,
            na_value,
            None if select_columns is None else places,
        )
        rows = CsvDataset(name, column_defaults, compression_type, None, *layout)
        return rows.apply(transformations.ignore_errors()) if ignore_errors else rows

    shuffling = (shuffle_buffer_size, shuffle_seed) if shuffle else None
    batches = _batches(names, read, num_parallel_reads, shuffling, num_epochs, batch_size, False)
    named = batches.map(lambda *columns: _with_label(OrderedDict(zip(kept, columns)), label_name))
    return named.prefetch(prefetch_buffer_size)


def parse_example_dataset(
    features: Any, num_parallel_calls: int = 1
) -> Callable[[Dataset], Dataset]:
    """Parses batches of serialized Examples."""
    return lambda dataset: dataset._map(
        lambda records: parsing_ops.parse_example(records, features), num_parallel_calls
    )


def make_batched_features_dataset(
    file_pattern: Any,
    batch_size: int,
    features: Any,
    reader: Any = TFRecordDataset,
    label_key: str | None = None,
    reader_args: Any = None,
    num_epochs: int | None = None,
    shuffle: bool = True,
    shuffle_buffer_size: int = 10000,
    shuffle_seed: int | None = None,
    prefetch_buffer_size: int = AUTOTUNE,
    reader_num_threads: int = 1,
    parser_num_threads: int = 2,
    sloppy_ordering: bool = False,
    drop_final_batch: bool = False,
) -> Dataset:
    """Parsed batches of the Examples in files."""
    if label_key is not None and label_key not in features:
        raise ValueError(f"label_key is '{label_key}', but the features are {sorted(features)}")
    batches = _batches(
        _matches(file_pattern),
        lambda name: reader(name, *(reader_args or ())),
        reader_num_threads,
        (shuffle_buffer_size, shuffle_seed) if shuffle else None,
        num_epochs,
        batch_size,
        drop_final_batch,
    )
    parsed = batches._map(
        lambda records: _with_label(parsing_ops.parse_example(records, features), label_key),
        parser_num_threads,
    )
    return parsed.prefetch(prefetch_buffer_size)
