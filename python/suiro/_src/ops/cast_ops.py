"""Changing the type of elements."""

from __future__ import annotations

from typing import Any

from suiro import _engine
from suiro._src.framework import IndexedSlices, Tensor, as_dtype, is_tensor


def cast(x: Any, dtype: Any, name: str | None = None) -> Any:
    """`x` as another type. Reals are truncated to integers, and what is sparse stays so."""
    if isinstance(x, IndexedSlices):
        return IndexedSlices(cast(x.values, dtype, name), x.indices, x.dense_shape)
    if hasattr(x, "dense_shape") and isinstance(x.values, Tensor):  # A SparseTensor.
        return type(x)(x.indices, cast(x.values, dtype, name), x.dense_shape)
    if is_tensor(x) and x.dtype == as_dtype(dtype).base_dtype:
        return x  # A resource variable stays one, and is not read.
    return _engine.cast(x, dtype, name)


def saturate_cast(value: Any, dtype: Any, name: str | None = None) -> Tensor:
    """As cast, but values out of range become the nearest that `dtype` holds."""
    return _engine.saturate_cast(value, dtype, name)


def to_float(x: Any, name: str | None = "ToFloat") -> Tensor:
    """`x` as float32."""
    return cast(x, "float32", name)


def to_double(x: Any, name: str | None = "ToDouble") -> Tensor:
    """`x` as float64."""
    return cast(x, "float64", name)


def to_int32(x: Any, name: str | None = "ToInt32") -> Tensor:
    """`x` as int32."""
    return cast(x, "int32", name)


def to_int64(x: Any, name: str | None = "ToInt64") -> Tensor:
    """`x` as int64."""
    return cast(x, "int64", name)


def to_complex64(x: Any, name: str | None = "ToComplex64") -> Tensor:
    """`x` as complex64."""
    return cast(x, "complex64", name)


def to_complex128(x: Any, name: str | None = "ToComplex128") -> Tensor:
    """`x` as complex128."""
    return cast(x, "complex128", name)
