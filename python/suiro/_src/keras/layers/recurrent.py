"""The layer that runs a cell over a sequence."""

from __future__ import annotations

from typing import Any

import numpy as np

from suiro._src.framework import TensorShape
from suiro._src.keras import backend
from suiro._src.keras.engine.base_layer import Layer
from suiro._src.keras.engine.calling import parameters_of
from suiro._src.keras.engine.input_spec import InputSpec, assert_input_compatibility
from suiro._src.keras.engine.node import is_keras_tensor
from suiro._src.keras.engine.shapes import convert_shapes, map_shapes
from suiro._src.keras.layers import cell_base, cells, serialization
from suiro._src.keras.layers.base import build_inner
from suiro._src.keras.layers.cell_base import GatedCell, batched
from suiro._src.ops import array_ops, basic_ops
from suiro._src.ops.random_ops import counted_as
from suiro._src.util import nest
from suiro._src.variables import state_ops


class TakesStates(Layer):
    """A layer that may be called with `initial_state` and `constants`.

    Those that come from a model's inputs follow the sequence in a list, so the model sees them.
    """

    _num_constants = 0

    def __call__(
        self, inputs: Any, initial_state: Any = None, constants: Any = None, **kwargs: Any
    ) -> Any:
        inputs, states, constants = self._apart(inputs, initial_state, constants)
        if constants:
            self._num_constants = len(constants)
        others = (states or []) + (constants or [])
        kinds = set(map(is_keras_tensor, nest.flatten(others)))
        if len(kinds) > 1:
            raise ValueError(
                f"the initial state and constants of layer '{self.name}' must all come from a "
                "Keras Input, or none of them"
            )
        if True not in kinds:
            given = {"initial_state": states, "constants": constants}
            return super().__call__(inputs, **kwargs, **{k: v for k, v in given.items() if v})
        assert_input_compatibility(self.input_spec, inputs, self.name)
        spec, self.input_spec = self.input_spec, None
        try:
            return super().__call__([inputs, *others], **kwargs)
        finally:
            self.input_spec = self.input_spec or spec

    def _apart(self, inputs: Any, states: Any, constants: Any) -> tuple[Any, Any, Any]:
        """The sequence, and a list or None each for the states and the constants."""
        if isinstance(inputs, list):
            if len(inputs) > 1 and not (states is None and constants is None):
                raise ValueError(f"layer '{self.name}' is given states both in a list and by name")
            inputs, *others = inputs
            if others:
                edge = len(others) - self._num_constants
                states, constants = others[:edge] or None, others[edge:] or None
        return inputs, _listed(states), _listed(constants)

    def _constants_config(self) -> dict[str, Any]:
        return {"num_constants": self._num_constants} if self._num_constants else {}


def _listed(value: Any) -> Any:
    return value if value is None else list(value) if isinstance(value, list | tuple) else [value]


def sequence_shape(input_shape: Any) -> Any:
    """The sequence's shape, or nest of shapes, without those of the states and constants."""
    shapes = convert_shapes(input_shape, to_tuples=False)
    return shapes[0] if isinstance(shapes, list) else shapes


