"""Cells that are made of other cells."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from suiro._src.framework import scopes
from suiro._src.keras import activations
from suiro._src.keras.serialization import serialize_keras_object
from suiro._src.layers.base import Layer
from suiro._src.ops import array_ops, basic_ops, matmul_ops, nn_ops
from suiro._src.rnn.base import RNNCell, require_cell, zero_state_scope
from suiro._src.util import nest
from suiro._src.variables.get_variable import get_variable
from suiro._src.variables.initializers import constant_initializer, random_uniform_initializer
from suiro._src.variables.variable_scope import get_variable_scope, variable_scope


class MultiRNNCell(RNNCell):
    """A stack of cells, each fed the output of the one before."""

    def __init__(self, cells: Sequence[Any], state_is_tuple: bool = True) -> None:
        super().__init__()
        if not cells:
            raise ValueError("MultiRNNCell needs at least one cell")
        if not nest.is_nested(cells):
            raise TypeError(f"MultiRNNCell takes a list of cells, not {cells!r}")
        if not state_is_tuple and any(nest.is_nested(cell.state_size) for cell in cells):
            sizes = [cell.state_size for cell in cells]
            raise ValueError(f"states of sizes {sizes} are nested, so need state_is_tuple=True")
        self._cells = cells
        self._state_is_tuple = state_is_tuple

    def _tracked(self) -> dict[str, Any]:
        return {f"cell-{number}": cell for number, cell in enumerate(self._cells)}

    @property
    def state_size(self) -> Any:
        sizes = tuple(cell.state_size for cell in self._cells)
        return sizes if self._state_is_tuple else sum(sizes)

    @property
    def output_size(self) -> Any:
        return self._cells[-1].output_size

    @property
    def trainable_weights(self) -> list[Any]:
        return self._of_cells("trainable_weights") if self.trainable else []

    @property
    def non_trainable_weights(self) -> list[Any]:
        frozen = [] if self.trainable else self._of_cells("trainable_weights")
        return frozen + self._of_cells("non_trainable_weights")

    def zero_state(self, batch_size: Any, dtype: Any) -> Any:
        with zero_state_scope(self, batch_size):
            if self._state_is_tuple:
                return tuple(cell.zero_state(batch_size, dtype) for cell in self._cells)
            return super().zero_state(batch_size, dtype)

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        count = len(self._cells)
        if self._state_is_tuple and not (nest.is_nested(state) and len(state) >= count):
            raise ValueError(f"a stack of {count} cells needs a tuple of as many states: {state}")
        states, start = [], 0
        for index, cell in enumerate(self._cells):
            with variable_scope(f"cell_{index}"):
                if self._state_is_tuple:
                    own = state[index]
                else:
                    own = array_ops.slice(state, [0, start], [-1, cell.state_size])
                    start += cell.state_size
                inputs, own = cell(inputs, own)
                states.append(own)
        return inputs, tuple(states) if self._state_is_tuple else array_ops.concat(states, 1)

    def _of_cells(self, kind: str) -> list[Any]:
        layers = [cell for cell in self._cells if isinstance(cell, Layer)]
        return [weight for layer in layers for weight in getattr(layer, kind)]


class Wrapper(RNNCell):
    """A cell with the state and, unless it says otherwise, the output size of another."""

    def __init__(self, cell: Any, reuse: Any = None, **kwargs: Any) -> None:
        super().__init__(_reuse=reuse, **kwargs)
        require_cell(cell)
        self.cell = self._cell = cell

    def _tracked(self) -> dict[str, Any]:
        return {"cell": self.cell, **super()._tracked()}

    @property
    def state_size(self) -> Any:
        return self.cell.state_size

    @property
    def output_size(self) -> Any:
        return self.cell.output_size

    def zero_state(self, batch_size: Any, dtype: Any) -> Any:
        with zero_state_scope(self, batch_size):
            return self.cell.zero_state(batch_size, dtype)


class ResidualWrapper(Wrapper):
    """Adds a cell's input to its output, or combines them by `residual_fn(inputs, outputs)`."""

    def __init__(self, cell: Any, residual_fn: Callable[[Any, Any], Any] | None = None) -> None:
        super().__init__(cell)
        self._residual_fn = residual_fn

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:
        outputs, state = self.cell(inputs, state, scope=scope)
        if self._residual_fn:
            return self._residual_fn(inputs, outputs), state
        return nest.map_structure(_add_residual, inputs, outputs), state


