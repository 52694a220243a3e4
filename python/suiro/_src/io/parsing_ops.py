"""Ops that read files, and parse what they hold."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Mapping
from typing import Any

from suiro import _engine
from suiro._src.framework import Operation, Tensor, raw
from suiro._src.ops.sparse_tensor import SparseTensor

_FIXED, _SEQUENCE, _VARIABLE = range(3)

Specs = Mapping[str, Any]
Parsed = dict[str, Any]


class FixedLenFeature(namedtuple("FixedLenFeature", "shape dtype default_value", defaults=[None])):
    """A feature that is a tensor of `shape`. It is required unless it has a `default_value`."""


class FixedLenSequenceFeature(
    namedtuple(
        "FixedLenSequenceFeature", "shape dtype allow_missing default_value", defaults=[False, None]
    )
):
    """A feature that is any number of tensors of `shape`, padded with `default_value`."""


class VarLenFeature(namedtuple("VarLenFeature", "dtype")):
    """A feature that is any number of values, parsed to a SparseTensor."""


def _specs(features: Specs | None, *allowed: type) -> dict[str, tuple[Any, ...]]:
    specs: dict[str, tuple[Any, ...]] = {}
    for key, feature in sorted((features or {}).items()):
        if isinstance(feature, VarLenFeature):
            specs[key] = feature.dtype, [], _VARIABLE, None, False
            continue
        if not isinstance(feature, allowed):
            names = " or ".join(kind.__name__ for kind in (*allowed, VarLenFeature))
            raise ValueError(f"the feature '{key}' must be a {names} here, not {feature!r}")
        given: Any = feature
        kind = _FIXED if isinstance(given, FixedLenFeature) else _SEQUENCE
        allow_missing = bool(getattr(given, "allow_missing", False))
        if kind == _SEQUENCE and FixedLenFeature in allowed and not allow_missing:
            raise ValueError(f"the FixedLenSequenceFeature '{key}' needs allow_missing=True here")
        specs[key] = given.dtype, given.shape, kind, given.default_value, allow_missing
    return specs


def _tensors(parsed: Parsed) -> Parsed:
    """The sparse features come first, as programs that unpack the values expect."""
    sparse = {
        key: SparseTensor(indices, values, shape)
        for key, (values, indices, shape, _) in parsed.items()
        if indices is not None
    }
    return sparse | {key: parts[0] for key, parts in parsed.items() if key not in sparse}


def parse_example(
    serialized: Any, features: Specs, name: str | None = None, example_names: Any = None
) -> Parsed:
    """The features of a vector of serialized Examples, by key."""
    specs = _specs(features, FixedLenFeature, FixedLenSequenceFeature)
    return _tensors(_engine.parse_example(serialized, True, specs, name))


def parse_single_example(
    serialized: Any, features: Specs, name: str | None = None, example_names: Any = None
) -> Parsed:
    """The features of one serialized Example, by key."""
    specs = _specs(features, FixedLenFeature, FixedLenSequenceFeature)
    return _tensors(_engine.parse_example(serialized, False, specs, name))


def _parse_sequences(
    serialized: Any, is_batch: bool, context: Specs | None, lists: Specs | None, name: str | None
) -> tuple[Parsed, Parsed, Parsed]:
    specs = _specs(context, FixedLenFeature), _specs(lists, FixedLenSequenceFeature)
    fixed, steps = _engine.parse_sequence_example(serialized, is_batch, *specs, name)
    lengths = {key: parts[3] for key, parts in steps.items() if parts[3] is not None}
    return _tensors(fixed), _tensors(steps), lengths


def parse_single_sequence_example(
    serialized: Any,
    context_features: Specs | None = None,
    sequence_features: Specs | None = None,
    example_name: Any = None,
    name: str | None = None,
) -> tuple[Parsed, Parsed]:
    """The context and the feature lists of one serialized SequenceExample."""
    return _parse_sequences(serialized, False, context_features, sequence_features, name)[:2]


def parse_sequence_example(
    serialized: Any,
    context_features: Specs | None = None,
    sequence_features: Specs | None = None,
    example_names: Any = None,
    name: str | None = None,
) -> tuple[Parsed, Parsed, Parsed]:
    """The contexts, padded feature lists and lengths of a vector of serialized SequenceExamples."""
    return _parse_sequences(serialized, True, context_features, sequence_features, name)


def decode_raw(
    input_bytes: Any = None,
    out_type: Any = None,
    little_endian: bool = True,
    name: str | None = None,
    bytes: Any = None,
) -> Tensor:
    """Each string's bytes as a vector of `out_type`."""
    if out_type is None or (input_bytes is None) == (bytes is None):
        raise ValueError("decode_raw needs one input and an out_type")
    source = bytes if input_bytes is None else input_bytes
    return raw.DecodeRaw(source, out_type=out_type, little_endian=little_endian, name=name)


def parse_tensor(serialized: Any, out_type: Any, name: str | None = None) -> Tensor:
    """The tensor in a serialized TensorProto."""
    return raw.ParseTensor(serialized, out_type=out_type, name=name)


def serialize_tensor(tensor: Any, name: str | None = None) -> Tensor:
    """`tensor` as a serialized TensorProto."""
    return raw.SerializeTensor(tensor, name=name)


def read_file(filename: Any, name: str | None = None) -> Tensor:
    """A file's bytes, read anew by each run."""
    return raw.ReadFile(filename, name=name)


def write_file(filename: Any, contents: Any, name: str | None = None) -> Operation:
    """Replaces a file in one step, making its folder if need be."""
    return raw.WriteFile(filename, contents, name=name)


def matching_files(pattern: Any, name: str | None = None) -> Tensor:
    """The sorted paths that match a shell pattern, or any of several."""
    return raw.MatchingFiles(pattern, name=name)
