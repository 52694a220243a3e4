"""Tables of numbers in CSV files."""

from __future__ import annotations

import csv
import os
from typing import Any, NamedTuple

import numpy as np

from suiro._engine import local_path


class Dataset(NamedTuple):
    """Examples as rows, and a label for each."""

    data: Any
    target: Any


def _table(rows: list[list[str]], target_dtype: Any, features_dtype: Any, column: int) -> Dataset:
    targets = np.array([row.pop(column) for row in rows]).astype(target_dtype)
    return Dataset(np.array(rows).astype(features_dtype), targets)


def _rows(filename: Any) -> list[list[str]]:
    with open(local_path(filename), newline="") as file:
        return [row for row in csv.reader(file) if row]


def load_csv_with_header(
    filename: Any, target_dtype: Any, features_dtype: Any, target_column: int = -1
) -> Dataset:
    """Reads a file whose first line is not an example."""
    return _table(_rows(filename)[1:], target_dtype, features_dtype, target_column)


def load_csv_without_header(
    filename: Any, target_dtype: Any, features_dtype: Any, target_column: int = -1
) -> Dataset:
    """Reads a file whose lines are all examples."""
    return _table(_rows(filename), target_dtype, features_dtype, target_column)


def maybe_download(filename: str, work_directory: Any, source_url: str) -> str:
    """The path of a file in a folder, to which it is first downloaded if it is absent."""
    work_directory = local_path(work_directory)
    path = os.path.join(work_directory, filename)
    if not os.path.exists(path):
        from urllib.request import urlretrieve

        os.makedirs(work_directory, exist_ok=True)
        try:
            urlretrieve(source_url, f"{path}.part")
        except OSError as error:
            raise OSError(f"cannot download {source_url} ({error}); put it at {path}") from None
        os.replace(f"{path}.part", path)
    return path
