"""Connectionist temporal classification, on probabilities with the batch first."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import dtypes
from suiro._src.keras.backend.config import epsilon
from suiro._src.ops import array_ops, cast_ops, ctc_ops, indexing_ops, sparse_ops, unary_ops
from suiro._src.ops.sparse_tensor import SparseTensor


def _logits(y_pred: Any) -> Any:
    return unary_ops.log(array_ops.transpose(y_pred, [1, 0, 2]) + epsilon())


def ctc_label_dense_to_sparse(labels: Any, label_lengths: Any) -> Any:
    """The start of each row of `labels`, as a SparseTensor."""
    sizes = array_ops.shape(labels)
    indices = indexing_ops.where(
        indexing_ops.sequence_mask(array_ops.reshape(label_lengths, [-1]), sizes[1])
    )
    return SparseTensor(
        indices, indexing_ops.gather_nd(labels, indices), cast_ops.cast(sizes, dtypes.int64)
    )


def ctc_batch_cost(y_true: Any, y_pred: Any, input_length: Any, label_length: Any) -> Any:
    """The CTC loss of each example, as a column. The lengths are columns too."""
    steps, lengths = (
        cast_ops.cast(array_ops.squeeze(x, -1), dtypes.int32) for x in (input_length, label_length)
    )
    labels = ctc_label_dense_to_sparse(cast_ops.cast(y_true, dtypes.int32), lengths)
    return array_ops.expand_dims(ctc_ops.ctc_loss(labels, _logits(y_pred), steps), 1)


def ctc_decode(
    y_pred: Any, input_length: Any, greedy: bool = True, beam_width: int = 100, top_paths: int = 1
) -> tuple[list[Any], Any]:
    """The likeliest label sequences, padded with -1, and their log probabilities."""
    logits, steps = _logits(y_pred), cast_ops.cast(input_length, dtypes.int32)
    if greedy:
        paths, scores = ctc_ops.ctc_greedy_decoder(logits, steps)
    else:
        paths, scores = ctc_ops.ctc_beam_search_decoder(logits, steps, beam_width, top_paths)
    return [sparse_ops.sparse_tensor_to_dense(path, -1) for path in paths], scores
