"""An LSTM with layer normalization."""

from __future__ import annotations

from typing import Any

from suiro._src.contrib.normalization import layer_norm
from suiro._src.framework import is_tensor
from suiro._src.ops import array_ops, matmul_ops, nn_ops, unary_ops
from suiro._src.rnn.base import LSTMStateTuple, RNNCell
from suiro._src.variables.get_variable import get_variable
from suiro._src.variables.initializers import constant_initializer
from suiro._src.variables.variable_scope import variable_scope


class LayerNormBasicLSTMCell(RNNCell):
    """An LSTM that normalises its gates and its state, and drops out its candidate values."""

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        input_size: Any = None,
        activation: Any = unary_ops.tanh,
        layer_norm: bool = True,
        norm_gain: float = 1.0,
        norm_shift: float = 0.0,
        dropout_keep_prob: Any = 1.0,
        dropout_prob_seed: int | None = None,
        reuse: Any = None,
    ) -> None:
        super().__init__(_reuse=reuse)
        self._num_units, self._forget_bias, self._activation = num_units, forget_bias, activation
        self._layer_norm = layer_norm
        self._starts = {"gamma": norm_gain, "beta": norm_shift}
        self._keep_prob, self._seed = dropout_keep_prob, dropout_prob_seed

    @property
    def state_size(self) -> LSTMStateTuple:
        return LSTMStateTuple(self._num_units, self._num_units)

    @property
    def output_size(self) -> int:
        return self._num_units

    def _normalized(self, x: Any, scope: str) -> Any:
        if not self._layer_norm:
            return x
        with variable_scope(scope):
            for name, start in self._starts.items():
                get_variable(name, [self._num_units], x.dtype, constant_initializer(start))
        return layer_norm(x, reuse=True, scope=scope)

    def call(self, inputs: Any, state: Any) -> tuple[Any, LSTMStateTuple]:
        c, h = state
        joined, width = array_ops.concat([inputs, h], 1), 4 * self._num_units
        gates = matmul_ops.matmul(
            joined, get_variable("kernel", [joined.shape[1], width], joined.dtype)
        )
        if not self._layer_norm:
            gates = nn_ops.bias_add(gates, get_variable("bias", [width], joined.dtype))
        scopes = "input", "transform", "forget", "output"
        admit, candidate, forget, emit = map(self._normalized, array_ops.split(gates, 4, 1), scopes)
        candidate = self._activation(candidate)
        if is_tensor(self._keep_prob) or self._keep_prob < 1:
            candidate = nn_ops.dropout(candidate, self._keep_prob, seed=self._seed)
        c = c * unary_ops.sigmoid(forget + self._forget_bias) + unary_ops.sigmoid(admit) * candidate
        c = self._normalized(c, "state")
        h = self._activation(c) * unary_ops.sigmoid(emit)
        return h, LSTMStateTuple(c, h)
