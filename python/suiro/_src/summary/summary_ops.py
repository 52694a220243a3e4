"""Ops that describe values for TensorBoard."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from suiro import _engine
from suiro._src import proto
from suiro._src.framework import GraphKeys, Tensor, get_collection, raw

Keys = Iterable[str] | None


def _collected(summary: Tensor, collections: Keys) -> Tensor:
    for key in [GraphKeys.SUMMARIES] if collections is None else collections:
        summary.graph.add_to_collection(key, summary)
    return summary


def scalar(name: str, tensor: Any, collections: Keys = None, family: str | None = None) -> Tensor:
    """A summary of one number."""
    return _collected(_engine.scalar_summary(name, tensor, family or ""), collections)


def histogram(
    name: str, values: Any, collections: Keys = None, family: str | None = None
) -> Tensor:
    """A summary of how values are distributed. Running it fails if one is not finite."""
    return _collected(_engine.histogram_summary(name, values, family or ""), collections)


def image(
    name: str,
    tensor: Any,
    max_outputs: int = 3,
    collections: Keys = None,
    family: str | None = None,
) -> Tensor:
    """A summary of the first images of a batch."""
    summary = _engine.image_summary(name, tensor, int(max_outputs), family or "")
    return _collected(summary, collections)


def audio(
    name: str,
    tensor: Any,
    sample_rate: Any,
    max_outputs: int = 3,
    collections: Keys = None,
    family: str | None = None,
) -> Tensor:
    """A summary of the first sounds of a batch."""
    summary = _engine.audio_summary(name, tensor, sample_rate, int(max_outputs), family or "")
    return _collected(summary, collections)


def text(name: str, tensor: Any, collections: Keys = None) -> Tensor:
    """A summary of strings, shown as Markdown."""
    return _collected(_engine.text_summary(name, tensor), collections)


def tensor_summary(
    name: str,
    tensor: Any,
    summary_description: str | None = None,
    collections: Keys = None,
    summary_metadata: Any = None,
    family: str | None = None,
    display_name: str | None = None,
) -> Tensor:
    """A summary of any tensor, for the plugin that `summary_metadata` names."""
    labels = proto.SummaryMetadata(
        summary_description=summary_description, display_name=display_name
    )
    given = b"" if summary_metadata is None else summary_metadata.SerializeToString()
    metadata = given + labels.SerializeToString()
    return _collected(_engine.tensor_summary(name, tensor, metadata, family or ""), collections)


def merge(inputs: Any, collections: Keys = None, name: str | None = None) -> Tensor:
    """One summary with the values of all `inputs`."""
    return _collected(_engine.merge_summaries(inputs, name), collections or ())


def merge_all(
    key: str = GraphKeys.SUMMARIES, scope: str | None = None, name: str | None = None
) -> Tensor | None:
    """Merges the default graph's summaries; None if it has none."""
    summaries = get_collection(key, scope)
    return merge(summaries, name=name) if summaries else None


def scalar_summary(
    tags: Any, values: Any, collections: Keys = None, name: str | None = None
) -> Tensor:
    """As summary.scalar was before 1.0: the tags are used as they are given."""
    return _collected(raw.ScalarSummary(tags, values, name=name), collections)


def histogram_summary(
    tag: Any, values: Any, collections: Keys = None, name: str | None = None
) -> Tensor:
    """As summary.histogram was before 1.0: the tag is used as it is given."""
    return _collected(raw.HistogramSummary(tag, values, name=name), collections)


def image_summary(
    tag: Any, tensor: Any, max_images: int = 3, collections: Keys = None, name: str | None = None
) -> Tensor:
    """As summary.image was before 1.0: the tag is used as it is given."""
    return _collected(raw.ImageSummary(tag, tensor, max_images=max_images, name=name), collections)


def audio_summary(
    tag: Any,
    tensor: Any,
    sample_rate: Any,
    max_outputs: int = 3,
    collections: Keys = None,
    name: str | None = None,
) -> Tensor:
    """As summary.audio was before 1.0: the tag is used as it is given."""
    summary = raw.AudioSummaryV2(tag, tensor, sample_rate, max_outputs=max_outputs, name=name)
    return _collected(summary, collections)
