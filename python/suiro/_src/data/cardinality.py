"""How many elements a dataset has, where its nodes tell."""

from __future__ import annotations

import math
from typing import Any

from suiro._src.framework import dtypes, get_static_value
from suiro._src.ops import basic_ops

INFINITE, UNKNOWN = -1, -2
_ONE_FOR_ONE = ("Map", "ParallelMap", "Shuffle", "Prefetch", "Cache", "Optimize", "Model")


def _count(op: Any) -> float:
    """Infinity if it has no end, and NaN if that is not known."""
    kind = op.type.removeprefix("Experimental").partition("Dataset")[0]
    sources = [_count(each.op) for each in op.inputs if "Dataset" in each.op.type]

    def number(index: int) -> float:
        value = get_static_value(op.inputs[index])
        return math.nan if value is None else int(value)

    if kind in _ONE_FOR_ONE:
        return sources[0]
    if kind == "Tensor":
        return 1
    if kind == "TensorSlice":
        size = op.inputs[0].shape[0].value
        return math.nan if size is None else size
    if kind == "Range":
        return max(-((number(0) - number(1)) // number(2)), 0) if number(2) else math.nan
    if kind in ("Repeat", "ShuffleAndRepeat"):
        if 0 in (sources[0], number(-1)):
            return 0
        return math.inf if number(-1) < 0 else sources[0] * number(-1)
    if kind in ("Take", "Skip"):
        count = math.inf if number(1) < 0 else number(1)
        if math.isnan(sources[0] + count):
            return math.nan
        return min(sources[0], count) if kind == "Take" else max(0, sources[0] - count)
    if kind in ("Batch", "PaddedBatch"):
        if not math.isfinite(sources[0]) or not number(1) > 0:
            return sources[0] * (1 if number(1) > 0 else math.nan)
        drops = number(-1) if op.inputs[-1].dtype == dtypes.bool else 0
        return (sources[0] + (1 - drops) * (number(1) - 1)) // number(1)
    if kind == "Zip":
        return math.nan if math.isnan(sum(sources)) else min(sources)
    return sum(sources) if kind == "Concatenate" else math.nan


def static_cardinality(dataset: Any) -> int:
    """The number, or else INFINITE or UNKNOWN."""
    count = _count(dataset._handle.op)
    return UNKNOWN if math.isnan(count) else INFINITE if math.isinf(count) else int(count)


def cardinality(dataset: Any) -> Any:
    """`static_cardinality`, as an int64 tensor. A size that is fed or computed makes it UNKNOWN."""
    return basic_ops.constant(static_cardinality(dataset), dtypes.int64, name="DatasetCardinality")
