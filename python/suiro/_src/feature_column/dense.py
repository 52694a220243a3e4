"""Columns that give numbers."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from suiro._src.checkpoint.checkpoint_utils import init_from_checkpoint
from suiro._src.feature_column.base import CategoricalColumn, DenseColumn, Inputs, require_key
from suiro._src.framework import (
    TensorShape,
    add_to_collection,
    as_dtype,
    dtypes,
    get_collection,
    raw,
)
from suiro._src.io.parsing_ops import FixedLenFeature
from suiro._src.ops import array_ops, cast_ops, indexing_ops, range_ops, sparse_id_ops
from suiro._src.ops.random_ops import counted_as
from suiro._src.ops.sparse_tensor import SparseTensor
from suiro._src.variables.initializers import truncated_normal_initializer


@dataclass(frozen=True)
class NumericColumn(DenseColumn):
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
        return {self.key: FixedLenFeature(self.shape, self.dtype, self.default_value)}

    def _dense(self, inputs: Inputs) -> Any:
        given = inputs.raw(self.key)
        if isinstance(given, SparseTensor):
            raise ValueError(f"the numeric column '{self.key}' cannot take a SparseTensor")
        normalize = self.normalizer_fn or (lambda x: x)
        return inputs.once(self, lambda: cast_ops.cast(normalize(given), dtypes.float32))


@dataclass(frozen=True)
class BucketizedColumn(DenseColumn, CategoricalColumn):
    source_column: NumericColumn
    boundaries: tuple[float, ...]

    @property
    def name(self) -> str:
        return f"{self.source_column.name}_bucketized"

    @property
    def variable_shape(self) -> Any:
        return TensorShape([*self.source_column.shape, len(self.boundaries) + 1])

    @property
    def num_buckets(self) -> int:
        return self.variable_shape.num_elements()

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        return self.source_column.parse_example_spec

    def _buckets(self, inputs: Inputs) -> Any:
        boundaries = [float(each) for each in self.boundaries]
        values = self.source_column._dense(inputs)
        return inputs.once((self, "buckets"), lambda: raw.Bucketize(values, boundaries=boundaries))

    def _dense(self, inputs: Inputs) -> Any:
        buckets = self._buckets(inputs)
        with counted_as(7, buckets.graph):
            return array_ops.one_hot(buckets, len(self.boundaries) + 1)

    def _ids(self, inputs: Inputs) -> tuple[Any, Any]:
        width, step = self.variable_shape.as_list()
        buckets = self._buckets(inputs)
        with counted_as(32, buckets.graph):
            ids = array_ops.reshape(buckets, [-1, width]) + step * range_ops.range(width)
            places = indexing_ops.where(array_ops.ones_like(ids, dtypes.bool))
            shape = array_ops.shape(ids, out_type=dtypes.int64)
            return SparseTensor(places, array_ops.reshape(ids, [-1]), shape), None


@dataclass(frozen=True)
class _OfCategories(DenseColumn):
    categorical_column: CategoricalColumn

    def __post_init__(self) -> None:
        if not isinstance(self.categorical_column, CategoricalColumn):
            raise ValueError(f"expected a categorical column, not {self.categorical_column!r}")

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        return self.categorical_column.parse_example_spec


@dataclass(frozen=True)
class IndicatorColumn(_OfCategories):
    @property
    def name(self) -> str:
        return f"{self.categorical_column.name}_indicator"

    @property
    def variable_shape(self) -> Any:
        return TensorShape([1, self.categorical_column.num_buckets])

    def _dense(self, inputs: Inputs) -> Any:
        ids, weights = inputs.ids(self.categorical_column)
        count = 10 if weights is None else 22 + (ids.dtype != dtypes.int64)
        with counted_as(count, ids.values.graph):
            return self._totals(ids, weights)

    def _totals(self, ids: Any, weights: Any) -> Any:
        amounts = (
            array_ops.ones_like(ids.values, dtypes.float32) if weights is None else weights.values
        )
        columns = cast_ops.cast(ids.values, dtypes.int64)[:, None]
        places = array_ops.concat([ids.indices[:, :-1], columns], 1)
        kept = indexing_ops.where(ids.values >= 0)[:, 0]
        shape = array_ops.concat([ids.dense_shape[:-1], [self.categorical_column.num_buckets]], 0)
        return indexing_ops.scatter_nd(
            indexing_ops.gather(places, kept), indexing_ops.gather(amounts, kept), shape
        )


@dataclass(frozen=True)
class EmbeddingColumn(_OfCategories):
    dimension: int
    combiner: str
    initializer: Any
    ckpt_to_load_from: Any
    tensor_name_in_ckpt: str | None
    max_norm: Any
    trainable: bool
    shared_embedding_collection_name: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.dimension is None or self.dimension < 1:
            raise ValueError(f"the dimension of '{self.name}' is {self.dimension}")
        if (self.ckpt_to_load_from is None) != (self.tensor_name_in_ckpt is None):
            raise ValueError("give both ckpt_to_load_from and tensor_name_in_ckpt, or neither")
        if self.initializer is not None and not callable(self.initializer):
            raise ValueError(f"the initializer of '{self.name}' must be callable")

    @property
    def name(self) -> str:
        shared = "_shared" if self.shared_embedding_collection_name else ""
        return f"{self.categorical_column.name}{shared}_embedding"

    @property
    def _scope_name(self) -> str:
        return self.shared_embedding_collection_name or self.name

    @property
    def variable_shape(self) -> Any:
        return TensorShape([self.dimension])

    def _table(self, inputs: Inputs) -> Any:
        shared = self.shared_embedding_collection_name
        shape = [self.categorical_column.num_buckets, self.dimension]
        if shared and (made := get_collection(shared)):
            if made[0].shape != shape:
                raise ValueError(f"the shared table '{shared}' is {made[0].shape}, not {shape}")
            return made[0]
        usual = truncated_normal_initializer(stddev=1 / math.sqrt(self.dimension))
        table = inputs.weights(
            "embedding_weights", shape, self.initializer or usual, self.trainable
        )
        if shared:
            add_to_collection(shared, table)
        if self.ckpt_to_load_from is not None:
            init_from_checkpoint(self.ckpt_to_load_from, {str(self.tensor_name_in_ckpt): table})
        return table

    def _dense(self, inputs: Inputs) -> Any:
        ids, weights = inputs.ids(self.categorical_column)
        return sparse_id_ops.safe_embedding_lookup_sparse(
            inputs.table(self), ids, weights, self.combiner, max_norm=self.max_norm
        )


def _hashable(value: Any) -> Any:
    return tuple(map(_hashable, value)) if isinstance(value, list) else value


def numeric_column(
    key: str,
    shape: Any = (1,),
    default_value: Any = None,
    dtype: Any = dtypes.float32,
    normalizer_fn: Callable[[Any], Any] | None = None,
) -> NumericColumn:
    """A column of real numbers. The default stands in where an Example lacks the feature."""
    require_key(key)
    sizes, dtype = tuple(shape) if np.iterable(shape) else (shape,), as_dtype(dtype)
    if not all(isinstance(size, (int, np.integer)) for size in sizes):
        raise TypeError(f"the shape of '{key}' must be made of integers, not {shape!r}")
    if min(sizes, default=1) < 1:
        raise ValueError(f"the shape of '{key}' is {shape}, but its sizes must be positive")
    if not (dtype.is_integer or dtype.is_floating):
        raise ValueError(f"the numeric column '{key}' cannot be {dtype.name}")
    if normalizer_fn is not None and not callable(normalizer_fn):
        raise TypeError(f"normalizer_fn must be callable, not {normalizer_fn!r}")
    if default_value is not None:
        default = np.asarray(default_value)
        if default.ndim and default.shape != sizes:
            raise ValueError(f"the default of '{key}' has shape {default.shape}, not {sizes}")
        if default.dtype.kind not in ("iuf" if dtype.is_floating else "iu"):
            raise TypeError(f"the default of '{key}' must be {dtype.name}, not {default_value!r}")
        default_value = _hashable(np.broadcast_to(default, sizes).tolist())
    return NumericColumn(key, sizes, default_value, dtype, normalizer_fn)


def bucketized_column(source_column: NumericColumn, boundaries: Any) -> BucketizedColumn:
    """A column of the intervals that numbers lie in. Each includes its lower boundary."""
    if not isinstance(source_column, NumericColumn) or len(source_column.shape) != 1:
        raise ValueError(f"expected a numeric column of vectors, not {source_column!r}")
    is_sequence = isinstance(boundaries, (list, tuple)) and boundaries
    if not is_sequence or any(low >= high for low, high in pairwise(boundaries)):
        raise ValueError(f"boundaries must be a list of rising numbers, not {boundaries!r}")
    return BucketizedColumn(source_column, tuple(boundaries))


def indicator_column(categorical_column: CategoricalColumn) -> IndicatorColumn:
    """A column with each id's count, or the sum of its weights."""
    return IndicatorColumn(categorical_column)


