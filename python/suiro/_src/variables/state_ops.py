"""Writing to variables. Every write is atomic, whatever `use_locking` says."""

from __future__ import annotations

from typing import Any

from suiro import _engine
from suiro._src.framework import Tensor, convert_to_tensor, name_scope, raw
from suiro._src.variables.variable import write


def assign(
    ref: Any,
    value: Any,
    validate_shape: Any = None,
    use_locking: Any = None,
    name: str | None = None,
) -> Any:
    """Writes `value` and gives it. Without `validate_shape`, a ref variable takes its shape."""
    checks_shape = validate_shape is None or bool(validate_shape)
    return write("Assign", ref, [value], name, validate_shape=checks_shape)


def assign_add(ref: Any, value: Any, use_locking: Any = None, name: str | None = None) -> Any:
    """Adds `value` to a variable, and gives the sum."""
    return write("AssignAdd", ref, [value], name)


def assign_sub(ref: Any, value: Any, use_locking: Any = None, name: str | None = None) -> Any:
    """Subtracts `value` from a variable, and gives the difference."""
    return write("AssignSub", ref, [value], name)


def count_up_to(ref: Any, limit: int, name: str | None = None) -> Tensor:
    """Adds one and gives the old value, or raises OutOfRangeError once that is `limit`."""
    return _engine.count_up_to(ref, limit, name)


def scatter_update(
    ref: Any, indices: Any, updates: Any, use_locking: Any = True, name: str | None = None
) -> Any:
    """Replaces the rows at `indices`, and gives the new value."""
    return write("ScatterUpdate", ref, [indices, updates], name)


def scatter_add(
    ref: Any, indices: Any, updates: Any, use_locking: Any = False, name: str | None = None
) -> Any:
    """Adds to the rows at `indices`, and gives the new value."""
    return write("ScatterAdd", ref, [indices, updates], name)


def scatter_sub(
    ref: Any, indices: Any, updates: Any, use_locking: Any = False, name: str | None = None
) -> Any:
    """Subtracts from the rows at `indices`, and gives the new value."""
    return write("ScatterSub", ref, [indices, updates], name)


def scatter_mul(
    ref: Any, indices: Any, updates: Any, use_locking: Any = False, name: str | None = None
) -> Any:
    """Multiplies the rows at `indices`, and gives the new value."""
    return write("ScatterMul", ref, [indices, updates], name)


def scatter_div(
    ref: Any, indices: Any, updates: Any, use_locking: Any = False, name: str | None = None
) -> Any:
    """Divides the rows at `indices`, and gives the new value."""
    return write("ScatterDiv", ref, [indices, updates], name)


def scatter_min(
    ref: Any, indices: Any, updates: Any, use_locking: Any = False, name: str | None = None
) -> Any:
    """Lowers the rows at `indices` to at most `updates`, and gives the new value."""
    return write("ScatterMin", ref, [indices, updates], name)


def scatter_max(
    ref: Any, indices: Any, updates: Any, use_locking: Any = False, name: str | None = None
) -> Any:
    """Raises the rows at `indices` to at least `updates`, and gives the new value."""
    return write("ScatterMax", ref, [indices, updates], name)


def scatter_nd_update(
    ref: Any, indices: Any, updates: Any, use_locking: Any = True, name: str | None = None
) -> Any:
    """Replaces the parts at the coordinates in `indices`, and gives the new value."""
    return write("ScatterNdUpdate", ref, [indices, updates], name)


def scatter_nd_add(
    ref: Any, indices: Any, updates: Any, use_locking: Any = False, name: str | None = None
) -> Any:
    """Adds to the parts at the coordinates in `indices`, and gives the new value."""
    return write("ScatterNdAdd", ref, [indices, updates], name)


def scatter_nd_sub(
    ref: Any, indices: Any, updates: Any, use_locking: Any = False, name: str | None = None
) -> Any:
    """Subtracts from the parts at the coordinates in `indices`, and gives the new value."""
    return write("ScatterNdSub", ref, [indices, updates], name)


def batch_scatter_update(
    ref: Any, indices: Any, updates: Any, use_locking: bool = True, name: str | None = None
) -> Any:
    """A `scatter_update` for each position of all but the last axis of `indices`."""
    with name_scope(name, "batch_scatter_update", [indices, updates]):
        indices = convert_to_tensor(indices, name="indices")
        if indices.shape.ndims is None:
            raise ValueError("the rank of indices must be known; give it with set_shape")
        positions = raw.Where(raw.Fill(raw.Shape(indices), True))[:, :-1]
        chosen = raw.Cast(raw.Reshape(indices, [-1, 1]), DstT=positions.dtype)
        shape = raw.ConcatV2([raw.Shape(indices), [indices.shape.ndims]], 0)
        places = raw.Reshape(raw.ConcatV2([positions, chosen], 1), shape)
        return scatter_nd_update(ref, places, updates, use_locking)
