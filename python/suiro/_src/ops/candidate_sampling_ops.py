"""Losses over a sample of the classes, and the samplers that draw it.

A sampler gives the sampled classes, and how often each true and each sampled class is expected.
"""

from __future__ import annotations

from typing import Any

from suiro._src.framework import Tensor, as_dtype, convert_to_tensor, dtypes, name_scope, raw
from suiro._src.ops import array_ops, basic_ops, cast_ops, math_ops, matmul_ops, nn_ops, unary_ops
from suiro._src.ops.random_ops import get_seed


def _sample(op: Any, true_classes: Any, seed: int | None, **attrs: Any) -> Any:
    first, second = get_seed(seed)
    return op(true_classes, seed=first, seed2=second, **attrs)


def uniform_candidate_sampler(
    true_classes: Any,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    seed: int | None = None,
    name: str | None = None,
) -> Any:
    """Draws classes below `range_max`, all equally often."""
    return _sample(raw.UniformCandidateSampler, **locals())


def log_uniform_candidate_sampler(
    true_classes: Any,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    seed: int | None = None,
    name: str | None = None,
) -> Any:
    """Draws classes below `range_max` by Zipf's law, the first most often."""
    return _sample(raw.LogUniformCandidateSampler, **locals())


def fixed_unigram_candidate_sampler(
    true_classes: Any,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    vocab_file: str = "",
    distortion: float = 1.0,
    num_reserved_ids: int = 0,
    num_shards: int = 1,
    shard: int = 0,
    unigrams: Any = (),
    seed: int | None = None,
    name: str | None = None,
) -> Any:
    """Draws classes in proportion to `unigrams ** distortion`."""
    unigrams = list(map(float, unigrams))
    return _sample(raw.FixedUnigramCandidateSampler, **locals())


def all_candidate_sampler(
    true_classes: Any,
    num_true: int,
    num_sampled: int,
    unique: bool,
    seed: int | None = None,
    name: str | None = None,
) -> Any:
    """Gives every class below `num_sampled`."""
    return _sample(raw.AllCandidateSampler, **locals())


def compute_accidental_hits(
    true_classes: Any,
    sampled_candidates: Any,
    num_true: int,
    seed: int | None = None,
    name: str | None = None,
) -> Any:
    """The row and the place in the sample of each true class that was drawn, and a low logit."""
    return raw.ComputeAccidentalHits(true_classes, sampled_candidates, num_true=num_true, name=name)


# What follows adds TensorFlow's nodes in its order, since their count seeds later random ops.


def _row_sums(matrix: Tensor) -> Tensor:
    ones = array_ops.ones(array_ops.stack([array_ops.shape(matrix)[1], 1]), matrix.dtype)
    return array_ops.reshape(matmul_ops.matmul(matrix, ones), [-1])


def _true_scores(inputs: Tensor, rows: Tensor, num_true: int) -> Tensor:
    width = array_ops.shape(rows)[1:2]
    grouped = array_ops.concat([[-1, num_true], width], 0)
    products = math_ops.multiply(array_ops.expand_dims(inputs, 1), array_ops.reshape(rows, grouped))
    return array_ops.reshape(
        _row_sums(array_ops.reshape(products, array_ops.concat([[-1], width], 0))), [-1, num_true]
    )


def _hit_penalties(
    labels: Tensor, sampled: Tensor, num_true: int, num_sampled: int, dtype: Any
) -> Tensor:
    rows, places, penalties = compute_accidental_hits(labels, sampled, num_true)
    columns = [
        array_ops.reshape(rows, [-1, 1]),
        array_ops.reshape(cast_ops.cast(places, dtypes.int32), [-1, 1]),
    ]
    hits = array_ops.concat(columns, 1, "sparse_indices")
    shape = array_ops.concat(
        [array_ops.shape(labels)[:1], array_ops.expand_dims(num_sampled, 0)], 0
    )
    return raw.SparseToDense(hits, shape, _as_type(penalties, dtype), 0.0, validate_indices=False)


