"""tf.keras's layers: Keras's, with TensorFlow's names, initializers and reading of arguments."""

from __future__ import annotations

import functools
import inspect
from typing import Any

import keras
from keras import backend

import suiro as tf
from suiro._src.keras import initializers
from suiro._src.old_keras.construction import (
    PerSample,
    StandsForKerasClass,
    default_name,
    drop_neutral,
    resolving,
)
from suiro._src.old_keras.subclassing import Layer
from suiro._src.old_keras.transformer_layers import AdditiveAttention, Attention, LayerNormalization

__all__ = ["AdditiveAttention", "Attention", "Layer", "LayerNormalization"]

_NEUTRAL = {
    "fused": True,
    "groups": 1,
    "keepdims": False,
    "ragged": False,
    "renorm": False,
    "time_major": False,
    "virtual_batch_size": None,
    "zero_output_for_mask": False,
}


class _BatchNormalization:
    """Keras debiases the moving averages, which also discards those that were loaded."""

    def build(self: Any, input_shape: Any) -> None:
        if isinstance(self.axis, (list, tuple)):
            if len(self.axis) != 1:
                raise NotImplementedError(f"suiro does not support axis={self.axis} in {self.name}")
            self.axis = self.axis[0]
        keras.layers.BatchNormalization.build(self, input_shape)

    def call(self: Any, inputs: Any, training: Any = None) -> Any:
        infer = functools.partial(keras.layers.BatchNormalization.call, self, inputs, False)
        if training in {0}:
            return infer()
        axes = list(range(backend.ndim(inputs)))
        del axes[self.axis]
        normalized, *moments = backend.normalize_batch_in_training(
            inputs, self.gamma, self.beta, axes, self.epsilon
        )
        rate = 1 - self.momentum
        if tf.is_tensor(training):
            rate *= tf.cast(training, inputs.dtype)
        pairs = zip((self.moving_mean, self.moving_variance), moments)
        self.add_update([tf.assign_sub(old, (old - new) * rate) for old, new in pairs], inputs)
        return backend.in_train_phase(normalized, infer, training)


class _Bidirectional:
    """Gives zeros for masked steps, where Keras repeats the output before."""

    def call(
        self: Any,
        inputs: Any,
        mask: Any = None,
        training: Any = None,
        initial_state: Any = None,
        constants: Any = None,
    ) -> Any:
        usual = keras.layers.Bidirectional.call
        result = usual(self, inputs, mask, training, initial_state, constants)
        mask = mask[0] if isinstance(mask, list) else mask
        if mask is None or not self.return_sequences:
            return result
        outputs = tf.nest.flatten(result)
        for index, steps in enumerate(outputs[: 1 if self.merge_mode else 2]):
            outputs[index] = steps * tf.cast(mask[..., None], steps.dtype)
            outputs[index]._uses_learning_phase = getattr(steps, "_uses_learning_phase", False)
        return tf.nest.pack_sequence_as(result, outputs)

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> Any:
        config["layer"]["config"].pop("zero_output_for_mask", None)
        return keras.layers.Bidirectional.from_config.__func__(cls, config, custom_objects)


_MIXINS: dict[str, tuple[type, ...]] = {
    "BatchNormalization": (_BatchNormalization,),
    "Bidirectional": (_Bidirectional,),
}


@functools.cache
def _counterpart(layer_class: Any) -> type:
    # Keras's wrapper would read positional arguments as Keras 1's.
    usual = getattr(layer_class.__init__, "_original_function", layer_class.__init__)
    positions = list(inspect.signature(usual).parameters)[1:]

    @functools.wraps(usual)
    def initialize(self: Any, *args: Any, **kwargs: Any) -> None:
        drop_neutral(self, kwargs, _NEUTRAL)
        is_named = kwargs.get("name") or "name" in positions[: len(args)]
        if not is_named and layer_class is not keras.layers.InputLayer:
            kwargs["name"] = default_name(self)
        with resolving(initializers.BY_NAME):
            usual(self, *args, **kwargs)
        if regularizer := vars(self).get("activity_regularizer"):
            self.activity_regularizer = PerSample.of(regularizer)

    bases = (*_MIXINS.get(layer_class.__name__, ()), layer_class)
    members = {"__init__": initialize, "__module__": __name__}
    return StandsForKerasClass(layer_class.__name__, bases, members)


def _is_layer_class(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, keras.layers.Layer)


def by_name() -> dict[str, Any]:
    """Every layer class."""
    usual = [each for each in vars(keras.layers).values() if _is_layer_class(each)]
    own = {name: globals()[name] for name in __all__}
    own["BatchNormalizationV1"] = _counterpart(keras.layers.BatchNormalization)  # In 1.13's files.
    return {each.__name__: _counterpart(each) for each in usual} | own


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    found = getattr(keras.layers, name)
    if _is_layer_class(found):
        return _counterpart(found)
    if getattr(found, "__module__", "") == keras.layers.merge.__name__:
        kind = _counterpart(getattr(keras.layers, name.capitalize()))
        return lambda inputs, *args, **kwargs: kind(*args, **kwargs)(inputs)
    return found
