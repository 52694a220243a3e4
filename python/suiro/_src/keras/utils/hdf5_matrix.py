"""Rows of an HDF5 dataset that stand in for an array, and a question about files."""

from __future__ import annotations

import math
from typing import Any

import numpy as np


class HDF5Matrix:
    """The rows `start` to `end` of a dataset, read on demand and passed through `normalizer`."""

    def __init__(
        self,
        datapath: Any,
        dataset: str,
        start: int = 0,
        end: int | None = None,
        normalizer: Any = None,
    ) -> None:
        import h5py

        self.data = h5py.File(datapath, "r")[dataset]
        self.start, self.end = start, len(self.data) if end is None else end
        self.normalizer = normalizer

    def __len__(self) -> int:
        return self.end - self.start

    def __getitem__(self, key: Any) -> Any:
        numbers = range(self.start, self.end)
        if isinstance(key, slice):
            if key.stop is not None and key.stop > len(self):
                raise IndexError(f"there are {len(self)} rows, not {key.stop}")
            chosen = numbers[key]
            rows = self.data[chosen.start : chosen.stop : chosen.step]
        elif np.ndim(key) == 0:
            rows = self.data[numbers[key]]
        else:
            # h5py reads rows only in rising order, and each once.
            wanted, places = np.unique([numbers[each] for each in key], return_inverse=True)
            rows = self.data[wanted.astype(int)][places]
        return rows if self.normalizer is None else self.normalizer(rows)

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self), *self.data.shape[1:]

    @property
    def dtype(self) -> Any:
        return self.data.dtype

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)


def ask_to_proceed_with_overwrite(filepath: Any) -> bool:
    """Asks on the terminal whether a file may be replaced."""
    answer = ""
    while answer not in ("y", "n"):
        answer = input(f"{filepath} already exists. Overwrite it? [y/n] ").strip().lower()
    return answer == "y"
