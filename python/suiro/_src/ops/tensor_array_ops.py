"""TensorArray."""

from __future__ import annotations

from typing import Any

from suiro import _engine
from suiro._src.framework import DType, Operation, Tensor, TensorShape


class TensorArray:
    """A list of tensors that lasts for one run. Writes return a new TensorArray: use that one."""

    def __init__(
        self,
        dtype: Any,
        size: Any = None,
        dynamic_size: bool | None = None,
        clear_after_read: bool | None = None,
        tensor_array_name: str | None = None,
        handle: Tensor | None = None,
        flow: Tensor | None = None,
        infer_shape: bool = True,
        element_shape: Any = None,
        colocate_with_first_write_call: bool = True,
        name: str | None = None,
    ) -> None:
        options = _engine.TensorArrayOptions(
            bool(dynamic_size),
            clear_after_read is None or bool(clear_after_read),
            bool(infer_shape),
            element_shape,
        )
        if handle is None:
            if size is None:
                raise ValueError("a TensorArray needs a size; use 0 with dynamic_size=True")
            self._array = _engine.TensorArray.create(dtype, size, options, name)
        elif flow is None or size is not None:
            raise ValueError("a TensorArray made from a handle needs a flow, and takes no size")
        else:
            self._array = _engine.TensorArray.existing(dtype, handle, flow, options)
        # The engine's array is valid only while its graph lives.
        self._graph = self.handle.graph

    def _like(self, array: Any) -> TensorArray:
        other = object.__new__(TensorArray)
        other._array, other._graph = array, self._graph
        return other

    def _with_flow(self, flow: Tensor) -> TensorArray:
        return self._like(self._array.with_flow(flow))

    @property
    def dtype(self) -> DType:
        return self._array.dtype()

    @property
    def handle(self) -> Tensor:
        return self._array.handle()

    @property
    def flow(self) -> Tensor:
        """A scalar that orders the array's operations."""
        return self._array.flow()

    @property
    def element_shape(self) -> TensorShape:
        return self._array.element_shape()

    @property
    def dynamic_size(self) -> bool:
        return self._array.is_dynamic()

    def identity(self) -> TensorArray:
        """The same array, behind the control dependencies now in force."""
        return self._with_flow(_engine.identity(self.flow, None))

    def size(self, name: str | None = None) -> Tensor:
        """The number of elements."""
        return self._array.size(name)

    def read(self, index: Any, name: str | None = None) -> Tensor:
        """The element at `index`."""
        return self._array.read(index, name)

    def write(self, index: Any, value: Any, name: str | None = None) -> TensorArray:
        """The array with `value` at `index`."""
        return self._like(self._array.write(index, value, name))

    def gather(self, indices: Any, name: str | None = None) -> Tensor:
        """The elements at `indices`, as the rows of one tensor."""
        return self._array.gather(indices, name)

    def stack(self, name: str | None = None) -> Tensor:
        """All elements, as the rows of one tensor."""
        return self._array.stack(name)

    def scatter(self, indices: Any, value: Any, name: str | None = None) -> TensorArray:
        """The array with the rows of `value` at `indices`."""
        return self._like(self._array.scatter(indices, value, name))

    def unstack(self, value: Any, name: str | None = None) -> TensorArray:
        """The array with the rows of `value` as its elements."""
        return self._like(self._array.unstack(value, name))

    def concat(self, name: str | None = None) -> Tensor:
        """All elements, joined along their first axis."""
        return self._array.concat(name)

    def split(self, value: Any, lengths: Any, name: str | None = None) -> TensorArray:
        """The array with pieces of `value`, of the given `lengths`, as its elements."""
        return self._like(self._array.split(value, lengths, name))

    def close(self, name: str | None = None) -> Operation:
        """An op that frees the elements."""
        return self._array.close(name)
