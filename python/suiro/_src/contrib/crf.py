"""Linear-chain random fields. Scores are [batch, time, tags], transitions [from, to]."""

from __future__ import annotations

from typing import Any

import numpy as np

from suiro._src.framework import convert_to_tensor, dtypes
from suiro._src.ops import (
    array_ops,
    cast_ops,
    indexing_ops,
    loop_ops,
    math_ops,
    range_ops,
    reduction_ops,
)
from suiro._src.variables.get_variable import get_variable


def _masked_sum(scores: Any, lengths: Any) -> Any:
    return reduction_ops.reduce_sum(
        scores * indexing_ops.sequence_mask(lengths, array_ops.shape(scores)[1], scores.dtype), 1
    )


def crf_unary_score(tag_indices: Any, sequence_lengths: Any, inputs: Any) -> Any:
    """The sum of each sequence's own scores for its tags."""
    chosen = indexing_ops.batch_gather(inputs, cast_ops.to_int32(tag_indices)[:, :, None])
    return _masked_sum(chosen[:, :, 0], sequence_lengths)


def crf_binary_score(tag_indices: Any, sequence_lengths: Any, transition_params: Any) -> Any:
    """The sum of each sequence's transitions."""
    pairs = array_ops.stack([tag_indices[:, :-1], tag_indices[:, 1:]], 2)
    return _masked_sum(indexing_ops.gather_nd(transition_params, pairs), sequence_lengths - 1)


def crf_sequence_score(
    inputs: Any, tag_indices: Any, sequence_lengths: Any, transition_params: Any
) -> Any:
    """The unnormalised log-probability of each sequence of tags."""
    unary = crf_unary_score(tag_indices, sequence_lengths, inputs)
    return unary + crf_binary_score(tag_indices, sequence_lengths, transition_params)


def _forward(inputs: Any, lengths: Any, transitions: Any, reduce: Any) -> Any:
    """For each time and tag, `reduce` over the paths that end there. Ended sequences stay."""
    steps = array_ops.transpose(inputs, [1, 0, 2])

    def advance(paths: Any, step: Any) -> Any:
        time, scores = step
        longer = scores + reduce(paths[:, :, None] + transitions, 1)
        return array_ops.ensure_shape(
            indexing_ops.where((time > 0) & (time < lengths), longer, paths), paths.shape
        )

    lengths = cast_ops.to_int32(lengths)
    return loop_ops.scan(advance, (range_ops.range(array_ops.shape(steps)[0]), steps), steps[0])


def crf_log_norm(inputs: Any, sequence_lengths: Any, transition_params: Any) -> Any:
    """The log of the total over all sequences of tags; zero for an empty sequence."""
    paths = _forward(inputs, sequence_lengths, transition_params, reduction_ops.reduce_logsumexp)
    total = reduction_ops.reduce_logsumexp(paths[-1], 1)
    return indexing_ops.where(
        math_ops.greater(sequence_lengths, 0), total, array_ops.zeros_like(total)
    )


def crf_log_likelihood(
    inputs: Any, tag_indices: Any, sequence_lengths: Any, transition_params: Any = None
) -> tuple[Any, Any]:
    """The log-probability of each sequence of tags, and the transitions, made if none are given."""
    inputs, tags, lengths = map(convert_to_tensor, (inputs, tag_indices, sequence_lengths))
    if transition_params is None:
        transition_params = get_variable("transitions", [inputs.shape[2]] * 2)
    score = crf_sequence_score(inputs, tags, lengths, transition_params)
    return score - crf_log_norm(inputs, lengths, transition_params), transition_params


def crf_decode(potentials: Any, transition_params: Any, sequence_length: Any) -> tuple[Any, Any]:
    """The best tags, padded with zeros, and their score."""
    lengths = cast_ops.to_int32(sequence_length)
    paths = _forward(potentials, lengths, transition_params, reduction_ops.reduce_max)
    arriving = array_ops.transpose(transition_params)
    times = range_ops.range(array_ops.shape(paths)[0])

    def retreat(following: Any, step: Any) -> Any:
        time, scores = step
        scores = indexing_ops.where(
            time + 1 < lengths, scores + indexing_ops.gather(arriving, following), scores
        )
        return array_ops.ensure_shape(
            reduction_ops.argmax(scores, 1, output_type=dtypes.int32), following.shape
        )

    tags = array_ops.transpose(
        loop_ops.scan(retreat, (times, paths), array_ops.zeros_like(lengths), reverse=True)
    )
    return tags * indexing_ops.sequence_mask(
        math_ops.maximum(lengths, 1), array_ops.size(times), dtypes.int32
    ), reduction_ops.reduce_max(paths[-1], 1)


def viterbi_decode(score: Any, transition_params: Any) -> tuple[list[int], Any]:
    """The best tags and their score, for one sequence in NumPy arrays."""
    paths = [score[0]]
    for step in score[1:]:
        paths.append(step + np.max(paths[-1][:, None] + transition_params, 0))
    tags = [int(np.argmax(paths[-1]))]
    for earlier in reversed(paths[:-1]):
        tags.append(int(np.argmax(earlier + transition_params[:, tags[-1]])))
    return tags[::-1], np.max(paths[-1])
