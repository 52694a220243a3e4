"""The methods and properties of datasets that are also offered as functions."""

from __future__ import annotations

from typing import Any

from suiro._src.data.dataset import Dataset
from suiro._src.data.iterator import Iterator
from suiro._src.data.structure import Structured


def make_one_shot_iterator(dataset: Dataset) -> Iterator:
    """An iterator that needs no initialising, and makes one pass."""
    return dataset.make_one_shot_iterator()


def make_initializable_iterator(dataset: Dataset, shared_name: str | None = None) -> Iterator:
    """An iterator whose `initializer` starts a pass, and may be fed."""
    return dataset.make_initializable_iterator(shared_name)


def get_output_types(dataset_or_iterator: Structured) -> Any:
    """The type of each component."""
    return dataset_or_iterator.output_types


def get_output_shapes(dataset_or_iterator: Structured) -> Any:
    """What is known of the shape of each component."""
    return dataset_or_iterator.output_shapes


def get_output_classes(dataset_or_iterator: Structured) -> Any:
    """Tensor or SparseTensor, for each component."""
    return dataset_or_iterator.output_classes
