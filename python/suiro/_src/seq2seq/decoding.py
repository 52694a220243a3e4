"""Decoders, the loop that runs them, and the loss of their outputs."""

from __future__ import annotations

from contextlib import suppress
from typing import Any, NamedTuple

from suiro._src.framework import TensorShape, name_scope
from suiro._src.framework import dtypes as dtypes_lib
from suiro._src.ops import (
    array_ops,
    basic_ops,
    indexing_ops,
    loop_ops,
    math_ops,
    nn_ops,
    range_ops,
    reduction_ops,
)
from suiro._src.ops.tensor_array_ops import TensorArray
from suiro._src.rnn.base import require_cell, static_shape
from suiro._src.util import nest
from suiro._src.variables.variable_scope import variable_scope


class Decoder:
    """What `dynamic_decode` runs. It also has `batch_size`, `output_size` and `output_dtype`."""

    tracks_own_finished = False

    def initialize(self, name: str | None = None) -> tuple[Any, Any, Any]:
        """Which sequences are finished, the first inputs and the first state."""
        raise NotImplementedError(f"{type(self).__name__} must define initialize")

    def step(self, time: Any, inputs: Any, state: Any, name: str | None = None) -> tuple[Any, ...]:
        """The outputs, the next state, the next inputs, and which sequences are finished."""
        raise NotImplementedError(f"{type(self).__name__} must define step")

    def finalize(self, outputs: Any, final_state: Any, sequence_lengths: Any) -> tuple[Any, Any]:
        """The outputs and state to return, from those of the loop."""
        return outputs, final_state


class BasicDecoderOutput(NamedTuple):
    """A step's output, and the symbol chosen from it."""

    rnn_output: Any
    sample_id: Any


def projected_size(cell: Any, layer: Any) -> Any:
    """The size of a cell's output after an optional layer."""
    if layer is None:
        return cell.output_size
    return layer.compute_output_shape(
        TensorShape([None]).concatenate(static_shape(cell.output_size))
    )[1:]


class BasicDecoder(Decoder):
    """Runs a cell, with a helper that chooses each next input."""

    def __init__(
        self, cell: Any, helper: Any, initial_state: Any, output_layer: Any = None
    ) -> None:
        require_cell(cell)
        self._cell = cell
        self._helper = helper
        self._initial_state = initial_state
        self._output_layer = output_layer

    @property
    def batch_size(self) -> Any:
        return self._helper.batch_size

    @property
    def output_size(self) -> BasicDecoderOutput:
        return BasicDecoderOutput(
            projected_size(self._cell, self._output_layer), self._helper.sample_ids_shape
        )

    @property
    def output_dtype(self) -> BasicDecoderOutput:
        dtype = nest.flatten(self._initial_state)[0].dtype
        dtypes = nest.map_structure(lambda _: dtype, self.output_size.rnn_output)
        return BasicDecoderOutput(dtypes, self._helper.sample_ids_dtype)

    def initialize(self, name: str | None = None) -> tuple[Any, Any, Any]:
        finished, inputs = self._helper.initialize()
        return finished, inputs, self._initial_state

    def step(self, time: Any, inputs: Any, state: Any, name: str | None = None) -> tuple[Any, ...]:
        with name_scope(name, "BasicDecoderStep"):
            outputs, state = self._cell(inputs, state)
            if self._output_layer is not None:
                outputs = self._output_layer(outputs)
            known = {"time": time, "outputs": outputs, "state": state}
            ids = self._helper.sample(**known)
            finished, inputs, state = self._helper.next_inputs(**known, sample_ids=ids)
        return BasicDecoderOutput(outputs, ids), state, inputs, finished


def swap_batch_and_time(x: Any) -> Any:
    if x.shape.ndims is None:
        return array_ops.transpose(
            x, array_ops.concat([[1, 0], range_ops.range(2, array_ops.rank(x))], 0)
        )
    return x if x.shape.ndims < 2 else array_ops.transpose(x, [1, 0, *range(2, x.shape.ndims)])


def _kept(finished: Any, old: Any, new: Any) -> Any:
    if isinstance(old, TensorArray) or old.shape.ndims == 0:
        return new
    new.set_shape(old.shape)
    return indexing_ops.where(finished, old, new)


