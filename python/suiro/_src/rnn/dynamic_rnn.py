"""Recurrent networks that loop over a time axis inside the graph.

Random initial values depend on how many nodes precede them, so these functions make the nodes that
TensorFlow's do, a few unused ones included.
"""

from __future__ import annotations

import functools
from typing import Any

from suiro._src.framework import control_dependencies, convert_to_tensor, dtypes
from suiro._src.ops import (
    array_ops,
    basic_ops,
    cast_ops,
    loop_ops,
    math_ops,
    range_ops,
    reduction_ops,
)
from suiro._src.ops.debug_ops import Assert
from suiro._src.ops.tensor_array_ops import TensorArray
from suiro._src.rnn import steps
from suiro._src.rnn.base import require_cell, static_batched_shape, static_shape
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
    with variable_scope(scope or "rnn"):
        inputs = nest.map_structure(convert_to_tensor, inputs)
        _check_shapes(nest.flatten(inputs))
        if not time_major:
            inputs = nest.map_structure(_swap_batch_and_time, inputs)
        lengths = sequence_length
        if lengths is not None:
            lengths = basic_ops.identity(
                cast_ops.cast(lengths, dtypes.int32), name="sequence_length"
            )
            steps.require_vector(lengths)
        batch_size = _batch_size(nest.flatten(inputs))
        state = steps.first_state(cell, initial_state, batch_size, dtype)
        if lengths is not None:
            lengths = _one_for_each_example(lengths, batch_size)
        options = {"parallel_iterations": parallel_iterations or 32, "swap_memory": swap_memory}
        outputs, state = _loop(cell, inputs, state, lengths, dtype, options)
        if not time_major:
            outputs = nest.map_structure(_swap_batch_and_time, outputs)
        return outputs, state


def _check_shapes(sequences: list[Any]) -> None:
    if not sequences:
        raise ValueError("inputs is empty; it must hold a tensor of shape [batch, time, ...]")
    for x in sequences:
        if (x.shape.ndims or 0) < 3 or not x.shape[2:].is_fully_defined():
            raise ValueError(
                f"an RNN's input has a batch axis, a time axis and further axes of known size, "
                f"but it is {x}"
            )
        if not x.shape[:2].is_compatible_with(sequences[0].shape[:2]):
            raise ValueError(f"inputs differ in batch size or length: {sequences[0]} and {x}")


def _swap_batch_and_time(x: Any) -> Any:
    swapped = array_ops.transpose(x, _first_two_swapped(array_ops.rank(x)))
    swapped.set_shape(x.shape[1:2].concatenate(x.shape[:1]).concatenate(x.shape[2:]))
    return swapped


def _first_two_swapped(rank: Any) -> Any:
    return array_ops.concat([[1, 0], range_ops.range(2, rank)], 0)


def _batch_size(sequences: list[Any]) -> Any:
    known = [x.shape[1].value for x in sequences if x.shape[1].value is not None]
    return known[0] if known else array_ops.shape(sequences[0])[1]


def _one_for_each_example(lengths: Any, batch_size: Any) -> Any:
    actual, expected = array_ops.shape(lengths), array_ops.stack([batch_size])
    message = ["sequence_length must have shape", expected, "but has shape", actual]
    with control_dependencies(
        [Assert(reduction_ops.reduce_all(math_ops.equal(actual, expected)), message)]
    ):
        return basic_ops.identity(lengths, name="CheckSeqLen")


def _loop(
    cell: Any, inputs: Any, state: Any, lengths: Any, dtype: Any, options: dict[str, Any]
) -> tuple[Any, Any]:
    """`dynamic_rnn` on inputs whose first axis is time."""
    sequences, sizes = nest.flatten(inputs), nest.flatten(cell.output_size)
    time_and_batch = sequences[0].shape[:2]
    dtype = steps.output_dtype(dtype, state)
    count = longest = array_ops.shape(sequences[0])[0]
    batch_size = _batch_size(sequences)
    zeros = nest.map_structure(
        lambda size: steps.zero_output(batch_size, size, dtype), cell.output_size
    )
    if lengths is not None:
        reduction_ops.reduce_min(lengths)
        longest = reduction_ops.reduce_max(lengths)
    start = basic_ops.constant(0, name="time")

    array = functools.partial(TensorArray, size=count)
    results = [
        array(dtype, element_shape=time_and_batch[1:].concatenate(static_shape(size)))
        for size in sizes
    ]
    sources = [array(x.dtype.base_dtype, element_shape=x.shape[1:]) for x in sequences]
    sources = [source.unstack(x) for source, x in zip(sources, sequences)]

    def body(time: Any, results: list[Any], state: Any) -> tuple[Any, list[Any], Any]:
        rows = [source.read(time) for source in sources]
        for row, x in zip(rows, sequences):
            row.set_shape(x.shape[1:])
        step_inputs = nest.pack_sequence_as(inputs, rows)
        if lengths is None:
            output, state = cell(step_inputs, state)
        else:
            finished, idle = time >= lengths, (zeros, state)
            stepped = steps.flat_step(cell, step_inputs, idle)
            output, state = steps.pack_step(idle, steps.hold_finished(finished, idle, stepped))
        parts = nest.flatten(output)
        if len(parts) != len(sizes):
            raise ValueError(f"the cell's output_size is {cell.output_size}, but it gave {output}")
        results = [result.write(time, part) for result, part in zip(results, parts)]
        return time + 1, results, state

    end = math_ops.minimum(count, math_ops.maximum(1, longest))
    _, results, state = loop_ops.while_loop(
        lambda time, *_: time < end,
        body,
        (start, results, state),
        maximum_iterations=count,
        **options,
    )
    outputs = [result.stack() for result in results]
    for output, size in zip(outputs, sizes):
        output.set_shape(static_batched_shape(time_and_batch, size))
    return nest.pack_sequence_as(cell.output_size, outputs), state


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
