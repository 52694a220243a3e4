"""Columns whose features are sequences, for SequenceFeatures."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from suiro._src.feature_column import categorical
from suiro._src.feature_column.base import CategoricalColumn, FeatureColumn, Inputs
from suiro._src.feature_column.dense import IndicatorColumn, numeric_column
from suiro._src.framework import TensorShape, dtypes
from suiro._src.io.parsing_ops import VarLenFeature
from suiro._src.ops import array_ops, cast_ops, math_ops, reduction_ops, segment_ops, sparse_ops


def _lengths(sparse: Any, width: int = 1) -> Any:
    """How many steps of `width` values each row has."""
    rows, ends = sparse.indices[:, 0], sparse.indices[:, 1] + 1
    longest = math_ops.maximum(
        segment_ops.unsorted_segment_max(ends, rows, sparse.dense_shape[0]), 0
    )
    return (longest + width - 1) // width


@dataclass(frozen=True)
class SequenceCategoricalColumn(CategoricalColumn):
    categorical_column: CategoricalColumn

    @property
    def name(self) -> str:
        return self.categorical_column.name

    @property
    def num_buckets(self) -> int:
        return self.categorical_column.num_buckets

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        return self.categorical_column.parse_example_spec

    def _ids(self, inputs: Inputs) -> tuple[Any, Any]:
        if not inputs.are_sequences:
            raise ValueError(f"the sequence column '{self.name}' needs SequenceFeatures")

        def by_step(sparse: Any) -> Any:
            sizes = sparse.dense_shape
            return sparse_ops.sparse_reshape(
                sparse, [sizes[0], sizes[1], reduction_ops.reduce_prod(sizes[2:])]
            )

        ids, weights = inputs.ids(self.categorical_column)
        return by_step(ids), None if weights is None else by_step(weights)


@dataclass(frozen=True)
class SequenceNumericColumn(FeatureColumn):
    key: str
    shape: tuple[int, ...]
    default_value: Any
    dtype: Any
    normalizer_fn: Callable[[Any], Any] | None

    @property
    def name(self) -> str:
        return self.key

    @property
    def variable_shape(self) -> Any:
        return TensorShape(self.shape)

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        return {self.key: VarLenFeature(self.dtype)}


def is_sequence_column(column: Any) -> bool:
    """Whether it gives numbers for each step."""
    inner = getattr(column, "categorical_column", None)
    is_of_ids = isinstance(inner, SequenceCategoricalColumn) and hasattr(column, "_dense")
    return is_of_ids or isinstance(column, SequenceNumericColumn)


def padded_steps(column: Any, inputs: Inputs) -> tuple[Any, Any]:
    """A sequence column's numbers, with the batch and the steps first, and each row's length."""
    if not isinstance(column, SequenceNumericColumn):
        steps = column._dense(inputs)
        # TensorFlow makes this many more nodes, which decide later ops' seeds.
        steps.graph._seed_offset += 31 if isinstance(column, IndicatorColumn) else 12
        return steps, _lengths(inputs.ids(column.categorical_column)[0])
    given = inputs.raw(column.key)
    given = column.normalizer_fn(given) if column.normalizer_fn else given
    values = sparse_ops.sparse_tensor_to_dense(given, column.default_value)
    width = column.variable_shape.num_elements()
    steps = array_ops.reshape(
        cast_ops.cast(values, dtypes.float32), [array_ops.shape(values)[0], -1, width]
    )
    steps.graph._seed_offset += 11
    return steps, _lengths(given, width if given.shape.ndims == 2 else 1)


def sequence_numeric_column(
    key: str,
    shape: Any = (1,),
    default_value: Any = 0.0,
    dtype: Any = dtypes.float32,
    normalizer_fn: Callable[[Any], Any] | None = None,
) -> SequenceNumericColumn:
    """A column of sequences of real numbers, from a SparseTensor, padded with `default_value`."""
    checked = numeric_column(key, shape, None, dtype, normalizer_fn)
    default_value = checked.dtype.as_numpy_dtype(default_value).item()
    return SequenceNumericColumn(key, checked.shape, default_value, checked.dtype, normalizer_fn)


def _of_sequences(make: Callable[..., CategoricalColumn]) -> Callable[..., Any]:
    @functools.wraps(make)
    def function(*args: Any, **kwargs: Any) -> SequenceCategoricalColumn:
        return SequenceCategoricalColumn(make(*args, **kwargs))

    function.__name__ = function.__qualname__ = f"sequence_{make.__name__}"
    function.__doc__ = f"As `{make.__name__}`, with an id for each step of a sequence."
    return function


sequence_categorical_column_with_hash_bucket = _of_sequences(
    categorical.categorical_column_with_hash_bucket
)
sequence_categorical_column_with_identity = _of_sequences(
    categorical.categorical_column_with_identity
)
sequence_categorical_column_with_vocabulary_file = _of_sequences(
    categorical.categorical_column_with_vocabulary_file
)
sequence_categorical_column_with_vocabulary_list = _of_sequences(
    categorical.categorical_column_with_vocabulary_list
)