def dynamic_decode(
    decoder: Any,
    output_time_major: bool = False,
    impute_finished: bool = False,
    maximum_iterations: Any = None,
    parallel_iterations: int = 32,
    swap_memory: bool = False,
    scope: Any = None,
) -> tuple[Any, Any, Any]:
    """Steps until every sequence is finished, and gives the outputs, last state and lengths.

    With `impute_finished`, a finished sequence has outputs of zero and keeps its state.
    """
    if not isinstance(decoder, Decoder):
        raise TypeError(f"expected a Decoder, not {decoder!r}")
    each = nest.map_structure
    described: Any = decoder

    def step(time: Any, arrays: Any, state: Any, inputs: Any, finished: Any, lengths: Any) -> Any:
        outputs, new_state, inputs, ended = decoder.step(time, inputs, state)
        if impute_finished:
            outputs = each(
                lambda x: indexing_ops.where(finished, array_ops.zeros_like(x), x), outputs
            )
            new_state = each(lambda old, new: _kept(finished, old, new), state, new_state)
        arrays = each(lambda array, output: array.write(time, output), arrays, outputs)
        lengths = indexing_ops.where(finished, lengths, array_ops.zeros_like(lengths) + time + 1)
        ended = ended if decoder.tracks_own_finished else ended | finished
        return time + 1, arrays, new_state, inputs, ended, lengths

    def new_array(size: Any, dtype: Any) -> Any:
        shape = static_shape(described.batch_size).concatenate(static_shape(size))
        return TensorArray(dtype, 0, dynamic_size=True, element_shape=shape)

    with variable_scope(scope, "decoder"):
        finished, inputs, state = decoder.initialize()
        arrays = each(new_array, described.output_size, described.output_dtype)
        _, arrays, state, _, _, lengths = loop_ops.while_loop(
            lambda *variables: ~reduction_ops.reduce_all(variables[4]),
            step,
            (
                basic_ops.constant(0),
                arrays,
                state,
                inputs,
                finished,
                array_ops.zeros_like(finished, dtypes_lib.int32),
            ),
            maximum_iterations=maximum_iterations,
        )
        outputs = each(lambda array: array.stack(), arrays)
        with suppress(NotImplementedError):
            outputs, state = decoder.finalize(outputs, state, lengths)
        return outputs if output_time_major else each(swap_batch_and_time, outputs), state, lengths


def sequence_loss(
    logits: Any,
    targets: Any,
    weights: Any,
    average_across_timesteps: bool = True,
    average_across_batch: bool = True,
    sum_over_timesteps: bool = False,
    sum_over_batch: bool = False,
    softmax_loss_function: Any = None,
    name: str | None = None,
) -> Any:
    """The weighted cross-entropy of logits [batch, time, classes] for targets [batch, time]."""
    for tensor, rank in ((logits, 3), (targets, 2), (weights, 2)):
        if len(tensor.shape) != rank:
            raise ValueError(f"'{tensor.name}' must have rank {rank}, but has shape {tensor.shape}")
    averaged = [
        axis for axis, on in enumerate([average_across_batch, average_across_timesteps]) if on
    ]
    summed = [axis for axis, on in enumerate([sum_over_batch, sum_over_timesteps]) if on]
    if set(averaged) & set(summed):
        raise ValueError("an axis cannot be both averaged and summed; turn off average_across_...")
    function = softmax_loss_function or nn_ops.sparse_softmax_cross_entropy_with_logits
    with name_scope(name, "sequence_loss", [logits, targets, weights]):
        rows = array_ops.reshape(logits, [-1, array_ops.shape(logits)[2]])
        losses = function(labels=array_ops.reshape(targets, [-1]), logits=rows) * array_ops.reshape(
            weights, [-1]
        )
        axes: Any = averaged or summed
        if len(axes) == 2:
            axes = None
        else:
            losses = array_ops.reshape(losses, array_ops.shape(logits)[0:2])
        if axes == []:
            return losses
        total = reduction_ops.reduce_sum(losses, axes)
        if averaged:
            return math_ops.div_no_nan(total, reduction_ops.reduce_sum(weights, axes))
        return math_ops.div_no_nan(
            total, reduction_ops.count_nonzero(weights, axes, dtype=total.dtype)
        )
