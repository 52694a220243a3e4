"""Making tensors and variables, asking about them, and reading and writing their values."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from suiro._src.framework import Tensor, as_dtype, control_dependencies, init_scope, is_tensor
from suiro._src.keras.backend.config import floatx
from suiro._src.keras.backend.graph_state import get_session, track_variable
from suiro._src.ops import array_ops, basic_ops, diag_ops, print_ops, sparse_ops
from suiro._src.ops.sparse_tensor import SparseTensor, sparse_placeholder
from suiro._src.training.moving_averages import assign_moving_average
from suiro._src.variables import state_ops
from suiro._src.variables.variable import Variable
from suiro._src.variables.variable_collections import global_variables


def sparse_parts(matrix: Any) -> tuple[Any, Any, Any]:
    """The indices, values and shape of a SciPy sparse matrix."""
    entries = matrix.tocoo()
    return np.stack([entries.row, entries.col], 1).astype(np.int64), entries.data, entries.shape


def variable(value: Any, dtype: Any = None, name: str | None = None, constraint: Any = None) -> Any:
    """A resource variable that Keras initialises, or a SparseTensor for a SciPy matrix."""
    if hasattr(value, "tocoo"):
        made: Any = SparseTensor(*sparse_parts(value))
    else:
        dtype = as_dtype(dtype or floatx())
        made = Variable(value, dtype=dtype, name=name, constraint=constraint, use_resource=True)
        track_variable(made)
    if hasattr(value, "shape"):
        made._keras_shape = int_shape(value)
    return made


def constant(value: Any, dtype: Any = None, shape: Any = None, name: str | None = None) -> Any:
    """A constant, of the default floating-point type unless `dtype` says otherwise."""
    return basic_ops.constant(value, dtype or floatx(), shape, name or "Const")


def placeholder(
    shape: Any = None,
    ndim: int | None = None,
    dtype: Any = None,
    sparse: bool = False,
    name: str | None = None,
    ragged: bool = False,
) -> Any:
    """A tensor to feed, with this shape or else this rank."""
    if sparse and ragged:
        raise ValueError("a placeholder cannot be both sparse and ragged")
    if ragged:
        raise NotImplementedError("suiro does not support ragged tensors")
    if not shape and ndim:
        shape = (None,) * ndim
    return (sparse_placeholder if sparse else basic_ops.placeholder)(dtype or floatx(), shape, name)


def _filled(fill: Any, shape: Any, dtype: Any, name: str | None) -> Any:
    with init_scope():
        value = fill(shape, as_dtype(dtype or floatx()), name)
        return variable(value, value.dtype, name) if all(value.shape.as_list()) else value


def zeros(shape: Any, dtype: Any = None, name: str | None = None) -> Any:
    """A variable of zeros, or a tensor if the shape is not static."""
    return _filled(array_ops.zeros, shape, dtype, name)


def ones(shape: Any, dtype: Any = None, name: str | None = None) -> Any:
    """A variable of ones, or a tensor if the shape is not static."""
    return _filled(array_ops.ones, shape, dtype, name)


def eye(size: int, dtype: Any = None, name: str | None = None) -> Any:
    """A variable that starts as the identity matrix."""
    return variable(diag_ops.eye(size, dtype=as_dtype(dtype or floatx())), dtype, name)


def zeros_like(x: Any, dtype: Any = None, name: str | None = None) -> Any:
    """A tensor of zeros in the shape of `x`."""
    return array_ops.zeros_like(x, dtype, name)


def ones_like(x: Any, dtype: Any = None, name: str | None = None) -> Any:
    """A tensor of ones in the shape of `x`."""
    return array_ops.ones_like(x, dtype, name)


def identity(x: Any, name: str | None = None) -> Any:
    """A tensor equal to `x`."""
    return basic_ops.identity(x, name)


def is_sparse(tensor: Any) -> bool:
    """Whether it is a SparseTensor."""
    return isinstance(tensor, SparseTensor)


def to_dense(tensor: Any) -> Any:
    """A SparseTensor made dense; anything else as it is."""
    return sparse_ops.sparse_tensor_to_dense(tensor) if is_sparse(tensor) else tensor


def is_keras_tensor(x: Any) -> bool:
    """Whether the tensor is the output of a layer."""
    if not isinstance(x, (Tensor, Variable, SparseTensor)):
        raise ValueError(f"expected a tensor, but got a value of type {type(x).__name__}")
    return hasattr(x, "_keras_history")


def is_placeholder(x: Any) -> bool:
    """Whether `x` must be fed."""
    if is_sparse(x):
        return any(map(is_placeholder, (x.indices, x.values, x.dense_shape)))
    return isinstance(x, Tensor) and x.op.type == "Placeholder"


def int_shape(x: Any) -> Any:
    """The static shape as a tuple with None for unknown sizes, or None if the rank is unknown."""
    if isinstance(x.shape, tuple):
        return x.shape
    return None if x.shape.ndims is None else tuple(x.shape.as_list())


def ndim(x: Any) -> Any:
    """The static rank, or None."""
    return len(x.shape) if isinstance(x.shape, tuple) else x.shape.ndims


def dtype(x: Any) -> str:
    """The name of the type of its elements."""
    return as_dtype(x.dtype).base_dtype.name


def count_params(x: Any) -> Any:
    """The static number of elements."""
    return np.prod(x.shape.as_list(), dtype=np.int64)


def update(x: Any, new_x: Any) -> Any:
    """Assigns to a variable."""
    return state_ops.assign(x, new_x)


def update_add(x: Any, increment: Any) -> Any:
    """Adds to a variable."""
    return state_ops.assign_add(x, increment)


def update_sub(x: Any, decrement: Any) -> Any:
    """Subtracts from a variable."""
    return state_ops.assign_sub(x, decrement)


def moving_average_update(x: Any, value: Any, momentum: Any) -> Any:
    """Moves a variable towards `value`, with no bias from its start."""
    known = len(global_variables())
    step = assign_moving_average(x, value, momentum, zero_debias=True)
    for companion in global_variables()[known:]:
        track_variable(companion)
    return step


def get_value(x: Any) -> Any:
    """The value of a variable or tensor in Keras's session; anything else as it is."""
    return get_session([x]).run(x) if is_tensor(x) else x


