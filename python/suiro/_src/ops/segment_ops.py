"""Reducing groups of rows."""

from __future__ import annotations

from typing import Any

from suiro import _engine
from suiro._src.framework import Tensor, raw


def segment_sum(data: Any, segment_ids: Any, name: str | None = None) -> Tensor:
    """The sum of the rows with each of the sorted `segment_ids`; 0 for a skipped id."""
    return raw.SegmentSum(data, segment_ids, name=name)


def segment_mean(data: Any, segment_ids: Any, name: str | None = None) -> Tensor:
    """The mean of the rows with each of the sorted `segment_ids`; 0 for a skipped id."""
    return raw.SegmentMean(data, segment_ids, name=name)


def segment_prod(data: Any, segment_ids: Any, name: str | None = None) -> Tensor:
    """The product of the rows with each of the sorted `segment_ids`; 1 for a skipped id."""
    return raw.SegmentProd(data, segment_ids, name=name)


def segment_max(data: Any, segment_ids: Any, name: str | None = None) -> Tensor:
    """The maximum of the rows with each of the sorted `segment_ids`; 0 for a skipped id."""
    return raw.SegmentMax(data, segment_ids, name=name)


def segment_min(data: Any, segment_ids: Any, name: str | None = None) -> Tensor:
    """The minimum of the rows with each of the sorted `segment_ids`; 0 for a skipped id."""
    return raw.SegmentMin(data, segment_ids, name=name)


def unsorted_segment_sum(
    data: Any, segment_ids: Any, num_segments: Any, name: str | None = None
) -> Tensor:
    """The sum of the rows with each id. Rows with negative ids are dropped."""
    return raw.UnsortedSegmentSum(data, segment_ids, num_segments, name=name)


def unsorted_segment_prod(
    data: Any, segment_ids: Any, num_segments: Any, name: str | None = None
) -> Tensor:
    """The product of the rows with each id. Rows with negative ids are dropped."""
    return raw.UnsortedSegmentProd(data, segment_ids, num_segments, name=name)


def unsorted_segment_max(
    data: Any, segment_ids: Any, num_segments: Any, name: str | None = None
) -> Tensor:
    """The maximum of the rows with each id. Rows with negative ids are dropped."""
    return raw.UnsortedSegmentMax(data, segment_ids, num_segments, name=name)


def unsorted_segment_min(
    data: Any, segment_ids: Any, num_segments: Any, name: str | None = None
) -> Tensor:
    """The minimum of the rows with each id. Rows with negative ids are dropped."""
    return raw.UnsortedSegmentMin(data, segment_ids, num_segments, name=name)


def unsorted_segment_mean(
    data: Any, segment_ids: Any, num_segments: Any, name: str | None = None
) -> Tensor:
    """The mean of the rows with each id; 0 if there are none."""
    return _engine.unsorted_segment_mean(data, segment_ids, num_segments, name)


def unsorted_segment_sqrt_n(
    data: Any, segment_ids: Any, num_segments: Any, name: str | None = None
) -> Tensor:
    """The sum of the rows with each id, over the square root of their number."""
    return _engine.unsorted_segment_sqrt_n(data, segment_ids, num_segments, name)
