"""Recurrent layers that make their own cell: plain, GRU, LSTM, and their CuDNN forms."""

from __future__ import annotations

import inspect
import operator
from collections.abc import Callable
from typing import Any

from suiro._src.keras import regularizers
from suiro._src.keras.engine.input_spec import InputSpec
from suiro._src.keras.layers import cells
from suiro._src.keras.layers.recurrent import RNN
from suiro._src.ops import array_ops, math_ops, nn_ops
from suiro._src.util import nest

_MODES = ("return_sequences", "return_state", "go_backwards", "stateful", "unroll")
# What a CuDNN layer has no argument for.
_FIXED = (
    *("activation", "recurrent_activation", "use_bias", "dropout", "recurrent_dropout"),
    *("implementation", "reset_after", "unroll", "zero_output_for_mask"),
)


class CellLayer(RNN):
    """An RNN that takes its cell's arguments, and shows them as its own."""

    _rank = 3

    def __init_subclass__(cls, cell: type | None = None, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if cell is not None:
            cls._cell_class = cell
            cls._cell_arguments = list(inspect.signature(cell).parameters)[:-1]
            for name in cls._cell_arguments:
                setattr(cls, name, property(operator.attrgetter(f"cell.{name}")))

    _cell_class: Callable[..., Any]
    _cell_arguments: list[str]

    def __init__(self, arguments: dict[str, Any], **fixed: Any) -> None:
        """`arguments` are the locals of a subclass's constructor; `fixed` also go to the cell."""
        kwargs = arguments["kwargs"]
        fixed.update((name, arguments[name]) for name in self._cell_arguments if name in arguments)
        modes = {name: arguments[name] for name in _MODES if name in arguments}
        super().__init__(self._cell_class(**fixed, dtype=kwargs.get("dtype")), **modes, **kwargs)
        self.activity_regularizer = regularizers.get(arguments["activity_regularizer"])
        self.input_spec = [InputSpec(ndim=self._rank)]

    def call(  # type: ignore[override]
        self, inputs: Any, mask: Any = None, training: Any = None, initial_state: Any = None
    ) -> Any:
        return super().call(inputs, mask, training, initial_state)

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Any:  # type: ignore[override]
        return cls(**config)

    def _cell_config(self) -> dict[str, Any]:
        own = self.cell.get_config()
        config = {name: own[name] for name in self._cell_arguments if name in own}
        activity = self.activity_regularizer
        return config | {"activity_regularizer": activity and regularizers.serialize(activity)}


class SimpleRNN(CellLayer, cell=cells.SimpleRNNCell):
    """A fully connected recurrent layer."""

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
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        recurrent_constraint: Any = None,
        bias_constraint: Any = None,
        dropout: float = 0.0,
        recurrent_dropout: float = 0.0,
        return_sequences: bool = False,
        return_state: bool = False,
        go_backwards: bool = False,
        stateful: bool = False,
        unroll: bool = False,
        **kwargs: Any,
    ) -> None:
        kwargs.pop("implementation", None)  # With one gate, they are all the same.
        super().__init__(locals())


class GRU(CellLayer, cell=cells.GRUCell):
    """A layer of gated recurrent units."""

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
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        recurrent_constraint: Any = None,
        bias_constraint: Any = None,
        dropout: float = 0.0,
        recurrent_dropout: float = 0.0,
        implementation: int = 1,
        return_sequences: bool = False,
        return_state: bool = False,
        go_backwards: bool = False,
        stateful: bool = False,
        unroll: bool = False,
        reset_after: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(locals())


class LSTM(CellLayer, cell=cells.LSTMCell):
    """A long short-term memory layer."""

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
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        recurrent_constraint: Any = None,
        bias_constraint: Any = None,
        dropout: float = 0.0,
        recurrent_dropout: float = 0.0,
        implementation: int = 1,
        return_sequences: bool = False,
        return_state: bool = False,
        go_backwards: bool = False,
        stateful: bool = False,
        unroll: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(locals())


def _from_cudnn(kernel: Any, gates: int) -> Any:
    """cuDNN reads each gate's columns, flattened, as a matrix with a row for each unit."""
    rows = kernel.shape[0].value
    parts = [array_ops.reshape(part, [-1, rows]) for part in array_ops.split(kernel, gates, 1)]
    return array_ops.transpose(array_ops.concat(parts, 0))


class _CuDNNGRUCell(cells.GRUCell):
    """Its two biases are one vector, and each gate's part of a kernel is transposed."""

    def _matrix(self, kernel: Any) -> Any:
        return _from_cudnn(kernel, 3)

    def _add_bias(self, width: int) -> Any:
        return self._add("bias", [2 * width])


class _CuDNNLSTMCell(cells.LSTMCell):
    """Its bias is one for the input and one for the state, and its kernels are cuDNN's too."""

    def _matrix(self, kernel: Any) -> Any:
        return _from_cudnn(kernel, 4)

    def _add_bias(self, width: int) -> Any:
        return super()._add_bias(2 * width)

    def _biased(self, gates: Any) -> Any:
        return nn_ops.bias_add(gates, math_ops.add(*array_ops.split(self.bias, 2)))


class _CuDNNLayer(CellLayer):
    """Has the weights and the results of cuDNN's layer, and runs on any device."""

    kernel = property(operator.attrgetter("cell.kernel"))
    recurrent_kernel = property(operator.attrgetter("cell.recurrent_kernel"))
    bias = property(operator.attrgetter("cell.bias"))

    def __init__(self, arguments: dict[str, Any], **fixed: Any) -> None:
        super().__init__(arguments, recurrent_activation="sigmoid", **fixed)
        self.supports_masking = False

    def call(  # type: ignore[override]
        self, inputs: Any, mask: Any = None, training: Any = None, initial_state: Any = None
    ) -> Any:
        if nest.flatten(mask)[0] is not None:
            raise ValueError(f"Masking is not supported by '{self.name}'; use LSTM or GRU")
        return super().call(inputs, None, training, initial_state)

    def get_config(self) -> dict[str, Any]:
        return {key: each for key, each in super().get_config().items() if key not in _FIXED}

    def _tracked(self) -> dict[str, Any]:
        return self.cell._tracked()


class CuDNNGRU(_CuDNNLayer, cell=_CuDNNGRUCell):
    """A GRU with sigmoid gates and `reset_after`, whose weights are laid out for cuDNN."""

    def __init__(
        self,
        units: int,
        kernel_initializer: Any = "glorot_uniform",
        recurrent_initializer: Any = "orthogonal",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        recurrent_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        recurrent_constraint: Any = None,
        bias_constraint: Any = None,
        return_sequences: bool = False,
        return_state: bool = False,
        go_backwards: bool = False,
        stateful: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(locals(), reset_after=True)


class CuDNNLSTM(_CuDNNLayer, cell=_CuDNNLSTMCell):
    """An LSTM with sigmoid gates, whose weights are laid out for cuDNN."""

    def __init__(
        self,
        units: int,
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
        return_state: bool = False,
        go_backwards: bool = False,
        stateful: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(locals())
