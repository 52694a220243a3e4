"""Decoding that keeps several of the likeliest sequences."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from suiro._src.framework import TensorShape, convert_to_tensor, dtypes, name_scope
from suiro._src.ops import (
    array_ops,
    cast_ops,
    indexing_ops,
    loop_ops,
    math_ops,
    nn_ops,
    range_ops,
    reduction_ops,
)
from suiro._src.ops.tensor_array_ops import TensorArray
from suiro._src.rnn.base import require_cell, static_shape
from suiro._src.seq2seq.decoding import Decoder
from suiro._src.seq2seq.helpers import embedder
from suiro._src.util import nest as nest_lib


class BeamSearchDecoderState(NamedTuple):
    """The state of each beam, with the axes [batch, beam] first."""

    cell_state: Any
    log_probs: Any
    finished: Any
    lengths: Any
    accumulated_attention_probs: Any = ()


class BeamSearchDecoderOutput(NamedTuple):
    """For each beam, its score, its new symbol, and the beam that it continues."""

    scores: Any
    predicted_ids: Any
    parent_ids: Any


class FinalBeamSearchDecoderOutput(NamedTuple):
    """The whole sequences, best first, and the steps that led to them."""

    predicted_ids: Any
    beam_search_decoder_output: Any


def _regrouped(x: Any, dropped: int, leading: list[Any]) -> Any:
    """`x` with its first `dropped` axes replaced by others."""
    result = array_ops.reshape(x, array_ops.concat([leading, array_ops.shape(x)[dropped:]], 0))
    known = [static_shape(size)[0] for size in leading]
    result.set_shape(TensorShape(known).concatenate(x.shape[dropped:]))
    return result


def tile_batch(t: Any, multiplier: int, name: str | None = None) -> Any:
    """A tensor, or a nest of them, with each row repeated `multiplier` times."""

    def repeated(x: Any) -> Any:
        x = convert_to_tensor(x)
        rows = x.shape.with_rank_at_least(1)[0].value or array_ops.shape(x)[0]
        return indexing_ops.gather(x, range_ops.range(rows * multiplier) // multiplier)

    with name_scope(name, "tile_batch", nest_lib.flatten(t)):
        return nest_lib.map_structure(repeated, t)


def gather_tree(
    step_ids: Any,
    parent_ids: Any,
    max_sequence_lengths: Any,
    end_token: Any,
    name: str | None = None,
) -> Any:
    """Follows parents back from the last step, for padded sequences [time, batch, beam]."""
    with name_scope(name, "GatherTree", [step_ids, parent_ids]):
        step_ids, parent_ids = convert_to_tensor(step_ids), convert_to_tensor(parent_ids)
        steps, batch, width = array_ops.unstack(array_ops.shape(step_ids), 3)
        own = array_ops.tile(range_ops.range(width)[None], [batch, 1])
        padding = array_ops.fill([batch, width], end_token)

        def back(later: Any, time: Any) -> Any:
            inside, beams = time < max_sequence_lengths, later[0]
            ids = indexing_ops.where(
                inside, indexing_ops.batch_gather(step_ids[time], beams), padding
            )
            beams = indexing_ops.where(
                inside, indexing_ops.batch_gather(parent_ids[time], beams), beams
            )
            return array_ops.ensure_shape(beams, own.shape), array_ops.ensure_shape(
                ids, padding.shape
            )

        _, ids = loop_ops.scan(back, range_ops.range(steps), (own, padding), reverse=True)
        ended = reduction_ops.cumsum(cast_ops.to_int32(math_ops.equal(ids, end_token))) > 0
        return array_ops.ensure_shape(
            indexing_ops.where(ended, array_ops.zeros_like(ids) + end_token, ids), step_ids.shape
        )


class BeamSearchDecoder(Decoder):
    """Beam search. The initial state, and any attention's memory, must come from `tile_batch`."""

    tracks_own_finished = True

    def __init__(
        self,
        cell: Any,
        embedding: Any,
        start_tokens: Any,
        end_token: Any,
        initial_state: Any,
        beam_width: int,
        output_layer: Any = None,
        length_penalty_weight: Any = 0.0,
        coverage_penalty_weight: float = 0.0,
        reorder_tensor_arrays: bool = True,
    ) -> None:
        require_cell(cell)
        if coverage_penalty_weight != 0:
            raise NotImplementedError("suiro does not support coverage_penalty_weight")
        if reorder_tensor_arrays and any(
            isinstance(x, TensorArray) for x in nest_lib.flatten(initial_state)
        ):
            raise NotImplementedError(
                "suiro cannot reorder a state's TensorArrays; pass reorder_tensor_arrays=False"
            )
        self._cell, self._output_layer = cell, output_layer
        self._embedding_fn = embedder(embedding)
        self._start_tokens = convert_to_tensor(start_tokens, dtypes.int32, "start_tokens")
        self._end_token = convert_to_tensor(end_token, dtypes.int32, "end_token")
        self._width, self._length_penalty = beam_width, length_penalty_weight
        self.batch_size = self._start_tokens.shape[0].value or array_ops.size(self._start_tokens)
        self._initial_state = _each_batched(self._split, initial_state)
        self._dtype = nest_lib.flatten(initial_state)[0].dtype
        self.output_size = BeamSearchDecoderOutput(*[TensorShape([beam_width])] * 3)
        self.output_dtype = BeamSearchDecoderOutput(self._dtype, dtypes.int32, dtypes.int32)

    def _split(self, x: Any) -> Any:
        return _regrouped(x, 1, [self.batch_size, self._width])

    def _merge(self, x: Any) -> Any:
        return _regrouped(x, 2, [self.batch_size * self._width])

    def initialize(self, name: str | None = None) -> tuple[Any, Any, Any]:
        tokens = array_ops.tile(self._start_tokens[:, None], [1, self._width])
        # Only the first beam is alive, or all would make the same choices.
        first = array_ops.zeros_like(self._start_tokens)
        finished = array_ops.one_hot(first, self._width, False, True)
        log_probs = array_ops.one_hot(first, self._width, 0.0, -math.inf, dtype=self._dtype)
        state = BeamSearchDecoderState(
            self._initial_state, log_probs, finished, array_ops.zeros_like(tokens, dtypes.int64)
        )
        return finished, self._embedding_fn(tokens), state

    def step(self, time: Any, inputs: Any, state: Any, name: str | None = None) -> tuple[Any, ...]:
        with name_scope(name, "BeamSearchDecoderStep"):
            logits, cell_state = self._cell(*_each_batched(self._merge, (inputs, state.cell_state)))
            if self._output_layer is not None:
                logits = self._output_layer(logits)
            symbols = logits.shape[-1].value or array_ops.shape(logits)[-1]
            totals, scores = self._extended(state, logits, symbols)
            best, choices = indexing_ops.top_k(
                array_ops.reshape(scores, [self.batch_size, -1]), self._width
            )
            for each in (best, choices):
                each.set_shape(state.log_probs.shape)
            parents, ids = choices // symbols, choices % symbols

            def inherited(x: Any) -> Any:
                return array_ops.ensure_shape(indexing_ops.batch_gather(x, parents), x.shape)

            was_finished = inherited(state.finished)
            state = BeamSearchDecoderState(
                _each_batched(lambda x: inherited(self._split(x)), cell_state),
                indexing_ops.batch_gather(
                    array_ops.reshape(totals, [self.batch_size, -1]), choices
                ),
                was_finished | math_ops.equal(ids, self._end_token),
                inherited(state.lengths) + cast_ops.to_int64(~was_finished),
            )
            state.log_probs.set_shape(best.shape)
            output = BeamSearchDecoderOutput(best, ids, parents)
            return output, state, self._embedding_fn(ids), state.finished

    def _extended(self, state: Any, logits: Any, symbols: Any) -> tuple[Any, Any]:
        """The log-probability and the score of each beam followed by each symbol."""
        only_end = array_ops.one_hot(
            self._end_token, symbols, 0.0, self._dtype.min, dtype=self._dtype
        )
        finished = state.finished[:, :, None]
        steps = indexing_ops.where_v2(finished, only_end, self._split(nn_ops.log_softmax(logits)))
        totals = state.log_probs[:, :, None] + steps
        grows = ~finished & math_ops.not_equal(range_ops.range(symbols), self._end_token)
        lengths = cast_ops.cast(state.lengths[:, :, None] + cast_ops.to_int64(grows), self._dtype)
        return totals, totals / ((5 + lengths) / 6) ** self._length_penalty

    def finalize(self, outputs: Any, final_state: Any, sequence_lengths: Any) -> tuple[Any, Any]:
        longest = cast_ops.to_int32(reduction_ops.reduce_max(final_state.lengths, 1))
        ids = gather_tree(outputs.predicted_ids, outputs.parent_ids, longest, self._end_token)
        return FinalBeamSearchDecoderOutput(ids, outputs), final_state


def _each_batched(function: Any, nest: Any) -> Any:
    def apply(x: Any) -> Any:
        return x if isinstance(x, TensorArray) or x.shape.ndims == 0 else function(x)

    return nest_lib.map_structure(apply, nest)
