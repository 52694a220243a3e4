"""TensorFlow 2's multi-head attention, and its projections. Only files hold them."""

from __future__ import annotations

import functools
import math
from typing import Any

from suiro._src.framework import convert_to_tensor, dtypes
from suiro._src.keras.layers import attention
from suiro._src.keras.layers.arguments import sizes_of
from suiro._src.keras.layers.base import BuiltinLayer
from suiro._src.ops import array_ops, cast_ops, math_ops, matmul_ops, nn_ops
from suiro._src.util import nest


class EinsumDense(BuiltinLayer):
    """`activation(einsum(equation, inputs, kernel) + bias)`, for examples of `output_shape`."""

    _settings = ("equation", "bias_axes")

    def __init__(
        self,
        equation: str,
        output_shape: Any,
        activation: Any = None,
        bias_axes: str | None = None,
        kernel_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        bias_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._keep_options(locals())
        self.equation = equation
        self.bias_axes = bias_axes
        self.partial_output_shape = nest.flatten(output_shape)

    def build(self, input_shape: Any) -> None:
        sizes = sizes_of(input_shape)
        given, kernel, result = self.equation.replace("->", ",").split(",")
        spare = [letter for letter in "ABCDEFGHIJKLMNOP" if letter not in self.equation]
        elided = "".join(spare[: len(sizes) - len(given.replace("...", ""))])
        given, result = given.replace("...", elided), result.replace("...", elided)
        self._equation = f"{given},{kernel}->{result}"
        named = [letter for letter in result if letter not in elided]
        size = dict(zip(named[::-1], self.partial_output_shape[::-1])) | dict(zip(given, sizes))
        self.kernel = self._add("kernel", [size[letter] for letter in kernel])
        self.bias = None
        if self.bias_axes:
            letters = result[min(map(result.index, self.bias_axes)) :]
            self.bias = self._add("bias", [size[c] if c in self.bias_axes else 1 for c in letters])
        self.built = True

    def call(self, inputs: Any) -> Any:
        outputs = matmul_ops.einsum(self._equation, inputs, convert_to_tensor(self.kernel))
        return self.activation(outputs if self.bias is None else outputs + self.bias)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"output_shape": self.partial_output_shape}


class MultiHeadAttention(BuiltinLayer):
    """Attention by `num_heads` heads over sequences of shape [batch, steps, depth]."""

    _settings = ("num_heads", "key_dim", "value_dim", "dropout", "use_bias", "attention_axes")

    def __init__(
        self,
        num_heads: int,
        key_dim: int,
        value_dim: int | None = None,
        dropout: float = 0.0,
        use_bias: bool = True,
        output_shape: Any = None,
        attention_axes: Any = None,
        kernel_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        bias_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        for name in ("query_shape", "key_shape", "value_shape"):  # The call shows them again.
            kwargs.pop(name, None)
        super().__init__(**kwargs)
        self._keep_options(locals())
        self.num_heads = num_heads
        self.key_dim = key_dim
        self.value_dim = value_dim or key_dim
        self.dropout = dropout
        self.use_bias = use_bias
        self.attention_axes = attention_axes
        self.supports_masking = True
        self._output_sizes = output_shape

    def build(self, input_shape: Any) -> None:
        if len(input_shape) != 3 or nest.flatten(self.attention_axes) not in ([None], [1]):
            raise NotImplementedError(
                f"suiro supports MultiHeadAttention along one axis, but '{self.name}' has "
                f"attention_axes {self.attention_axes} and an input of shape {input_shape}"
            )
        options = {name: getattr(self, name) for name in self._options if "activity" not in name}

        def dense(name: str, given: str, result: str, sizes: list[int]) -> EinsumDense:
            equation, bias_axes = f"ab{given},{given}{result}->ab{result}", self.use_bias and result
            return EinsumDense(equation, sizes, None, bias_axes or None, name=name, **options)

        self._query_dense = dense("query", "c", "de", [self.num_heads, self.key_dim])
        self._key_dense = dense("key", "c", "de", [self.num_heads, self.key_dim])
        self._value_dense = dense("value", "c", "de", [self.num_heads, self.value_dim])
        sizes = nest.flatten(self._output_sizes or self._known_size(input_shape, -1))
        self._output_dense = dense("attention_output", "cd", "efghij"[: len(sizes)], sizes)
        self.built = True

    def call(
        self,
        query: Any,
        value: Any,
        key: Any = None,
        attention_mask: Any = None,
        return_attention_scores: bool = False,
        training: Any = None,
        use_causal_mask: bool = False,
    ) -> Any:
        masks = [
            array_ops.expand_dims(mask, axis)
            for x, axis in ((query, 2), (value, 1), (key, 1))
            if (mask := getattr(x, "_keras_mask", None)) is not None
        ]
        queries = self._query_dense(query) / math.sqrt(self.key_dim)
        keys, values = self._key_dense(value if key is None else key), self._value_dense(value)
        scores = matmul_ops.einsum("aqhd,akhd->ahqk", queries, keys)
        if attention_mask is not None:
            masks.append(cast_ops.cast(attention_mask, dtypes.bool))
        if use_causal_mask:
            masks.append(attention.causal_mask(scores))
        if masks:
            masks = [array_ops.expand_dims(m, 1) if m.shape.ndims == 3 else m for m in masks]
            scores = attention.masked_scores(scores, functools.reduce(math_ops.logical_and, masks))
        weights = nn_ops.softmax(scores)
        used = attention.dropped_in_training(weights, self.dropout, training)
        outputs = self._output_dense(matmul_ops.einsum("ahqk,akhd->aqhd", used, values))
        return (outputs, weights) if return_attention_scores else outputs

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"output_shape": self._output_sizes}
