"""Tensors that store only some of their elements."""

from __future__ import annotations

from collections import namedtuple
from typing import Any

import numpy as np

from suiro import _engine
from suiro._src.framework import (
    DType,
    Graph,
    Operation,
    Tensor,
    TensorShape,
    convert_to_tensor,
    get_static_value,
    is_tensor,
    name_scope,
    raw,
)
from suiro._src.framework.conversion import describe
from suiro._src.framework.defaults import session_for

SparseTensorValue = namedtuple("SparseTensorValue", ["indices", "values", "dense_shape"])


class SparseTensor:
    """A tensor of shape `dense_shape` that has `values[i]` at `indices[i]`, and zero elsewhere."""

    _value_type = SparseTensorValue

    def __init__(self, indices: Any, values: Any, dense_shape: Any) -> None:
        with name_scope(None, "SparseTensor", [indices, values, dense_shape]):
            self.indices = convert_to_tensor(indices, "int64", "indices")
            self.values = convert_to_tensor(values, name="values")
            self.dense_shape = convert_to_tensor(dense_shape, "int64", "dense_shape")
        count, rank = self.indices.shape.with_rank(2)
        count.merge_with(self.values.shape.with_rank(1)[0])
        rank.merge_with(self.dense_shape.shape.with_rank(1)[0])

    @classmethod
    def from_value(cls, sparse_tensor_value: Any) -> SparseTensor:
        """A SparseTensor with the parts of another, or of a SparseTensorValue."""
        value = sparse_tensor_value
        if not isinstance(value, (SparseTensor, SparseTensorValue)):
            raise TypeError(f"expected a SparseTensor, not {describe(value)}")
        return SparseTensor(value.indices, value.values, value.dense_shape)

    @property
    def _components(self) -> tuple[Tensor, Tensor, Tensor]:
        return self.indices, self.values, self.dense_shape

    @property
    def dtype(self) -> DType:
        return self.values.dtype

    @property
    def op(self) -> Operation:
        return self.values.op

    @property
    def graph(self) -> Graph:
        return self.indices.graph

    @property
    def shape(self) -> TensorShape:
        """What is known of `dense_shape` without running."""
        sizes = get_static_value(self.dense_shape, partial=True)
        if sizes is None:
            rank = self.dense_shape.shape.with_rank(1)[0].value
            return TensorShape(None if rank is None else [None] * rank)
        return TensorShape([None if size is None or size < 0 else size for size in sizes])

    def get_shape(self) -> TensorShape:
        """The same as `shape`."""
        return self.shape

    def eval(self, feed_dict: Any = None, session: Any = None) -> SparseTensorValue:
        """The value, computed in `session` or in the default Session."""
        return session_for(self.values, session).run(self, feed_dict)

    def _combined(self, op: Any, scope_name: str, dense: Any) -> SparseTensor:
        with name_scope(None, scope_name, [self.values, dense]) as scope:
            dense = convert_to_tensor(dense, self.dtype.base_dtype, "y")
            values = self.values
            if scope_name == "truediv" and self.dtype.is_integer:
                real = "float32" if self.dtype.size < 4 else "float64"
                values, dense = raw.Cast(values, DstT=real), raw.Cast(dense, DstT=real)
            values = op(self.indices, values, self.dense_shape, dense, name=scope)
            return SparseTensor(self.indices, values, self.dense_shape)

    def __mul__(self, dense: Any) -> SparseTensor:
        return self._combined(raw.SparseDenseCwiseMul, "mul", dense)

    __rmul__ = __mul__

    def __truediv__(self, dense: Any) -> SparseTensor:
        return self._combined(raw.SparseDenseCwiseDiv, "truediv", dense)

    def __str__(self) -> str:
        parts = f"indices={self.indices}, values={self.values}, dense_shape={self.dense_shape}"
        return f"SparseTensor({parts})"


def as_sparse(value: Any) -> SparseTensor:
    """`value`, which must be a SparseTensor or a SparseTensorValue, as the former."""
    return value if isinstance(value, SparseTensor) else SparseTensor.from_value(value)


def convert_to_tensor_or_sparse_tensor(
    value: Any, dtype: Any = None, name: str | None = None
) -> Tensor | SparseTensor:
    """As convert_to_tensor, but sparse values stay sparse."""
    if not isinstance(value, (SparseTensor, SparseTensorValue)):
        return convert_to_tensor(value, dtype, name)
    sparse = as_sparse(value)
    if dtype is not None and not sparse.dtype.is_compatible_with(dtype):
        raise RuntimeError(f"the SparseTensor is {sparse.dtype.name}, not {dtype!r}")
    return sparse


def sparse_placeholder(dtype: Any, shape: Any = None, name: str | None = None) -> SparseTensor:
    """A SparseTensor that each run must feed, with an (indices, values, dense_shape) triple."""

    def part(part_dtype: Any, part_shape: Any, label: str) -> Tensor:
        return _engine.placeholder(part_dtype, part_shape, name and f"{name}/{label}")

    if is_tensor(shape):
        rank, dense_shape = shape.shape[0], shape
    elif (static := TensorShape(shape)).is_fully_defined():
        sizes = np.array(static.as_list(), np.int64)
        rank, dense_shape = static.ndims, convert_to_tensor(sizes, name=name and f"{name}/shape")
    else:
        rank, dense_shape = static.ndims, part("int64", [static.ndims], "shape")
    values = part(dtype, [None], "values")
    return SparseTensor(part("int64", [None, rank], "indices"), values, dense_shape)
