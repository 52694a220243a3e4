"""Layers to and from descriptions that JSON can hold."""

from __future__ import annotations

import importlib
from typing import Any

from suiro._src.importing import registry
from suiro._src.keras.serialization import deserialize_keras_object

# Files also hold classes that tf.keras.layers lacks, or that it has under another name.
_OTHERS = {
    name: (f"keras.{source}", name)
    for source, names in {
        "engine.network": "Network",
        "engine.op_layers": "AddLoss AddMetric TensorFlowOpLayer",
        "layers.convolutional": "Conv1DTranspose",
        "layers.convolutional_recurrent": "ConvLSTM2DCell",
        "layers.multi_head_attention": "EinsumDense MultiHeadAttention",
        "layers.preprocessing": """CenterCrop Identity Normalization Rescaling Resizing
            RandomBrightness RandomContrast RandomFlip RandomRotation RandomTranslation
            RandomZoom""",
        "layers.group_normalization": "GroupNormalization UnitNormalization",
    }.items()
    for name in names.split()
}
_RENAMED = {
    "BatchNormalizationV1": "BatchNormalization",
    "BatchNormalizationV2": "BatchNormalization",
    "Functional": "Model",
}


def _builtin_class(name: str) -> Any:
    name, places = _RENAMED.get(name, name), dict(_OTHERS)
    for path in ("tf.keras.experimental", "tf.keras.models", "tf.keras.layers"):
        places |= registry.members(path)
    if name not in places or not name[0].isupper():
        return None
    source, own_name = places[name]
    return getattr(importlib.import_module(f"{registry.PACKAGE}.{source}"), own_name)


def serialize(layer: Any) -> dict[str, Any]:
    """Its class's name and its config."""
    return {"class_name": type(layer).__name__, "config": layer.get_config()}


def deserialize(config: Any, custom_objects: Any = None) -> Any:
    """The layer that `serialize` described. `custom_objects` has a program's own, by name."""
    name = config["class_name"]
    return deserialize_keras_object(config, {name: _builtin_class(name)}, custom_objects, "layer")
