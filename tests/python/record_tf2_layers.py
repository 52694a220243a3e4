"""Records the layers that only TensorFlow 2's files hold. Run it with a Python that has that."""

import json
from pathlib import Path

import numpy as np
import tensorflow as tf
from harness import sample

STEPS, IMAGES = (2, 3, 4), (1, 5, 7, 2)
HEADS = {"num_heads": 2, "key_dim": 3}
LAYERS = [
    ("Rescaling", [STEPS], {"scale": 0.5, "offset": -1.0}),
    ("Normalization", [STEPS], {"axis": [1, 2]}),
    ("Normalization", [STEPS], {"mean": 1.0, "variance": 4.0, "invert": True}),
    ("Resizing", [IMAGES], {"height": 3, "width": 4}),
    ("Resizing", [IMAGES], {"height": 4, "width": 2, "interpolation": "nearest"}),
    ("Resizing", [IMAGES], {"height": 3, "width": 3, "crop_to_aspect_ratio": True}),
    ("CenterCrop", [IMAGES], {"height": 2, "width": 4}),
    ("CenterCrop", [IMAGES], {"height": 6, "width": 3}),
    ("GroupNormalization", [STEPS], {"groups": 2}),
    ("UnitNormalization", [STEPS], {"axis": [1, 2]}),
    ("Conv1DTranspose", [STEPS], {"filters": 2, "kernel_size": 3, "strides": 2}),
    ("GlobalMaxPooling2D", [IMAGES], {"keepdims": True}),
    ("EinsumDense", [STEPS], {"equation": "...x,xy->...y", "output_shape": 2, "bias_axes": "y"}),
    ("MultiHeadAttention", [STEPS, STEPS], HEADS, {"use_causal_mask": True}),
    ("MultiHeadAttention", [STEPS, (2, 2, 5)], {**HEADS, "value_dim": 1, "output_shape": [2, 2]}),
]


def record(name, shapes, config, call=None):
    layer, call = getattr(tf.keras.layers, name)(**config), call or {}
    x = [tf.constant(sample(shape, seed=seed)) for seed, shape in enumerate(shapes)]
    layer(*x, **call)
    weights = [
        sample(each.shape, "float64", 0.1, 1, seed).round(2).astype(each.dtype)
        for seed, each in enumerate(layer.get_weights())
    ]
    layer.set_weights(weights)
    getattr(layer, "finalize_state", lambda: None)()
    return {
        "class_name": name,
        "config": config,
        "shapes": shapes,
        "call": call,
        "weights": [each.astype(float).round(2).tolist() for each in weights],
        "outputs": np.array(layer(*x, **call), float).round(6).tolist(),
    }


if __name__ == "__main__":
    lines = ",\n".join(json.dumps(record(*row), separators=(",", ":")) for row in LAYERS)
    (Path(__file__).parent / "recorded/tf2_layers.json").write_text(f"[\n{lines}\n]\n")
