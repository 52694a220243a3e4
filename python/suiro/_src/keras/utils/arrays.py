"""Helpers for NumPy arrays of labels and features."""

from __future__ import annotations

from typing import Any

import numpy as np


def to_categorical(y: Any, num_classes: int | None = None, dtype: Any = "float32") -> np.ndarray:
    """Numbers of classes as one-hot vectors, which replace a last axis of size one."""
    labels = np.array(y, dtype=int)
    if labels.ndim > 1 and labels.shape[-1] == 1:
        labels = labels[..., 0]
    vectors = np.zeros((labels.size, num_classes or labels.max() + 1), dtype)
    vectors[np.arange(labels.size), labels.ravel()] = 1
    return vectors.reshape(*labels.shape, vectors.shape[1])


def normalize(x: Any, axis: int = -1, order: Any = 2) -> np.ndarray:
    """`x` over its norms along `axis`, where those are not zero."""
    norms = np.atleast_1d(np.linalg.norm(x, order, axis))
    norms[norms == 0] = 1
    return x / np.expand_dims(norms, axis)
