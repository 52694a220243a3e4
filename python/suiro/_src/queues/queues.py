"""Queues of tensors, which runs on different threads fill and empty."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from suiro import _engine
from suiro._src.framework import (
    DType,
    Operation,
    Tensor,
    TensorShape,
    as_dtype,
    convert_to_tensor,
    get_default_graph,
    get_static_value,
    name_scope,
    raw,
)
from suiro._src.ops.random_ops import get_seed


def shared_handle(make: Any, shared_name: str | None, name: str | None, **attrs: Any) -> Tensor:
    """The handle that the op `make` gives; the same one again for the same `shared_name`."""
    graph = get_default_graph()
    made = graph.get_collection_ref(("shared_handles", make, graph._container, shared_name))
    if made and made[1] != attrs:
        raise ValueError(f"'{shared_name}' is shared, but was made with {made[1]}, not {attrs}")
    if made:
        return made[0]
    handle = make(shared_name=shared_name, name=name, **attrs)
    if shared_name:
        made += [handle, attrs]
    return handle


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, (list, tuple)) else [value]


def _as_shapes(shapes: Any, may_pad: bool) -> list[TensorShape] | None:
    if shapes is None and not may_pad:
        return None
    if not isinstance(shapes, (list, tuple, TensorShape)):
        raise TypeError(f"shapes must be a shape or a list of shapes, not {shapes!r}")
    is_one = isinstance(shapes, TensorShape) or all(
        size is None or isinstance(size, int) for size in shapes
    )
    result = [TensorShape(shape) for shape in ([shapes] if is_one else shapes)]
    if not all(
        shape.ndims is not None if may_pad else shape.is_fully_defined() for shape in result
    ):
        known = "rank" if may_pad else "size"
        raise ValueError(f"every {known} must be known in {result}; use set_shape or reshape")
    return result


class QueueBase:
    """What all queues can do. An element is a tensor, a list of them or, with `names`, a dict."""

    def __init__(self, dtypes: Any, shapes: Any, names: Any, queue_ref: Tensor) -> None:
        for what, values in (("shapes", shapes), ("names", names)):
            if values is not None and len(values) != len(dtypes):
                raise ValueError(f"the queue has {len(dtypes)} types but {len(values)} {what}")
        self.dtypes: list[DType] = list(dtypes)
        self.shapes = [TensorShape(s) for s in ([None] * len(dtypes) if shapes is None else shapes)]
        self.names = names
        self.queue_ref = queue_ref
        self._name = queue_ref.op.name.rpartition("/")[2]

    def _create(
        self, make: Any, dtypes: Any, shapes: Any, names: Any, *naming: Any, **attrs: Any
    ) -> None:
        dtypes = [as_dtype(dtype).base_dtype for dtype in _as_list(dtypes)]
        shapes = _as_shapes(shapes, may_pad=make is raw.PaddingFIFOQueueV2)
        handle = shared_handle(make, *naming, component_types=dtypes, shapes=shapes, **attrs)
        QueueBase.__init__(self, dtypes, shapes, None if names is None else _as_list(names), handle)

    @staticmethod
    def from_list(index: Any, queues: list[QueueBase]) -> QueueBase:
        """The queue that the tensor `index` chooses among `queues`."""
        from suiro._src.ops.indexing_ops import gather

        if not queues or not all(isinstance(queue, QueueBase) for queue in queues):
            raise TypeError(f"expected a list of queues, not {queues!r}")
        first = queues[0]
        if any((queue.dtypes, queue.names) != (first.dtypes, first.names) for queue in queues):
            raise TypeError("the queues must have the same types and names")
        shapes = first.shapes
        for queue in queues:
            shapes = [a.most_specific_compatible_shape(b) for a, b in zip(shapes, queue.shapes)]
        chosen = gather(raw.Pack([queue.queue_ref for queue in queues]), index)
        return QueueBase(first.dtypes, shapes, first.names, chosen)

    @property
    def name(self) -> str:
        return self.queue_ref.op.name

    def _components(self, vals: Any) -> list[Tensor]:
        if isinstance(vals, Mapping) != bool(self.names):
            raise ValueError("an element must be a dict if, and only if, the queue has names")
        if self.names and sorted(vals) != sorted(self.names):
            raise ValueError(f"the element has the keys {sorted(vals)}, not {sorted(self.names)}")
        vals = [vals[key] for key in self.names] if self.names else _as_list(vals)
        if len(vals) != len(self.dtypes):
            raise ValueError(
                f"'{self.name}' has {len(self.dtypes)} components, but was given {len(vals)}; "
                "pass a list with one tensor for each"
            )
        return [
            convert_to_tensor(value, dtype, f"component_{i}")
            for i, (value, dtype) in enumerate(zip(vals, self.dtypes))
        ]

    def _scope(self, name: str | None, verb: str, vals: Any) -> name_scope:
        values = list(vals.values()) if isinstance(vals, Mapping) else _as_list(vals)
        return name_scope(name, f"{self._name}_{verb}", [self.queue_ref, *values])

    def enqueue(self, vals: Any, name: str | None = None) -> Operation:
        """An op that adds one element, waiting for room."""
        with self._scope(name, "enqueue", vals) as scope:
            parts = self._components(vals)
            for part, shape in zip(parts, self.shapes):
                part.shape.assert_is_compatible_with(shape)
            return raw.QueueEnqueueV2(self.queue_ref, parts, name=scope)

    def enqueue_many(self, vals: Any, name: str | None = None) -> Operation:
        """An op that adds the rows of `vals` as elements, waiting for room."""
        with self._scope(name, "EnqueueMany", vals) as scope:
            parts = self._components(vals)
            count = TensorShape([None])
            for part, shape in zip(parts, self.shapes):
                count = count.merge_with(part.shape.with_rank_at_least(1)[:1])
                part.shape[1:].assert_is_compatible_with(shape)
            return raw.QueueEnqueueManyV2(self.queue_ref, parts, name=scope)

    def _dequeue(self, op: Any, counts: list[Any], leading: list[Any], name: str) -> Any:
        parts = op(self.queue_ref, *counts, component_types=self.dtypes, name=name)
        for part, shape in zip(parts, self.shapes):
            part.set_shape(TensorShape(leading).concatenate(shape))
        if self.names:
            return dict(zip(self.names, parts))
        return parts[0] if len(parts) == 1 else parts

    def dequeue(self, name: str | None = None) -> Any:
        """The next element. It waits for one, or fails with OutOfRangeError once closed."""
        return self._dequeue(raw.QueueDequeueV2, [], [], name or f"{self._name}_Dequeue")

    def dequeue_many(self, n: Any, name: str | None = None) -> Any:
        """The next `n` elements, stacked."""
        count = get_static_value(n)
        leading = [None if count is None or _engine.static_shape(n).ndims != 0 else int(count)]
        name = name or f"{self._name}_DequeueMany"
        return self._dequeue(raw.QueueDequeueManyV2, [n], leading, name)

    def dequeue_up_to(self, n: Any, name: str | None = None) -> Any:
        """As dequeue_many, but a closed queue gives what it has left."""
        name = name or f"{self._name}_DequeueUpTo"
        return self._dequeue(raw.QueueDequeueUpToV2, [n], [None], name)

    def close(self, cancel_pending_enqueues: bool = False, name: str | None = None) -> Operation:
        """An op after which nothing more can be enqueued."""
        return raw.QueueCloseV2(
            self.queue_ref,
            cancel_pending_enqueues=cancel_pending_enqueues,
            name=name or f"{self._name}_Close",
        )

    def is_closed(self, name: str | None = None) -> Tensor:
        """Whether the queue is closed."""
        return raw.QueueIsClosedV2(self.queue_ref, name=name or f"{self._name}_Is_Closed")

    def size(self, name: str | None = None) -> Tensor:
        """The number of elements."""
        return raw.QueueSizeV2(self.queue_ref, name=name or f"{self._name}_Size")


class FIFOQueue(QueueBase):
    """A queue whose elements leave in the order that they came."""

    def __init__(
        self,
        capacity: int,
        dtypes: Any,
        shapes: Any = None,
        names: Any = None,
        shared_name: str | None = None,
        name: str = "fifo_queue",
    ) -> None:
        self._create(raw.FIFOQueueV2, dtypes, shapes, names, shared_name, name, capacity=capacity)


class PaddingFIFOQueue(QueueBase):
    """A FIFOQueue that pads the unknown sizes in `shapes` with zeros to make a batch."""

    def __init__(
        self,
        capacity: int,
        dtypes: Any,
        shapes: Any,
        names: Any = None,
        shared_name: str | None = None,
        name: str = "padding_fifo_queue",
    ) -> None:
        make = raw.PaddingFIFOQueueV2
        self._create(make, dtypes, shapes, names, shared_name, name, capacity=capacity)


class RandomShuffleQueue(QueueBase):
    """A queue that gives a random element, and keeps `min_after_dequeue` until it is closed."""

    def __init__(
        self,
        capacity: int,
        min_after_dequeue: int,
        dtypes: Any,
        shapes: Any = None,
        names: Any = None,
        seed: int | None = None,
        shared_name: str | None = None,
        name: str = "random_shuffle_queue",
    ) -> None:
        first, second = get_seed(seed)
        if first is not None and seed is None and shared_name is not None:
            from hashlib import md5

            second = int(md5(f"{first}{shared_name}".encode()).hexdigest()[:8], 16) & 0x7FFFFFFF
        attrs = {"capacity": capacity, "min_after_dequeue": min_after_dequeue}
        make = raw.RandomShuffleQueueV2
        self._create(
            make, dtypes, shapes, names, shared_name, name, seed=first, seed2=second, **attrs
        )
