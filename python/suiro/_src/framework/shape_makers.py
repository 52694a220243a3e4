"""Shorthand for common static shapes."""

from typing import Any

from suiro._src.framework.shapes import Dimension, TensorShape

as_dimension = Dimension
as_shape = TensorShape


def scalar() -> TensorShape:
    """The shape []."""
    return TensorShape([])


def vector(length: Any) -> TensorShape:
    """The shape [length]."""
    return TensorShape([length])


def matrix(rows: Any, cols: Any) -> TensorShape:
    """The shape [rows, cols]."""
    return TensorShape([rows, cols])


def unknown_shape(rank: int | None = None, ndims: int | None = None) -> TensorShape:
    """A shape of unknown sizes, and perhaps of unknown rank."""
    rank = ndims if rank is None else rank
    return TensorShape(None if rank is None else [None] * rank)
