"""Iterators, which give a run the next element of a dataset."""

from __future__ import annotations

from typing import Any

from suiro import _engine
from suiro._src.data.structure import Structured, assemble, flat_parts, leaves, structure_of
from suiro._src.framework import Operation, Tensor
from suiro._src.queues.queues import shared_handle
from suiro._src.util import tf_logging

_SUSPICIOUS_CALLS = 32


def flat_attrs(structure: Any) -> dict[str, Any]:
    return _engine.Dataset.element_attrs(flat_parts(structure))


def _new_handle(shared_name: str, name: None, parts: Any) -> Tensor:
    return _engine.Iterator.new_handle(parts, shared_name)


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
        self._core = _engine.Iterator(iterator_resource, flat_parts(self._structure))
        self._string_handle = self._core.string_handle(None)
        self._get_next_calls = 0

    @staticmethod
    def from_structure(
        output_types: Any,
        output_shapes: Any = None,
        shared_name: str | None = None,
        output_classes: Any = None,
    ) -> Iterator:
        """An iterator that `make_initializer` can point at any dataset of this structure."""
        parts = flat_parts(structure_of(output_types, output_shapes, output_classes))
        handle = shared_handle(_new_handle, shared_name or "", None, parts=parts)
        return Iterator(handle, None, output_types, output_shapes, output_classes)

    @staticmethod
    def from_string_handle(
        string_handle: Any, output_types: Any, output_shapes: Any = None, output_classes: Any = None
    ) -> Iterator:
        """The iterator whose `string_handle()` has the value of `string_handle`."""
        parts = flat_parts(structure_of(output_types, output_shapes, output_classes))
        handle = _engine.Iterator.handle_from_string(string_handle, parts)
        return Iterator(handle, None, output_types, output_shapes, output_classes)

    @property
    def initializer(self) -> Operation:
        """The op that starts a pass."""
        if self._initializer is None:
            raise ValueError("only make_initializable_iterator's result has an initializer")
        return self._initializer

    def make_initializer(self, dataset: Any, name: str | None = None) -> Operation:
        """An op that starts a pass over `dataset`."""
        leaves(dataset._structure, self._structure)  # Raises unless they nest alike.
        return self._core.make_initializer(dataset._core, name)

    def get_next(self, name: str | None = None) -> Any:
        """Tensors that are the next element in each run, until one raises OutOfRangeError."""
        self._get_next_calls += 1
        if self._get_next_calls == _SUSPICIOUS_CALLS:
            tf_logging.notice("get_next adds nodes to the graph; call it once, outside the loop.")
        return assemble(self._structure, self._core.get_next(name))

    def string_handle(self, name: str | None = None) -> Tensor:
        """A string that stands for this iterator in `from_string_handle`."""
        return self._string_handle if name is None else self._core.string_handle(name)
