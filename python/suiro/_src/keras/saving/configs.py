"""A model's architecture and its `compile` arguments, as JSON or YAML."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from suiro._src.framework import Dimension, DType, TensorShape
from suiro._src.keras import losses, metrics, optimizers
from suiro._src.keras.engine.network_config import layer_from
from suiro._src.keras.saving import newer_activations, versions
from suiro._src.keras.serialization import CustomObjectScope, get_custom_objects
from suiro._src.util import tf_logging

KERAS_VERSION = "2.2.4-tf"


def _plain(value: Any) -> Any:
    if hasattr(value, "get_config") and not isinstance(value, type):
        return {"class_name": type(value).__name__, "config": value.get_config()}
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    if isinstance(value, Dimension):
        return value.value
    if isinstance(value, TensorShape):
        return value.as_list()
    if isinstance(value, DType):
        return value.name
    if isinstance(value, Mapping):
        return dict(value)
    if callable(value) and hasattr(value, "__name__"):
        return value.__name__
    raise TypeError(f"Not JSON Serializable: {value!r}, in the model's config")


def to_json(description: Any, **options: Any) -> str:
    """Objects are written as their configs, and functions as their names."""
    return json.dumps(description, default=_plain, **options)


def to_yaml(description: Any, **options: Any) -> str:
    """It holds only plain data, so that a safe loader can read it."""
    import yaml

    return yaml.safe_dump(json.loads(to_json(description)), **options)


def description_of(model: Any) -> dict[str, Any]:
    """What `model_from_config` takes."""
    return {
        "class_name": type(model).__name__,
        "config": model.get_config(),
        "keras_version": KERAS_VERSION,
        "backend": "tensorflow",
    }


def model_from_config(config: Any, custom_objects: Any = None) -> Any:
    """A new, uncompiled model. `custom_objects` has a program's own classes and functions."""
    if not isinstance(config, Mapping):
        raise TypeError(
            f"`model_from_config` expects a dictionary, not a {type(config).__name__}; for a list "
            "of layers use `Sequential.from_config`"
        )
    own = get_custom_objects() | dict(custom_objects or {})
    config = versions.as_trained(config, config.get("keras_version", KERAS_VERSION), own)
    with CustomObjectScope(newer_activations.BY_NAME | own):
        return layer_from(config, custom_objects)


def model_from_json(json_string: str | bytes, custom_objects: Any = None) -> Any:
    """The inverse of `to_json`."""
    return model_from_config(json.loads(json_string), custom_objects)


def model_from_yaml(yaml_string: Any, custom_objects: Any = None) -> Any:
    """The inverse of `to_yaml`. Of Python's objects, it reads only tuples."""
    import yaml

    class Loader(yaml.SafeLoader):
        pass

    Loader.add_constructor("tag:yaml.org,2002:python/tuple", Loader.construct_sequence)
    return model_from_config(yaml.load(yaml_string, Loader), custom_objects)


def training_config(model: Any) -> dict[str, Any] | None:
    """The arguments of `compile`; None if there are none that can be saved."""
    if not model.optimizer:
        return None
    if isinstance(model.optimizer, optimizers.TFOptimizer):
        tf_logging.warning(
            "An optimizer of tf.train is not saved with '%s'; compile the model after loading it.",
            model.name,
        )
        return None
    return {
        "loss": model.loss,
        "metrics": model._compile_metrics,
        "weighted_metrics": model._compile_weighted_metrics,
        "sample_weight_mode": model.sample_weight_mode,
        "loss_weights": model.loss_weights,
        "optimizer_config": _plain(model.optimizer),
    }


def _objects(value: Any, get: Any, own: Mapping[str, Any]) -> Any:
    if isinstance(value, list):
        return [_objects(each, get, own) for each in value]
    if not isinstance(value, dict):
        return own.get(value, value)
    if "class_name" not in value:
        return {key: _objects(each, get, own) for key, each in value.items()}
    config = value["config"]
    if value["class_name"] == "MeanMetricWrapper" and "fn" in config:
        # TensorFlow 2 saves the wrapper that `compile` made of a name or a function.
        return "accuracy" if config["name"] == "accuracy" else _objects(config["fn"], get, own)
    return get(config if isinstance(config, str) else versions.plain_object(value, own))


def compile_from(model: Any, config: dict[str, Any], custom_objects: Any) -> None:
    """The inverse of `training_config`."""
    own = get_custom_objects() | dict(custom_objects or {})
    with CustomObjectScope(own):
        model.compile(
            optimizers.deserialize(versions.optimizer_config(config["optimizer_config"]), own),
            _objects(config["loss"], losses.get, own),
            _objects(config.get("metrics"), metrics.get, own),
            config.get("loss_weights"),
            config.get("sample_weight_mode"),
            _objects(config.get("weighted_metrics"), metrics.get, own),
        )
