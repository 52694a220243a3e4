"""What Keras's recurrent cells share: first states, dropout masks, and a step in two halves."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any

from suiro._src.framework import TensorShape, convert_to_tensor, get_default_graph
from suiro._src.keras import backend
from suiro._src.keras.engine.base_layer import Layer
from suiro._src.keras.layers.base import BuiltinLayer
from suiro._src.ops import array_ops, basic_ops, matmul_ops, nn_ops
from suiro._src.ops.random_ops import counted_as
from suiro._src.util import nest

# From the inputs' share of the gates and the states, to the new states. The first is the output.
Advance = Callable[[Any, list[Any]], list[Any]]


def state_sizes(cell: Any) -> list[Any]:
    """The cell's `state_size`, with one entry for each state."""
    size = cell.state_size
    is_several = hasattr(size, "__len__") and not isinstance(size, TensorShape)
    return list(size) if is_several else [size]


def output_size(cell: Any) -> Any:
    """The cell's `output_size`, or else the size of its first state."""
    size = getattr(cell, "output_size", None)
    return state_sizes(cell)[0] if size is None else size


def batched(batch: Any, size: Any) -> list[Any]:
    """The shape of a batch of states or outputs of one size."""
    return [batch, *TensorShape(size).as_list()]


def zero_state(cell: Any, inputs: Any, batch_size: Any, dtype: Any) -> Any:
    if inputs is not None:
        batch_size, dtype = array_ops.shape(inputs)[0], inputs.dtype
    if batch_size is None or dtype is None:
        raise ValueError("an initial state needs inputs, or both batch_size and dtype")
    return nest.map_structure(
        lambda size: array_ops.zeros(batched(batch_size, size), dtype), cell.state_size
    )


def initial_state_of(cell: Any, inputs: Any, batch_size: Any, dtype: Any) -> Any:
    if getattr(cell, "get_initial_state", None):
        return cell.get_initial_state(inputs=inputs, batch_size=batch_size, dtype=dtype)
    return zero_state(cell, inputs, batch_size, dtype)


class AbstractRNNCell(Layer):
    """A base for cells, which define `state_size`, `output_size` and `call(inputs, states)`."""

    @property
    def state_size(self) -> Any:
        """The state's size without the batch axis: an integer, a shape, or a nest of them."""
        raise NotImplementedError(f"{type(self).__name__} must define state_size")

    @property
    def output_size(self) -> Any:
        """The output's size without the batch axis."""
        raise NotImplementedError(f"{type(self).__name__} must define output_size")

    def call(self, inputs: Any, states: Any) -> Any:
        """One step's output, and the new states."""
        raise NotImplementedError(f"{type(self).__name__} must define call")

    def get_initial_state(
        self, inputs: Any = None, batch_size: Any = None, dtype: Any = None
    ) -> Any:
        """Zeros, for the batch size and dtype of `inputs` if they are given."""
        return zero_state(self, inputs, batch_size, dtype)


class DropoutRNNCellMixin:
    """Gives a cell with `dropout` and `recurrent_dropout` masks that last for a whole sequence."""

    dropout: float
    recurrent_dropout: float
    _dropout_mask: Any = None
    _recurrent_dropout_mask: Any = None

    def reset_dropout_mask(self) -> None:
        """Makes the next step draw a new mask for its inputs."""
        self._dropout_mask = None

    def reset_recurrent_dropout_mask(self) -> None:
        """Makes the next step draw a new mask for its state."""
        self._recurrent_dropout_mask = None

    def get_dropout_mask_for_cell(self, inputs: Any, training: Any, count: int = 1) -> Any:
        """The factors for the inputs, or a list of `count` of them; None without dropout."""
        if self.dropout and self._dropout_mask is None:
            self._dropout_mask = _masks(inputs, self.dropout, training, count)
        return self._dropout_mask

    def get_recurrent_dropout_mask_for_cell(
        self, inputs: Any, training: Any, count: int = 1
    ) -> Any:
        """The factors for the state, or a list of `count` of them; None without dropout."""
        if self.recurrent_dropout and self._recurrent_dropout_mask is None:
            self._recurrent_dropout_mask = _masks(inputs, self.recurrent_dropout, training, count)
        return self._recurrent_dropout_mask


def _masks(like: Any, rate: float, training: Any, count: int) -> Any:
    ones = array_ops.ones_like(like)
    masks = [
        backend.in_train_phase(lambda: backend.dropout(ones, rate), ones, training)
        for _ in range(count)
    ]
    return masks if count > 1 else masks[0]


