"""The plain, GRU and LSTM cells.

Variable names and the order of gates within a kernel are those of TensorFlow's checkpoints.
"""

from __future__ import annotations

from typing import Any

from suiro import _engine
from suiro._src.framework import Tensor, as_dtype, dtypes
from suiro._src.keras import activations
from suiro._src.keras.engine import calling
from suiro._src.keras.engine.input_spec import InputSpec
from suiro._src.keras.serialization import serialize_keras_object
from suiro._src.ops import unary_ops
from suiro._src.rnn.base import LayerRNNCell, LSTMStateTuple
from suiro._src.variables.initializers import constant_initializer
from suiro._src.variables.partitioned_variables import fixed_size_partitioner


class _Cell(LayerRNNCell):
    """A cell whose gates are affine in its input and its last output."""

    def __init__(
        self,
        num_units: int,
        activation: Any = None,
        reuse: Any = None,
        name: Any = None,
        dtype: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(name=name, dtype=dtype, _reuse=reuse, **kwargs)
        self.input_spec = InputSpec(ndim=2)
        self._num_units = num_units
        self._activation = activations.get(activation or unary_ops.tanh)

    def get_config(self) -> dict[str, Any]:
        config = super().get_config()
        for name in calling.parameters_of(self.__init__).names:  # type: ignore[misc]
            value = config[name] if name in config else getattr(self, f"_{name}", None)
            config[name] = serialize_keras_object(value) if callable(value) else value
        return config

    @property
    def state_size(self) -> Any:
        return self._num_units

    @property
    def output_size(self) -> Any:
        return self._num_units

    def _add_gates(
        self,
        input_shape: Any,
        count: int,
        prefix: str = "",
        kernel_initializer: Any = None,
        bias_initializer: Any = "zeros",
        partitioner: Any = None,
    ) -> tuple[Any, Any]:
        dtype = as_dtype(self.dtype or dtypes.float32)
        if not (dtype.is_floating or dtype.is_complex):
            raise ValueError(f"cell '{self.name}' cannot take {dtype.name}; cast or embed it")
        rows = self._known_size(input_shape, -1) + self.output_size
        columns = count * self._num_units
        return (
            self.add_weight(
                prefix + "kernel",
                [rows, columns],
                None,
                kernel_initializer,
                partitioner=partitioner,
            ),
            self.add_weight(prefix + "bias", [columns], initializer=bias_initializer),
        )


class BasicRNNCell(_Cell):
    """`output = state = activation([inputs, state] @ kernel + bias)`."""

    def build(self, input_shape: Any) -> None:
        self._kernel, self._bias = self._add_gates(input_shape, 1)
        self.built = True

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        output = _engine.basic_rnn_step(inputs, state, self._kernel, self._bias, self._activation)
        return output, output


class GRUCell(_Cell):
    """A gated recurrent unit. Its gates are in the order reset, update."""

    def __init__(
        self,
        num_units: int,
        activation: Any = None,
        reuse: Any = None,
        kernel_initializer: Any = None,
        bias_initializer: Any = None,
        name: Any = None,
        dtype: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(num_units, activation, reuse, name, dtype, **kwargs)
        self._kernel_initializer = kernel_initializer
        self._bias_initializer = bias_initializer

    def build(self, input_shape: Any) -> None:
        kernel, bias = self._kernel_initializer, self._bias_initializer
        self._gate_kernel, self._gate_bias = self._add_gates(
            input_shape, 2, "gates/", kernel, bias or constant_initializer(1.0)
        )
        self._candidate_kernel, self._candidate_bias = self._add_gates(
            input_shape, 1, "candidate/", kernel, bias or "zeros"
        )
        self.built = True

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        weights = self._gate_kernel, self._gate_bias, self._candidate_kernel, self._candidate_bias
        output = _engine.gru_step(inputs, state, *weights, self._activation)
        return output, output


class _LSTM(_Cell):
    """The kernel's columns are the input gate, the candidate, the forget gate, the output gate."""

    _state_is_tuple: bool
    _kernel: Any
    _bias: Any
    _forget_bias: float

    @property
    def state_size(self) -> Any:
        sizes = LSTMStateTuple(self._num_units, self.output_size)
        return sizes if self._state_is_tuple else sizes.c + sizes.h

    def _step(self, step: Any, inputs: Any, state: Any, *options: Any) -> tuple[Any, Any]:
        if self._state_is_tuple and (isinstance(state, Tensor) or len(state) != 2):
            raise TypeError(
                f"an LSTM's state is a pair (c, h), not {state}; "
                f"to keep it in one tensor, pass state_is_tuple=False"
            )
        parts = list(state) if self._state_is_tuple else [state]
        weights = self._kernel, self._bias, self._forget_bias
        output, *parts = step(inputs, parts, *weights, self._activation, *options)
        return output, LSTMStateTuple(*parts) if self._state_is_tuple else parts[0]


class BasicLSTMCell(_LSTM):
    """A long short-term memory cell, with `forget_bias` added to its forget gate."""

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        state_is_tuple: bool = True,
        activation: Any = None,
        reuse: Any = None,
        name: Any = None,
        dtype: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(num_units, activation, reuse, name, dtype, **kwargs)
        self._forget_bias = forget_bias
        self._state_is_tuple = state_is_tuple

    def build(self, input_shape: Any) -> None:
        self._kernel, self._bias = self._add_gates(input_shape, 4)
        self.built = True

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        return self._step(_engine.basic_lstm_step, inputs, state)


class LSTMCell(_LSTM):
    """A long short-term memory cell with optional peepholes, clipping and output projection."""

    _peephole_order = "fio"

    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        cell_clip: float | None = None,
        initializer: Any = None,
        num_proj: int | None = None,
        proj_clip: float | None = None,
        num_unit_shards: int | None = None,
        num_proj_shards: int | None = None,
        forget_bias: float = 1.0,
        state_is_tuple: bool = True,
        activation: Any = None,
        reuse: Any = None,
        name: Any = None,
        dtype: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(num_units, activation, reuse, name, dtype, **kwargs)
        self._num_unit_shards = num_unit_shards
        self._num_proj_shards = num_proj_shards
        self._use_peepholes = use_peepholes
        self._cell_clip = cell_clip
        self._initializer = initializer
        self._num_proj = num_proj
        self._proj_clip = proj_clip
        self._forget_bias = forget_bias
        self._state_is_tuple = state_is_tuple

    @property
    def output_size(self) -> Any:
        return self._num_proj or self._num_units

    def build(self, input_shape: Any) -> None:
        of_gates, of_projection = (
            None if count is None else fixed_size_partitioner(count)
            for count in (self._num_unit_shards, self._num_proj_shards)
        )
        self._kernel, self._bias = self._add_gates(
            input_shape, 4, "", self._initializer, partitioner=of_gates
        )
        self._peepholes = {
            gate: self.add_weight(f"w_{gate}_diag", [self._num_units], None, self._initializer)
            for gate in (self._peephole_order if self._use_peepholes else "")
        }
        if self._num_proj:
            shape = [self._num_units, self._num_proj]
            self._proj_kernel = self.add_weight(
                "projection/kernel", shape, None, self._initializer, partitioner=of_projection
            )
        self.built = True

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        peepholes = [self._peepholes.get(gate) for gate in "ifo"]
        projection = self._proj_kernel if self._num_proj else None
        options = peepholes, self._cell_clip, projection, self._proj_clip
        return self._step(_engine.lstm_step, inputs, state, *options)
