"""A recurrence whose inputs a function chooses step by step."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from suiro._src.framework import TensorShape, convert_to_tensor
from suiro._src.ops import array_ops, basic_ops, indexing_ops, loop_ops, reduction_ops
from suiro._src.ops.tensor_array_ops import TensorArray
from suiro._src.rnn.base import require_cell
from suiro._src.util import nest
from suiro._src.variables.variable_scope import variable_scope


def _unless(is_finished: Any, old: Any, new: Any) -> Any:
    """`new`, but `old` for the finished examples. Scalars and TensorArrays have no examples."""

    def choose(before: Any, after: Any) -> Any:
        if isinstance(after, TensorArray) or after.shape.ndims == 0:
            return after
        return indexing_ops.where(is_finished, before, after)

    return nest.map_structure(choose, old, new)


def raw_rnn(
    cell: Any,
    loop_fn: Callable[..., Any],
    parallel_iterations: int | None = None,
    swap_memory: bool = False,
    scope: Any = None,
) -> tuple[Any, Any, Any]:
    """Runs `cell` until all examples finish. Gives the emitted TensorArrays and the last states.

    `loop_fn(time, output, state, loop_state)` gives which examples are finished, the next input,
    the next state, what to emit and the next loop state. Its first call has only the time.
    """
    require_cell(cell)
    if not callable(loop_fn):
        raise TypeError(f"loop_fn must be a function, not {loop_fn!r}")
    with variable_scope(scope or "rnn"):
        start = basic_ops.constant(0)
        finished, inputs, state, model, own = loop_fn(start, None, None, None)
        state = nest.map_structure(
            lambda x: x if isinstance(x, TensorArray) else convert_to_tensor(x), state
        )
        batch = (
            nest.flatten(inputs)[0].shape[0].value or array_ops.shape(nest.flatten(inputs)[0])[0]
        )
        if model is None:
            dtype = nest.flatten(state)[0].dtype
            model = nest.map_structure(
                lambda size: array_ops.zeros(TensorShape(size), dtype), cell.output_size
            )
        zeros = nest.map_structure(
            lambda x: array_ops.zeros(array_ops.concat([[batch], array_ops.shape(x)], 0), x.dtype),
            model,
        )
        arrays = nest.map_structure(
            lambda x: TensorArray(x.dtype, 0, True, element_shape=x.shape), zeros
        )

        def step(time: Any, finished: Any, inputs: Any, arrays: Any, state: Any, own: Any) -> Any:
            output, proposed = cell(inputs, state)
            ends, inputs, proposed, emitted, changed = loop_fn(time + 1, output, proposed, own)
            emitted = _unless(finished, zeros, emitted)
            arrays = nest.map_structure(lambda array, x: array.write(time, x), arrays, emitted)
            state, own = _unless(finished, state, proposed), own if changed is None else changed
            return time + 1, finished | ends, inputs, arrays, state, own

        first = start, finished, inputs, arrays, state, start if own is None else own
        *_, arrays, state, last = loop_ops.while_loop(
            lambda time, finished, *_: ~reduction_ops.reduce_all(finished), step, first
        )
        return arrays, state, None if own is None else last
