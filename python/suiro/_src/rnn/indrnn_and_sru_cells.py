"""The cells of tf.contrib.rnn that drop gates, or links between units, to be cheaper."""

from __future__ import annotations

from typing import Any

from suiro._src.ops import array_ops, matmul_ops, nn_ops, unary_ops
from suiro._src.rnn.base import LayerRNNCell, LSTMStateTuple
from suiro._src.variables.initializers import random_uniform_initializer


class _LightCell(LayerRNNCell):
    def __init__(
        self,
        num_units: int,
        activation: Any = None,
        reuse: Any = None,
        name: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(_reuse=reuse, name=name, **kwargs)
        self._num_units, self._activation = num_units, activation or unary_ops.tanh

    @property
    def state_size(self) -> Any:
        return self._num_units

    @property
    def output_size(self) -> int:
        return self._num_units


class SRUCell(_LightCell):
    """The simple recurrent unit (Lei et al., 2017), whose gates see only the input."""

    def build(self, input_shape: Any) -> None:
        units = self._num_units
        self._kernel = self.add_weight("kernel", [self._known_size(input_shape, 1), 4 * units])
        self._bias = self.add_weight("bias", [2 * units], initializer="zeros")
        self.built = True

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        units = self._num_units
        fresh, gates, skipped = array_ops.split(
            matmul_ops.matmul(inputs, self._kernel), [units, 2 * units, units], 1
        )
        keep, read = array_ops.split(unary_ops.sigmoid(gates + self._bias), 2, 1)
        memory = keep * state + (1 - keep) * fresh
        return read * self._activation(memory) + (1 - read) * skipped, memory


class UGRNNCell(_LightCell):
    """A plain recurrent cell with an update gate (Collins et al., 2017)."""

    def __init__(
        self,
        num_units: int,
        initializer: Any = None,
        forget_bias: float = 1.0,
        activation: Any = None,
        reuse: Any = None,
    ) -> None:
        super().__init__(num_units, activation, reuse)
        self._initializer, self._forget_bias = initializer, forget_bias

    def build(self, input_shape: Any) -> None:
        shape = [self._known_size(input_shape, 1) + self._num_units, 2 * self._num_units]
        self._kernel = self.add_weight("kernel", shape, initializer=self._initializer)
        self._bias = self.add_weight("bias", shape[1:], initializer="zeros")
        self.built = True

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        both = nn_ops.xw_plus_b(array_ops.concat([inputs, state], 1), self._kernel, self._bias)
        gate, fresh = array_ops.split(both, 2, 1)
        keep = unary_ops.sigmoid(gate + self._forget_bias)
        output = keep * state + (1 - keep) * self._activation(fresh)
        return output, output


class _IndependentCell(_LightCell):
    """Each unit sees all the input, but only its own last output (Li et al., 2018)."""

    _kernel_initializer: Any = None
    _bias_initializer: Any = None

    def _affine(
        self, input_shape: Any, gates: int, name: str = "kernel_w", bias: str = "zeros"
    ) -> Any:
        """Adds weights beside `name`, and gives the function of an input and a state on them."""
        prefix = name.rpartition("kernel")[0]
        shape = [self._known_size(input_shape, 1), gates * self._num_units]
        w = self.add_weight(name, shape, initializer=self._kernel_initializer)
        spread = random_uniform_initializer(-1, 1)
        u = self.add_weight(f"{prefix}kernel_u", [1, shape[1]], initializer=spread)
        b = self.add_weight(f"{prefix}bias", shape[1:], initializer=self._bias_initializer or bias)
        return lambda x, h: matmul_ops.matmul(x, w) + array_ops.tile(h, [1, gates]) * u + b


class IndRNNCell(_IndependentCell):
    """A plain recurrent cell of independent units."""

    def __init__(
        self,
        num_units: int,
        activation: Any = None,
        reuse: Any = None,
        name: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(num_units, activation, reuse, name, dtype=dtype)

    def build(self, input_shape: Any) -> None:
        self._mix = self._affine(input_shape, 1)
        self.built = True

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        output = self._activation(self._mix(inputs, state))
        return output, output


class IndyGRUCell(_IndependentCell):
    """A GRU of independent units."""

    def __init__(
        self,
        num_units: int,
        activation: Any = None,
        reuse: Any = None,
        kernel_initializer: Any = None,
        bias_initializer: Any = None,
        name: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(num_units, activation, reuse, name, dtype=dtype)
        self._kernel_initializer, self._bias_initializer = kernel_initializer, bias_initializer

    def build(self, input_shape: Any) -> None:
        self._gates = self._affine(input_shape, 2, "gates/kernel_w", "ones")
        self._candidate = self._affine(input_shape, 1, "candidate/kernel")
        self.built = True

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        reset, keep = array_ops.split(unary_ops.sigmoid(self._gates(inputs, state)), 2, 1)
        fresh = self._activation(self._candidate(inputs, reset * state))
        output = keep * state + (1 - keep) * fresh
        return output, output


class IndyLSTMCell(_IndependentCell):
    """An LSTM of independent units."""

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        activation: Any = None,
        reuse: Any = None,
        kernel_initializer: Any = None,
        bias_initializer: Any = None,
        name: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(num_units, activation, reuse, name, dtype=dtype)
        self._kernel_initializer, self._bias_initializer = kernel_initializer, bias_initializer
        self._forget_bias = forget_bias

    @property
    def state_size(self) -> LSTMStateTuple:
        return LSTMStateTuple(self._num_units, self._num_units)

    def build(self, input_shape: Any) -> None:
        self._gates = self._affine(input_shape, 4)
        self.built = True

    def call(self, inputs: Any, state: Any) -> tuple[Any, LSTMStateTuple]:
        memory, output = state
        write, fresh, keep, read = array_ops.split(self._gates(inputs, output), 4, 1)
        memory *= unary_ops.sigmoid(keep + self._forget_bias)
        memory += unary_ops.sigmoid(write) * self._activation(fresh)
        output = self._activation(memory) * unary_ops.sigmoid(read)
        return output, LSTMStateTuple(memory, output)
