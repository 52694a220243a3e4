"""Optimizers by name."""

from __future__ import annotations

from typing import Any

from suiro._src.keras import backend
from suiro._src.keras.optimizers import adam, descent, loss_scale
from suiro._src.keras.optimizers.base import OptimizerBase, TFOptimizer
from suiro._src.keras.serialization import (
    defined_in,
    deserialize_keras_object,
    serialize_keras_object,
)
from suiro._src.training.optimizer import Optimizer

BUILT_IN = {name.lower(): kind for name, kind in defined_in(adam, descent).items()}


def serialize(optimizer: Any) -> Any:
    """Its class's name and its config."""
    return serialize_keras_object(optimizer)


def deserialize(config: dict[str, Any], custom_objects: Any = None) -> Any:
    """The optimizer that `serialize` described. A built-in one's name may be in any case."""
    if config["class_name"].lower() in BUILT_IN:
        config = {**config, "class_name": config["class_name"].lower()}
    known = {**BUILT_IN, **defined_in(loss_scale)}
    return deserialize_keras_object(config, known, custom_objects, "optimizer")


def get(identifier: Any) -> Any:
    """A Keras optimizer from one, from its name or config, or from one of tf.train's."""
    if isinstance(identifier, OptimizerBase):
        return identifier
    if isinstance(identifier, Optimizer):
        wrapped = TFOptimizer(identifier)
        backend.track_tf_optimizer(wrapped)
        return wrapped
    if isinstance(identifier, str):
        identifier = {"class_name": identifier, "config": {}}
    if not isinstance(identifier, dict):
        raise ValueError(f"Could not interpret optimizer identifier: {identifier!r}")
    return deserialize(identifier)
