"""Keras's settings, which start from ~/.keras/keras.json if there is one."""

from __future__ import annotations

import functools
import os
from typing import Any

import numpy as np


@functools.cache
def _settings() -> dict[str, Any]:
    """Read when first needed, which for most uses of tf.layers is never."""
    stored = _stored_settings()
    return {
        "floatx": _checked_floatx(stored.get("floatx", "float32")),
        "epsilon": float(stored.get("epsilon", 1e-7)),
        "image_data_format": normalize_data_format(
            str(stored.get("image_data_format", "channels_last"))
        ),
    }


def _stored_settings() -> Any:
    import json

    try:
        with open(os.path.join(keras_folder(), "keras.json"), "rb") as file:
            return json.load(file)
    except (OSError, ValueError):
        return {}


def _checked_floatx(value: Any) -> str:
    if value not in ("float16", "float32", "float64"):
        raise ValueError(f"floatx must be float16, float32 or float64, not {value!r}")
    return str(value)


def backend() -> str:
    """Always "tensorflow"."""
    return "tensorflow"


def epsilon() -> float:
    """The small number that keeps divisions and logarithms finite."""
    return _settings()["epsilon"]


def set_epsilon(value: float) -> None:
    """Changes what `epsilon` gives."""
    _settings()["epsilon"] = value


def floatx() -> str:
    """The name of the default floating-point type."""
    return _settings()["floatx"]


def set_floatx(value: str) -> None:
    """Changes what `floatx` gives."""
    _settings()["floatx"] = _checked_floatx(value)


def cast_to_floatx(x: Any) -> np.ndarray:
    """`x` as a NumPy array of the default floating-point type."""
    return np.asarray(x, dtype=floatx())


def image_data_format() -> str:
    """The default layout of images: "channels_last" or "channels_first"."""
    return _settings()["image_data_format"]


def set_image_data_format(data_format: str) -> None:
    """Changes what `image_data_format` gives."""
    _settings()["image_data_format"] = normalize_data_format(str(data_format))


def normalize_data_format(value: Any) -> str:
    """A checked layout, or the default one for None."""
    if value is None:
        return image_data_format()
    if str(value).lower() not in ("channels_last", "channels_first"):
        raise ValueError(f"data_format must be channels_last or channels_first, not {value!r}")
    return value.lower()


def keras_folder() -> str:
    """Where the settings and the downloaded files are kept."""
    return os.path.expanduser(os.environ.get("KERAS_HOME", "~/.keras"))
