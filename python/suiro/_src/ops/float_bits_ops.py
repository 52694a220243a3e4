"""Ops on the representation of floats."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import Tensor, convert_to_tensor, dtypes, is_tensor, name_scope, raw
from suiro._src.ops.gradients import custom_gradient

_BITS = {dtypes.float32: dtypes.int32, dtypes.float64: dtypes.int64}


def nextafter(x1: Any, x2: Any, name: str | None = None) -> Tensor:
    """The float next to `x1` in the direction of `x2`."""
    with name_scope(name, "NextAfter", [x1, x2]):
        x1 = convert_to_tensor(x1, x2.dtype.base_dtype if is_tensor(x2) else None)
        dtype = x1.dtype.base_dtype
        if dtype not in _BITS:
            raise TypeError(f"nextafter takes float32 or float64, not {dtype.name}")
        x2 = convert_to_tensor(x2, dtype)
        shape = raw.BroadcastArgs(raw.Shape(x1), raw.Shape(x2))
        start, goal = (raw.BroadcastTo(each, shape) for each in (x1, x2))

        def step(start: Tensor) -> tuple[Tensor, Any]:
            bits = raw.Bitcast(start, type=_BITS[dtype])
            # Zero steps away from itself with the goal's sign.
            zero = raw.Bitcast(raw.Sign(goal) * 0, type=_BITS[dtype])
            outward = raw.Equal(goal > start, start > 0)
            moved = raw.Select(
                raw.Equal(start, 0), zero + 1, raw.Select(outward, bits + 1, bits - 1)
            )
            stays = raw.Select(raw.IsNan(start), start, goal)
            result = raw.Select(
                (start < goal) | (start > goal), raw.Bitcast(moved, type=dtype), stays
            )
            return result, lambda gradient: gradient

        return custom_gradient(step)(start)
