"""Keras's plain, GRU and LSTM cells, and stacks of cells."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import TensorShape
from suiro._src.keras.engine.base_layer import Layer
from suiro._src.keras.engine.calling import parameters_of
from suiro._src.keras.layers import cell_base, serialization
from suiro._src.keras.layers.base import build_inner
from suiro._src.keras.layers.cell_base import Advance, GatedCell
from suiro._src.ops import array_ops, matmul_ops, nn_ops
from suiro._src.util import nest

_SETTINGS = ("units", "use_bias", "dropout", "recurrent_dropout")


class SimpleRNNCell(GatedCell):
    """`output = state = activation(inputs @ kernel + bias + state @ recurrent_kernel)`."""

    _settings = _SETTINGS

    def __init__(
        self,
        units: int,
        activation: Any = "tanh",
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        recurrent_initializer: Any = "orthogonal",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        recurrent_regularizer: Any = None,
        bias_regularizer: Any = None,
        kernel_constraint: Any = None,
        recurrent_constraint: Any = None,
        bias_constraint: Any = None,
        dropout: float = 0.0,
        recurrent_dropout: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._set_up(locals())
        self.state_size = self.output_size = units

    def _stepper(self, masks: list[Any]) -> Advance:
        recur = self._linear(self.recurrent_kernel, masks)
        return lambda projected, states: [self.activation(projected + recur(states[0]))]

    def _plain_nodes(self) -> int:
        return 5 + 2 * self.use_bias

    def _activations(self) -> list[Any]:
        return [self.activation]


class GRUCell(GatedCell):
    """A gated recurrent unit. The kernels' columns are the update, the reset and the candidate.

    With `reset_after`, the reset applies to the state's product, which has a bias of its own.
    """

    reset_after: bool
    _settings: tuple[str, ...] = (*_SETTINGS, "implementation", "reset_after")
    _gates = 3

    def __init__(
        self,
        units: int,
        activation: Any = "tanh",
        recurrent_activation: Any = "hard_sigmoid",
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        recurrent_initializer: Any = "orthogonal",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        recurrent_regularizer: Any = None,
        bias_regularizer: Any = None,
        kernel_constraint: Any = None,
        recurrent_constraint: Any = None,
        bias_constraint: Any = None,
        dropout: float = 0.0,
        recurrent_dropout: float = 0.0,
        implementation: int = 1,
        reset_after: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._set_up(locals())
        self.state_size = self.output_size = units

    def _stepper(self, masks: list[Any]) -> Advance:
        # One mask for all gates also drops from the state that is carried over, as in TensorFlow.
        shared, masks = (masks, []) if len(masks) == 1 else ([], masks)
        edge = 2 * self.units
        if self.reset_after:
            recur = self._linear(self.recurrent_kernel, masks)
            bias = self._biases()[1] if self.use_bias else None
        else:
            kernels = array_ops.split(self.recurrent_kernel, [edge, self.units], 1)
            recur, propose = map(self._linear, kernels, (masks[:2], masks[2:]))

        def advance(projected: Any, states: list[Any]) -> list[Any]:
            state = states[0] * shared[0] if shared else states[0]
            inner = recur(state)
            if self.reset_after and self.use_bias:
                inner = nn_ops.bias_add(inner, bias)
            outer, inner = (
                array_ops.split(projected, 3, 1),
                array_ops.split(inner, 2 + self.reset_after, 1),
            )
            update, reset = (self.recurrent_activation(outer[i] + inner[i]) for i in (0, 1))
            recalled = reset * inner[2] if self.reset_after else propose(reset * state)
            return [update * state + (1 - update) * self.activation(outer[2] + recalled)]

        return advance

    def _add_bias(self, width: int) -> Any:
        return self._add("bias", [2, width] if self.reset_after else [width])

    def _biases(self) -> list[Any]:
        """Those of the input and of the state, where each has one."""
        return array_ops.unstack(array_ops.reshape(self.bias, [2, -1]))

    def _biased(self, gates: Any) -> Any:
        return nn_ops.bias_add(gates, self._biases()[0] if self.reset_after else self.bias)

    def _plain_nodes(self) -> int:
        if self.implementation == 2:
            return 37 + 4 * self.use_bias if self.reset_after else 43 + 2 * self.use_bias
        return 45 + (32 if self.reset_after else 18) * self.use_bias

    def _activations(self) -> list[Any]:
        return [self.activation, *[self.recurrent_activation] * 2]


class MemoryCell(GatedCell):
    """The states are the output and the memory; the gates input, forget, candidate and output."""

    unit_forget_bias: bool
    _gates = 4

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        name = "_compute_carry_and_output"
        if name in vars(cls) and not {"call", f"{name}_fused"} & vars(cls).keys():
            raise NotImplementedError(
                f"suiro computes all gates in one product, so it would never call {name} of "
                f"{cls.__name__}; override {name}_fused"
            )

    def _stepper(self, masks: list[Any]) -> Advance:
        recur = self._linear(self.recurrent_kernel, masks, self._recurrent_product)

        def advance(projected: Any, states: list[Any]) -> list[Any]:
            gates = array_ops.split(projected + recur(states[0]), 4, self._channel_axis)
            memory, read = self._compute_carry_and_output_fused(gates, states[1])
            return [read * self.activation(memory), memory]

        return advance

    def _recurrent_product(self, output: Any, kernel: Any) -> Any:
        return matmul_ops.matmul(output, kernel)

    def _compute_carry_and_output_fused(self, gates: Any, memory: Any) -> tuple[Any, Any]:
        """The new memory, and the output gate. Cells derived from TensorFlow's call it so."""
        write, keep, read = (self.recurrent_activation(gates[index]) for index in (0, 1, 3))
        return keep * memory + write * self.activation(gates[2]), read

    def _add_bias(self, width: int) -> Any:
        if not self.unit_forget_bias:
            return self._add("bias", [width])
        usual, size = vars(self)["bias_initializer"], self.units

        def initializer(_: Any, dtype: Any = None, **kwargs: Any) -> Any:
            before = usual((width - 3 * size,), dtype=dtype)
            return array_ops.concat(
                [before, array_ops.ones([size], dtype), usual((2 * size,), dtype=dtype)], 0
            )

        return self._add("bias", [width], initializer=initializer)

    def _activations(self) -> list[Any]:
        return [*[self.activation] * 2, *[self.recurrent_activation] * 3]


