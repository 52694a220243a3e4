"""The inputs and outputs of models that were trained on ImageNet."""

from __future__ import annotations

import functools
import json
from typing import Any

import numpy as np

from suiro._src.keras.backend.config import floatx, normalize_data_format
from suiro._src.keras.utils.downloads import get_file

_CLASSES = "https://storage.googleapis.com/download.tensorflow.org/data/imagenet_class_index.json"
# For each mode, what pixels are divided by, then lose, and are then divided by.
_SCALINGS: dict[str, tuple[Any, ...]] = {
    "caffe": (None, [103.939, 116.779, 123.68], None),
    "tf": (127.5, 1.0, None),
    "torch": (255.0, [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
}


def preprocess_input(x: Any, data_format: Any = None, mode: str = "caffe") -> Any:
    """RGB pixels of 0 to 255 as a model wants them. An array of floats is changed in place.

    "caffe" gives BGR less the mean, "tf" gives -1 to 1, and "torch" standardises each channel.
    """
    if mode not in _SCALINGS:
        raise ValueError(f"mode must be one of {list(_SCALINGS)}, not {mode!r}")
    after_channels = 2 * (normalize_data_format(data_format) == "channels_first")
    if isinstance(x, np.ndarray) and x.dtype.kind != "f":
        x = x.astype(floatx())
    if mode == "caffe":
        x = x[(..., slice(None, None, -1), *[slice(None)] * after_channels)]

    def by_channel(values: Any) -> Any:
        shaped = np.reshape(values, [-1] + [1] * after_channels)
        return shaped.astype(x.dtype) if isinstance(x, np.ndarray) else shaped.tolist()

    scale, mean, deviation = _SCALINGS[mode]
    if scale is not None:
        x /= scale
    x -= by_channel(mean)
    if deviation is not None:
        x /= by_channel(deviation)
    return x


def preprocess_tf_input(x: Any, data_format: Any = None) -> Any:
    """Pixels of 0 to 255 as -1 to 1. An array of floats is changed in place."""
    return preprocess_input(x, data_format, "tf")


def preprocess_torch_input(x: Any, data_format: Any = None) -> Any:
    """RGB pixels of 0 to 255, standardised by channel. An array of floats is changed in place."""
    return preprocess_input(x, data_format, "torch")


@functools.cache
def _class_names() -> dict[str, list[str]]:
    name, digest = "imagenet_class_index.json", "c2c37ea517e94d9795004a39431a14cb"
    with open(get_file(name, _CLASSES, cache_subdir="models", file_hash=digest), "rb") as file:
        return json.load(file)


def decode_predictions(preds: Any, top: int = 5) -> list[list[tuple[Any, ...]]]:
    """For each example, the (WordNet id, name, score) of its `top` classes."""
    if len(preds.shape) != 2 or preds.shape[1] != 1000:
        raise ValueError(f"`decode_predictions` expects shape (samples, 1000), not {preds.shape}")
    return [[(*_class_names()[str(i)], row[i]) for i in row.argsort()[::-1][:top]] for row in preds]
