"""Feature columns under the names and defaults of tf.contrib.layers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from suiro._src.feature_column import dense
from suiro._src.feature_column.categorical import (
    CrossedColumn,
    IdentityCategoricalColumn,
    categorical_column_with_hash_bucket,
    categorical_column_with_vocabulary_list,
)
from suiro._src.feature_column.layers import input_layer, make_parse_example_spec
from suiro._src.framework import dtypes

bucketized_column = dense.bucketized_column
embedding_column = dense.embedding_column
one_hot_column = dense.indicator_column
create_feature_spec_for_parsing = make_parse_example_spec


def _require_sum(combiner: str) -> None:
    if combiner != "sum":
        raise NotImplementedError(f"suiro does not support a column's own combiner={combiner!r}")


def real_valued_column(
    column_name: str,
    dimension: int = 1,
    default_value: Any = None,
    dtype: Any = dtypes.float32,
    normalizer: Any = None,
) -> Any:
    """Now `numeric_column`."""
    return dense.numeric_column(column_name, (dimension,), default_value, dtype, normalizer)


def sparse_column_with_keys(
    column_name: str,
    keys: Any,
    default_value: int = -1,
    combiner: str = "sum",
    dtype: Any = dtypes.string,
) -> Any:
    """Now `categorical_column_with_vocabulary_list`."""
    _require_sum(combiner)
    return categorical_column_with_vocabulary_list(column_name, keys, dtype, default_value)


def sparse_column_with_hash_bucket(
    column_name: str, hash_bucket_size: int, combiner: str = "sum", dtype: Any = dtypes.string
) -> Any:
    """Now `categorical_column_with_hash_bucket`."""
    _require_sum(combiner)
    return categorical_column_with_hash_bucket(column_name, hash_bucket_size, dtype)


@dataclass(frozen=True)
class _RemainderColumn(IdentityCategoricalColumn):
    def _look_up(self, values: Any) -> Any:
        return values % self.number_buckets


def sparse_column_with_integerized_feature(
    column_name: str, bucket_size: int, combiner: str = "sum", dtype: Any = dtypes.int64
) -> Any:
    """A column whose ids are integers modulo `bucket_size`."""
    _require_sum(combiner)
    return _RemainderColumn(column_name, dtype, bucket_size, None)


def crossed_column(
    columns: Any, hash_bucket_size: int, combiner: str = "sum", *, hash_key: int | None = None
) -> Any:
    """Now `tf.feature_column.crossed_column`, whose hash it uses. It can cross hashed columns."""
    _require_sum(combiner)
    ordered = tuple(sorted(columns, key=lambda column: column.name))
    return CrossedColumn(ordered, int(hash_bucket_size), hash_key)


def input_from_feature_columns(
    columns_to_tensors: Any,
    feature_columns: Any,
    weight_collections: Any = None,
    trainable: bool = True,
) -> Any:
    """Now `input_layer`."""
    return input_layer(columns_to_tensors, feature_columns, weight_collections, trainable)
