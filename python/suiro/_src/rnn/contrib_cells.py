"""The cells of tf.contrib.rnn that have gates or shapes of their own."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import TensorShape, convert_to_tensor
from suiro._src.ops import array_ops, conv_nd_ops, matmul_ops, nn_ops, reduction_ops, unary_ops
from suiro._src.rnn.base import LayerRNNCell, LSTMStateTuple, RNNCell, require_cell
from suiro._src.util import nest
from suiro._src.variables.get_variable import get_variable
from suiro._src.variables.initializers import constant_initializer, zeros_initializer
from suiro._src.variables.variable_scope import variable_scope


class NASCell(LayerRNNCell):
    """The cell that Zoph and Le (2017) found by architecture search."""

    def __init__(
        self,
        num_units: int,
        num_proj: int | None = None,
        use_bias: bool = False,
        reuse: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(_reuse=reuse, **kwargs)
        self._num_units, self._num_proj, self._use_bias = num_units, num_proj, use_bias

    @property
    def state_size(self) -> LSTMStateTuple:
        return LSTMStateTuple(self._num_units, self.output_size)

    @property
    def output_size(self) -> int:
        return self._num_proj or self._num_units

    def build(self, input_shape: Any) -> None:
        width = 8 * self._num_units
        self.recurrent_kernel = self.add_weight("recurrent_kernel", [self.output_size, width])
        self.kernel = self.add_weight("kernel", [self._known_size(input_shape, 1), width])
        if self._use_bias:
            self.bias = self.add_weight("bias", [width], initializer="zeros")
        if self._num_proj:
            shape = [self._num_units, self._num_proj]
            self.projection_weights = self.add_weight("projection_weights", shape)
        self.built = True

    def call(self, inputs: Any, state: Any) -> tuple[Any, LSTMStateTuple]:
        memory, output = state
        recurrent, fresh = (
            matmul_ops.matmul(output, self.recurrent_kernel),
            matmul_ops.matmul(inputs, self.kernel),
        )
        if self._use_bias:
            recurrent = nn_ops.bias_add(recurrent, self.bias)
        sigmoid, relu, tanh = unary_ops.sigmoid, nn_ops.relu, unary_ops.tanh
        activations = sigmoid, relu, sigmoid, relu, tanh, sigmoid, tanh, sigmoid
        pairs = zip(array_ops.split(recurrent, 8, 1), array_ops.split(fresh, 8, 1))
        leaf = [activations[i](x * h if i == 3 else x + h) for i, (h, x) in enumerate(pairs)]
        first, second = tanh(leaf[0] * leaf[1]), tanh(leaf[2] + leaf[3])
        third, fourth = tanh(leaf[4] * leaf[5]), sigmoid(leaf[6] + leaf[7])
        memory = tanh(first + memory) * second
        output = tanh(tanh(third + fourth) * memory)
        if self._num_proj:
            output = matmul_ops.matmul(output, self.projection_weights)
        return output, LSTMStateTuple(memory, output)


class ConvLSTMCell(RNNCell):
    """An LSTM over images, whose gates are convolutions."""

    def __init__(
        self,
        conv_ndims: int,
        input_shape: Any,
        output_channels: int,
        kernel_shape: Any,
        use_bias: bool = True,
        skip_connection: bool = False,
        forget_bias: float = 1.0,
        initializers: Any = None,
        name: str = "conv_lstm_cell",
    ) -> None:
        super().__init__(name=name)
        if conv_ndims != len(input_shape) - 1:
            raise ValueError(
                f"input_shape {input_shape} is not {conv_ndims} sizes and the channels"
            )
        *self._sizes, depth = input_shape
        self._channels, self._window = output_channels, list(kernel_shape)
        self._use_bias, self._forget_bias = use_bias, forget_bias
        self._skipped = depth if skip_connection else 0

    @property
    def state_size(self) -> LSTMStateTuple:
        shape = TensorShape([*self._sizes, self._channels])
        return LSTMStateTuple(shape, shape)

    @property
    def output_size(self) -> Any:
        return TensorShape([*self._sizes, self._channels + self._skipped])

    def call(self, inputs: Any, state: Any) -> tuple[Any, LSTMStateTuple]:
        memory, output = state
        width, depth = 4 * self._channels, inputs.shape[-1] + output.shape[-1]
        kernel = get_variable("kernel", [*self._window, depth, width], inputs.dtype)
        gates = conv_nd_ops.convolution(array_ops.concat([inputs, output], -1), kernel, "SAME")
        if self._use_bias:
            gates += get_variable("biases", [width], inputs.dtype, zeros_initializer())
        write, candidate, keep, read = array_ops.split(gates, 4, -1)
        memory = unary_ops.sigmoid(keep + self._forget_bias) * memory
        memory += unary_ops.sigmoid(write) * unary_ops.tanh(candidate)
        output = unary_ops.tanh(memory) * unary_ops.sigmoid(read)
        if self._skipped:
            output = array_ops.concat([output, inputs], -1)
        return output, LSTMStateTuple(memory, output)


class Conv1DLSTMCell(ConvLSTMCell):
    """A ConvLSTMCell over sequences."""

    def __init__(self, name: str = "conv_1d_lstm_cell", **kwargs: Any) -> None:
        super().__init__(conv_ndims=1, name=name, **kwargs)


class Conv2DLSTMCell(ConvLSTMCell):
    """A ConvLSTMCell over images."""

    def __init__(self, name: str = "conv_2d_lstm_cell", **kwargs: Any) -> None:
        super().__init__(conv_ndims=2, name=name, **kwargs)


class Conv3DLSTMCell(ConvLSTMCell):
    """A ConvLSTMCell over volumes."""

    def __init__(self, name: str = "conv_3d_lstm_cell", **kwargs: Any) -> None:
        super().__init__(conv_ndims=3, name=name, **kwargs)


class Linear:
    """A projection of matrices side by side, by a kernel and a bias in the current scope."""

    def __init__(
        self,
        args: Any,
        output_size: int,
        build_bias: bool,
        bias_initializer: Any = None,
        kernel_initializer: Any = None,
    ) -> None:
        parts = nest.flatten(args)
        shape = [sum(part.shape.with_rank(2)[1] for part in parts), output_size]
        dtype, start = parts[0].dtype, bias_initializer or zeros_initializer()
        self._weights = get_variable("kernel", shape, dtype, kernel_initializer)
        self._biases = get_variable("bias", [output_size], dtype, start) if build_bias else None

    def __call__(self, args: Any) -> Any:
        parts = nest.flatten(args)
        product = matmul_ops.matmul(
            array_ops.concat(parts, 1) if len(parts) > 1 else parts[0], self._weights
        )
        return product if self._biases is None else nn_ops.bias_add(product, self._biases)


def linear(
    args: Any,
    output_size: int,
    bias: bool = True,
    bias_initializer: Any = None,
    kernel_initializer: Any = None,
) -> Any:
    """A new Linear, applied once."""
    args = nest.map_structure(convert_to_tensor, args)
    return Linear(args, output_size, bias, bias_initializer, kernel_initializer)(args)


class AttentionCellWrapper(RNNCell):
    """A cell that attends to its own last `attn_length` outputs."""

    def __init__(
        self,
        cell: Any,
        attn_length: int,
        attn_size: int | None = None,
        attn_vec_size: int | None = None,
        input_size: int | None = None,
        state_is_tuple: bool = True,
        reuse: Any = None,
    ) -> None:
        super().__init__(_reuse=reuse)
        require_cell(cell)
        if attn_length <= 0:
            raise ValueError(f"attn_length must be positive, not {attn_length}")
        if not state_is_tuple and nest.is_nested(cell.state_size):
            raise ValueError(f"a state of size {cell.state_size} needs state_is_tuple=True")
        self._cell, self._length, self._input_size = cell, attn_length, input_size
        self._size = attn_size or cell.output_size
        self._key_size, self._state_is_tuple = attn_vec_size or self._size, state_is_tuple

    def _sizes(self) -> tuple[Any, int, int]:
        return self._cell.state_size, self._size, self._size * self._length

    @property
    def state_size(self) -> Any:
        return self._sizes() if self._state_is_tuple else sum(self._sizes())

    @property
    def output_size(self) -> int:
        return self._size

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        parts = state if self._state_is_tuple else array_ops.split(state, list(self._sizes()), 1)
        inner, context, past = parts
        inputs = linear([inputs, context], self._input_size or inputs.shape[1].value)
        output, inner = self._cell(inputs, inner)
        with variable_scope("attention"):
            to_keys = get_variable("attn_w", [1, 1, self._size, self._key_size])
            to_score = get_variable("attn_v", [self._key_size])
            query = linear(nest.flatten(inner), self._key_size)
            window = array_ops.reshape(past, [-1, self._length, self._size])
            keys = matmul_ops.tensordot(window, to_keys[0, 0], 1)
            shares = nn_ops.softmax(
                reduction_ops.reduce_sum(to_score * unary_ops.tanh(keys + query[:, None]), 2)
            )
            context = reduction_ops.reduce_sum(shares[:, :, None] * window, 1)
        with variable_scope("attn_output_projection"):
            output = linear([output, context], self._size)
        state = inner, context, array_ops.concat([past[:, self._size :], output], 1)
        return output, state if self._state_is_tuple else array_ops.concat(state, 1)


class HighwayWrapper(RNNCell):
    """A cell whose output is a gated mix of its input and another cell's output."""

    def __init__(
        self, cell: Any, couple_carry_transform_gates: bool = True, carry_bias_init: float = 1.0
    ) -> None:
        super().__init__()
        self._cell, self._is_coupled, self._bias = (
            cell,
            couple_carry_transform_gates,
            carry_bias_init,
        )

    @property
    def state_size(self) -> Any:
        return self._cell.state_size

    @property
    def output_size(self) -> Any:
        return self._cell.output_size

    def zero_state(self, batch_size: Any, dtype: Any) -> Any:
        return self._cell.zero_state(batch_size, dtype)

    def _mixed(self, given: Any, made: Any) -> Any:
        given.shape.assert_is_compatible_with(made.shape)

        def gate(name: str, start: float) -> Any:
            size = given.shape.with_rank(2)[1]
            kernel = get_variable(f"{name}_w", [size, size])
            bias = get_variable(f"{name}_b", [size], initializer=constant_initializer(start))
            return unary_ops.sigmoid(nn_ops.xw_plus_b(given, kernel, bias))

        carry = gate("carry", self._bias)
        transform = 1 - carry if self._is_coupled else gate("transform", -self._bias)
        return given * carry + made * transform

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:
        outputs, state = self._cell(inputs, state, scope=scope)
        return nest.map_structure(self._mixed, inputs, outputs), state
