"""Picking, placing, finding and sorting elements."""

from __future__ import annotations

from typing import Any

from suiro import _engine
from suiro._src.framework import Tensor, get_static_value, name_scope, raw
from suiro._src.framework.dtypes import bool as bool_
from suiro._src.framework.dtypes import int32
from suiro._src.ops.arguments import member_named, optional_int


def gather(
    params: Any,
    indices: Any,
    validate_indices: Any = None,
    name: str | None = None,
    axis: Any = None,
    batch_dims: int = 0,
) -> Tensor:
    """The slices of `params` at `indices` along `axis`. Indices are always checked."""
    if batch_dims != 0:
        return _engine.batch_gather(params, indices, batch_dims, axis, name)
    return _engine.gather(params, indices, axis, name)


def batch_gather(params: Any, indices: Any, name: str | None = None) -> Tensor:
    """A gather for each position of all but the last axis of `indices`."""
    return _engine.batch_gather(params, indices, -1, None, name)


def gather_nd(params: Any, indices: Any, name: str | None = None, batch_dims: int = 0) -> Tensor:
    """The slices of `params` at the coordinates in the last axis of `indices`."""
    return _engine.gather_nd(params, indices, batch_dims, name)


def scatter_nd(indices: Any, updates: Any, shape: Any, name: str | None = None) -> Tensor:
    """Zeros of shape `shape`, with `updates` added at the coordinates `indices`."""
    return raw.ScatterNd(indices, updates, shape, name=name)


def dynamic_partition(
    data: Any, partitions: Any, num_partitions: int, name: str | None = None
) -> list[Tensor]:
    """The rows of `data`, dealt to the results that `partitions` names."""
    return raw.DynamicPartition(data, partitions, num_partitions=num_partitions, name=name)


def dynamic_stitch(indices: Any, data: Any, name: str | None = None) -> Tensor:
    """One tensor whose rows `indices[i]` are `data[i]`. Later rows replace earlier ones."""
    return raw.DynamicStitch(indices, data, name=name)


def boolean_mask(
    tensor: Any, mask: Any, name: str | None = "boolean_mask", axis: int | None = None
) -> Tensor:
    """The parts of `tensor` where `mask`, which matches its axes from `axis` on, is true."""
    return _engine.boolean_mask(tensor, mask, axis or 0, name)


def sequence_mask(
    lengths: Any, maxlen: Any = None, dtype: Any = bool_, name: str | None = None
) -> Tensor:
    """For each length, a row of `maxlen` in which that many leading elements are true."""
    return _engine.sequence_mask(lengths, maxlen, bool_ if dtype is None else dtype, name)


def _where(select: Any, condition: Any, x: Any, y: Any, name: str | None) -> Tensor:
    if (x is None) != (y is None):
        raise ValueError("where takes both x and y, or neither")
    return _engine.where(condition, name) if x is None else select(condition, x, y, name=name)


def where(condition: Any, x: Any = None, y: Any = None, name: str | None = None) -> Tensor:
    """`x` where `condition` holds and `y` elsewhere; with neither, where it holds."""
    return _where(raw.Select, condition, x, y, name)


def where_v2(condition: Any, x: Any = None, y: Any = None, name: str | None = None) -> Tensor:
    """As `where`, but the three arguments broadcast."""
    return _where(raw.SelectV2, condition, x, y, name)


def unique(x: Any, out_idx: Any = int32, name: str | None = None) -> Any:
    """`(y, idx)`: the distinct values as they first appear, and where each element is in y."""
    return raw.Unique(x, out_idx=out_idx, name=name)


def unique_with_counts(x: Any, out_idx: Any = int32, name: str | None = None) -> Any:
    """`(y, idx, count)`: as `unique`, with how often each value appears."""
    return raw.UniqueWithCounts(x, out_idx=out_idx, name=name)


def setdiff1d(x: Any, y: Any, index_dtype: Any = int32, name: str | None = None) -> Any:
    """`(out, idx)`: the elements of `x` that are not in `y`, and their positions."""
    return raw.ListDiff(x, y, out_idx=index_dtype, name=name)


def top_k(input: Any, k: Any = 1, sorted: bool = True, name: str | None = None) -> Any:
    """`(values, indices)` of the `k` greatest along the last axis, greatest first."""
    return raw.TopKV2(input, k, sorted=sorted, name=name)


def in_top_k(predictions: Any, targets: Any, k: Any, name: str | None = None) -> Tensor:
    """For each row, whether fewer than `k` predictions are greater than the target's."""
    with name_scope(name, "in_top_k", [predictions, targets, k]):
        return raw.InTopKV2(predictions, targets, k, name=name)


def _sorted(function: Any, values: Any, axis: Any, direction: str, name: str | None) -> Tensor:
    known = get_static_value(axis)
    if known is None:
        raise ValueError(f"the axis of a sort must be a constant, not {axis!r}")
    order = member_named(_engine.SortOrder, "direction", direction)
    return function(values, optional_int(known), order, name)


def sort(
    values: Any, axis: Any = -1, direction: str = "ASCENDING", name: str | None = None
) -> Tensor:
    """`values` in order along `axis`."""
    return _sorted(_engine.sort, values, axis, direction, name)


def argsort(
    values: Any,
    axis: Any = -1,
    direction: str = "ASCENDING",
    stable: bool = False,
    name: str | None = None,
) -> Tensor:
    """The positions that would sort `values` along `axis`. The sort is always stable."""
    return _sorted(_engine.argsort, values, axis, direction, name)
