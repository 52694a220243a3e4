"""Functions for `Dataset.apply`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from suiro._src.data.dataset import AUTOTUNE, Dataset, engine_seed, read_dataset
from suiro._src.data.functions import FlatFunction
from suiro._src.data.structure import Spec, leaves, map_leaves
from suiro._src.framework import Tensor, TensorShape, convert_to_tensor, dtypes, raw
from suiro._src.ops import basic_ops, cast_ops, reduction_ops

Transformation = Callable[[Dataset], Dataset]


def Counter(start: Any = 0, step: Any = 1, dtype: Any = dtypes.int64) -> Dataset:
    """The endless dataset of start, start + step, and so on."""
    first, stride = convert_to_tensor(start, dtype), convert_to_tensor(step, dtype)
    return Dataset.range(dtypes.int64.max).map(lambda i: first + cast_ops.cast(i, dtype) * stride)


def map_and_batch(
    map_func: Callable[..., Any],
    batch_size: Any,
    num_parallel_batches: Any = None,
    drop_remainder: Any = False,
    num_parallel_calls: Any = None,
) -> Transformation:
    """A parallel map, then batch."""
    if num_parallel_batches is not None and num_parallel_calls is not None:
        raise ValueError("give at most one of num_parallel_batches and num_parallel_calls")
    calls = AUTOTUNE if num_parallel_calls is None else num_parallel_calls
    return lambda dataset: dataset._map(map_func, calls).batch(batch_size, drop_remainder)


def batch_and_drop_remainder(batch_size: Any) -> Transformation:
    """batch, with no smaller last batch."""
    return lambda dataset: dataset.batch(batch_size, drop_remainder=True)


def padded_batch_and_drop_remainder(
    batch_size: Any, padded_shapes: Any, padding_values: Any = None
) -> Transformation:
    """padded_batch, with no smaller last batch."""
    return lambda dataset: dataset.padded_batch(batch_size, padded_shapes, padding_values, True)


def unbatch() -> Transformation:
    """Splits each element into its rows."""
    return Dataset.unbatch


def shuffle_and_repeat(buffer_size: Any, count: Any = None, seed: Any = None) -> Transformation:
    """shuffle, then repeat."""
    settings = buffer_size, -1 if count is None else count, engine_seed(seed)
    return lambda dataset: dataset._like(dataset._core.shuffle_and_repeat(*settings))


def enumerate_dataset(start: Any = 0) -> Transformation:
    """Pairs each element with its position."""
    return lambda dataset: dataset.enumerate(start)


def ignore_errors() -> Transformation:
    """Drops the elements whose making fails."""
    return lambda dataset: Dataset(raw.IgnoreErrorsDataset(dataset._handle), dataset._structure)


def prefetch_to_device(device: str, buffer_size: Any = None) -> Transformation:
    """prefetch. An element goes to a GPU only when a run needs it there."""
    return lambda dataset: dataset.prefetch(buffer_size)


def parallel_interleave(
    map_func: Callable[..., Dataset],
    cycle_length: Any,
    block_length: Any = 1,
    sloppy: bool = False,
    buffer_output_elements: Any = None,
    prefetch_input_elements: Any = None,
) -> Transformation:
    """A parallel interleave, always in its exact order."""
    return lambda dataset: dataset._interleave(map_func, cycle_length, block_length, cycle_length)


def group_by_window(
    key_func: Callable[..., Any],
    reduce_func: Callable[[Tensor, Dataset], Dataset],
    window_size: Any = None,
    window_size_func: Callable[[Tensor], Any] | None = None,
) -> Transformation:
    """Gathers the elements of each int64 key in windows, and gives `reduce_func` of each."""
    if (window_size is None) == (window_size_func is None):
        raise ValueError("give exactly one of window_size and window_size_func")

    def transform(dataset: Dataset) -> Dataset:
        def keyed(*element: Any) -> Any:
            key = convert_to_tensor(key_func(*element), dtypes.int64)
            size = window_size_func(key) if window_size_func else window_size
            return key, convert_to_tensor(size, dtypes.int64), element

        def reduce(key: Tensor, window: Tensor) -> Dataset:
            return reduce_func(key, Dataset(window, dataset._structure))

        def read(result: Any) -> tuple[Any, list[Tensor]]:
            structure, core = read_dataset(result)
            return structure, [core.handle()]

        arguments = Spec(dtypes.int64, TensorShape([])), Spec(dtypes.resource, TensorShape([]))
        function = FlatFunction(reduce, arguments, read)
        return dataset.map(keyed)._calling("GroupByWindowDataset", "Dataset_reduce", function)

    return transform


def bucket_by_sequence_length(
    element_length_func: Callable[..., Any],
    bucket_boundaries: list[int],
    bucket_batch_sizes: list[int],
    padded_shapes: Any = None,
    padding_values: Any = None,
    pad_to_bucket_boundary: bool = False,
    no_padding: bool = False,
    drop_remainder: bool = False,
) -> Transformation:
    """Makes padded batches of elements whose lengths lie between the same two boundaries."""
    if len(bucket_batch_sizes) != len(bucket_boundaries) + 1:
        raise ValueError("there must be one more batch size than there are boundaries")

    def bucket_of(*element: Any) -> Tensor:
        length = cast_ops.cast(element_length_func(*element), dtypes.int64)
        return reduction_ops.reduce_sum(
            cast_ops.cast(
                length >= basic_ops.constant(bucket_boundaries, dtypes.int64), dtypes.int64
            )
        )

    def size_of(bucket: Tensor) -> Tensor:
        return basic_ops.constant(bucket_batch_sizes, dtypes.int64)[bucket]

    def batch(bucket: Tensor, window: Dataset) -> Dataset:
        if no_padding:
            return window.batch(size_of(bucket), drop_remainder)
        shapes = window.output_shapes if padded_shapes is None else padded_shapes
        if pad_to_bucket_boundary:
            longest = basic_ops.constant(bucket_boundaries, dtypes.int64)[bucket] - 1
            wanted = (TensorShape(shape).as_list() for shape in leaves(shapes, window._structure))
            shapes = map_leaves(
                lambda _: [longest if size is None else size for size in next(wanted)],
                window._structure,
            )
        return window.padded_batch(size_of(bucket), shapes, padding_values, drop_remainder)

    return group_by_window(bucket_of, batch, window_size_func=size_of)
