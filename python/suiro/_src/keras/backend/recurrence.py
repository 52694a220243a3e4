"""Runs a step function over time, in a loop or unrolled.

It adds as many nodes as TensorFlow does, since they seed the random ops that come later.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from suiro._src.framework import Tensor, dtypes
from suiro._src.ops import array_ops, basic_ops, cast_ops, indexing_ops, loop_ops
from suiro._src.ops.tensor_array_ops import TensorArray
from suiro._src.util import nest

_Step = Callable[[Any, Any], tuple[Any, Any]]


def rnn(
    step_function: _Step,
    inputs: Any,
    initial_states: Any,
    go_backwards: bool = False,
    mask: Any = None,
    constants: Any = None,
    unroll: bool = False,
    input_length: Any = None,
    time_major: bool = False,
    zero_output_for_mask: bool = False,
) -> tuple[Any, Any, Any]:
    """The last output, all outputs, and the last states.

    `step_function(input, states + constants)` gives an output and the new states. Where `mask` is
    false, the states stay, and the output is the previous one or, if asked for, zero.
    """

    def step(current: Any, states: Any) -> tuple[Any, Any]:
        return step_function(current, (*states, *(() if constants is None else constants)))

    if not time_major:
        inputs = nest.map_structure(_swap_time_and_batch, inputs)
    for each in nest.flatten(inputs):
        each.shape.with_rank_at_least(3)
    first = nest.flatten(inputs)[0]
    length = array_ops.shape(first)[0]
    if mask is not None:
        mask = cast_ops.cast(mask, dtypes.bool)
        mask = array_ops.expand_dims(mask, -1) if len(mask.shape) == 2 else mask
        mask = mask if time_major else _swap_time_and_batch(mask)
    arguments = step, inputs, tuple(initial_states), mask, go_backwards, zero_output_for_mask
    last, outputs, states = (
        _unrolled(*arguments) if unroll else _looped(*arguments, length, input_length)
    )
    for each in nest.flatten(outputs):
        each.set_shape(first.shape[:2].concatenate(each.shape[2:]))
    if not time_major:
        outputs = nest.map_structure(_swap_time_and_batch, outputs)
    return last, outputs, states


def _swap_time_and_batch(x: Any) -> Any:
    return array_ops.transpose(x, [1, 0, *range(2, len(x.shape))])


def _masked(mask: Any, new: Any, old: Any, shared_axes: int = 1) -> Any:
    for _ in range(len(new.shape) - len(mask.shape)):
        mask = array_ops.expand_dims(mask, -1)
    copies = [1] * shared_axes + new.shape.as_list()[shared_axes:]
    if None in copies:
        return indexing_ops.where_v2(mask, new, old)
    return indexing_ops.where(array_ops.tile(mask, copies), new, old)


def _masked_nest(mask: Any, new: Any, old: Any) -> Any:
    pairs = zip(nest.flatten(new), nest.flatten(old))
    return nest.pack_sequence_as(new, [_masked(mask, *pair) for pair in pairs])


def _unrolled(
    step: _Step, inputs: Any, states: Any, mask: Any, backwards: bool, zeroes: bool
) -> tuple[Any, Any, Any]:
    def by_time(x: Any) -> list[Any]:
        return array_ops.unstack(x)[:: -1 if backwards else 1]

    sequences = nest.flatten(inputs)
    if not sequences[0].shape.as_list()[0]:
        raise ValueError("Unrolling requires a fixed number of timesteps.")
    moments = list(zip(*map(by_time, sequences)))
    masks = [None] * len(moments) if mask is None else by_time(mask)
    outputs: list[Any] = []
    for current, kept in zip(moments, masks):
        output, new_states = step(nest.pack_sequence_as(inputs, current), states)
        if kept is not None:
            before = outputs[-1] if outputs else nest.map_structure(array_ops.zeros_like, output)
            output = _masked_nest(kept, output, before)
            new_states = _masked_nest(kept, list(new_states), states)
        outputs.append(output)
        states = new_states
    last, stacked = outputs[-1], nest.map_structure(lambda *each: array_ops.stack(each), *outputs)
    if mask is not None and zeroes:
        # As in TensorFlow, the mask is not reversed here, even if the outputs are.
        last = nest.map_structure(lambda x: _masked(masks[-1], x, array_ops.zeros_like(x)), last)
        stacked = nest.map_structure(
            lambda x: _masked(mask, x, array_ops.zeros_like(x), 2), stacked
        )
    return last, stacked, states


def _looped(
    step: _Step,
    inputs: Any,
    initial_states: tuple[Any, ...],
    mask: Any,
    backwards: bool,
    zeroes: bool,
    length: Any,
    limit: Any,
) -> tuple[Any, Any, Any]:
    def by_time(x: Any) -> Any:
        return TensorArray(x.dtype, length).unstack(array_ops.reverse(x, [0]) if backwards else x)

    sequences = nest.flatten(inputs)
    readers = [by_time(each) for each in sequences]
    # A step outside the loop tells the outputs' shapes, and lets a cell make its dropout masks.
    trial, _ = step(nest.pack_sequence_as(inputs, [x[0] for x in sequences]), initial_states)
    examples = nest.flatten(trial)
    writers = tuple(TensorArray(x.dtype, length, element_shape=x.shape) for x in examples)
    start = basic_ops.constant(0, dtypes.int32, name="time")
    blanks: tuple[Any, ...] = ()
    if mask is not None:
        if not initial_states:
            raise ValueError("No initial states provided! An RNN that is masked needs some.")
        masks = by_time(mask)
        blanks = tuple(map(array_ops.zeros_like, examples))

    def body(time: Any, writers: Any, before: Any, *states: Any) -> tuple[Any, ...]:
        current = nest.pack_sequence_as(inputs, [each.read(time) for each in readers])
        kept = None if mask is None else masks.read(time)
        outputs, new_states = map(nest.flatten, step(current, states))
        for old, new in zip(nest.flatten(states), new_states):
            if isinstance(new, Tensor):
                new.set_shape(old.shape)
        if kept is not None:
            outputs = _masked_nest(kept, outputs, blanks if zeroes else before)
            new_states = _masked_nest(kept, new_states, states)
            before = tuple(outputs)
        writers = tuple(writer.write(time, x) for writer, x in zip(writers, outputs))
        return time + 1, writers, before, *nest.pack_sequence_as(states, new_states)

    _, writers, _, *states = loop_ops.while_loop(
        lambda time, *_: time < length,
        body,
        (start, writers, blanks, *initial_states),
        maximum_iterations=limit,
        parallel_iterations=32,
        swap_memory=True,
    )
    stacked = [writer.stack() for writer in writers]
    last = nest.pack_sequence_as(trial, [each[-1] for each in stacked])
    return last, nest.pack_sequence_as(trial, stacked), tuple(states)
