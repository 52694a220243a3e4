"""Evenly spaced numbers."""

from __future__ import annotations

from typing import Any

from suiro import _engine
from suiro._src.framework import Tensor, raw


def range(
    start: Any, limit: Any = None, delta: Any = 1, dtype: Any = None, name: str | None = "range"
) -> Tensor:
    """From `start` up to, but not including, `limit`; with no `limit`, from 0 to `start`."""
    return _engine.range(start, limit, delta, dtype, name)


def linspace(start: Any, stop: Any, num: Any, name: str | None = None) -> Tensor:
    """`num` evenly spaced numbers from `start` to `stop`, both included."""
    return raw.LinSpace(start, stop, num, name=name)


lin_space = linspace
