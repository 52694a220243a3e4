"""Streaming metrics of the classes that a model ranks highest."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from suiro._src.framework import dtypes, name_scope
from suiro._src.metrics.metrics import collected, total_variable
from suiro._src.ops import (
    array_ops,
    basic_ops,
    cast_ops,
    indexing_ops,
    math_ops,
    range_ops,
    reduction_ops,
    sparse_ops,
)
from suiro._src.ops.sparse_tensor import (
    SparseTensor,
    SparseTensorValue,
    convert_to_tensor_or_sparse_tensor,
)
from suiro._src.variables import state_ops


def _total(name: str, addend: Any) -> tuple[Any, Any]:
    variable = total_variable(name, (), addend.dtype)
    return variable, state_ops.assign_add(variable, addend)


def _metric(formula: Callable[..., Any], totals: Any, values: Any, updates: Any) -> tuple[Any, Any]:
    """`formula` of the totals before and after their updates."""
    before, after = zip(*totals)
    value = basic_ops.identity(formula(*before), "value")
    return collected((value, basic_ops.identity(formula(*after), "update_op")), values, updates)


def _is_first(classes: Any, exists: Any) -> Any:
    """Which of the classes that exist do not repeat an earlier one along the last axis."""
    places = range_ops.range(array_ops.shape(classes)[-1])
    is_earlier = (places < places[:, None]) & exists[..., None, :]
    repeats = reduction_ops.reduce_any(
        math_ops.equal(classes[..., None], classes[..., None, :]) & is_earlier, -1
    )
    return exists & ~repeats


def _label_rows(labels: Any, predictions: Any) -> tuple[Any, Any]:
    """Each example's labels along the last axis, and which places hold one."""
    labels = convert_to_tensor_or_sparse_tensor(labels)
    exists: Any
    if isinstance(labels, SparseTensor):
        ones = SparseTensor(labels.indices, array_ops.ones_like(labels.values), labels.dense_shape)
        labels, exists = (
            sparse_ops.sparse_tensor_to_dense(labels),
            sparse_ops.sparse_tensor_to_dense(ones) > 0,
        )
    else:
        exists = array_ops.ones_like(labels, dtypes.bool)
    # Labels that lack the last axis have one for each example.
    sizes = array_ops.shape(predictions)[:-1]
    width = reduction_ops.reduce_prod(array_ops.shape(labels)[array_ops.size(sizes) :])
    shape = array_ops.concat([sizes, [width]], 0)
    return array_ops.reshape(cast_ops.cast(labels, dtypes.int64), shape), array_ops.reshape(
        exists, shape
    )


def _suffix(k: int | None, class_id: int | None) -> str:
    return f"_at_{'k' if k is None else k}" + ("" if class_id is None else f"_class{class_id}")


def _at_top_k(kind: str, rest_name: str) -> Callable[..., Any]:
    def metric(
        labels: Any,
        predictions_idx: Any,
        k: int | None = None,
        class_id: int | None = None,
        weights: Any = None,
        metrics_collections: Any = None,
        updates_collections: Any = None,
        name: str | None = None,
    ) -> tuple[Any, Any]:
        """The share of the chosen classes that are labels, or of the labels that are chosen.

        With a `class_id`, only that class is counted. `k` only names the totals.
        """
        suffix = _suffix(k, class_id)
        with name_scope(name, kind + suffix, [predictions_idx]):
            chosen = cast_ops.cast(predictions_idx, dtypes.int64)
            labels, exists = _label_rows(labels, chosen)
            counts = _is_first(labels, exists)
            is_offered = _is_first(chosen, array_ops.ones_like(chosen, dtypes.bool))
            if class_id is not None:
                counts &= math_ops.equal(labels, class_id)
                is_offered &= math_ops.equal(chosen, class_id)
            is_hit = counts & reduction_ops.reduce_any(
                math_ops.equal(labels[..., None], chosen[..., None, :]), -1
            )

            def total(flags: Any) -> Any:
                each = reduction_ops.reduce_sum(cast_ops.cast(flags, dtypes.float64), -1)
                return reduction_ops.reduce_sum(
                    each if weights is None else each * cast_ops.cast(weights, each.dtype)
                )

            hits, whole = total(is_hit), total(is_offered if kind == "precision" else counts)
            totals = (
                _total(f"true_positive{suffix}", hits),
                _total(rest_name + suffix, whole - hits),
            )
            return _metric(
                lambda a, b: a / (a + b), totals, metrics_collections, updates_collections
            )

    return metric


def _at_k(kind: str, at_top_k: Callable[..., Any]) -> Callable[..., Any]:
    def metric(
        labels: Any,
        predictions: Any,
        k: int,
        class_id: int | None = None,
        weights: Any = None,
        metrics_collections: Any = None,
        updates_collections: Any = None,
        name: str | None = None,
    ) -> tuple[Any, Any]:
        """The share of the top `k` classes that are labels, or of the labels among them.

        With a `class_id`, only that class is counted.
        """
        with name_scope(name, kind + _suffix(k, class_id), [predictions]) as scope:
            chosen = indexing_ops.top_k(predictions, k)[1]
            collections = metrics_collections, updates_collections
            return at_top_k(labels, chosen, k, class_id, weights, *collections, scope)

    return metric


def average_precision_at_k(
    labels: Any,
    predictions: Any,
    k: int,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> tuple[Any, Any]:
    """The mean over examples of the precision at the rank of each label among the top `k`."""
    if k < 1:
        raise ValueError(f"k is {k}, but must be positive")
    with name_scope(name, f"average_precision_at_{k}", [predictions]):
        chosen = cast_ops.cast(indexing_ops.top_k(predictions, k)[1], dtypes.int64)
        is_sparse = isinstance(labels, (SparseTensor, SparseTensorValue))
        labels, exists = _label_rows(labels, chosen)
        class_count = array_ops.shape(predictions, out_type=dtypes.int64)[-1]
        labels = indexing_ops.where_v2(
            labels < class_count, labels, basic_ops.constant(-1, dtypes.int64)
        )
        counts = _is_first(labels, exists)
        matches = math_ops.equal(chosen[..., None], labels[..., None, :]) & counts[..., None, :]
        hits = cast_ops.to_double(reduction_ops.reduce_any(matches, -1))
        ranks = range_ops.range(1, k + 1, dtype=dtypes.float64)
        # As in TensorFlow, a dense row counts equal labels apart, and skips those of no class.
        wanted = reduction_ops.reduce_sum(
            cast_ops.to_double(counts if is_sparse else labels >= 0), -1
        )
        each = reduction_ops.reduce_sum(hits * reduction_ops.cumsum(hits, -1) / ranks, -1)
        each /= math_ops.minimum(wanted, k)
        weights = array_ops.ones_like(each) * (
            1 if weights is None else cast_ops.to_double(weights)
        )
        totals = (
            _total("max_1", reduction_ops.reduce_sum(weights)),
            _total("total", reduction_ops.reduce_sum(each * weights)),
        )
        return _metric(
            lambda count, total: math_ops.div_no_nan(total, count),
            totals,
            metrics_collections,
            updates_collections,
        )


precision_at_top_k = _at_top_k("precision", "false_positive")
recall_at_top_k = _at_top_k("recall", "false_negative")
precision_at_k = sparse_precision_at_k = _at_k("precision", precision_at_top_k)
recall_at_k = _at_k("recall", recall_at_top_k)
sparse_average_precision_at_k = average_precision_at_k
