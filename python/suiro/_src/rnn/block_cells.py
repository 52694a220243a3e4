"""TensorFlow's fused cells, as the plain cells that compute the same. Our optimiser fuses those."""

from __future__ import annotations

from typing import Any

from suiro._src.layers.base import Layer
from suiro._src.ops import array_ops
from suiro._src.rnn.base import LSTMStateTuple
from suiro._src.rnn.cells import GRUCell, LSTMCell
from suiro._src.rnn.dynamic_rnn import dynamic_rnn


class LSTMBlockCell(LSTMCell):
    """An LSTMCell with no projection. A negative `cell_clip` clips nothing."""

    _peephole_order = "ifo"

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        cell_clip: float | None = None,
        use_peephole: bool = False,
        dtype: Any = None,
        reuse: Any = None,
        name: str = "lstm_cell",
    ) -> None:
        clip = cell_clip if cell_clip and cell_clip > 0 else None
        super().__init__(
            num_units,
            use_peephole,
            clip,
            forget_bias=forget_bias,
            reuse=reuse,
            name=name,
            dtype=dtype,
        )


class CudnnCompatibleLSTMCell(LSTMBlockCell):
    """An LSTMBlockCell with no forget bias, which is the cell that cuDNN computes."""

    def __init__(self, num_units: int, reuse: Any = None) -> None:
        super().__init__(num_units, 0.0, reuse=reuse, name="cudnn_compatible_lstm_cell")


class GRUBlockCellV2(GRUCell):
    """A GRUCell."""

    def __init__(
        self,
        num_units: int | None = None,
        cell_size: int | None = None,
        reuse: Any = None,
        name: str = "gru_cell",
    ) -> None:
        if (num_units is None) == (cell_size is None):
            raise ValueError("give exactly one of num_units and cell_size")
        super().__init__(num_units or cell_size or 0, reuse=reuse, name=name)


class GRUBlockCell(GRUBlockCellV2):
    """A GRUCell whose variables have older names."""

    def add_weight(self, name: Any = None, *args: Any, **kwargs: Any) -> Any:
        gates, _, kind = name.partition("/")
        old = f"{'w' if kind == 'kernel' else 'b'}_{'ru' if gates == 'gates' else 'c'}"
        return super().add_weight(old, *args, **kwargs)


def _over_time(cell: Any, inputs: Any, state: Any, dtype: Any, lengths: Any, scope: Any) -> Any:
    is_list = isinstance(inputs, list)
    steps = array_ops.stack(inputs) if is_list else inputs
    outputs, state = dynamic_rnn(cell, steps, lengths, state, dtype, time_major=True, scope=scope)
    return array_ops.unstack(outputs) if is_list else outputs, state


class LSTMBlockFusedCell(Layer):
    """An LSTM over a whole sequence, whose first axis is time."""

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        cell_clip: float | None = None,
        use_peephole: bool = False,
        reuse: Any = None,
        dtype: Any = None,
        name: str = "lstm_fused_cell",
    ) -> None:
        super().__init__(name=name, dtype=dtype, _reuse=reuse)
        self.num_units = num_units
        self._cell = LSTMBlockCell(num_units, forget_bias, cell_clip, use_peephole, dtype, reuse)

    def build(self, input_shape: Any) -> None:
        step = input_shape[0] if isinstance(input_shape, list) else input_shape.with_rank(3)[1:]
        self._cell._scope, self._cell._dtype = self._scope, self.dtype
        self._cell.build(step)
        self._trainable_weights += self._cell.trainable_weights
        self.built = True

    def call(
        self, inputs: Any, initial_state: Any = None, dtype: Any = None, sequence_length: Any = None
    ) -> tuple[Any, LSTMStateTuple]:
        state = None if initial_state is None else LSTMStateTuple(*initial_state)
        return _over_time(self._cell, inputs, state, dtype, sequence_length, None)


class FusedRNNCellAdaptor:
    """Any cell, called on a whole sequence whose first axis is time."""

    def __init__(self, cell: Any, use_dynamic_rnn: bool = False) -> None:
        self._cell = cell

    def __call__(
        self,
        inputs: Any,
        initial_state: Any = None,
        dtype: Any = None,
        sequence_length: Any = None,
        scope: Any = None,
    ) -> Any:
        return _over_time(self._cell, inputs, initial_state, dtype, sequence_length, scope)


class TimeReversedFusedRNN:
    """A fused cell that runs from the end of each sequence."""

    def __init__(self, cell: Any) -> None:
        self._cell = cell

    def __call__(
        self,
        inputs: Any,
        initial_state: Any = None,
        dtype: Any = None,
        sequence_length: Any = None,
        scope: Any = None,
    ) -> Any:
        def backwards(steps: Any) -> Any:
            if isinstance(steps, list):
                return array_ops.unstack(backwards(array_ops.stack(steps)))
            if sequence_length is None:
                return array_ops.reverse(steps, [0])
            return array_ops.reverse_sequence(steps, sequence_length, 0, 1)

        outputs, state = self._cell(
            backwards(inputs),
            initial_state=initial_state,
            dtype=dtype,
            sequence_length=sequence_length,
            scope=scope,
        )
        return backwards(outputs), state
