"""Recurrent networks that loop over a time axis inside the graph."""

from __future__ import annotations

from typing import Any

from suiro import _engine
from suiro._src.ops import (
    array_ops,
    nested_values,
)
from suiro._src.rnn import steps
from suiro._src.rnn.base import require_cell
from suiro._src.util import nest
from suiro._src.variables.variable_scope import get_variable_scope, variable_scope


def dynamic_rnn(
    cell: Any,
    inputs: Any,
    sequence_length: Any = None,
    initial_state: Any = None,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    swap_memory: bool = False,
    time_major: bool = False,
    scope: Any = None,
) -> tuple[Any, Any]:
    """Runs a cell over inputs of shape [batch, time, ...]; returns its outputs and last state."""
    require_cell(cell)
    state: Any = None

    def start(batch_size: Any) -> tuple[list[Any], Any]:
        nonlocal state
        state = steps.first_state(cell, initial_state, batch_size, dtype)
        return nested_values.flatten(state), steps.output_dtype(dtype, state)

    def step(rows: list[Any], parts: list[Any]) -> list[Any]:
        nonlocal state
        before = nested_values.rebuild(state, parts)
        output, state = cell(nest.pack_sequence_as(inputs, rows), before)
        if len(nest.flatten(output)) != len(sizes):
            raise ValueError(f"the cell's output_size is {cell.output_size}, but it gave {output}")
        nested_values.require_alike(before, state, "a cell's state before and after a step")
        return nest.flatten(output) + nested_values.flatten(state)

    with variable_scope(scope or "rnn"):
        sizes = nest.flatten(cell.output_size)
        options = sequence_length, bool(time_major), parallel_iterations or 32
        results = _engine.run_recurrence(nest.flatten(inputs), sizes, start, step, *options)
    outputs = nest.pack_sequence_as(cell.output_size, results[: len(sizes)])
    return outputs, nested_values.rebuild(state, results[len(sizes) :])


def bidirectional_dynamic_rnn(
    cell_fw: Any,
    cell_bw: Any,
    inputs: Any,
    sequence_length: Any = None,
    initial_state_fw: Any = None,
    initial_state_bw: Any = None,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    swap_memory: bool = False,
    time_major: bool = False,
    scope: Any = None,
) -> tuple[tuple[Any, Any], tuple[Any, Any]]:
    """Runs a cell each way; returns the pair of outputs and the pair of last states."""
    require_cell(cell_fw, "cell_fw")
    require_cell(cell_bw, "cell_bw")
    time_axis, batch_axis = (0, 1) if time_major else (1, 0)

    def reverse(x: Any) -> Any:
        if sequence_length is None:
            return array_ops.reverse(x, [time_axis])
        return array_ops.reverse_sequence(
            x, sequence_length, seq_axis=time_axis, batch_axis=batch_axis
        )

    def run(cell: Any, x: Any, state: Any) -> tuple[Any, Any]:
        options = (dtype, parallel_iterations, swap_memory, time_major)
        return dynamic_rnn(cell, x, sequence_length, state, *options, get_variable_scope())

    with variable_scope(scope or "bidirectional_rnn"):
        with variable_scope("fw"):
            forward, state_fw = run(cell_fw, inputs, initial_state_fw)
        with variable_scope("bw"):
            inputs = nest.map_structure(reverse, inputs)
            backward, state_bw = run(cell_bw, inputs, initial_state_bw)
    return (forward, nest.map_structure(reverse, backward)), (state_fw, state_bw)


def stack_bidirectional_dynamic_rnn(
    cells_fw: list[Any],
    cells_bw: list[Any],
    inputs: Any,
    initial_states_fw: list[Any] | None = None,
    initial_states_bw: list[Any] | None = None,
    dtype: Any = None,
    sequence_length: Any = None,
    parallel_iterations: int | None = None,
    time_major: bool = False,
    scope: Any = None,
    swap_memory: bool = False,
) -> tuple[Any, tuple[Any, ...], tuple[Any, ...]]:
    """Layers of `bidirectional_dynamic_rnn`, each fed both directions of the one before."""
    layers = steps.layers_of_stack(cells_fw, cells_bw, initial_states_fw, initial_states_bw)
    options = (dtype, parallel_iterations, swap_memory, time_major)
    states = []
    with variable_scope(scope or "stack_bidirectional_rnn"):
        for index, (cell_fw, cell_bw, state_fw, state_bw) in enumerate(layers):
            with variable_scope(f"cell_{index}"):
                outputs, last = bidirectional_dynamic_rnn(
                    cell_fw, cell_bw, inputs, sequence_length, state_fw, state_bw, *options
                )
                inputs = array_ops.concat(outputs, 2)
            states.append(last)
    states_fw, states_bw = zip(*states)
    return inputs, states_fw, states_bw
