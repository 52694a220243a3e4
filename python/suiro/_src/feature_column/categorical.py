"""Columns that turn strings and integers into ids."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from suiro._engine import local_path
from suiro._src.feature_column.base import CategoricalColumn, Inputs, require_key
from suiro._src.framework import as_dtype, control_dependencies, dtypes
from suiro._src.io.parsing_ops import VarLenFeature
from suiro._src.lookup import lookup_ops
from suiro._src.ops import (
    array_ops,
    basic_ops,
    cast_ops,
    indexing_ops,
    math_ops,
    reduction_ops,
    sparse_id_ops,
    string_ops,
)
from suiro._src.ops.debug_ops import Assert
from suiro._src.ops.random_ops import counted_as
from suiro._src.ops.sparse_tensor import SparseTensor
from suiro._src.platform import gfile


@dataclass(frozen=True)
class _KeyedColumn(CategoricalColumn):
    """Maps each value of one feature to an id."""

    key: str
    dtype: Any

    def __post_init__(self) -> None:
        require_key(self.key)
        if not (self.dtype == dtypes.string or self.dtype.is_integer):
            raise ValueError(f"the column '{self.key}' takes strings or integers, not {self.dtype}")

    @property
    def name(self) -> str:
        return self.key

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        return {self.key: VarLenFeature(self.dtype)}

    def _ids(self, inputs: Inputs) -> tuple[Any, Any]:
        given = inputs.sparse(self.key)
        fits = given.dtype.is_integer if self.dtype.is_integer else given.dtype == dtypes.string
        if not fits:
            raise ValueError(
                f"the column '{self.key}' is for {self.dtype.name}, but got {given.dtype.name}"
            )
        values = given.values
        with counted_as(self._node_count(values.dtype), values.graph):
            if self.dtype.is_integer:
                values = cast_ops.cast(values, dtypes.int64)
            ids = self._look_up(values)
        return SparseTensor(given.indices, ids, given.dense_shape), None

    def _look_up(self, values: Any) -> Any:
        raise NotImplementedError

    def _node_count(self, dtype: Any) -> int:
        """How many nodes TensorFlow looks such values up with, which seeds later random ops."""
        raise NotImplementedError


@dataclass(frozen=True)
class HashedCategoricalColumn(_KeyedColumn):
    hash_bucket_size: int

    @property
    def num_buckets(self) -> int:
        return self.hash_bucket_size

    def _look_up(self, values: Any) -> Any:
        text = string_ops.as_string(values) if self.dtype.is_integer else values
        return string_ops.string_to_hash_bucket_fast(text, self.hash_bucket_size, "lookup")

    def _node_count(self, dtype: Any) -> int:
        return 2 if dtype.is_integer else 1


@dataclass(frozen=True)
class IdentityCategoricalColumn(_KeyedColumn):
    number_buckets: int
    default_value: int | None

    @property
    def num_buckets(self) -> int:
        return self.number_buckets

    def _look_up(self, values: Any) -> Any:
        is_inside = (values >= 0) & (values < self.number_buckets)
        if self.default_value is not None:
            return indexing_ops.where(
                is_inside, values, array_ops.zeros_like(values) + self.default_value
            )
        message = f"the ids of '{self.key}' must lie in [0, {self.number_buckets}), but are"
        with control_dependencies([Assert(reduction_ops.reduce_all(is_inside), [message, values])]):
            return basic_ops.identity(values)

    def _node_count(self, dtype: Any) -> int:
        return (38 if self.default_value is None else 12) + (dtype != dtypes.int64)


@dataclass(frozen=True)
class _VocabularyColumn(_KeyedColumn):
    default_value: int
    num_oov_buckets: int

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.num_oov_buckets < 0:
            raise ValueError(f"num_oov_buckets of '{self.key}' is {self.num_oov_buckets}")
        if self.num_oov_buckets and self.default_value != -1:
            raise ValueError(f"give '{self.key}' a default_value or num_oov_buckets, but not both")

    def _node_count(self, dtype: Any) -> int:
        widening = dtype.is_integer and dtype != dtypes.int64
        hashing = 5 + dtype.is_integer if self.num_oov_buckets else 0
        return 5 + widening + hashing


@dataclass(frozen=True)
class VocabularyListCategoricalColumn(_VocabularyColumn):
    vocabulary_list: tuple[Any, ...]

    @property
    def num_buckets(self) -> int:
        return len(self.vocabulary_list) + self.num_oov_buckets

    def _look_up(self, values: Any) -> Any:
        return lookup_ops.index_table_from_tensor(
            self.vocabulary_list, self.num_oov_buckets, self.default_value, dtype=values.dtype
        ).lookup(values)

    def _node_count(self, dtype: Any) -> int:
        return super()._node_count(dtype) + 5 + dtype.is_integer


@dataclass(frozen=True)
class VocabularyFileCategoricalColumn(_VocabularyColumn):
    vocabulary_file: Any
    vocabulary_size: int

    @property
    def num_buckets(self) -> int:
        return self.vocabulary_size + self.num_oov_buckets

    def _look_up(self, values: Any) -> Any:
        return lookup_ops.index_table_from_file(
            self.vocabulary_file,
            self.num_oov_buckets,
            self.vocabulary_size,
            self.default_value,
            key_dtype=values.dtype,
        ).lookup(values)


@dataclass(frozen=True)
class WeightedCategoricalColumn(CategoricalColumn):
    categorical_column: CategoricalColumn
    weight_feature_key: str
    dtype: Any

    @property
    def name(self) -> str:
        return f"{self.categorical_column.name}_weighted_by_{self.weight_feature_key}"

    @property
    def num_buckets(self) -> int:
        return self.categorical_column.num_buckets

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        spec = self.categorical_column.parse_example_spec
        if self.weight_feature_key in spec:
            raise ValueError(f"'{self.weight_feature_key}' cannot hold both ids and their weights")
        return {**spec, self.weight_feature_key: VarLenFeature(self.dtype)}

    def _ids(self, inputs: Inputs) -> tuple[Any, Any]:
        given = inputs.raw(self.weight_feature_key)
        if given.dtype.base_dtype != self.dtype:
            raise ValueError(f"'{self.weight_feature_key}' is {given.dtype}, not {self.dtype}")
        if isinstance(given, SparseTensor):
            places, values, shape = given._components
        else:
            places = indexing_ops.where(math_ops.not_equal(given, cast_ops.cast(0.0, given.dtype)))
            shape = array_ops.shape(given, out_type=dtypes.int64)
            values = indexing_ops.gather_nd(given, places)
        weights = SparseTensor(places, cast_ops.cast(values, dtypes.float32), shape)
        return inputs.ids(self.categorical_column)[0], weights


@dataclass(frozen=True)
class CrossedColumn(CategoricalColumn):
    keys: tuple[Any, ...]
    hash_bucket_size: int
    hash_key: int | None

    def _leaves(self) -> Iterator[Any]:
        for key in self.keys:
            yield from key._leaves() if isinstance(key, CrossedColumn) else [key]

    @property
    def name(self) -> str:
        return "_X_".join(sorted(getattr(key, "name", key) for key in self._leaves()))

    @property
    def num_buckets(self) -> int:
        return self.hash_bucket_size

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        spec: dict[str, Any] = {}
        for key in self._leaves():
            is_text = isinstance(key, str)
            spec.update({key: VarLenFeature(dtypes.string)} if is_text else key.parse_example_spec)
        return spec

    def _ids(self, inputs: Inputs) -> tuple[Any, Any]:
        parts = []
        for key in self._leaves():
            ids, weights = (inputs.raw(key), None) if isinstance(key, str) else inputs.ids(key)
            if weights is not None:
                raise ValueError(f"the weighted column '{key.name}' cannot be crossed")
            parts.append(ids)
        return sparse_id_ops.cross_hashed(parts, self.hash_bucket_size, self.hash_key), None


def _require_count(name: str, count: Any, key: Any) -> None:
    if count is None or count < 1:
        raise ValueError(f"{name} of the column {key!r} is {count}, but must be at least 1")


def categorical_column_with_hash_bucket(
    key: str, hash_bucket_size: int, dtype: Any = dtypes.string
) -> CategoricalColumn:
    """A column whose ids are the values' hashes."""
    _require_count("hash_bucket_size", hash_bucket_size, key)
    return HashedCategoricalColumn(key, as_dtype(dtype), hash_bucket_size)


