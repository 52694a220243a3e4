"""Attention of queries to a sequence of values."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import convert_to_tensor, dtypes
from suiro._src.keras import backend
from suiro._src.keras.layers.base import BuiltinLayer
from suiro._src.ops import (
    array_ops,
    cast_ops,
    math_ops,
    matmul_ops,
    nn_ops,
    range_ops,
    reduction_ops,
    unary_ops,
)
from suiro._src.ops.random_ops import counted_as


def masked_scores(scores: Any, seen: Any) -> Any:
    """`scores`, so low where `seen` is false that a softmax gives zero."""
    penalty = 65504.0 if scores.dtype == dtypes.float16 else 1e9
    return scores - penalty * cast_ops.cast(unary_ops.logical_not(seen), scores.dtype)


def causal_mask(scores: Any) -> Any:
    """True where a key comes no later than the query."""
    with counted_as(23):
        shape = array_ops.shape(scores)
        return range_ops.range(shape[-2])[:, None] >= range_ops.range(shape[-1])


def dropped_in_training(weights: Any, rate: float, training: Any) -> Any:
    if not rate:
        return weights
    return backend.in_train_phase(lambda: backend.dropout(weights, rate), weights, training)


class BaseDenseAttention(BuiltinLayer):
    """Is called on [query, value] or [query, value, key], each of shape [batch, steps, depth].

    With `causal`, no query sees a later step.
    """

    _settings: tuple[str, ...] = ("causal",)

    def __init__(self, causal: bool = False, *, dropout: float = 0.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.causal = causal
        self.dropout = dropout
        self.supports_masking = True
        if dropout:
            self._settings += ("dropout",)

    def call(self, inputs: Any, mask: Any = None, training: Any = None) -> Any:
        self._check(inputs, mask)
        query, value = inputs[:2]
        query_mask, value_mask = mask[:2] if mask else (None, None)
        scores = self._calculate_scores(query, inputs[-1])
        seen = None if value_mask is None else array_ops.expand_dims(value_mask, -2)
        if self.causal:
            earlier = causal_mask(scores)
            seen = earlier if seen is None else math_ops.logical_and(seen, earlier)
        result = self._apply_scores(scores, value, seen, training)
        if query_mask is None:
            return result
        return result * cast_ops.cast(array_ops.expand_dims(query_mask, -1), result.dtype)

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        self._check(inputs, mask)
        return convert_to_tensor(mask[0]) if mask and mask[0] is not None else None

    def _calculate_scores(self, query: Any, key: Any) -> Any:
        raise NotImplementedError

    def _apply_scores(
        self, scores: Any, value: Any, scores_mask: Any = None, training: Any = None
    ) -> Any:
        if scores_mask is not None:
            scores = masked_scores(convert_to_tensor(scores), scores_mask)
        return matmul_ops.matmul(
            dropped_in_training(nn_ops.softmax(scores), self.dropout, training), value
        )

    def _check(self, inputs: Any, mask: Any = None) -> None:
        if not isinstance(inputs, list) or len(inputs) not in (2, 3):
            raise ValueError(
                f"layer '{self.name}' takes [query, value] or [query, value, key], not {inputs!r}"
            )
        if mask is not None and not (isinstance(mask, list) and len(mask) in (0, 2, len(inputs))):
            raise ValueError(f"layer '{self.name}' takes [query_mask, value_mask], not {mask!r}")


class Attention(BaseDenseAttention):
    """Weighs the values by the products of queries and keys."""

    _settings = ("causal", "use_scale")

    def __init__(self, use_scale: bool = False, **kwargs: Any) -> None:
        if (mode := kwargs.pop("score_mode", "dot")) != "dot":
            raise NotImplementedError(f"suiro does not support score_mode={mode!r} in Attention")
        super().__init__(**kwargs)
        self.use_scale = use_scale

    def build(self, input_shape: Any) -> None:
        self.scale = self.add_weight("scale", (), initializer="ones") if self.use_scale else None
        self.built = True

    def _calculate_scores(self, query: Any, key: Any) -> Any:
        scores = matmul_ops.matmul(query, key, transpose_b=True)
        return scores if self.scale is None else scores * self.scale


class AdditiveAttention(BaseDenseAttention):
    """Weighs the values by the tanh of the sums of queries and keys."""

    _settings = ("causal", "use_scale")

    def __init__(self, use_scale: bool = True, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.use_scale = use_scale

    def build(self, input_shape: Any) -> None:
        self.scale: Any = None
        if self.use_scale:
            self._check(input_shape if not isinstance(input_shape, tuple) else list(input_shape))
            self.scale = self.add_weight("scale", [self._known_size(input_shape[1], -1)])
        self.built = True

    def _calculate_scores(self, query: Any, key: Any) -> Any:
        joined = unary_ops.tanh(array_ops.expand_dims(query, -2) + array_ops.expand_dims(key, -3))
        return reduction_ops.reduce_sum((self.scale if self.use_scale else 1.0) * joined, -1)
