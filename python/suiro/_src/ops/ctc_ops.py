"""Connectionist temporal classification, for which the last class is the blank."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import Tensor, convert_to_tensor, dtypes, name_scope, raw
from suiro._src.ops import indexing_ops, loop_ops
from suiro._src.ops.arguments import either
from suiro._src.ops.sparse_tensor import SparseTensor, as_sparse


def ctc_loss(
    labels: Any,
    inputs: Any = None,
    sequence_length: Any = None,
    preprocess_collapse_repeated: bool = False,
    ctc_merge_repeated: bool = True,
    ignore_longer_outputs_than_inputs: bool = False,
    time_major: bool = True,
    logits: Any = None,
) -> Tensor:
    """Minus the log probability of each row of the sparse `labels`, over all alignments."""
    labels, logits = as_sparse(labels), either(inputs=inputs, logits=logits)
    return raw.CTCLoss(
        logits if time_major else raw.Transpose(logits, [1, 0, 2]),
        labels.indices,
        labels.values,
        sequence_length,
        preprocess_collapse_repeated=preprocess_collapse_repeated,
        ctc_merge_repeated=ctc_merge_repeated,
        ignore_longer_outputs_than_inputs=ignore_longer_outputs_than_inputs,
    )[0]


def ctc_greedy_decoder(
    inputs: Any, sequence_length: Any, merge_repeated: bool = True
) -> tuple[list[SparseTensor], Tensor]:
    """The labels of each step's best class, and minus the sum of their logits."""
    *parts, scores = raw.CTCGreedyDecoder(inputs, sequence_length, merge_repeated=merge_repeated)
    return [SparseTensor(*parts)], scores


def ctc_beam_search_decoder(
    inputs: Any,
    sequence_length: Any,
    beam_width: int = 100,
    top_paths: int = 1,
    merge_repeated: bool = True,
) -> tuple[list[SparseTensor], Tensor]:
    """The likeliest sequences of labels that a beam search finds, and their log probabilities."""
    *parts, scores = raw.CTCBeamSearchDecoder(
        inputs,
        sequence_length,
        beam_width=beam_width,
        top_paths=top_paths,
        merge_repeated=merge_repeated,
    )
    return [SparseTensor(*path) for path in zip(*parts)], scores


def ctc_beam_search_decoder_v2(
    inputs: Any, sequence_length: Any, beam_width: int = 100, top_paths: int = 1
) -> tuple[list[SparseTensor], Tensor]:
    """`ctc_beam_search_decoder`, keeping the labels that repeat."""
    return ctc_beam_search_decoder(inputs, sequence_length, beam_width, top_paths, False)


def ctc_loss_v2(
    labels: Any,
    logits: Any,
    label_length: Any,
    logit_length: Any,
    logits_time_major: bool = True,
    unique: Any = None,
    blank_index: int | None = None,
    name: str | None = None,
) -> Tensor:
    """`ctc_loss` with any class as the blank: by default the first, if the labels are dense.

    `unique` only saves time on a TPU.
    """
    with name_scope(name, "ctc_loss_dense", [logits]):
        logits = convert_to_tensor(logits, name="logits")
        if not isinstance(labels, SparseTensor):
            shape = raw.Shape(labels, out_type="int64")
            places = raw.Where(indexing_ops.sequence_mask(label_length, shape[1]))
            labels = SparseTensor(places, raw.GatherNd(labels, places), shape)
        elif blank_index is None:
            raise ValueError("sparse labels need a blank_index")
        blank = (blank_index or 0) % raw.Shape(logits)[2]
        parts = [logits[:, :, :blank], logits[:, :, blank + 1 :], logits[:, :, blank : blank + 1]]
        ids = raw.Cast(labels.values, DstT="int32")
        # A label that is the blank becomes negative, which the op refuses.
        ids = raw.SelectV2(raw.Equal(ids, blank), -1, ids - raw.Cast(ids > blank, DstT="int32"))
        return ctc_loss(
            SparseTensor(labels.indices, ids, labels.dense_shape),
            raw.ConcatV2(parts, 2),
            raw.Cast(logit_length, DstT="int32"),
            time_major=logits_time_major,
        )


def collapse_repeated(labels: Any, seq_length: Any, name: str | None = None) -> Any:
    """Each row with its runs cut to one label and padded with zeros, and the rows' new lengths."""
    with name_scope(name, "collapse_repeated_labels", [labels, seq_length]):
        labels, seq_length = convert_to_tensor(labels), convert_to_tensor(seq_length)
        firsts = raw.Fill(raw.Shape(labels[:, :1]), True)
        is_kept = raw.ConcatV2([firsts, raw.NotEqual(labels[:, 1:], labels[:, :-1])], 1)
        is_kept &= indexing_ops.sequence_mask(seq_length, raw.Shape(labels)[1])
        lengths = raw.Sum(raw.Cast(is_kept, DstT=seq_length.dtype), 1)
        is_filled = indexing_ops.sequence_mask(lengths)
        kept = indexing_ops.boolean_mask(labels, is_kept)
        shape = raw.Shape(is_filled, out_type="int64")
        return raw.ScatterNd(raw.Where(is_filled), kept, shape), lengths


def ctc_unique_labels(labels: Any, name: str | None = None) -> list[Tensor]:
    """`unique` of each row, whose distinct labels are padded with zeros."""

    def of_row(row: Tensor) -> list[Tensor]:
        distinct, places = raw.Unique(raw.Cast(row, DstT="int64"))
        return [raw.Pad(distinct, [[0, raw.Size(row) - raw.Size(distinct)]]), places]

    with name_scope(name, "ctc_unique_labels", [labels]):
        return loop_ops.map_fn(of_row, convert_to_tensor(labels), [dtypes.int64, dtypes.int32])