class RNN(TakesStates):
    """Runs `cell`, or a list of cells, over inputs of shape [batch, time, ...]."""

    def __init__(
        self,
        cell: Any,
        return_sequences: bool = False,
        return_state: bool = False,
        go_backwards: bool = False,
        stateful: bool = False,
        unroll: bool = False,
        time_major: bool = False,
        **kwargs: Any,
    ) -> None:
        if isinstance(cell, list | tuple):
            cell = cells.StackedRNNCells(cell)
        cells.require_cell(cell)
        self.zero_output_for_mask = kwargs.pop("zero_output_for_mask", False)
        if "input_dim" in kwargs or "input_length" in kwargs:
            shape = kwargs.pop("input_length", None), kwargs.pop("input_dim", None)
            kwargs.setdefault("input_shape", shape)
        super().__init__(**kwargs)
        self.cell = cell
        self.return_sequences = return_sequences
        self.return_state = return_state
        self.go_backwards = go_backwards
        self.stateful = stateful
        self.unroll = unroll
        self.time_major = time_major
        self.supports_masking = True
        self.state_spec: Any = None
        self._states: Any = None

    _untracked = Layer._untracked | {"_states"}

    @property
    def states(self) -> Any:
        """The variables that carry a stateful layer's states; otherwise None for each state."""
        if self._states is None:
            return _listed(nest.map_structure(lambda _: None, self.cell.state_size)) or [None]
        return self._states

    @states.setter
    def states(self, states: Any) -> None:
        self._states = states

    def build(self, input_shape: Any) -> None:
        shapes = sequence_shape(input_shape)

        def spec(shape: Any) -> InputSpec:
            batch, _, *rest = self._batch_first(shape.with_rank_at_least(3).as_list())
            return InputSpec(
                shape=self._batch_first([batch if self.stateful else None, None, *rest])
            )

        def step_shape(shape: Any) -> tuple[Any, ...]:
            batch, _, *rest = self._batch_first(shape.as_list())
            return batch, *rest

        self.input_spec = nest.flatten(map_shapes(spec, shapes))
        build_inner(self.cell, map_shapes(step_shape, shapes), self.dtype)
        self.state_spec = [InputSpec(shape=shape) for shape in self._state_shapes(None, shapes)]
        if self.stateful:
            self._sequence_shape = shapes
            self.reset_states()
        self.built = True

    def call(
        self,
        inputs: Any,
        mask: Any = None,
        training: Any = None,
        initial_state: Any = None,
        constants: Any = None,
    ) -> Any:
        inputs, states, constants = self._process_inputs(inputs, initial_state, constants)
        if constants and "constants" not in parameters_of(self.cell.call).names:
            raise ValueError(f"the cell of layer '{self.name}' does not support constants")
        if self.unroll and self._batch_first(nest.flatten(inputs)[0].shape.as_list())[1] is None:
            raise ValueError(
                f"Cannot unroll a RNN whose number of steps is unknown; give layer '{self.name}' "
                "an input of fixed length, or unroll=False"
            )
        for cell in (self.cell, *getattr(self.cell, "cells", ())):
            if isinstance(cell, cell_base.DropoutRNNCellMixin):
                cell.reset_dropout_mask()
                cell.reset_recurrent_dropout_mask()
        arguments = inputs, states, nest.flatten(mask)[0], training
        if getattr(type(self.cell), "call", None) is GatedCell.call:
            output, states = self._with_inputs_projected(*arguments)
        else:
            output, states = self._step_by_step(*arguments, constants or [])
        if self.stateful:
            self.add_update(list(map(state_ops.assign, *map(nest.flatten, (self.states, states)))))
        if not self.return_state:
            return output
        return [*(output if isinstance(output, list) else [output]), *states]

    def compute_output_shape(self, input_shape: Any) -> Any:
        shapes = sequence_shape(input_shape)
        batch, steps, *_ = self._batch_first(nest.flatten(shapes)[0].as_list())
        outputs = []
        for size in self._output_sizes(shapes):
            leading = self._batch_first([batch, steps]) if self.return_sequences else [batch]
            outputs.append(TensorShape(leading).concatenate(TensorShape(size)))
        if self.return_state:
            outputs += map(TensorShape, self._state_shapes(batch, shapes))
        return outputs if len(outputs) > 1 else outputs[0]

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        mask = nest.flatten(mask)[0] if self.return_sequences else None
        return [mask, *(None for _ in nest.flatten(self.states))] if self.return_state else mask

    def get_initial_state(self, inputs: Any) -> list[Any]:
        """The cell's first states for a batch of sequences."""
        first = nest.flatten(inputs)[0]
        batch_size = array_ops.shape(first)[1 if self.time_major else 0]
        return _listed(cell_base.initial_state_of(self.cell, None, batch_size, first.dtype))

    def reset_states(self, states: Any = None) -> None:
        """Sets a stateful layer's states to these arrays, or to zeros."""
        if not self.stateful:
            raise AttributeError(f"layer '{self.name}' must be stateful to have states to reset")
        if nest.flatten(self.states)[0] is None:
            self._add_states()
            if states is None:
                return
        variables = nest.flatten(self.states)
        shapes = [tuple(variable.shape.as_list()) for variable in variables]
        values = list(map(np.zeros, shapes)) if states is None else nest.flatten(states)
        if (found := list(map(np.shape, values))) != shapes:
            raise ValueError(f"layer '{self.name}' expects states of shapes {shapes}, not {found}")
        backend.batch_set_value(list(zip(variables, values)))

    def get_config(self) -> dict[str, Any]:
        config = self._config("return_sequences", "return_state", "go_backwards", "stateful")
        config.update(unroll=self.unroll, time_major=self.time_major, **self._constants_config())
        if self.zero_output_for_mask:
            config["zero_output_for_mask"] = True
        return config | self._cell_config()

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> Any:
        config = dict(config)
        cell = serialization.deserialize(config.pop("cell"), custom_objects)
        count = config.pop("num_constants", 0)
        layer = cls(cell, **config)
        layer._num_constants = count
        return layer

    def _cell_config(self) -> dict[str, Any]:
        return {"cell": serialization.serialize(self.cell)}

    def _batch_first(self, sizes: list[Any]) -> tuple[Any, ...]:
        """Swaps the first two of a time-major layer's sizes, in either direction."""
        return (sizes[1], sizes[0], *sizes[2:]) if self.time_major else tuple(sizes)

    def _output_sizes(self, shapes: Any) -> list[Any]:
        return nest.flatten(cell_base.output_size(self.cell))

    def _state_shapes(self, batch: Any, shapes: Any) -> list[Any]:
        return [tuple(batched(batch, size)) for size in nest.flatten(self.cell.state_size)]

    def _add_states(self) -> None:
        given = getattr(self, "_sequence_shape", None)
        batch = given and self._batch_first(nest.flatten(given)[0].as_list())[0]
        if not batch or any(None in shape for shape in self._state_shapes(batch, given)):
            raise ValueError(
                f"the stateful layer '{self.name}' needs to know its batch size; give the first "
                "layer batch_input_shape, or the Input batch_shape"
            )
        dtype = getattr(self.cell, "dtype", None)
        variables = [backend.zeros(shape, dtype) for shape in self._state_shapes(batch, given)]
        self.states = _listed(nest.pack_sequence_as(self.cell.state_size, variables))

    def _process_inputs(self, inputs: Any, initial_state: Any, constants: Any) -> Any:
        inputs, states, constants = self._apart(inputs, initial_state, constants)
        if states is None:
            return (
                inputs,
                self.states if self.stateful else self.get_initial_state(inputs),
                constants,
            )
        shapes = [TensorShape(state.shape) for state in nest.flatten(states)]
        expected = [spec.shape for spec in self.state_spec or ()]
        if self.state_spec and (
            len(shapes) != len(expected)
            or not all(map(TensorShape.is_compatible_with, shapes, expected))
        ):
            raise ValueError(
                f"layer '{self.name}' has states of shapes {expected}, but its initial_state has "
                f"{', '.join(map(str, shapes))}"
            )
        return inputs, states, constants

    def _loop(self, step: Any, inputs: Any, states: Any, mask: Any, **options: Any) -> Any:
        options.update(unroll=self.unroll, zero_output_for_mask=self.zero_output_for_mask)
        return backend.rnn(step, inputs, states, self.go_backwards, mask, **options)

    def _step_by_step(
        self, inputs: Any, states: Any, mask: Any, training: Any, constants: list[Any]
    ) -> tuple[Any, Any]:
        def step(x: Any, carried: Any) -> tuple[Any, Any]:
            edge = len(carried) - len(constants)
            options = {"constants": carried[edge:]} if constants else {}
            return cells.take_step(self.cell, x, carried[:edge], training=training, **options)

        last, outputs, states = self._loop(
            step, inputs, states, mask, constants=constants, time_major=self.time_major
        )
        return outputs if self.return_sequences else last, states

    def _with_inputs_projected(
        self, inputs: Any, states: Any, mask: Any, training: Any
    ) -> tuple[Any, Any]:
        """As `_step_by_step`, but with one product for the inputs of all steps."""

        def swapped(x: Any) -> Any:
            return (
                x if self.time_major else array_ops.transpose(x, [1, 0, *range(2, x.shape.ndims)])
            )

        def step(projected: Any, carried: Any) -> tuple[Any, Any]:
            with cell._counted_as_in_tensorflow(carried[0], masks):
                new = advance(projected, carried)
            return new[0], new

        cell, inputs = self.cell, swapped(inputs)
        with counted_as(0):
            first = inputs[0]
        masks = cell._dropout_masks(first, states[0], training)
        with counted_as(0):
            advance = cell._stepper(masks[1])
            projected = cell._project(inputs, masks[0], whole_sequence=True)
        mask = None if mask is None else swapped(mask)
        last, outputs, states = self._loop(step, projected, states, mask, time_major=True)
        outputs = swapped(outputs)
        if mask is None:
            with counted_as(0):
                last = basic_ops.identity(states[0])  # So the other outputs need not be kept.
        return outputs if self.return_sequences else last, states
