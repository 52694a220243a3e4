"""Input functions over data in memory."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from suiro._src.data.dataset import Dataset
from suiro._src.framework import as_dtype, dtypes
from suiro._src.ops import debug_ops
from suiro._src.util import nest


def numpy_input_fn(
    x: Any,
    y: Any = None,
    batch_size: int = 128,
    num_epochs: int | None = 1,
    shuffle: bool | None = None,
    queue_capacity: int = 1000,
    num_threads: int = 1,
) -> Callable[[], Any]:
    """An input function for batches of `x` and `y`, each an array or a dict of arrays."""
    if not isinstance(shuffle, bool):
        raise ValueError(f"shuffle must be given as True or False, not {shuffle!r}")

    def input_fn() -> Any:
        data = x if y is None else (x, y)
        arrays = nest.flatten(data)
        if not all(isinstance(array, np.ndarray) for array in arrays):
            raise TypeError("x and y must be NumPy arrays, or dicts of them")
        sizes = [len(array) for array in arrays]
        if len(set(sizes)) != 1:
            raise ValueError(f"the arrays must have one length, not {sizes}")
        rows = Dataset.range(sizes[0])
        if shuffle and sizes[0] > 0:
            rows = rows.shuffle(sizes[0])
        chosen = rows.repeat(num_epochs).batch(batch_size).make_one_shot_iterator().get_next()

        # Constants would be copied into the graph, and so into every checkpoint's meta graph.
        def gather(array: np.ndarray) -> Any:
            dtype = dtypes.string if array.dtype.kind in "OSU" else as_dtype(array.dtype)
            batch = debug_ops.py_func(array.__getitem__, [chosen], dtype)
            batch.set_shape([None, *array.shape[1:]])
            return batch

        return nest.map_structure(gather, data)

    return input_fn


def pandas_input_fn(
    x: Any,
    y: Any = None,
    batch_size: int = 128,
    num_epochs: int | None = 1,
    shuffle: bool | None = None,
    queue_capacity: int = 1000,
    num_threads: int = 1,
    target_column: Any = "target",
) -> Callable[[], Any]:
    """An input function for batches of the columns of a DataFrame, and of a Series or another."""
    if y is not None and not x.index.equals(y.index):
        raise ValueError("x and y must have the same index")

    def arrays(table: Any) -> Any:
        if hasattr(table, "columns"):
            return {name: table[name].to_numpy() for name in table.columns}
        return None if table is None else table.to_numpy()

    return numpy_input_fn(arrays(x), arrays(y), batch_size, num_epochs, shuffle)