def categorical_column_with_identity(
    key: str, num_buckets: int, default_value: int | None = None
) -> CategoricalColumn:
    """A column of integers that are ids already. One out of range fails, or takes the default."""
    _require_count("num_buckets", num_buckets, key)
    if default_value is not None and not 0 <= default_value < num_buckets:
        raise ValueError(f"default_value of '{key}' is {default_value}, not in [0, {num_buckets})")
    return IdentityCategoricalColumn(key, dtypes.int64, num_buckets, default_value)


def categorical_column_with_vocabulary_list(
    key: str,
    vocabulary_list: Any,
    dtype: Any = None,
    default_value: int = -1,
    num_oov_buckets: int = 0,
) -> CategoricalColumn:
    """A column whose ids are places in a list. An id of -1 is dropped."""
    words = () if vocabulary_list is None else tuple(vocabulary_list)
    if not words or len(set(words)) != len(words):
        raise ValueError(f"the vocabulary of '{key}' is empty or repeats itself: {words}")
    array = np.array(words)
    found = dtypes.string if array.dtype.kind in "OSU" else as_dtype(array.dtype)
    dtype = found if dtype is None else as_dtype(dtype)
    if dtype.is_integer != found.is_integer:
        raise ValueError(f"the vocabulary of '{key}' is {found.name}, not {dtype.name}")
    return VocabularyListCategoricalColumn(
        key, dtype, default_value, num_oov_buckets, tuple(array.tolist())
    )