def _as_type(x: Tensor, dtype: Any) -> Tensor:
    return x if x.dtype == dtype else cast_ops.cast(x, dtype)


def _logits_and_targets(
    weights: Any,
    biases: Any,
    labels: Any,
    inputs: Any,
    num_sampled: int,
    num_classes: int,
    num_true: int,
    sampled_values: Any,
    remove_accidental_hits: bool,
    partition_strategy: str,
    name: str | None,
    seed: int | None = None,
) -> tuple[Tensor, Tensor]:
    """A column for each true class and then each sampled one."""
    with name_scope(name, "compute_sampled_logits", [inputs, labels]):
        dtype = as_dtype(inputs.dtype).base_dtype
        labels = _as_type(convert_to_tensor(labels), dtypes.int64)
        true_ids = array_ops.reshape(labels, [-1])
        if sampled_values is None:
            sampled_values = log_uniform_candidate_sampler(
                labels, num_true, num_sampled, True, num_classes, seed
            )
        sampled, true_counts, sampled_counts = map(basic_ops.stop_gradient, sampled_values)
        sampled = cast_ops.cast(sampled, dtypes.int64)
        ids = array_ops.concat([true_ids, sampled], 0)

        rows = _as_type(nn_ops.embedding_lookup(weights, ids, partition_strategy), dtype)
        true_rows = array_ops.slice(
            rows, [0, 0], array_ops.stack([array_ops.shape(true_ids)[0], -1])
        )
        sampled_rows = array_ops.slice(
            rows, array_ops.stack([array_ops.shape(true_ids)[0], 0]), [-1, -1]
        )
        noise = matmul_ops.matmul(inputs, sampled_rows, transpose_b=True)
        offsets = _as_type(nn_ops.embedding_lookup(biases, ids, partition_strategy), dtype)
        true_offsets = array_ops.slice(offsets, [0], array_ops.shape(true_ids))
        sampled_offsets = array_ops.slice(offsets, array_ops.shape(true_ids), [-1])
        truth = _true_scores(inputs, true_rows, num_true) + array_ops.reshape(
            true_offsets, [-1, num_true]
        )
        noise += sampled_offsets
        if remove_accidental_hits:
            noise += _hit_penalties(labels, sampled, num_true, num_sampled, dtype)
        truth -= _as_type(unary_ops.log(true_counts), dtype)
        noise -= _as_type(unary_ops.log(sampled_counts), dtype)
        logits = array_ops.concat([truth, noise], 1)
        return logits, array_ops.concat(
            [array_ops.ones_like(truth) / num_true, array_ops.zeros_like(noise)], 1
        )


def nce_loss(
    weights: Any,
    biases: Any,
    labels: Any,
    inputs: Any,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Any = None,
    remove_accidental_hits: bool = False,
    partition_strategy: str = "mod",
    name: str | None = "nce_loss",
) -> Tensor:
    """Each example's loss at telling its true classes from sampled ones, class by class."""
    logits, targets = _logits_and_targets(**locals())
    return _row_sums(
        nn_ops.sigmoid_cross_entropy_with_logits(
            labels=targets, logits=logits, name="sampled_losses"
        )
    )


def sampled_softmax_loss(
    weights: Any,
    biases: Any,
    labels: Any,
    inputs: Any,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Any = None,
    remove_accidental_hits: bool = True,
    partition_strategy: str = "mod",
    name: str | None = "sampled_softmax_loss",
    seed: int | None = None,
) -> Tensor:
    """Each example's cross-entropy of a softmax over its true classes and sampled ones."""
    logits, targets = _logits_and_targets(**locals())
    targets = basic_ops.stop_gradient(targets, "labels_stop_gradient")
    return nn_ops.softmax_cross_entropy_with_logits_v2(labels=targets, logits=logits)
