"""What tf.keras lets a program do with Keras's own classes."""

from __future__ import annotations

from typing import Any

import numpy as np

import suiro as tf
from suiro._src.old_keras import checkpoints, fitting, loops, losses, metrics


def _extend_layers(keras: Any) -> None:
    base, usual_call = keras.layers.Layer, keras.layers.Layer.__call__

    def call(layer: Any, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        """Further inputs, such as a cell's state, go straight to `call`."""
        if isinstance(inputs, np.ndarray):
            inputs = tf.constant(inputs, keras.backend.floatx() if inputs.dtype == float else None)
        if not args:
            return usual_call(layer, inputs, **kwargs)
        with tf.name_scope(layer.name):
            if not layer.built:
                with tf.init_scope():
                    layer.build(keras.backend.int_shape(inputs))
                layer.built = True
            return layer.call(inputs, *args, **kwargs)

    def add_weight(layer: Any, *args: Any, **kwargs: Any) -> Any:
        """Keeps moving averages and frozen weights from tf.train's optimizers."""
        weight = usual_add_weight(layer, *args, **kwargs)
        name = kwargs.get("name", args[0] if args else None)
        checkpoints.remember_name(layer, name if isinstance(name, str) else None, weight)
        if not layer.trainable or weight in layer._non_trainable_weights:
            tf.get_collection_ref(tf.GraphKeys.TRAINABLE_VARIABLES).remove(weight)
        return weight

    usual_add_weight = base.add_weight
    base.__call__, base.add_weight = call, add_weight
    base.apply = lambda layer, *args, **kwargs: layer(*args, **kwargs)
    base.variables = property(lambda layer: layer.weights)
    base.trainable_variables = property(lambda layer: layer.trainable_weights)
    base.non_trainable_variables = property(lambda layer: layer.non_trainable_weights)


def _zero_state(cell: Any, batch_size: Any, dtype: Any) -> list[Any]:
    return [tf.zeros([batch_size, size], dtype) for size in tf.nest.flatten(cell.state_size)]


def _feed_the_learning_phase(keras: Any) -> None:
    """Keras marks the tensors that need it, and plain ops inside a subclass drop the mark."""
    usual = keras.Model._uses_dynamic_learning_phase

    def has_subclass(layer: Any) -> bool:
        parts = [*getattr(layer, "layers", ()), *filter(None, [getattr(layer, "layer", None)])]
        return getattr(layer, "_is_subclassed", False) or any(map(has_subclass, parts))

    keras.Model._uses_dynamic_learning_phase = lambda model: (
        tf.is_tensor(keras.backend.learning_phase()) if has_subclass(model) else usual(model)
    )


def _instantiate_initializers(keras: Any) -> None:
    usual = keras.initializers.get
    keras.initializers.get = lambda given: given() if isinstance(given, type) else usual(given)


def add_to(keras: Any) -> None:
    """Extends Keras's classes, in place."""
    _extend_layers(keras)
    _feed_the_learning_phase(keras)
    _instantiate_initializers(keras)
    checkpoints.add_to_keras()
    fitting.add_to_keras()
    loops.add_to_keras()
    losses.add_to_keras()
    metrics.add_to_keras()
    for name in ("SimpleRNNCell", "GRUCell", "LSTMCell", "StackedRNNCells"):
        getattr(keras.layers, name).zero_state = _zero_state
