"""Limiting the size of tensors. IndexedSlices stay sparse."""

from __future__ import annotations

from collections.abc import Sequence, ValuesView
from typing import Any

from suiro import _engine
from suiro._src.framework import IndexedSlices, Tensor


def _values(t: Any) -> Any:
    return t.values if isinstance(t, IndexedSlices) else t


def _all_values(t_list: Any) -> list[Any]:
    if not isinstance(t_list, (Sequence, ValuesView)) or isinstance(t_list, (str, bytes)):
        raise TypeError(f"t_list must be a list or tuple of tensors, not {t_list!r}")
    return [_values(t) for t in t_list]


def _like(t: Any, values: Tensor) -> Any:
    return (
        IndexedSlices(values, t.indices, t.dense_shape) if isinstance(t, IndexedSlices) else values
    )


def clip_by_value(t: Any, clip_value_min: Any, clip_value_max: Any, name: str | None = None) -> Any:
    """`t`, with elements beyond the bounds replaced by them."""
    return _like(t, _engine.clip_by_value(_values(t), clip_value_min, clip_value_max, name))


def clip_by_norm(t: Any, clip_norm: Any, axes: Any = None, name: str | None = None) -> Any:
    """`t`, scaled down until its L2 norm along `axes` is at most `clip_norm`."""
    return _like(t, _engine.clip_by_norm(_values(t), clip_norm, axes, name))


def clip_by_average_norm(t: Any, clip_norm: Any, name: str | None = None) -> Tensor:
    """`t`, scaled down until its L2 norm over its number of elements is at most `clip_norm`."""
    return _engine.clip_by_average_norm(t, clip_norm, name)


def global_norm(t_list: Any, name: str | None = None) -> Tensor:
    """The L2 norm of all the elements of `t_list`, skipping None."""
    return _engine.global_norm(_all_values(t_list), name)


def clip_by_global_norm(
    t_list: Any, clip_norm: Any, use_norm: Any = None, name: str | None = None
) -> tuple[list[Any], Any]:
    """`t_list`, scaled down alike until its global norm is at most `clip_norm`; and that norm."""
    norm = global_norm(t_list, name) if use_norm is None else use_norm
    clipped = _engine.clip_by_global_norm(_all_values(t_list), clip_norm, norm, name)
    return [_like(t, values) for t, values in zip(t_list, clipped)], norm
