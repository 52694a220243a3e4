"""An LSTM over sequences of images, whose products are convolutions."""

from __future__ import annotations

from typing import Any

from suiro._src.keras import backend
from suiro._src.keras.layers.arguments import per_axis
from suiro._src.keras.layers.cells import MemoryCell
from suiro._src.keras.layers.recurrent_layers import CellLayer
from suiro._src.keras.layers.windows import Windowed
from suiro._src.ops import array_ops, nn_ops, reduction_ops


class ConvLSTM2DCell(Windowed, MemoryCell):
    """One step of ConvLSTM2D."""

    rank = 2
    _settings = (
        *("filters", "kernel_size", "strides", "padding", "data_format", "dilation_rate"),
        *("use_bias", "unit_forget_bias", "dropout", "recurrent_dropout"),
    )

    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = (1, 1),
        padding: str = "valid",
        data_format: str | None = None,
        dilation_rate: Any = (1, 1),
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
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._set_up(locals())
        self._set_geometry(strides, padding, data_format)
        self.units = filters
        self.kernel_size = per_axis(kernel_size, 2, "kernel_size")
        self.dilation_rate = per_axis(dilation_rate, 2, "dilation_rate")
        self.state_size = (filters, filters)

    def build(self, input_shape: Any) -> None:
        depth, width = self._known_size(input_shape, self._channel_axis), 4 * self.units
        self.kernel = self._add("kernel", [*self.kernel_size, depth, width])
        shape = [*self.kernel_size, self.units, width]
        self.recurrent_kernel = self._add("recurrent_kernel", shape, "recurrent")
        self.bias = self._add_bias(width) if self.use_bias else None
        self.built = True

    def state_shape(self, input_shape: Any) -> Any:
        """That of each state and of the output, for a batch of images of this shape."""
        window = [(size - 1) * rate + 1 for size, rate in zip(self.kernel_size, self.dilation_rate)]
        return self._slid_shape(input_shape, window, self.units)

    def _input_product(self, x: Any, kernel: Any) -> Any:
        geometry = self.strides, self.padding, self.data_format, self.dilation_rate
        return backend.conv2d(x, kernel, *geometry)

    def _recurrent_product(self, output: Any, kernel: Any) -> Any:
        return backend.conv2d(output, kernel, (1, 1), "same", self.data_format)

    def _biased(self, gates: Any) -> Any:
        return nn_ops.bias_add(gates, self.bias, self._op_format())

    def _plain_nodes(self) -> int:
        return 24 + 8 * self.use_bias


class ConvLSTM2D(CellLayer, cell=ConvLSTM2DCell):
    """An LSTM over sequences of images, whose states are images too."""

    _rank = 5

    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = (1, 1),
        padding: str = "valid",
        data_format: str | None = None,
        dilation_rate: Any = (1, 1),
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
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        recurrent_constraint: Any = None,
        bias_constraint: Any = None,
        return_sequences: bool = False,
        go_backwards: bool = False,
        stateful: bool = False,
        dropout: float = 0.0,
        recurrent_dropout: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(locals())

    def get_initial_state(self, inputs: Any) -> list[Any]:
        cell = self.cell
        blank = reduction_ops.reduce_sum(array_ops.zeros_like(inputs), 0 if self.time_major else 1)
        kernel = array_ops.zeros([*cell.kernel.shape.as_list()[:-1], cell.units], inputs.dtype)
        return [cell._input_product(blank, kernel)] * 2

    def _loop(self, step: Any, inputs: Any, states: Any, mask: Any, **options: Any) -> Any:
        length = inputs.shape[0 if options["time_major"] else 1].value
        return super()._loop(step, inputs, states, mask, input_length=length, **options)

    def _output_sizes(self, shapes: Any) -> list[Any]:
        return [self.cell.state_shape(shapes[1:])[1:]]

    def _state_shapes(self, batch: Any, shapes: Any) -> list[Any]:
        return [(batch, *self._output_sizes(shapes)[0].as_list())] * 2
