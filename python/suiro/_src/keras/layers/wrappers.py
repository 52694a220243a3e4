"""Layers that apply another layer: to each step, or in both directions."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import TensorShape, name_scope
from suiro._src.keras import backend
from suiro._src.keras.engine.base_layer import Layer
from suiro._src.keras.engine.calling import parameters_of
from suiro._src.keras.engine.input_spec import InputSpec
from suiro._src.keras.engine.shapes import convert_shapes
from suiro._src.keras.layers import serialization
from suiro._src.keras.layers.arguments import sizes_of
from suiro._src.keras.layers.base import build_inner
from suiro._src.keras.layers.recurrent import TakesStates
from suiro._src.ops import array_ops
from suiro._src.util import nest

_MERGES = {
    "concat": lambda forward, backward: backend.concatenate([forward, backward]),
    "sum": lambda forward, backward: forward + backward,
    "ave": lambda forward, backward: (forward + backward) / 2,
    "mul": lambda forward, backward: forward * backward,
}


def _require_layer(owner: Any, layer: Any) -> None:
    if not isinstance(layer, Layer):
        raise ValueError(f"{type(owner).__name__} needs a `Layer` instance, not {layer!r}")


def _taken_by(layer: Any, **options: Any) -> dict[str, Any]:
    names = parameters_of(layer.call).names
    return {name: value for name, value in options.items() if name in names}


class Wrapper(Layer):
    """The base of layers that hold another, as `layer`."""

    def __init__(self, layer: Any, **kwargs: Any) -> None:
        _require_layer(self, layer)
        self.layer = layer
        super().__init__(**kwargs)

    @property
    def activity_regularizer(self) -> Any:
        return self.layer.activity_regularizer

    @activity_regularizer.setter
    def activity_regularizer(self, regularizer: Any) -> None:
        self.layer.activity_regularizer = regularizer

    def build(self, input_shape: Any = None) -> None:
        build_inner(self.layer, input_shape, self.dtype)
        self.built = True

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"layer": serialization.serialize(self.layer)}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> Any:
        config = dict(config)
        return cls(serialization.deserialize(config.pop("layer"), custom_objects), **config)


def _reshaped(x: Any, leading: list[Any], count: int) -> Any:
    """`x` with the sizes `leading` in place of its first `count`."""
    sizes = x.shape.as_list()[count:]
    shape = array_ops.shape(x) if None in sizes else None
    rest = [shape[count + i] if size is None else size for i, size in enumerate(sizes)]  # type: ignore[index]
    return array_ops.reshape(x, [*leading, *rest])


class TimeDistributed(Wrapper):
    """Applies a layer to each step of inputs of shape [batch, time, ...]."""

    _untracked = Layer._untracked | {"_inner_inputs"}

    def __init__(self, layer: Any, *, _drops_mask: bool = False, **kwargs: Any) -> None:
        super().__init__(layer, **kwargs)
        self.supports_masking = not _drops_mask  # It does in the files of Keras 3.16.
        self._inner_inputs: dict[Any, Any] = {}

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | ({} if self.supports_masking else {"_drops_mask": True})

    def build(self, input_shape: Any = None) -> None:
        batch, _, *rest = sizes_of(self._checked(input_shape))
        self.input_spec = InputSpec(shape=[None, None, *rest])
        super().build((batch, *rest))

    def call(self, inputs: Any, training: Any = None, mask: Any = None) -> Any:
        options = _taken_by(self.layer, training=training)
        batch, steps, *_ = inputs.shape.as_list()
        # A user's layer may rely on the batch size, as a stateful one does.
        is_ours = type(self.layer).__module__.startswith("suiro.")
        if batch and (self.layer.stateful or not is_ours):
            return backend.rnn(
                lambda x, _: (self.layer(x, **options), []), inputs, [], input_length=steps
            )[1]
        length = steps or array_ops.shape(inputs)[1]
        joined = self._inner_inputs[inputs] = _reshaped(inputs, [-1], 2)
        if mask is not None and _taken_by(self.layer, mask=mask):
            options["mask"] = _reshaped(mask, [-1], 2)

        def restored(y: Any) -> Any:
            y = _reshaped(y, [-1, length], 1)
            y.set_shape([batch, steps, *y.shape[2:]])
            return y

        return nest.map_structure(restored, self.layer(joined, **options))

    def compute_output_shape(self, input_shape: Any) -> Any:
        batch, steps, *rest = sizes_of(self._checked(input_shape))
        inner = sizes_of(self.layer.compute_output_shape(TensorShape([batch, *rest])))
        return TensorShape([inner[0], steps, *inner[1:]])

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        batch, steps, *_ = inputs.shape.as_list()
        joined = self._inner_inputs.get(inputs, inputs)
        if batch or not self.supports_masking:
            return mask if self.supports_masking else None
        inner = None if mask is None else _reshaped(mask, [-1], 2)
        is_masking = (
            self.layer.supports_masking or type(self.layer).compute_mask is not Layer.compute_mask
        )
        inner = self.layer.compute_mask(joined, inner) if is_masking else None
        if inner is not None:
            return _reshaped(inner, [-1, steps or array_ops.shape(inputs)[1]], 1)
        while mask is not None and mask.shape.ndims > 2:
            mask = backend.any(mask, -1)
        return mask

    def _checked(self, input_shape: Any) -> Any:
        shape = TensorShape(input_shape)
        if (shape.ndims or 0) < 3:
            raise ValueError(f"layer '{self.name}' needs at least 3 dimensions, not shape {shape}")
        return shape


class Bidirectional(TakesStates, Wrapper):
    """Runs two copies of a recurrent layer, one each way, and joins their outputs.

    `merge_mode` is "concat", "sum", "ave", "mul", or None for both outputs.
    """

    def __init__(
        self,
        layer: Any,
        merge_mode: str | None = "concat",
        weights: Any = None,
        backward_layer: Any = None,
        **kwargs: Any,
    ) -> None:
        _require_layer(self, layer)
        if merge_mode is not None and merge_mode not in _MERGES:
            raise ValueError(f"merge_mode is {merge_mode!r}, not None or one of {list(_MERGES)}")
        self._backward_config = None
        self.forward_layer = _copy_of(layer)
        if backward_layer is None:
            backward_layer = _copy_of(layer, go_backwards=not layer.go_backwards)
        else:
            _require_layer(self, backward_layer)
            self._backward_config = serialization.serialize(backward_layer)
        self.backward_layer = backward_layer
        self._check_directions()
        for prefix, each in (("forward", self.forward_layer), ("backward", backward_layer)):
            each._name = f"{prefix}_{each.name}"
            if hasattr(each, "zero_output_for_mask"):
                each.zero_output_for_mask = each.return_sequences
        super().__init__(layer, weights=weights or None, **kwargs)
        self.merge_mode = merge_mode
        self.stateful = layer.stateful
        self.return_sequences = layer.return_sequences
        self.return_state = layer.return_state
        self.supports_masking = True
        self.input_spec = layer.input_spec

    def build(self, input_shape: Any = None) -> None:
        for layer in (self.forward_layer, self.backward_layer):
            with name_scope(layer.name):
                build_inner(layer, input_shape, self.dtype)
        self.built = True

    def call(
        self,
        inputs: Any,
        training: Any = None,
        mask: Any = None,
        initial_state: Any = None,
        constants: Any = None,
    ) -> Any:
        inputs, states, constants = self._apart(inputs, initial_state, constants)
        half, odd = divmod(len(states or ()), 2)
        if odd:
            raise ValueError(
                f"the initial_state of layer '{self.name}' must hold the forward layer's states "
                f"and then the backward layer's, but it is {states}"
            )
        options = {"training": training, "mask": nest.flatten(mask)[0], "constants": constants}
        forward, backward = (
            layer(inputs, **_taken_by(layer, initial_state=own, **options))
            for layer, own in (
                (self.forward_layer, states and states[:half]),
                (self.backward_layer, states and states[half:]),
            )
        )
        last_states = []
        if self.return_state:
            last_states = forward[1:] + backward[1:]
            forward, backward = forward[0], backward[0]
        if self.return_sequences:
            backward = backend.reverse(backward, 0 if getattr(self.layer, "time_major", 0) else 1)
        if self.merge_mode is None:
            return [forward, backward, *last_states]
        merged = _MERGES[self.merge_mode](forward, backward)
        return [merged, *last_states] if self.return_state else merged

    def compute_output_shape(self, input_shape: Any) -> Any:
        (forward, *first), (backward, *second) = (
            nest.flatten(convert_shapes(layer.compute_output_shape(input_shape), to_tuples=False))
            for layer in (self.forward_layer, self.backward_layer)
        )
        if self.merge_mode == "concat":
            forward = forward[:-1].concatenate([forward[-1] + backward[-1]])
        shapes = [forward, *([] if self.merge_mode else [backward]), *first, *second]
        return shapes if len(shapes) > 1 else forward

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        masks = [nest.flatten(mask)[0] if self.return_sequences else None]
        masks *= 1 if self.merge_mode else 2
        if self.return_state:
            masks += [None] * (2 * len(self.forward_layer.states))
        return masks if len(masks) > 1 else masks[0]

    def reset_states(self) -> None:
        """Sets the states of both directions to zeros."""
        self.forward_layer.reset_states()
        self.backward_layer.reset_states()

    def get_config(self) -> dict[str, Any]:
        backward = {"backward_layer": self._backward_config} if self._backward_config else {}
        own = {"merge_mode": self.merge_mode, **self._constants_config(), **backward}
        return super().get_config() | own

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> Any:
        config = dict(config)
        count = config.pop("num_constants", 0)
        if backward := config.get("backward_layer"):
            config["backward_layer"] = serialization.deserialize(backward, custom_objects)
        layer = super().from_config(config, custom_objects)
        layer._num_constants = count
        return layer

    def _check_directions(self) -> None:
        forward, backward = self.forward_layer, self.backward_layer
        if forward.go_backwards == backward.go_backwards:
            raise ValueError("the forward and backward layers should have different `go_backwards`")
        for name in ("stateful", "return_sequences", "return_state"):
            if getattr(forward, name) != getattr(backward, name):
                raise ValueError(f"the forward and backward layers must have the same `{name}`")


def _copy_of(layer: Any, **changes: Any) -> Any:
    """A layer of the same config, without the weights."""
    config = layer.get_config() | changes
    if "custom_objects" not in parameters_of(layer.from_config).names:
        return layer.from_config(config)
    cell = getattr(layer, "cell", None)
    classes = map(type, (cell, *getattr(cell, "cells", ())))
    return layer.from_config(config, custom_objects={each.__name__: each for each in classes})