def categorical_column_with_vocabulary_file(
    key: str,
    vocabulary_file: Any,
    vocabulary_size: int | None = None,
    num_oov_buckets: int = 0,
    default_value: int | None = None,
    dtype: Any = dtypes.string,
) -> CategoricalColumn:
    """A column whose ids are the numbers of a file's lines."""
    if not vocabulary_file or (vocabulary_size is None and not gfile.Exists(vocabulary_file)):
        raise ValueError(f"the vocabulary of '{key}' is not at {vocabulary_file!r}")
    if vocabulary_size is None:
        with open(local_path(vocabulary_file), "rb") as file:
            vocabulary_size = sum(1 for _ in file)
    _require_count("vocabulary_size", vocabulary_size, key)
    default = -1 if default_value is None else default_value
    return VocabularyFileCategoricalColumn(
        key, as_dtype(dtype), default, num_oov_buckets, vocabulary_file, vocabulary_size
    )


def weighted_categorical_column(
    categorical_column: CategoricalColumn, weight_feature_key: str, dtype: Any = dtypes.float32
) -> CategoricalColumn:
    """A column in which another feature gives each id a weight."""
    dtype = as_dtype(dtype)
    if not (dtype.is_integer or dtype.is_floating):
        raise ValueError(f"weights must be real numbers, not {dtype.name}")
    return WeightedCategoricalColumn(categorical_column, weight_feature_key, dtype)


def crossed_column(keys: Any, hash_bucket_size: int, hash_key: int | None = None) -> CrossedColumn:
    """A column with a hashed id for each combination of the values of features or columns."""
    _require_count("hash_bucket_size", hash_bucket_size, keys)
    if not keys or len(keys) < 2:
        raise ValueError(f"a cross needs at least two keys, not {keys!r}")
    for key in keys:
        if isinstance(key, HashedCategoricalColumn):
            raise ValueError(f"hashing '{key.name}' twice adds collisions; cross its key instead")
        if not isinstance(key, (str, CategoricalColumn)):
            raise ValueError(f"only keys and categorical columns can be crossed, not {key!r}")
    return CrossedColumn(tuple(keys), hash_bucket_size, hash_key)
