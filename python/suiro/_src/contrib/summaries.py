"""Summaries that are named after their tensors."""

from __future__ import annotations

import re
from typing import Any

from suiro._src.framework import GraphKeys, get_collection
from suiro._src.ops import nn_ops
from suiro._src.summary import summary_ops


def summarize_tensor(tensor: Any, tag: str | None = None) -> Any:
    """A scalar summary of a scalar, and a histogram of another tensor of real numbers."""
    if not (tensor.dtype.is_floating or tensor.dtype.is_integer):
        return None
    summarize = summary_ops.scalar if tensor.shape.ndims == 0 else summary_ops.histogram
    return summarize(tag or f"{tensor.op.name}_summary", tensor)


def summarize_tensors(tensors: Any, summarizer: Any = summarize_tensor) -> list[Any]:
    """A summary of each."""
    return [summarizer(tensor) for tensor in tensors]


def summarize_activation(op: Any) -> Any:
    """A histogram. A rectifier also gets the shares of its values that are at its limits."""
    limits = {"Relu": {"zeros": 0}, "Relu6": {"zeros": 0, "sixes": 6}}.get(op.op.type, {})
    for name, limit in limits.items():
        summary_ops.scalar(f"{op.op.name}/{name}", nn_ops.zero_fraction(op - limit))
    return summary_ops.histogram(f"{op.op.name}/activation", op)


def summarize_collection(
    collection: str, name_filter: str | None = None, summarizer: Any = summarize_tensor
) -> list[Any]:
    """Summaries of the tensors in a collection whose names match a regex."""
    found = get_collection(collection)
    return summarize_tensors(
        [x for x in found if re.match(name_filter or "", x.op.name)], summarizer
    )


def summarize_activations(
    name_filter: str | None = None, summarizer: Any = summarize_activation
) -> list[Any]:
    """Summaries of the collection ACTIVATIONS."""
    return summarize_collection(GraphKeys.ACTIVATIONS, name_filter, summarizer)
