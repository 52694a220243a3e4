"""Rewrites the configs of other versions of Keras as those that mean the same here.

An option that has no equal here is left in, so that its layer refuses it by name.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

# Options that came later, each with the value that changes nothing.
_NEUTRAL = {
    **dict.fromkeys(["lora_rank", "lora_alpha", "quantization_config", "ignore_class"]),
    **dict.fromkeys(["input_axes", "output_axes", "weight_decay", "global_clipnorm"]),
    **dict.fromkeys(["loss_scale_factor", "gradient_accumulation_steps", "sliding_window"]),
    **dict.fromkeys(["optional", "rms_scaling", "use_ema", "use_gate"], False),
    **dict.fromkeys(["softmax_robust_masking", "multi_label"], False),
    **dict.fromkeys(["label_weights", "num_labels"]),
}
# Options that choose how a result is computed or stored, and not what it is.
_HINTS = frozenset(
    ["synchronized", "use_cudnn", "jit_compile", "is_legacy_optimizer", "flash_attention"]
    + ["ema_momentum", "ema_overwrite_frequency"]
)
_RENAMED = {
    ("InputLayer", "batch_shape"): "batch_input_shape",
    ("LeakyReLU", "negative_slope"): "alpha",
}
_SCALINGS = {
    f"{name}{shape}": {"scale": scale, "mode": "fan_in", "distribution": distribution}
    for name, scale in (("He", 2.0), ("Lecun", 1.0))
    for shape, distribution in (("Normal", "truncated_normal"), ("Uniform", "uniform"))
}
_RECURRENT = ("RNN", "LSTM", "GRU", "Cell", "LSTM2D")
# The ops of Keras 3 that operators and masks put between layers.
_OPERATIONS = {
    "Add": "math.add",
    "Subtract": "math.subtract",
    "Multiply": "math.multiply",
    "TrueDivide": "math.truediv",
    "Divide": "math.truediv",
    "Power": "math.pow",
    "NotEqual": "math.not_equal",
    "LogicalOr": "math.logical_or",
    "LogicalAnd": "math.logical_and",
    "Matmul": "linalg.matmul",
}


def _is_object(value: Any) -> bool:
    return isinstance(value, Mapping) and "class_name" in value and "config" in value


def _untagged(value: Any) -> Any:
    """TensorFlow 2 marks tuples, shapes and arrays."""
    if isinstance(value, (list, tuple)):
        return type(value)(map(_untagged, value))
    if not isinstance(value, Mapping):
        return value
    kind, config = value.get("class_name"), value.get("config", {})
    if kind in ("__tuple__", "TensorShape"):
        return _untagged(value["items"] if "items" in value else config["value"])
    if kind in ("__numpy__", "__tensor__"):
        return config["value"]
    if kind == "__keras_tensor__":
        return list(config["keras_history"])
    return {key: _untagged(each) for key, each in value.items()}


def plain_object(value: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """An initializer, regularizer, constraint, loss or metric."""
    kind, config = value["class_name"], dict(value["config"])
    if kind in own:
        return {"class_name": kind, "config": config}
    if kind in _SCALINGS:
        kind, config = "VarianceScaling", config | _SCALINGS[kind]
    kind = {"L1": "L1L2", "L2": "L1L2", "OrthogonalInitializer": "Orthogonal"}.get(kind, kind)
    if kind == "AUC" and not config.get("from_logits"):
        config.pop("from_logits", None)
    if "reduction" in config:
        config.pop("fn", None)
        if config.get("axis") == -1:
            del config["axis"]
    return {"class_name": kind, "config": _known_options(config)}


def _known_options(config: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: value
        for key, value in config.items()
        if key not in _HINTS and not (key in _NEUTRAL and value == _NEUTRAL[key])
    }


def optimizer_config(value: Mapping[str, Any]) -> dict[str, Any]:
    """The optimizer of a `training_config`."""
    config = _known_options(value["config"])
    for key in ("clipnorm", "clipvalue"):
        if config.get(key) is None:
            config.pop(key, None)
    return {"class_name": value["class_name"].rpartition(">")[2], "config": config}


class _Rewriter:
    def __init__(self, model: Any, version: str, own: Mapping[str, Any]) -> None:
        number = tuple(int(part) for part in version.partition("-")[0].split(".")[:2])
        self._number, self._is_keras3, self._own = number, number >= (3,), own
        # tf.keras had one version from TensorFlow 1.13 to 2.1. Only before 1.15 did inputs lack
        # `ragged` while initializers had a `dtype`.
        text = str(model)
        is_early = "'sparse'" in text and "'ragged'" not in text and "'dtype': 'float32'}" in text
        is_tf_keras = version.endswith("-tf") and number >= (2, 2) and not is_early
        self._has_half_pixels = is_tf_keras or number >= (2, 4)

    def layer(self, entry: Mapping[str, Any]) -> dict[str, Any]:
        kind, config = entry["class_name"], entry["config"]
        result = {"class_name": kind, "config": config}
        result |= {key: entry[key] for key in ("name", "inbound_nodes") if key in entry}
        if isinstance(config, list):
            return result | {"config": list(map(self.layer, config))}
        if self._is_keras3 and "inbound_nodes" in entry:
            calls = entry["inbound_nodes"]
            if kind in _OPERATIONS and calls and len(calls[0]["args"]) == 2:
                config = {"name": entry["name"], "function": _OPERATIONS[kind]}
                result["class_name"] = kind = "TFOpLambda"
            result["inbound_nodes"] = [_call(kind, **each) for each in calls]
        config = dict(config) if kind in self._own else self._options(kind, config)
        if _is_object(dtype := config.get("dtype", {})):
            # A mixed policy keeps its variables in float32, which is then also used to compute.
            name = dtype["config"]["name"]
            config["dtype"] = "float32" if name.startswith("mixed_") else name
        for key, value in config.items():
            if key in ("layers", "cells") and isinstance(value, list):
                config[key] = [self.layer(x) if _is_object(x) else x for x in value]
            elif key in ("layer", "backward_layer", "cell") and _is_object(value):
                config[key] = self.layer(value)
            elif _is_object(value) and isinstance(value["config"], Mapping):
                config[key] = plain_object(value, self._own)
        return result | {"config": config}

    def _options(self, kind: str, config: Mapping[str, Any]) -> dict[str, Any]:
        config = {_RENAMED.get((kind, k), k): v for k, v in _known_options(config).items()}
        is_bilinear = kind == "UpSampling2D" and config.get("interpolation") == "bilinear"
        if is_bilinear and not self._has_half_pixels:
            config["_half_pixel_centers"] = False
        if not self._is_keras3:
            return config
        if kind.endswith((*_RECURRENT, "Attention")):
            config.pop("seed", None)
        if kind == "TimeDistributed" and self._number >= (3, 16):
            config["_drops_mask"] = True
        if kind == "InputLayer":
            config["ragged"] = bool(config.get("ragged"))
        for key in ("activation", "recurrent_activation"):
            if _is_object(config.get(key)) and isinstance(config[key]["config"], str):
                config[key] = config[key]["config"]
            if config.get(key) == "hard_sigmoid":
                config[key] = "keras3_hard_sigmoid"
        if kind == "Lambda":
            for key in ("function", "output_shape"):
                stored, form = config.get(key, {}), "raw"
                if _is_object(stored) and stored["class_name"] == "__lambda__":
                    parts = ("code", "defaults", "closure")
                    stored, form = [stored["config"].get(part) for part in parts], "lambda"
                elif _is_object(stored):
                    stored, form = stored["config"], "function"
                config[key], config[f"{key}_type"] = stored or None, form
        return config


def _call(kind: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
    """From Keras 3's arguments. Here masks follow their tensors, and `training` the phase."""
    first, *rest = args
    names = {"MultiHeadAttention": ("value", "key"), "TFOpLambda": ("y",)}.get(kind, ())
    if len(rest) > len(names):
        raise ValueError(f"a {kind} layer in the file was called with {len(args)} arguments")
    kwargs = dict(zip(names, rest)) | {
        key: value
        for key, value in kwargs.items()
        if key not in ("mask", "query_mask", "value_mask") and (key != "training" or value)
    }

    def with_arguments(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: with_arguments(each) for key, each in value.items()}
        if not isinstance(value, (list, tuple)) or kind == "TFOpLambda" and not _is_tensor(value):
            return ["_CONSTANT_VALUE", -1, value, kwargs]
        return [*value, kwargs] if _is_tensor(value) else list(map(with_arguments, value))

    return with_arguments(first)


def _is_tensor(value: Any) -> bool:
    return bool(value) and isinstance(value[0], str)


def as_trained(model: Mapping[str, Any], version: str, own: Mapping[str, Any]) -> dict[str, Any]:
    """The config of a model that Keras of this version saved. Classes in `own` are left alone."""
    if version.startswith(("0.", "1.")):
        raise ValueError(
            f"the model was saved by Keras {version}, whose layers took other arguments; build it "
            "in code, and call load_weights"
        )
    return _Rewriter(model, version, own).layer(_untagged(model))