def embedding_column(
    categorical_column: CategoricalColumn,
    dimension: int,
    combiner: str = "mean",
    initializer: Any = None,
    ckpt_to_load_from: Any = None,
    tensor_name_in_ckpt: str | None = None,
    max_norm: Any = None,
    trainable: bool = True,
) -> EmbeddingColumn:
    """A column with the "mean", "sum" or "sqrtn" of learned vectors for an example's ids."""
    loading = ckpt_to_load_from, tensor_name_in_ckpt
    return EmbeddingColumn(
        categorical_column, dimension, combiner, initializer, *loading, max_norm, trainable
    )


def shared_embedding_columns(
    categorical_columns: list[CategoricalColumn],
    dimension: int,
    combiner: str = "mean",
    initializer: Any = None,
    shared_embedding_collection_name: str | None = None,
    ckpt_to_load_from: Any = None,
    tensor_name_in_ckpt: str | None = None,
    max_norm: Any = None,
    trainable: bool = True,
) -> list[EmbeddingColumn]:
    """Embedding columns that use one table."""
    names = sorted(column.name for column in categorical_columns)
    shared = shared_embedding_collection_name or "_".join([*names, "shared_embedding"])
    settings = ckpt_to_load_from, tensor_name_in_ckpt, max_norm, trainable, shared
    columns = [
        EmbeddingColumn(column, dimension, combiner, initializer, *settings)
        for column in categorical_columns
    ]
    if len({column.num_buckets for column in categorical_columns}) > 1:
        raise ValueError(f"the columns {names} differ in their numbers of buckets")
    return columns