class LSTMCell(MemoryCell):
    """A long short-term memory cell. Its states are its output and its memory."""

    _settings: tuple[str, ...] = (*_SETTINGS, "implementation", "unit_forget_bias")

    def __init__(
        self,
        units: int,
        activation: Any = "tanh",
        recurrent_activation: Any = "hard_sigmoid",
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        recurrent_initializer: Any = "orthogonal",
        bias_initializer: Any = "zeros",
        unit_forget_bias: bool = True,
        kernel_regularizer: Any = None,
        recurrent_regularizer: Any = None,
        bias_regularizer: Any = None,
        kernel_constraint: Any = None,
        recurrent_constraint: Any = None,
        bias_constraint: Any = None,
        dropout: float = 0.0,
        recurrent_dropout: float = 0.0,
        implementation: int = 1,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._set_up(locals())
        self.state_size = [units, units]
        self.output_size = units

    def _plain_nodes(self) -> int:
        return 12 + 2 * self.use_bias if self.implementation == 2 else 40 + 8 * self.use_bias


class PeepholeLSTMCell(LSTMCell):
    """An LSTM cell whose gates also see its memory."""

    def build(self, input_shape: Any) -> None:
        super().build(input_shape)
        start = vars(self)["kernel_initializer"]
        (
            self.input_gate_peephole_weights,
            self.forget_gate_peephole_weights,
            self.output_gate_peephole_weights,
        ) = (
            self.add_weight(f"{gate}_gate_peephole_weights", [self.units], initializer=start)
            for gate in ("input", "forget", "output")
        )

    def _compute_carry_and_output_fused(self, gates: Any, memory: Any) -> tuple[Any, Any]:
        gate = self.recurrent_activation
        write = gate(gates[0] + self.input_gate_peephole_weights * memory)
        keep = gate(gates[1] + self.forget_gate_peephole_weights * memory)
        memory = keep * memory + write * self.activation(gates[2])
        return memory, gate(gates[3] + self.output_gate_peephole_weights * memory)

    def _plain_nodes(self) -> int:
        return super()._plain_nodes() + 9


def require_cell(cell: Any) -> None:
    for name in ("call", "state_size"):
        if not hasattr(cell, name):
            raise ValueError(f"{cell!r} is not a recurrent cell: it has no `{name}`")


def take_step(cell: Any, inputs: Any, states: Any, **options: Any) -> tuple[Any, Any]:
    """A step of any cell, which is given those of the `options` that it takes."""
    names = parameters_of(cell.call).names
    if len(states) == 1 and getattr(cell, "_is_tf_rnn_cell", False):
        states = states[0]
    output, states = cell.call(inputs, states, **{k: v for k, v in options.items() if k in names})
    return output, states if nest.is_nested(states) else [states]


class StackedRNNCells(Layer):
    """Cells that act as one: each takes the output of the one before."""

    def __init__(self, cells: Any, **kwargs: Any) -> None:
        for cell in cells:
            require_cell(cell)
        self.cells = list(cells)
        self.reverse_state_order = kwargs.pop("reverse_state_order", False)
        super().__init__(**kwargs)

    @property
    def state_size(self) -> Any:
        """That of each cell."""
        return tuple(cell.state_size for cell in self._in_state_order())

    @property
    def output_size(self) -> Any:
        """That of the last cell."""
        return cell_base.output_size(self.cells[-1])

    def get_initial_state(
        self, inputs: Any = None, batch_size: Any = None, dtype: Any = None
    ) -> Any:
        """That of each cell."""
        return tuple(
            cell_base.initial_state_of(cell, inputs, batch_size, dtype)
            for cell in self._in_state_order()
        )

    def build(self, input_shape: Any) -> None:
        if isinstance(input_shape, list):
            input_shape = input_shape[0]
        shape = tuple(TensorShape(input_shape).as_list())
        for cell in self.cells:
            build_inner(cell, shape, self.dtype)
            shape = tuple(cell_base.batched(shape[0], cell_base.output_size(cell)))
        self.built = True

    def call(self, inputs: Any, states: Any, constants: Any = None, training: Any = None) -> Any:
        sizes = self.state_size
        nested = list(nest.pack_sequence_as(sizes, nest.flatten(states)))
        places = range(len(nested))
        for cell, place in zip(self.cells, places[::-1] if self.reverse_state_order else places):
            own = nested[place] if nest.is_nested(nested[place]) else [nested[place]]
            inputs, nested[place] = take_step(
                cell, inputs, own, constants=constants, training=training
            )
        return inputs, nest.pack_sequence_as(sizes, nest.flatten(nested))

    def get_config(self) -> dict[str, Any]:
        order = {"reverse_state_order": True} if self.reverse_state_order else {}
        cells = list(map(serialization.serialize, self.cells))
        return {**super().get_config(), "cells": cells, **order}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> Any:
        cells = [serialization.deserialize(each, custom_objects) for each in config["cells"]]
        return cls(**{**config, "cells": cells})

    def _in_state_order(self) -> list[Any]:
        return self.cells[::-1] if self.reverse_state_order else self.cells