class GatedCell(DropoutRNNCellMixin, BuiltinLayer):
    """A cell whose gates are the sum of a product of its input and a product of its last output.

    A step has two halves. `_project` needs no state, so a layer does it for all steps at once.
    """

    units: int
    use_bias: bool
    state_size: Any
    recurrent_activation: Callable[[Any], Any]
    # With 1, each gate has dropout masks of its own.
    implementation = 1
    _gates = 1

    def _set_up(self, arguments: dict[str, Any]) -> None:
        """Keeps the constructor's `_settings` and options."""
        self._keep_options(arguments)
        for name in self._settings:
            setattr(self, name, arguments[name])
        self.dropout = min(1.0, max(0.0, self.dropout))
        self.recurrent_dropout = min(1.0, max(0.0, self.recurrent_dropout))

    def build(self, input_shape: Any) -> None:
        width = self._gates * self.units
        self.kernel = self._add("kernel", [self._known_size(input_shape, -1), width])
        self.recurrent_kernel = self._add("recurrent_kernel", [self.units, width], "recurrent")
        self.bias = self._add_bias(width) if self.use_bias else None
        self.built = True

    def call(self, inputs: Any, states: Any, training: Any = None) -> Any:
        flat = nest.flatten(states)
        masks = self._dropout_masks(inputs, flat[0], training)
        with self._counted_as_in_tensorflow(flat[0], masks):
            flat = self._stepper(masks[1])(self._project(inputs, masks[0]), flat)
        return flat[0], flat if nest.is_nested(states) else flat[0]

    def get_initial_state(
        self, inputs: Any = None, batch_size: Any = None, dtype: Any = None
    ) -> Any:
        """Zeros, for the batch size and dtype of `inputs` if they are given."""
        return zero_state(self, inputs, batch_size, dtype)

    def _dropout_masks(self, inputs: Any, state: Any, training: Any) -> list[list[Any]]:
        """The dropout masks of the inputs and of the state: none, one, or one for each gate."""
        drawn = [
            self.get_dropout_mask_for_cell(inputs, training, self._gates),
            self.get_recurrent_dropout_mask_for_cell(state, training, self._gates),
        ]
        used = 1 if self.implementation == 2 else self._gates
        return [[] if each is None else nest.flatten(each)[:used] for each in drawn]

    def _project(self, inputs: Any, masks: list[Any], whole_sequence: bool = False) -> Any:
        """The inputs' share of the gates, for one step, or for a sequence with time first."""

        def multiply(x: Any, kernel: Any) -> Any:
            if whole_sequence:
                x = array_ops.reshape(x, _with_leading([-1], x, 2))
            return self._input_product(x, kernel)

        gates = self._linear(self.kernel, masks, multiply)(inputs)
        if self.use_bias:
            gates = self._biased(gates)
        if not whole_sequence:
            return gates
        sequence = array_ops.reshape(
            gates, _with_leading(array_ops.unstack(array_ops.shape(inputs)[:2]), gates, 1)
        )
        sequence.set_shape(inputs.shape[:2].concatenate(gates.shape[1:]))
        return sequence

    def _stepper(self, masks: list[Any]) -> Advance:
        """The second half of a step. What it needs of the weights is read once, here."""
        raise NotImplementedError

    def _counted_as_in_tensorflow(self, state: Any, masks: list[list[Any]]) -> Any:
        """A scope for a step. Ours has fewer nodes, and their number seeds later random ops."""
        graph = get_default_graph()
        if graph.seed is None:
            return contextlib.nullcontext()
        with counted_as(0, graph):
            before = graph.version
            for activation in self._activations():
                activation(state)
            # A mask is used once. In a loop, it and each weight also take a node to get there.
            for outer in (*masks[0], *masks[1], *self.weights):
                basic_ops.identity(outer)
            count = graph.version - before - 2 * len(self.weights)
        return counted_as(count + self._plain_nodes(), graph)

    @property
    def _channel_axis(self) -> int:
        return -1

    def _add_bias(self, width: int) -> Any:
        return self._add("bias", [width])

    def _biased(self, gates: Any) -> Any:
        return nn_ops.bias_add(gates, self.bias)

    def _input_product(self, x: Any, kernel: Any) -> Any:
        return backend.dot(x, kernel)

    def _matrix(self, kernel: Any) -> Any:
        return convert_to_tensor(kernel)

    def _linear(self, kernel: Any, masks: list[Any], multiply: Any = matmul_ops.matmul) -> Any:
        """The function from a value to its product with `kernel`, after dropout."""
        kernel = self._matrix(kernel)
        if not masks:
            return lambda x: multiply(x, kernel)
        pairs = list(zip(masks, array_ops.split(kernel, len(masks), -1)))
        return lambda x: array_ops.concat(
            [multiply(x * mask, part) for mask, part in pairs], self._channel_axis
        )

    def _plain_nodes(self) -> int:
        """How many nodes TensorFlow's step has, but for dropout and the activations."""
        raise NotImplementedError

    def _activations(self) -> list[Any]:
        """The activations that a step applies, once for each use."""
        raise NotImplementedError


def _with_leading(leading: list[Any], x: Any, count: int) -> list[Any]:
    """The shape of `x`, with `leading` in place of its first `count` sizes."""
    sizes = list(enumerate(x.shape.as_list()))[count:]
    return [*leading, *(array_ops.shape(x)[axis] if size is None else size for axis, size in sizes)]
