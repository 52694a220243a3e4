"""Linear-chain random fields. Scores are [batch, time, tags], transitions [from, to]."""

from __future__ import annotations

from typing import Any

import numpy as np

import suiro as tf

__all__ = [
    "crf_binary_score",
    "crf_decode",
    "crf_log_likelihood",
    "crf_log_norm",
    "crf_sequence_score",
    "crf_unary_score",
    "viterbi_decode",
]


def _masked_sum(scores: Any, lengths: Any) -> Any:
    return tf.reduce_sum(scores * tf.sequence_mask(lengths, tf.shape(scores)[1], scores.dtype), 1)


def crf_unary_score(tag_indices: Any, sequence_lengths: Any, inputs: Any) -> Any:
    """The sum of each sequence's own scores for its tags."""
    chosen = tf.batch_gather(inputs, tf.to_int32(tag_indices)[:, :, None])
    return _masked_sum(chosen[:, :, 0], sequence_lengths)


def crf_binary_score(tag_indices: Any, sequence_lengths: Any, transition_params: Any) -> Any:
    """The sum of each sequence's transitions."""
    pairs = tf.stack([tag_indices[:, :-1], tag_indices[:, 1:]], 2)
    return _masked_sum(tf.gather_nd(transition_params, pairs), sequence_lengths - 1)


def crf_sequence_score(
    inputs: Any, tag_indices: Any, sequence_lengths: Any, transition_params: Any
) -> Any:
    """The unnormalised log-probability of each sequence of tags."""
    unary = crf_unary_score(tag_indices, sequence_lengths, inputs)
    return unary + crf_binary_score(tag_indices, sequence_lengths, transition_params)


def _forward(inputs: Any, lengths: Any, transitions: Any, reduce: Any) -> Any:
    """For each time and tag, `reduce` over the paths that end there. Ended sequences stay."""
    steps = tf.transpose(inputs, [1, 0, 2])

    def advance(paths: Any, step: Any) -> Any:
        time, scores = step
        longer = scores + reduce(paths[:, :, None] + transitions, 1)
        return tf.ensure_shape(tf.where((time > 0) & (time < lengths), longer, paths), paths.shape)

    lengths = tf.to_int32(lengths)
    return tf.scan(advance, (tf.range(tf.shape(steps)[0]), steps), steps[0])


def crf_log_norm(inputs: Any, sequence_lengths: Any, transition_params: Any) -> Any:
    """The log of the total over all sequences of tags; zero for an empty sequence."""
    paths = _forward(inputs, sequence_lengths, transition_params, tf.reduce_logsumexp)
    total = tf.reduce_logsumexp(paths[-1], 1)
    return tf.where(tf.greater(sequence_lengths, 0), total, tf.zeros_like(total))


def crf_log_likelihood(
    inputs: Any, tag_indices: Any, sequence_lengths: Any, transition_params: Any = None
) -> tuple[Any, Any]:
    """The log-probability of each sequence of tags, and the transitions, made if none are given."""
    inputs, tags, lengths = map(tf.convert_to_tensor, (inputs, tag_indices, sequence_lengths))
    if transition_params is None:
        transition_params = tf.get_variable("transitions", [inputs.shape[2]] * 2)
    score = crf_sequence_score(inputs, tags, lengths, transition_params)
    return score - crf_log_norm(inputs, lengths, transition_params), transition_params


def crf_decode(potentials: Any, transition_params: Any, sequence_length: Any) -> tuple[Any, Any]:
    """The best tags, padded with zeros, and their score."""
    lengths = tf.to_int32(sequence_length)
    paths = _forward(potentials, lengths, transition_params, tf.reduce_max)
    arriving = tf.transpose(transition_params)
    times = tf.range(tf.shape(paths)[0])

    def retreat(following: Any, step: Any) -> Any:
        time, scores = step
        scores = tf.where(time + 1 < lengths, scores + tf.gather(arriving, following), scores)
        return tf.ensure_shape(tf.argmax(scores, 1, output_type=tf.int32), following.shape)

    tags = tf.transpose(tf.scan(retreat, (times, paths), tf.zeros_like(lengths), reverse=True))
    return tags * tf.sequence_mask(tf.maximum(lengths, 1), tf.size(times), tf.int32), tf.reduce_max(
        paths[-1], 1
    )


def viterbi_decode(score: Any, transition_params: Any) -> tuple[list[int], Any]:
    """The best tags and their score, for one sequence in NumPy arrays."""
    paths = [score[0]]
    for step in score[1:]:
        paths.append(step + np.max(paths[-1][:, None] + transition_params, 0))
    tags = [int(np.argmax(paths[-1]))]
    for earlier in reversed(paths[:-1]):
        tags.append(int(np.argmax(earlier + transition_params[:, tags[-1]])))
    return tags[::-1], np.max(paths[-1])