def _add_residual(inputs: Any, outputs: Any) -> Any:
    if not inputs.shape.is_compatible_with(outputs.shape):
        raise ValueError(
            f"ResidualWrapper cannot add an input of shape {inputs.shape} to an output of shape "
            f"{outputs.shape}; project the input, or pass residual_fn"
        )
    return inputs + outputs


class DeviceWrapper(Wrapper):
    """Builds a cell under `tf.device(device)`."""

    def __init__(self, cell: Any, device: Any, **kwargs: Any) -> None:
        super().__init__(cell, **kwargs)
        self._device = device

    def get_config(self) -> dict[str, Any]:
        return self._config() | {"cell": serialize_keras_object(self.cell), "device": self._device}

    def zero_state(self, batch_size: Any, dtype: Any) -> Any:
        with scopes.device(self._device):
            return super().zero_state(batch_size, dtype)

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:
        with scopes.device(self._device):
            return self.cell(inputs, state, scope=scope)


class EmbeddingWrapper(Wrapper):
    """Feeds a cell the learned embeddings of integer inputs."""

    def __init__(
        self,
        cell: Any,
        embedding_classes: int,
        embedding_size: int,
        initializer: Any = None,
        reuse: Any = None,
    ) -> None:
        super().__init__(cell, reuse)
        self._shape = [embedding_classes, embedding_size]
        if min(self._shape) < 1:
            raise ValueError(f"an embedding cannot have shape {self._shape}")
        self._initializer = initializer

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        unit_variance = random_uniform_initializer(-math.sqrt(3), math.sqrt(3))
        initializer = self._initializer or get_variable_scope().initializer or unit_variance
        dtype = nest.flatten(state)[0].dtype
        embedding = get_variable("embedding", self._shape, dtype, initializer)
        return self.cell(nn_ops.embedding_lookup(embedding, array_ops.reshape(inputs, [-1])), state)


class _Projection(Wrapper):
    def __init__(self, cell: Any, size: int, activation: Any, reuse: Any) -> None:
        super().__init__(cell, reuse)
        if size < 1:
            raise ValueError(f"a projection cannot have size {size}")
        self._size = size
        self._activation = activations.get(activation)
        self._kernel_and_bias: tuple[Any, Any] | None = None

    def _project(self, values: Any) -> Any:
        parts = nest.flatten(values)
        if self._kernel_and_bias is None:
            rows = sum(self._known_size(part.shape.with_rank(2), 1) for part in parts)
            dtype, zeros = parts[0].dtype, constant_initializer(0.0)
            # Entering the scope again uses up a name, as it does in TensorFlow.
            with variable_scope(get_variable_scope()):
                self._kernel_and_bias = (
                    get_variable("kernel", [rows, self._size], dtype),
                    get_variable("bias", [self._size], dtype, zeros),
                )
        kernel, bias = self._kernel_and_bias
        joined = parts[0] if len(parts) == 1 else array_ops.concat(parts, basic_ops.constant(1))
        return self._activation(nn_ops.bias_add(matmul_ops.matmul(joined, kernel), bias))


class InputProjectionWrapper(_Projection):
    """Passes a cell's input through a dense layer of `num_proj` units."""

    def __init__(
        self,
        cell: Any,
        num_proj: int,
        activation: Any = None,
        input_size: Any = None,
        reuse: Any = None,
    ) -> None:
        super().__init__(cell, num_proj, activation, reuse)

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        return self.cell(self._project(inputs), state)


class OutputProjectionWrapper(_Projection):
    """Passes a cell's output through a dense layer of `output_size` units."""

    def __init__(
        self, cell: Any, output_size: int, activation: Any = None, reuse: Any = None
    ) -> None:
        super().__init__(cell, output_size, activation, reuse)

    @property
    def output_size(self) -> Any:
        return self._size

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        output, state = self.cell(inputs, state)
        return self._project(output), state
