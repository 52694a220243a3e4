"""Recurrent networks unrolled over a Python list of inputs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from suiro._src.framework import control_dependencies, convert_to_tensor, dtypes
from suiro._src.ops import array_ops, basic_ops, cast_ops, cond_ops, reduction_ops
from suiro._src.rnn import steps
from suiro._src.rnn.base import require_cell, static_batched_shape
from suiro._src.util import nest
from suiro._src.variables.variable_scope import variable_scope


def static_rnn(
    cell: Any,
    inputs: Sequence[Any],
    initial_state: Any = None,
    dtype: Any = None,
    sequence_length: Any = None,
    scope: Any = None,
) -> tuple[list[Any], Any]:
    """Applies a cell to each input in turn; returns the list of outputs and the last state."""
    require_cell(cell)
    if not nest.is_nested(inputs):
        raise TypeError(f"inputs must be a list with a tensor for each step, not {inputs!r}")
    if not inputs:
        raise ValueError("inputs is empty; it must have a tensor for each step")
    with variable_scope(scope or "rnn") as entered:
        known_batch = _known_batch_size(inputs)
        batch_size = known_batch or array_ops.shape(nest.flatten(inputs)[0])[0]
        state = steps.first_state(cell, initial_state, batch_size, dtype)
        step = cell
        if sequence_length is not None:
            dtype = steps.output_dtype(dtype, state)
            step = _LimitedCell(cell, sequence_length, batch_size, known_batch, dtype)
        outputs = []
        for step_inputs in inputs:
            output, state = step(step_inputs, state)
            outputs.append(output)
            if len(inputs) > 1:
                entered.reuse_variables()
        return outputs, state


def static_state_saving_rnn(
    cell: Any,
    inputs: Sequence[Any],
    state_saver: Any,
    state_name: Any,
    sequence_length: Any = None,
    scope: Any = None,
) -> tuple[list[Any], Any]:
    """As static_rnn, from `state_saver.state(name)`. Its last results run `save_state`."""
    names = nest.flatten(state_name)
    if len(names) != len(nest.flatten(cell.state_size)):
        raise ValueError(f"state_name is {state_name!r}, but the state is {cell.state_size}")
    first = nest.pack_sequence_as(cell.state_size, [state_saver.state(each) for each in names])
    outputs, state = static_rnn(cell, inputs, first, None, sequence_length, scope)
    saves = [state_saver.save_state(*pair) for pair in zip(names, nest.flatten(state))]
    with control_dependencies(saves):
        outputs[-1], state = nest.map_structure(basic_ops.identity, (outputs[-1], state))
    return outputs, state


def _known_batch_size(inputs: Sequence[Any]) -> int | None:
    leaves = nest.flatten(inputs)
    batch = leaves[0].shape.with_rank_at_least(1)[0]
    for leaf in leaves:
        if leaves[0].shape.ndims != 1 and not leaf.shape[1:].is_fully_defined():
            raise ValueError(f"every size but the batch's must be known, but an input is {leaf}")
        if not batch.is_compatible_with(leaf.shape[0]):
            raise ValueError(f"inputs differ in batch size: {leaves[0]} and {leaf}")
    return batch.value


class _LimitedCell:
    """Steps a cell through time, giving zeros and keeping the state past a sequence's end."""

    def __init__(
        self, cell: Any, lengths: Any, batch_size: Any, known_batch: int | None, dtype: Any
    ) -> None:
        def zeros(size: Any) -> Any:
            result = steps.zero_output(batch_size, size, dtype)
            result.set_shape(static_batched_shape(known_batch, size))
            return result

        lengths = convert_to_tensor(lengths, name="sequence_length")
        steps.require_vector(lengths)
        self._cell = cell
        self._zeros = nest.map_structure(zeros, cell.output_size)
        self._lengths = cast_ops.cast(lengths, dtypes.int32)
        self._shortest = reduction_ops.reduce_min(self._lengths)
        self._longest = reduction_ops.reduce_max(self._lengths)
        self._time = 0

    def __call__(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        time, idle = self._time, (self._zeros, state)
        self._time += 1
        finished = self._lengths <= time

        def advance() -> Any:
            stepped = steps.flat_step(self._cell, inputs, idle)
            return cond_ops.cond(
                self._shortest > time,
                lambda: stepped,
                lambda: steps.hold_finished(finished, idle, stepped),
            )

        leaves = cond_ops.cond(self._longest <= time, lambda: nest.flatten(idle), advance)
        return steps.pack_step(idle, leaves)


def static_bidirectional_rnn(
    cell_fw: Any,
    cell_bw: Any,
    inputs: Sequence[Any],
    initial_state_fw: Any = None,
    initial_state_bw: Any = None,
    dtype: Any = None,
    sequence_length: Any = None,
    scope: Any = None,
) -> tuple[list[Any], Any, Any]:
    """Runs a cell each way; returns their joined outputs, and the last state of each."""
    require_cell(cell_fw, "cell_fw")
    require_cell(cell_bw, "cell_bw")
    with variable_scope(scope or "bidirectional_rnn"):
        with variable_scope("fw") as inner:
            forward, state_fw = static_rnn(
                cell_fw, inputs, initial_state_fw, dtype, sequence_length, inner
            )
        with variable_scope("bw") as inner:
            inputs = _reverse(inputs, sequence_length)
            backward, state_bw = static_rnn(
                cell_bw, inputs, initial_state_bw, dtype, sequence_length, inner
            )
    backward = _reverse(backward, sequence_length)
    outputs = nest.map_structure(lambda *pair: array_ops.concat(pair, 1), forward, backward)
    return outputs, state_fw, state_bw


def _reverse(sequence: Sequence[Any], lengths: Any) -> list[Any]:
    """Reverses each example's steps up to its length, and leaves the padding in place."""
    if lengths is None:
        return list(reversed(sequence))
    columns = [
        array_ops.unstack(
            array_ops.reverse_sequence(array_ops.stack(column), lengths, seq_axis=0, batch_axis=1)
        )
        for column in zip(*map(nest.flatten, sequence))
    ]
    return [nest.pack_sequence_as(like, row) for like, row in zip(sequence, zip(*columns))]


def stack_bidirectional_rnn(
    cells_fw: list[Any],
    cells_bw: list[Any],
    inputs: Sequence[Any],
    initial_states_fw: list[Any] | None = None,
    initial_states_bw: list[Any] | None = None,
    dtype: Any = None,
    sequence_length: Any = None,
    scope: Any = None,
) -> tuple[Any, tuple[Any, ...], tuple[Any, ...]]:
    """Layers of `static_bidirectional_rnn`, each fed both directions of the one before."""
    layers = steps.layers_of_stack(cells_fw, cells_bw, initial_states_fw, initial_states_bw)
    states = []
    with variable_scope(scope or "stack_bidirectional_rnn"):
        for index, (cell_fw, cell_bw, state_fw, state_bw) in enumerate(layers):
            with variable_scope(f"cell_{index}") as inner:
                inputs, *last = static_bidirectional_rnn(
                    cell_fw, cell_bw, inputs, state_fw, state_bw, dtype, sequence_length, inner
                )
            states.append(last)
    states_fw, states_bw = zip(*states)
    return inputs, states_fw, states_bw
