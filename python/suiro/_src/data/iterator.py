"""Iterators, which give a run the next element of a dataset."""

from __future__ import annotations

from typing import Any

from suiro._src.data.structure import Structured, assemble, flat_parts, leaves, structure_of
from suiro._src.framework import Operation, Tensor, name_scope, raw
from suiro._src.queues.queues import shared_handle
from suiro._src.util import tf_logging

_SUSPICIOUS_CALLS = 32


def flat_attrs(structure: Any) -> dict[str, Any]:
    dtypes, shapes = zip(*flat_parts(structure))
    if "resource" in (dtype.name for dtype in dtypes):
        raise TypeError(
            "a window is a dataset, so it cannot be fetched; "
            "use dataset.flat_map(lambda window: window.batch(size))"
        )
    return {"output_types": list(dtypes), "output_shapes": list(shapes)}


class Iterator(Structured):
    """A position in a dataset, which each Session keeps for itself."""

    def __init__(
        self,
        iterator_resource: Tensor,
        initializer: Operation | None,
        output_types: Any,
        output_shapes: Any,
        output_classes: Any,
    ) -> None:
        self._iterator_resource = iterator_resource
        self._initializer = initializer
        self._structure = structure_of(output_types, output_shapes, output_classes)
        self._string_handle = raw.IteratorToStringHandle(iterator_resource)
        self._get_next_calls = 0

    @staticmethod
    def from_structure(
        output_types: Any,
        output_shapes: Any = None,
        shared_name: str | None = None,
        output_classes: Any = None,
    ) -> Iterator:
        """An iterator that `make_initializer` can point at any dataset of this structure."""
        attrs = flat_attrs(structure_of(output_types, output_shapes, output_classes))
        handle = shared_handle(raw.IteratorV2, shared_name or "", None, container="", **attrs)
        return Iterator(handle, None, output_types, output_shapes, output_classes)

    @staticmethod
    def from_string_handle(
        string_handle: Any, output_types: Any, output_shapes: Any = None, output_classes: Any = None
    ) -> Iterator:
        """The iterator whose `string_handle()` has the value of `string_handle`."""
        attrs = flat_attrs(structure_of(output_types, output_shapes, output_classes))
        handle = raw.IteratorFromStringHandleV2(string_handle, **attrs)
        return Iterator(handle, None, output_types, output_shapes, output_classes)

    @property
    def initializer(self) -> Operation:
        """The op that starts a pass."""
        if self._initializer is None:
            raise ValueError("only make_initializable_iterator's result has an initializer")
        return self._initializer

    def make_initializer(self, dataset: Any, name: str | None = None) -> Operation:
        """An op that starts a pass over `dataset`."""
        with name_scope(name, "make_initializer", [self._iterator_resource]) as scope:
            for mine, its in zip(
                leaves(self._structure), leaves(dataset._structure, self._structure)
            ):
                if (mine.dtype, mine.is_sparse) != (
                    getattr(its, "dtype", 0),
                    getattr(its, "is_sparse", 0),
                ) or not mine.shape.is_compatible_with(its.shape):
                    raise TypeError(
                        f"the iterator is for types {self.output_types} and shapes "
                        f"{self.output_shapes}, but was given {dataset}"
                    )
            return raw.MakeIterator(dataset._handle, self._iterator_resource, name=scope)

    def get_next(self, name: str | None = None) -> Any:
        """Tensors that are the next element in each run, until one raises OutOfRangeError."""
        self._get_next_calls += 1
        if self._get_next_calls == _SUSPICIOUS_CALLS:
            tf_logging.notice("get_next adds nodes to the graph; call it once, outside the loop.")
        attrs = flat_attrs(self._structure)
        return assemble(
            self._structure, raw.IteratorGetNext(self._iterator_resource, name=name, **attrs)
        )

    def string_handle(self, name: str | None = None) -> Tensor:
        """A string that stands for this iterator in `from_string_handle`."""
        if name is None:
            return self._string_handle
        return raw.IteratorToStringHandle(self._iterator_resource, name=name)
