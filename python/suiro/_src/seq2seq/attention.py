"""Attention over a memory, and the cell wrapper that applies it."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from suiro._src.framework import (
    Tensor,
    TensorShape,
    control_dependencies,
    convert_to_tensor,
    dtypes,
    name_scope,
)
from suiro._src.layers.core import Dense
from suiro._src.ops import (
    array_ops,
    basic_ops,
    cast_ops,
    check_ops,
    indexing_ops,
    matmul_ops,
    nn_ops,
    reduction_ops,
    unary_ops,
)
from suiro._src.ops.tensor_array_ops import TensorArray
from suiro._src.rnn.base import RNNCell, require_cell, static_shape, zero_state_scope
from suiro._src.util import nest
from suiro._src.variables.get_variable import get_variable
from suiro._src.variables.initializers import (
    constant_initializer,
    ones_initializer,
    zeros_initializer,
)
from suiro._src.variables.variable_scope import variable_scope


def _size(x: Any, axis: int) -> Any:
    return x.shape[axis].value or array_ops.shape(x)[axis]


def _zeros(batch_size: Any, size: Any, dtype: Any) -> Any:
    result = array_ops.zeros([batch_size, size], dtype)
    result.set_shape(static_shape(batch_size).concatenate(static_shape(size)))
    return result


def hardmax(logits: Any, name: str | None = None) -> Any:
    """One at the first greatest element of each row, and zero elsewhere."""
    with name_scope(name, "Hardmax", [logits]):
        logits = convert_to_tensor(logits, name="logits")
        return array_ops.one_hot(
            reduction_ops.argmax(logits, -1), _size(logits, -1), dtype=logits.dtype
        )


class AttentionMechanism:
    """Called with a query and its state, it gives the weights of `values` and its next state."""


class _ScoredAttention(AttentionMechanism):
    query_layer: Any = None

    def __init__(
        self,
        num_units: int,
        memory: Any,
        lengths: Any,
        probability_fn: Any,
        mask_value: Any,
        dtype: Any,
        key_value_fn: Any,
        name: str,
    ) -> None:
        self._num_units = num_units
        self._normalize_scores = probability_fn or nn_ops.softmax
        self._mask_value = -math.inf if mask_value is None else mask_value
        self.dtype = dtype or dtypes.float32
        self.memory_layer = Dense(num_units, use_bias=False, name="memory_layer", dtype=self.dtype)
        with name_scope(name, values=[memory]):
            self.values, self._mask = convert_to_tensor(memory, name="memory"), None
            if lengths is not None:
                valid = check_ops.assert_positive(
                    lengths, message="memory_sequence_length must be positive"
                )
                with control_dependencies([valid]):
                    self._mask = indexing_ops.sequence_mask(lengths, _size(self.values, 1))
                self.values *= cast_ops.cast(self._mask, self.values.dtype)[:, :, None]
            self.keys = self.memory_layer(self.values)
            if key_value_fn is not None:
                self.keys, self.values = key_value_fn(self.keys, self.values)
            self.batch_size = _size(self.keys, 0)
            self.alignments_size = self.state_size = _size(self.keys, 1)

    def initial_alignments(self, batch_size: Any, dtype: Any) -> Any:
        """Weights of zero."""
        return _zeros(batch_size, self.alignments_size, dtype)

    def initial_state(self, batch_size: Any, dtype: Any) -> Any:
        """The initial alignments."""
        return self.initial_alignments(batch_size, dtype)

    def _probability_fn(self, scores: Any, state: Any) -> Any:
        if self._mask is not None:
            scores = indexing_ops.where(
                self._mask, scores, array_ops.zeros_like(scores) + self._mask_value
            )
        return self._normalize_scores(scores)


class LuongAttention(_ScoredAttention):
    """Scores by the dot product of query and key, times a learned factor if `scale`."""

    def __init__(
        self,
        num_units: int,
        memory: Any,
        memory_sequence_length: Any = None,
        scale: bool = False,
        probability_fn: Any = None,
        score_mask_value: Any = None,
        dtype: Any = None,
        custom_key_value_fn: Any = None,
        name: str = "LuongAttention",
    ) -> None:
        super().__init__(
            num_units,
            memory,
            memory_sequence_length,
            probability_fn,
            score_mask_value,
            dtype,
            custom_key_value_fn,
            name,
        )
        self._scale = scale

    def __call__(self, query: Any, state: Any) -> tuple[Any, Any]:
        if not query.shape[-1].is_compatible_with(self.keys.shape[-1]):
            raise ValueError(
                f"num_units must be the query's size: {self.keys.shape} and {query.shape}"
            )
        with variable_scope(None, "luong_attention", [query]):
            scores = array_ops.squeeze(
                matmul_ops.matmul(query[:, None], self.keys, transpose_b=True), [1]
            )
            if self._scale:
                scores *= get_variable("attention_g", (), query.dtype, ones_initializer())
        alignments = self._probability_fn(scores, state)
        return alignments, alignments


class BahdanauAttention(_ScoredAttention):
    """Scores by a one-layer network of query and key, with normalised weights if `normalize`."""

    def __init__(
        self,
        num_units: int,
        memory: Any,
        memory_sequence_length: Any = None,
        normalize: bool = False,
        probability_fn: Any = None,
        score_mask_value: Any = None,
        dtype: Any = None,
        custom_key_value_fn: Any = None,
        name: str = "BahdanauAttention",
    ) -> None:
        super().__init__(
            num_units,
            memory,
            memory_sequence_length,
            probability_fn,
            score_mask_value,
            dtype,
            custom_key_value_fn,
            name,
        )
        self.query_layer = Dense(num_units, use_bias=False, name="query_layer", dtype=self.dtype)
        self._normalize = normalize

    def __call__(self, query: Any, state: Any) -> tuple[Any, Any]:
        units, dtype = self._num_units, query.dtype
        with variable_scope(None, "bahdanau_attention", [query]):
            hidden = self.keys + self.query_layer(query)[:, None]
            direction = get_variable("attention_v", [units], dtype)
            if self._normalize:
                length = get_variable("attention_g", (), dtype, constant_initializer(units**-0.5))
                hidden += get_variable("attention_b", [units], dtype, zeros_initializer())
                direction = direction * (
                    length * unary_ops.rsqrt(reduction_ops.reduce_sum(unary_ops.square(direction)))
                )
            scores = reduction_ops.reduce_sum(direction * unary_ops.tanh(hidden), 2)
        alignments = self._probability_fn(scores, state)
        return alignments, alignments


class AttentionWrapperState(NamedTuple):
    """The state of an AttentionWrapper."""

    cell_state: Any
    attention: Any
    time: Any
    alignments: Any
    alignment_history: Any
    attention_state: Any

    def clone(self, **kwargs: Any) -> AttentionWrapperState:
        """A copy with some fields replaced. Tensors keep what was known of their shapes."""

        def shaped_like(old: Any, new: Any) -> Any:
            if isinstance(old, Tensor) and isinstance(new, Tensor):
                return array_ops.ensure_shape(new, old.shape)
            return new

        return nest.map_structure(shaped_like, self, self._replace(**kwargs))


def _attend(mechanism: Any, query: Any, state: Any, layer: Any) -> tuple[Any, Any, Any]:
    alignments, state = mechanism(query, state=state)
    context = array_ops.squeeze(matmul_ops.matmul(alignments[:, None], mechanism.values), [1])
    return (
        context if layer is None else layer(array_ops.concat([query, context], 1)),
        alignments,
        state,
    )


def _as_tuple(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, (list, tuple)) else (value,)


class AttentionWrapper(RNNCell):
    """Queries one or more mechanisms with a cell's output, and feeds that to the next step."""

    def __init__(
        self,
        cell: Any,
        attention_mechanism: Any,
        attention_layer_size: Any = None,
        alignment_history: bool = False,
        cell_input_fn: Any = None,
        output_attention: bool = True,
        initial_cell_state: Any = None,
        name: str | None = None,
        attention_layer: Any = None,
        attention_fn: Any = None,
    ) -> None:
        super().__init__(name=name)
        require_cell(cell)
        self._cell = cell
        self._is_multi = isinstance(attention_mechanism, (list, tuple))
        self._attention_mechanisms = mechanisms = _as_tuple(attention_mechanism)
        if not all(isinstance(each, AttentionMechanism) for each in mechanisms):
            raise TypeError(f"expected AttentionMechanisms, not {attention_mechanism!r}")
        if attention_layer_size is not None:
            if attention_layer is not None:
                raise ValueError("give only one of attention_layer_size and attention_layer")
            attention_layer = [
                Dense(size, use_bias=False, name="attention_layer")
                for size in _as_tuple(attention_layer_size)
            ]
        self._attention_layers = (
            (None,) * len(mechanisms) if attention_layer is None else _as_tuple(attention_layer)
        )
        if len(self._attention_layers) != len(mechanisms):
            raise ValueError(
                f"there are {len(self._attention_layers)} layers for {len(mechanisms)} mechanisms"
            )
        self._attention_layer_size = sum(
            map(self._attention_size, mechanisms, self._attention_layers)
        )
        self._alignment_history = alignment_history
        self._cell_input_fn = cell_input_fn or (lambda *both: array_ops.concat(both, -1))
        self._output_attention = output_attention
        self._initial_cell_state = initial_cell_state
        self._attention_fn = attention_fn or _attend

    def _attention_size(self, mechanism: Any, layer: Any) -> int:
        size = int(mechanism.values.shape[-1])
        if layer is None:
            return size
        return int(layer.compute_output_shape([None, self._cell.output_size + size])[-1])

    def _one_or_all(self, values: Any) -> Any:
        values = tuple(values)
        return values if self._is_multi else values[0]

    def _batch_checked(self, batch_size: Any) -> Any:
        message = "the memory has another batch size; for beam search, enlarge it with tile_batch."
        sizes = [each.batch_size for each in self._attention_mechanisms]
        return control_dependencies(
            [check_ops.assert_equal(batch_size, size, message=message) for size in sizes]
        )

    @property
    def output_size(self) -> Any:
        return self._attention_layer_size if self._output_attention else self._cell.output_size

    @property
    def state_size(self) -> AttentionWrapperState:
        sizes = [each.alignments_size for each in self._attention_mechanisms]
        return AttentionWrapperState(
            self._cell.state_size,
            self._attention_layer_size,
            TensorShape([]),
            self._one_or_all(sizes),
            self._one_or_all(size if self._alignment_history else () for size in sizes),
            self._one_or_all(each.state_size for each in self._attention_mechanisms),
        )

    def zero_state(self, batch_size: Any, dtype: Any) -> AttentionWrapperState:
        with zero_state_scope(self, batch_size):
            cell_state = self._initial_cell_state
            if cell_state is None:
                cell_state = self._cell.zero_state(batch_size, dtype)
            with self._batch_checked(batch_size):
                cell_state = nest.map_structure(basic_ops.identity, cell_state)
            alignments = [
                m.initial_alignments(batch_size, dtype) for m in self._attention_mechanisms
            ]
            return AttentionWrapperState(
                cell_state,
                _zeros(batch_size, self._attention_layer_size, dtype),
                basic_ops.constant(0),
                self._one_or_all(alignments),
                self._one_or_all(
                    TensorArray(dtype, 0, True, element_shape=each.shape)
                    if self._alignment_history
                    else ()
                    for each in alignments
                ),
                self._one_or_all(
                    m.initial_state(batch_size, dtype) for m in self._attention_mechanisms
                ),
            )

    def call(self, inputs: Any, state: Any) -> tuple[Any, AttentionWrapperState]:
        if not isinstance(state, AttentionWrapperState):
            raise TypeError(
                f"expected the wrapper's zero_state(...).clone(cell_state=...), not {state!r}"
            )
        output, cell_state = self._cell(
            self._cell_input_fn(inputs, state.attention), state.cell_state
        )
        states, histories = (
            each if self._is_multi else [each]
            for each in (state.attention_state, state.alignment_history)
        )
        queries = [output] * len(states)
        parts, alignments, states = zip(
            *map(
                self._attention_fn,
                self._attention_mechanisms,
                queries,
                states,
                self._attention_layers,
            )
        )
        if self._alignment_history:
            histories = [array.write(state.time, new) for array, new in zip(histories, alignments)]
        attention = array_ops.concat(parts, 1)
        others = map(self._one_or_all, (alignments, histories, states))
        state = AttentionWrapperState(cell_state, attention, state.time + 1, *others)
        return attention if self._output_attention else output, state
