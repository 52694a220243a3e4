"""What unrolled and looping networks share: the first state, and sequences that end early."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import TensorShape, as_dtype
from suiro._src.ops import array_ops, indexing_ops
from suiro._src.rnn.base import batched_shape
from suiro._src.util import nest


def first_state(cell: Any, given: Any, batch_size: Any, dtype: Any) -> Any:
    if given is not None:
        return given
    if dtype is None:
        raise ValueError("an RNN needs an initial_state, or a dtype for a state of zeros")
    if hasattr(cell, "get_initial_state"):
        return cell.get_initial_state(inputs=None, batch_size=batch_size, dtype=dtype)
    return cell.zero_state(batch_size, dtype)


def output_dtype(given: Any, state: Any) -> Any:
    if given is not None:
        return given
    dtypes = {as_dtype(part.dtype).base_dtype for part in nest.flatten(state)}
    if len(dtypes) != 1:
        names = sorted(dtype.name for dtype in dtypes)
        raise ValueError(f"a state of dtypes {names} does not tell the output's; pass dtype")
    return dtypes.pop()


def zero_output(batch_size: Any, size: Any, dtype: Any) -> Any:
    return array_ops.zeros(array_ops.stack(batched_shape(batch_size, size)), dtype)


def require_vector(lengths: Any) -> None:
    if lengths.shape.ndims not in (None, 1):
        raise ValueError(f"sequence_length has shape {lengths.shape}; it must be [batch_size]")


def flat_step(cell: Any, inputs: Any, idle: tuple[Any, Any]) -> list[Any]:
    """The leaves of a step's output and state. `idle` holds an output of zeros and the state."""
    result = tuple(cell(inputs, idle[1]))
    nest.assert_same_structure(idle, result)
    return nest.flatten(result)


def hold_finished(finished: Any, idle: tuple[Any, Any], stepped: list[Any]) -> list[Any]:
    """Takes the rows of finished sequences from `idle`, and the others from `stepped`."""
    return [
        indexing_ops.where(finished, old, new) if _has_rows(old) else new
        for old, new in zip(nest.flatten(idle), stepped)
    ]


def pack_step(idle: tuple[Any, Any], leaves: list[Any]) -> tuple[Any, Any]:
    """An output and a state with the structure and static shapes of `idle`."""
    for old, new in zip(nest.flatten(idle), leaves):
        if _has_rows(old):
            new.set_shape(old.shape)
    return nest.pack_sequence_as(idle, leaves)


def _has_rows(value: Any) -> bool:
    return hasattr(value, "shape") and TensorShape(value.shape).ndims != 0


def layers_of_stack(cells_fw: Any, cells_bw: Any, states_fw: Any, states_bw: Any) -> list[Any]:
    """For each layer of a bidirectional stack, its two cells and two initial states."""
    if not isinstance(cells_fw, (list, tuple)) or not cells_fw:
        raise ValueError(f"cells_fw must be a list of at least one cell, not {cells_fw!r}")
    absent = [None] * len(cells_fw)
    others = {
        "cells_bw": cells_bw,
        "initial_states_fw": absent if states_fw is None else states_fw,
        "initial_states_bw": absent if states_bw is None else states_bw,
    }
    for name, given in others.items():
        if not isinstance(given, (list, tuple)) or len(given) != len(cells_fw):
            raise ValueError(f"{name} must be a list of {len(cells_fw)}, as cells_fw is: {given!r}")
    return list(zip(cells_fw, *others.values()))
