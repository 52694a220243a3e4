"""Where a functional model starts."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import Tensor, TensorShape
from suiro._src.keras import backend
from suiro._src.keras.engine.base_layer import Layer
from suiro._src.keras.engine.node import KerasHistory, Node
from suiro._src.keras.engine.shapes import tuple_of
from suiro._src.ops import array_ops
from suiro._src.ops.random_ops import counted_as
from suiro._src.ops.sparse_tensor import SparseTensor
from suiro._src.variables.variable import Variable


def _with_known_sizes(placeholder: Any, shape: tuple[Any, ...]) -> Any:
    """A sparse placeholder keeps its static shape only if all of that is known."""
    with counted_as(0):
        fed = placeholder.dense_shape
        sizes = [fed[axis] if size is None else size for axis, size in enumerate(shape)]
        return SparseTensor(placeholder.indices, placeholder.values, array_ops.stack(sizes))


class InputLayer(Layer):
    """Makes a Keras tensor of a new placeholder, or of `input_tensor`."""

    def __init__(
        self,
        input_shape: Any = None,
        batch_size: int | None = None,
        dtype: Any = None,
        input_tensor: Any = None,
        sparse: bool = False,
        name: str | None = None,
        ragged: bool = False,
        **kwargs: Any,
    ) -> None:
        shape = kwargs.pop("batch_input_shape", None)
        if kwargs:
            raise ValueError(f"InputLayer does not take {', '.join(kwargs)}")
        if shape and input_shape:
            raise ValueError("give an input's shape with or without the batch size, but not both")
        if ragged:
            raise NotImplementedError("suiro does not support ragged inputs")
        if shape is None and input_shape is not None:
            shape = (batch_size, *([input_shape] if isinstance(input_shape, int) else input_shape))
        name = name or f"input_{backend.get_uid('input')}"
        self.is_placeholder = input_tensor is None
        if input_tensor is None:
            shape = None if shape is None else tuple(TensorShape(shape).as_list())
            dtype = dtype or backend.floatx()
            input_tensor = backend.placeholder(shape=shape, dtype=dtype, name=name, sparse=sparse)
            if sparse and shape and None in shape and any(shape):
                input_tensor = _with_known_sizes(input_tensor, shape)
        elif not isinstance(input_tensor, (Tensor, Variable, SparseTensor)):
            raise ValueError(f"an input wraps a tensor, not {input_tensor!r}")
        elif dtype and input_tensor.dtype.base_dtype != dtype:
            raise ValueError(f"dtype is {dtype}, but the input tensor is {input_tensor.dtype.name}")
        else:
            shape = tuple_of(input_tensor)
        super().__init__(dtype=input_tensor.dtype.base_dtype, name=name)
        self.built = self.supports_masking = True
        self.sparse, self.ragged, self._batch_input_shape = sparse, ragged, shape
        self.batch_size = shape[0] if shape else batch_size
        input_tensor._keras_history, input_tensor._keras_mask = KerasHistory(self, 0, 0), None
        input_tensor.graph._has_keras_inputs = True
        Node(self, [input_tensor], [input_tensor], is_source=True)

    def get_config(self) -> dict[str, Any]:
        return {
            "batch_input_shape": self._batch_input_shape,
            "dtype": self.dtype,
            "sparse": self.sparse,
            "ragged": self.ragged,
            "name": self.name,
        }


def Input(
    shape: Any = None,
    batch_size: int | None = None,
    name: str | None = None,
    dtype: Any = None,
    sparse: bool = False,
    tensor: Any = None,
    ragged: bool = False,
    **kwargs: Any,
) -> Any:
    """A Keras tensor for layers to be called on. `shape` leaves out the batch size."""
    if sparse and ragged:
        raise ValueError("an input cannot be both sparse and ragged")
    whole = kwargs.pop("batch_input_shape", kwargs.pop("batch_shape", None))
    if shape is None and tensor is None and not whole:
        raise ValueError("Input needs a `shape`, which leaves out the batch size, or a `tensor`")
    layer = InputLayer(
        shape, batch_size, dtype, tensor, sparse, name, ragged, batch_input_shape=whole, **kwargs
    )
    return layer.output
