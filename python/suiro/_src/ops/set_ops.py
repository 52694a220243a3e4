"""Sets along the last axis of dense or sparse tensors. Results are sparse, and sorted."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import Tensor, raw
from suiro._src.ops.sparse_tensor import SparseTensor, convert_to_tensor_or_sparse_tensor


def _combine(a: Any, b: Any, operation: str, validate_indices: bool) -> Any:
    a, b = (convert_to_tensor_or_sparse_tensor(x, name=n) for x, n in ((a, "a"), (b, "b")))
    if a.dtype.base_dtype != b.dtype.base_dtype:
        raise TypeError(f"sets of {a.dtype.name} and of {b.dtype.name} cannot be combined")
    attrs = {"set_operation": operation, "validate_indices": validate_indices}
    if not isinstance(b, SparseTensor):
        if isinstance(a, SparseTensor):
            mirrored = {"a-b": "b-a", "b-a": "a-b"}.get(operation, operation)
            return _combine(b, a, mirrored, validate_indices)
        return SparseTensor(*raw.DenseToDenseSetOperation(a, b, **attrs))
    if not isinstance(a, SparseTensor):
        return SparseTensor(*raw.DenseToSparseSetOperation(a, *b._components, **attrs))
    return SparseTensor(*raw.SparseToSparseSetOperation(*a._components, *b._components, **attrs))


def set_intersection(a: Any, b: Any, validate_indices: bool = True) -> Any:
    """What is in both."""
    return _combine(a, b, "intersection", validate_indices)


def set_union(a: Any, b: Any, validate_indices: bool = True) -> Any:
    """What is in either."""
    return _combine(a, b, "union", validate_indices)


def set_difference(a: Any, b: Any, aminusb: bool = True, validate_indices: bool = True) -> Any:
    """What is only in `a`, or without `aminusb` only in `b`."""
    return _combine(a, b, "a-b" if aminusb else "b-a", validate_indices)


def set_size(a: Any, validate_indices: bool = True) -> Tensor:
    """The number of different values in each set of a sparse tensor."""
    a = convert_to_tensor_or_sparse_tensor(a, name="a")
    if not isinstance(a, SparseTensor):
        raise TypeError(f"set_size takes a SparseTensor, not {a}")
    return raw.SetSize(*a._components, validate_indices=validate_indices)
