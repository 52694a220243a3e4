"""What every recurrent cell is, and the zeros that a sequence starts from."""

from __future__ import annotations

from typing import Any, NamedTuple

from suiro import _engine
from suiro._src.framework import (
    Tensor,
    convert_to_tensor,
    get_static_value,
    name_scope,
)
from suiro._src.keras.engine.base_layer import parts_of
from suiro._src.layers.base import Layer
from suiro._src.ops import array_ops
from suiro._src.util import nest
from suiro._src.variables.variable import Variable
from suiro._src.variables.variable_collections import trainable_variables
from suiro._src.variables.variable_scope import get_variable_scope, variable_scope


class LSTMStateTuple(NamedTuple):
    """An LSTM's state: its memory `c` and its output `h`."""

    c: Any
    h: Any

    @property
    def dtype(self) -> Any:
        if self.c.dtype != self.h.dtype:
            raise TypeError(f"c is {self.c.dtype.name}, but h is {self.h.dtype.name}")
        return self.c.dtype


class RNNCell(Layer):
    """One step of a recurrence: `output, new_state = cell(inputs, state)`.

    A subclass defines `state_size`, `output_size` and `call`, which may use `get_variable`.
    """

    _is_tf_rnn_cell = True
    _outer_scope: Any = None

    @property
    def state_size(self) -> Any:
        """The state's size without the batch axis: an integer, a shape, or a nest of them."""
        raise NotImplementedError(f"{type(self).__name__} must define state_size")

    @property
    def output_size(self) -> Any:
        """The output's size without the batch axis: an integer, a shape, or a nest of them."""
        raise NotImplementedError(f"{type(self).__name__} must define output_size")

    def build(self, input_shape: Any) -> None:
        """Leaves `built` unset, so that a subclass may still add variables after calling it."""

    def zero_state(self, batch_size: Any, dtype: Any) -> Any:
        """A state of zeros for a batch."""
        with zero_state_scope(self, batch_size):
            return _zero_state_tensors(self.state_size, batch_size, dtype)

    def get_initial_state(
        self, inputs: Any = None, batch_size: Any = None, dtype: Any = None
    ) -> Any:
        """`zero_state`, for the batch size and dtype of `inputs` if they are given."""
        if inputs is not None:
            inputs = convert_to_tensor(inputs, name="inputs")
            known = get_static_value(batch_size) if _is_tensor(batch_size) else batch_size
            if not inputs.shape[0].is_compatible_with(known) or dtype not in (None, inputs.dtype):
                raise ValueError(f"{inputs} does not have batch_size {known} and dtype {dtype}")
            batch_size, dtype = inputs.shape[0].value or array_ops.shape(inputs)[0], inputs.dtype
        if batch_size is None or dtype is None:
            raise ValueError("get_initial_state needs inputs, or both batch_size and dtype")
        return self.zero_state(batch_size, dtype)

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:
        if scope is None and self._outer_scope is None:
            self._outer_scope = get_variable_scope()
        outer = self._outer_scope if scope is None else scope
        with variable_scope(outer, custom_getter=self._get_and_own) as entered:
            return super().__call__(inputs, state, scope=None if scope is None else entered)

    def _get_and_own(self, getter: Any, *args: Any, **kwargs: Any) -> Any:
        variable = getter(*args, **kwargs)
        for part in parts_of(variable):
            self._own(part, part in trainable_variables())
        return variable


class LayerRNNCell(RNNCell):
    """A cell that makes its variables in `build`, as other layers do."""

    def __call__(
        self, inputs: Any, state: Any, scope: Any = None, *args: Any, **kwargs: Any
    ) -> Any:
        return Layer.__call__(self, inputs, state, *args, scope=scope, **kwargs)


def _lacking(cell: Any) -> list[str]:
    missing = [name for name in ("state_size", "output_size") if not hasattr(cell, name)]
    if not (hasattr(cell, "zero_state") or hasattr(cell, "get_initial_state")):
        missing.append("zero_state")
    if not callable(cell):
        missing.append("__call__")
    return missing


def is_cell(cell: Any) -> bool:
    return not _lacking(cell)


def require_cell(cell: Any, what: str = "cell") -> None:
    if missing := _lacking(cell):
        raise TypeError(f"{what} is not an RNNCell: {cell!r} has no {', '.join(missing)}")


def assert_like_rnncell(cell_name: str, cell: Any) -> None:
    require_cell(cell, cell_name)


def _zero_state_tensors(state_size: Any, batch_size: Any, dtype: Any) -> Any:
    return nest.map_structure(
        lambda size: _engine.batched_zeros(batch_size, size, dtype), state_size
    )


def zero_state_scope(cell: Any, batch_size: Any) -> Any:
    return name_scope(type(cell).__name__ + "ZeroState", values=[batch_size])


def batched_shape(batch_size: Any, size: Any) -> Any:
    """The shape [batch_size] + size, as a tensor."""
    return _engine.batched_shape(batch_size, size)


def static_batched_shape(batch_size: Any, size: Any) -> Any:
    """What is known of the shape [batch_size] + size while the graph is built."""
    return _engine.static_batched_shape(batch_size, size)


def static_shape(size: Any) -> Any:
    """A size, which is an integer, None, a shape or a tensor, as a TensorShape."""
    return _engine.known_extent(size)


def _is_tensor(value: Any) -> bool:
    return isinstance(value, (Tensor, Variable))