def eval(x: Any) -> Any:
    """The value as a dense NumPy array."""
    return get_value(to_dense(x))


def batch_get_value(tensors: Sequence[Any]) -> list[Any]:
    """The values of several variables or tensors, from one run."""
    return get_session(tensors).run(list(tensors)) if tensors else []


def set_value(x: Any, value: Any) -> None:
    """Sets a variable in Keras's session."""
    batch_set_value([(x, value)])


def batch_set_value(tuples: Iterable[tuple[Any, Any]]) -> None:
    """Sets each variable of (variable, value) pairs, in one run."""
    writes, feeds = [], {}
    for x, value in tuples:
        array = np.asarray(value, x.dtype.base_dtype.as_numpy_dtype)
        if not x.shape.is_compatible_with(array.shape):
            raise ValueError(f"'{x.name}' has shape {x.shape}, but its new value has {array.shape}")
        if not hasattr(x, "_assign_placeholder"):
            with x.graph.as_default(), init_scope():
                x._assign_placeholder = basic_ops.placeholder(
                    x.dtype.base_dtype, [None] * array.ndim
                )
                x._assign_op = x.assign(x._assign_placeholder)
        writes.append(x._assign_op.op)
        feeds[x._assign_placeholder] = array
    if writes:
        get_session(writes).run(writes, feeds)


def print_tensor(x: Any, message: str = "") -> Any:
    """`x`, which is printed after `message` whenever it is computed."""
    with control_dependencies([print_ops.print(message, x, output_stream=sys.stdout)]):
        return basic_ops.identity(x)
