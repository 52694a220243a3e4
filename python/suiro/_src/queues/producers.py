"""Queues that threads keep filled with the rows of a tensor, epoch after epoch."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import (
    GraphKeys,
    Tensor,
    control_dependencies,
    convert_to_tensor,
    dtypes,
    is_tensor,
    name_scope,
    raw,
)
from suiro._src.ops import (
    array_ops,
    basic_ops,
    cast_ops,
    indexing_ops,
    math_ops,
    random_ops,
    range_ops,
)
from suiro._src.ops.debug_ops import Assert
from suiro._src.queues.queue_runner import QueueRunner, add_queue_runner
from suiro._src.queues.queues import FIFOQueue
from suiro._src.summary import summary_ops
from suiro._src.variables.variable import Variable


def summarize_fullness(name: str, size: Tensor, capacity: int) -> None:
    """Adds the summary of how full a queue is."""
    summary_ops.scalar(name, cast_ops.cast(size, dtypes.float32) * (1.0 / capacity))


def _local_variable(value: Tensor, name: str, **options: Any) -> Any:
    return Variable(value, False, [GraphKeys.LOCAL_VARIABLES], name=name, **options)


def match_filenames_once(pattern: Any, name: str | None = None) -> Any:
    """A local variable with the names of the files that match `pattern`."""
    with name_scope(name, "matching_filenames", [pattern]) as scope:
        return _local_variable(raw.MatchingFiles(pattern), scope, validate_shape=False)


def limit_epochs(tensor: Any, num_epochs: int | None = None, name: str | None = None) -> Tensor:
    """`tensor`, `num_epochs` times, and then OutOfRangeError. A local variable keeps the count."""
    if num_epochs is None:
        return tensor
    if num_epochs <= 0:
        raise ValueError(f"num_epochs must be positive, not {num_epochs}")
    with name_scope(name, "limit_epochs", [tensor]) as scope:
        epochs = _local_variable(basic_ops.constant(0, dtypes.int64), "epochs")
        with control_dependencies([epochs.count_up_to(num_epochs)]):
            return basic_ops.identity(tensor, scope)


def input_producer(
    input_tensor: Any,
    element_shape: Any = None,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    summary_name: str | None = None,
    name: str | None = None,
    cancel_op: Any = None,
) -> FIFOQueue:
    """A queue of the rows of `input_tensor`."""
    with name_scope(name, "input_producer", [input_tensor]):
        rows = convert_to_tensor(input_tensor, name="input_tensor")
        shape = rows.shape[1:].merge_with(element_shape)
        rows = limit_epochs(random_ops.random_shuffle(rows, seed) if shuffle else rows, num_epochs)
        queue = FIFOQueue(capacity, [rows.dtype], [shape], None, shared_name, name or "fifo_queue")
        add_queue_runner(QueueRunner(queue, [queue.enqueue_many([rows])], cancel_op=cancel_op))
        if summary_name is not None:
            summarize_fullness(summary_name, queue.size(), capacity)
        return queue


def string_input_producer(
    string_tensor: Any,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    name: str | None = None,
    cancel_op: Any = None,
) -> FIFOQueue:
    """A queue of strings, such as the names of files."""
    complaint = "string_input_producer was given no strings; does the file pattern match anything?"
    if not is_tensor(string_tensor) and len(string_tensor) == 0:
        raise ValueError(complaint)
    with name_scope(name, "input_producer", [string_tensor]) as scope:
        strings = convert_to_tensor(string_tensor, dtypes.string)
        with control_dependencies(
            [Assert(math_ops.greater(array_ops.size(strings), 0), [complaint])]
        ):
            strings = basic_ops.identity(strings)
        naming = shared_name, f"fraction_of_{capacity}_full", scope
        return input_producer(strings, [], num_epochs, shuffle, seed, capacity, *naming, cancel_op)


def range_input_producer(
    limit: Any,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    name: str | None = None,
) -> FIFOQueue:
    """A queue of the integers in [0, limit)."""
    with name_scope(name, "input_producer", [limit]) as scope:
        naming = shared_name, f"fraction_of_{capacity}_full", scope
        return input_producer(
            range_ops.range(limit), [], num_epochs, shuffle, seed, capacity, *naming
        )


def slice_input_producer(
    tensor_list: Any,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    name: str | None = None,
) -> list[Tensor]:
    """One row of each tensor, at the same index; a new one in each run."""
    with name_scope(name, "input_producer", tensor_list):
        tensors = [convert_to_tensor(tensor) for tensor in tensor_list]
        if not tensors:
            raise ValueError("slice_input_producer needs at least one tensor")
        count = array_ops.shape(tensors[0])[0]
        index = range_input_producer(
            count, num_epochs, shuffle, seed, capacity, shared_name
        ).dequeue()
        return [indexing_ops.gather(tensor, index) for tensor in tensors]
