"""Names that TensorFlow dropped before version 1.0."""

from __future__ import annotations

from typing import Any

import suiro as tf

__all__ = [
    "batch_matmul",
    "histogram_summary",
    "image_summary",
    "merge_all_summaries",
    "merge_summary",
    "scalar_summary",
    "select",
]


def batch_matmul(x: Any, y: Any, adj_x: bool = False, adj_y: bool = False, name: Any = None) -> Any:
    """Now `matmul`."""
    return tf.matmul(x, y, adjoint_a=adj_x, adjoint_b=adj_y, name=name)


def select(condition: Any, t: Any, e: Any, name: str | None = None) -> Any:
    """Now `where`."""
    return tf.where(condition, t, e, name)


def _summary_name(tag: Any, name: str | None) -> str:
    if not isinstance(tag, (str, bytes)):
        raise NotImplementedError(f"a summary's tag must be one string, not {tag!r}")
    return tf.compat.as_str(tag) or name or "summary"


def scalar_summary(tags: Any, values: Any, collections: Any = None, name: Any = None) -> Any:
    """Now `summary.scalar`."""
    return tf.summary.scalar(_summary_name(tags, name), values, collections)


def histogram_summary(tag: Any, values: Any, collections: Any = None, name: Any = None) -> Any:
    """Now `summary.histogram`."""
    return tf.summary.histogram(_summary_name(tag, name), values, collections)


def image_summary(
    tag: Any, tensor: Any, max_images: int = 3, collections: Any = None, name: Any = None
) -> Any:
    """Now `summary.image`."""
    return tf.summary.image(_summary_name(tag, name), tensor, max_images, collections)


def merge_summary(inputs: Any, collections: Any = None, name: str | None = None) -> Any:
    """Now `summary.merge`."""
    return tf.summary.merge(inputs, collections, name)


def merge_all_summaries(key: str = "summaries") -> Any:
    """Now `summary.merge_all`."""
    return tf.summary.merge_all(key)
