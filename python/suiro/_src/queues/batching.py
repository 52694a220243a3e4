"""Batches of examples, gathered in a queue by threads."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

from suiro._src.framework import (
    Operation,
    Tensor,
    TensorShape,
    convert_to_tensor,
    get_static_value,
    name_scope,
)
from suiro._src.framework import dtypes as dtypes_lib
from suiro._src.ops import basic_ops, cast_ops, cond_ops, indexing_ops, math_ops
from suiro._src.queues.producers import summarize_fullness
from suiro._src.queues.queue_runner import QueueRunner, add_queue_runner
from suiro._src.queues.queues import FIFOQueue, PaddingFIFOQueue, QueueBase, RandomShuffleQueue


def _as_list(example: Any) -> list[Any]:
    if isinstance(example, Mapping):
        return [example[key] for key in sorted(example, key=str)]
    return list(example)


def _as_tensors(example: list[Any]) -> list[Tensor]:
    if any(hasattr(part, "dense_shape") for part in example):
        raise NotImplementedError(
            "suiro does not support sparse tensors in a batching queue; make them dense, and use "
            "dynamic_pad=True"
        )
    return [convert_to_tensor(part) for part in example]


@dataclass
class _Batcher:
    batch_size: Any
    capacity: int
    enqueue_many: bool
    shapes: Any
    allows_fewer: bool
    shared_name: str | None
    pads: bool = False
    # Set for a queue that shuffles.
    reserve: int | None = None
    seed: int | None = None

    def _queue(self, examples: list[list[Tensor]]) -> QueueBase:
        dtypes = [[part.dtype.base_dtype for part in example] for example in examples]
        if any(each != dtypes[0] for each in dtypes):
            raise TypeError(f"the lists of tensors have different types: {dtypes}")
        shapes = self.shapes
        if shapes is None:
            first = int(self.enqueue_many)
            shapes = [
                reduce(
                    TensorShape.merge_with,
                    [p.shape.with_rank_at_least(first)[first:] for p in parts],
                )
                for parts in zip(*examples)
            ]
        if self.reserve is None:
            kind = PaddingFIFOQueue if self.pads else FIFOQueue
            return kind(self.capacity, dtypes[0], shapes, None, self.shared_name)
        if self.capacity <= self.reserve:
            raise ValueError(
                f"capacity ({self.capacity}) must exceed min_after_dequeue ({self.reserve})"
            )
        return RandomShuffleQueue(
            self.capacity, self.reserve, dtypes[0], shapes, None, self.seed, self.shared_name
        )

    def _enqueue(self, queue: QueueBase, example: list[Tensor], keep: Tensor) -> Operation:
        enqueue = queue.enqueue_many if self.enqueue_many else queue.enqueue
        if keep.shape.ndims == 1 and self.enqueue_many:
            sides = cast_ops.cast(keep, dtypes_lib.int32)
            return enqueue([indexing_ops.dynamic_partition(part, sides, 2)[1] for part in example])
        if keep.shape.ndims != 0:
            raise ValueError(
                f"keep_input must be a scalar, or with enqueue_many a vector, not {keep.shape}"
            )
        known = get_static_value(keep)
        if known is None:
            return cond_ops.cond(keep, lambda: enqueue(example), basic_ops.no_op)
        return enqueue(example) if known else basic_ops.no_op()

    def _summarize(self, queue: QueueBase) -> None:
        if self.reserve is None:
            summarize_fullness(f"fraction_of_{self.capacity}_full", queue.size(), self.capacity)
        else:
            room = self.capacity - self.reserve
            surplus = math_ops.maximum(0, queue.size() - self.reserve)
            summarize_fullness(f"fraction_over_{self.reserve}_of_{room}_full", surplus, room)

    def gather(self, sources: list[Any], keep_input: Any, threads: int, name: str) -> Any:
        """A batch, structured like each of `sources`, from `threads` threads for each."""
        lists = [_as_list(source) for source in sources]
        if not lists or not lists[0]:
            raise ValueError("there must be at least one tensor to batch")
        keys = [sorted(s, key=str) if isinstance(s, Mapping) else None for s in sources]
        if any(each != keys[0] for each in keys):
            raise ValueError(f"the examples have different keys: {keys}")
        with name_scope(name, values=[part for parts in lists for part in parts]) as scope:
            examples = [_as_tensors(parts) for parts in lists]
            keep = convert_to_tensor(keep_input)
            queue = self._queue(examples)
            enqueues = [self._enqueue(queue, example, keep) for example in examples]
            add_queue_runner(QueueRunner(queue, enqueues * threads))
            self._summarize(queue)
            dequeue = queue.dequeue_up_to if self.allows_fewer else queue.dequeue_many
            parts = dequeue(self.batch_size, scope)
        if keys[0] is None:
            return parts
        return dict(zip(keys[0], parts if isinstance(parts, list) else [parts]))


def batch(
    tensors: Any,
    batch_size: Any,
    num_threads: int = 1,
    capacity: int = 32,
    enqueue_many: bool = False,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """Batches of the examples that `tensors`, a list or a dict, takes in successive runs."""
    common = batch_size, capacity, enqueue_many, shapes, allow_smaller_final_batch, shared_name
    batcher = _Batcher(*common, pads=dynamic_pad)
    return batcher.gather([tensors], True, num_threads, name or "batch")


def maybe_batch(
    tensors: Any,
    keep_input: Any,
    batch_size: Any,
    num_threads: int = 1,
    capacity: int = 32,
    enqueue_many: bool = False,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """As batch, for the examples where `keep_input` is true."""
    common = batch_size, capacity, enqueue_many, shapes, allow_smaller_final_batch, shared_name
    batcher = _Batcher(*common, pads=dynamic_pad)
    return batcher.gather([tensors], keep_input, num_threads, name or "batch")


def batch_join(
    tensors_list: Any,
    batch_size: Any,
    capacity: int = 32,
    enqueue_many: bool = False,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """As batch, with a thread for each of several sources of examples."""
    common = batch_size, capacity, enqueue_many, shapes, allow_smaller_final_batch, shared_name
    batcher = _Batcher(*common, pads=dynamic_pad)
    return batcher.gather(tensors_list, True, 1, name or "batch_join")


def maybe_batch_join(
    tensors_list: Any,
    keep_input: Any,
    batch_size: Any,
    capacity: int = 32,
    enqueue_many: bool = False,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """As batch_join, for the examples where `keep_input` is true."""
    common = batch_size, capacity, enqueue_many, shapes, allow_smaller_final_batch, shared_name
    batcher = _Batcher(*common, pads=dynamic_pad)
    return batcher.gather(tensors_list, keep_input, 1, name or "batch_join")


def shuffle_batch(
    tensors: Any,
    batch_size: Any,
    capacity: int,
    min_after_dequeue: int,
    num_threads: int = 1,
    seed: int | None = None,
    enqueue_many: bool = False,
    shapes: Any = None,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """As batch, with each example drawn at random from over `min_after_dequeue`."""
    common = batch_size, capacity, enqueue_many, shapes, allow_smaller_final_batch, shared_name
    batcher = _Batcher(*common, reserve=min_after_dequeue, seed=seed)
    return batcher.gather([tensors], True, num_threads, name or "shuffle_batch")


def maybe_shuffle_batch(
    tensors: Any,
    batch_size: Any,
    capacity: int,
    min_after_dequeue: int,
    keep_input: Any,
    num_threads: int = 1,
    seed: int | None = None,
    enqueue_many: bool = False,
    shapes: Any = None,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """As shuffle_batch, for the examples where `keep_input` is true."""
    common = batch_size, capacity, enqueue_many, shapes, allow_smaller_final_batch, shared_name
    batcher = _Batcher(*common, reserve=min_after_dequeue, seed=seed)
    return batcher.gather([tensors], keep_input, num_threads, name or "shuffle_batch")


def shuffle_batch_join(
    tensors_list: Any,
    batch_size: Any,
    capacity: int,
    min_after_dequeue: int,
    seed: int | None = None,
    enqueue_many: bool = False,
    shapes: Any = None,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """As shuffle_batch, with a thread for each of several sources of examples."""
    common = batch_size, capacity, enqueue_many, shapes, allow_smaller_final_batch, shared_name
    batcher = _Batcher(*common, reserve=min_after_dequeue, seed=seed)
    return batcher.gather(tensors_list, True, 1, name or "shuffle_batch_join")


def maybe_shuffle_batch_join(
    tensors_list: Any,
    batch_size: Any,
    capacity: int,
    min_after_dequeue: int,
    keep_input: Any,
    seed: int | None = None,
    enqueue_many: bool = False,
    shapes: Any = None,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """As shuffle_batch_join, for the examples where `keep_input` is true."""
    common = batch_size, capacity, enqueue_many, shapes, allow_smaller_final_batch, shared_name
    batcher = _Batcher(*common, reserve=min_after_dequeue, seed=seed)
    return batcher.gather(tensors_list, keep_input, 1, name or "shuffle_batch_join")
