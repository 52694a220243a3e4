"""The two kinds of column, and the features that they read."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from suiro._src.framework import GraphKeys, dtypes
from suiro._src.ops import array_ops, cast_ops, indexing_ops, math_ops, sparse_ops
from suiro._src.ops.sparse_tensor import SparseTensor, convert_to_tensor_or_sparse_tensor
from suiro._src.variables.get_variable import get_variable


class Inputs:
    """The raw features of one model, and each column's result, which is built once."""

    are_sequences = False

    def __init__(self, features: Any, collections: Any = None, trainable: bool = True) -> None:
        if not isinstance(features, Mapping):
            raise ValueError(f"features must be a dict of tensors by key, not {features!r}")
        self._features = features
        self._built: dict[Any, Any] = {}
        usual = GraphKeys.GLOBAL_VARIABLES, GraphKeys.MODEL_VARIABLES
        self._collections = list(dict.fromkeys([*(collections or ()), *usual]))
        self._trainable = trainable

    def once(self, key: Any, build: Callable[[], Any]) -> Any:
        if key not in self._built:
            self._built[key] = build()
        return self._built[key]

    def raw(self, key: str) -> Any:
        """A feature as a tensor or a SparseTensor whose rank is at least 2."""
        if key not in self._features:
            raise ValueError(f"there is no feature '{key}' among {list(self._features)}")
        return self.once(key, lambda: _with_columns(key, self._features[key]))

    def sparse(self, key: str) -> Any:
        """A feature as a SparseTensor. In a dense one, "", -1 and 0.0 mark missing values."""
        given = self.raw(key)
        if isinstance(given, SparseTensor):
            return given
        missing = "" if given.dtype == dtypes.string else -1 if given.dtype.is_integer else 0
        places = indexing_ops.where(math_ops.not_equal(given, cast_ops.cast(missing, given.dtype)))
        places.set_shape([None, given.shape.ndims])
        shape = array_ops.shape(given, out_type=dtypes.int64)
        return SparseTensor(places, indexing_ops.gather_nd(given, places), shape)

    def ids(self, column: CategoricalColumn) -> tuple[Any, Any]:
        """The column's ids, and their weights or None, as SparseTensors."""
        return self.once(column, lambda: column._ids(self))

    def table(self, column: Any) -> Any:
        """The vectors of an embedding column."""
        return column._table(self)

    def weights(self, name: str, shape: Any, initializer: Any, trainable: bool = True) -> Any:
        return get_variable(
            name,
            shape,
            dtypes.float32,
            initializer,
            trainable=trainable and self._trainable,
            collections=self._collections,
        )


def _with_columns(key: str, feature: Any) -> Any:
    feature = convert_to_tensor_or_sparse_tensor(feature)
    rank = feature.shape.ndims
    if rank == 0:
        raise ValueError(f"the feature '{key}' is a scalar, but needs a batch axis")
    if rank is not None and rank > 1:
        return feature
    if isinstance(feature, SparseTensor):
        return sparse_ops.sparse_reshape(
            feature,
            array_ops.concat([feature.dense_shape, [1]], 0)[
                : math_ops.maximum(2, array_ops.size(feature.dense_shape))
            ],
        )
    if rank == 1:
        return array_ops.expand_dims(feature, -1)
    sizes = array_ops.concat([array_ops.shape(feature), [1]], 0)
    return array_ops.reshape(feature, sizes[: math_ops.maximum(2, array_ops.rank(feature))])


class FeatureColumn:
    """A recipe for one part of a model's input. Equal recipes are equal columns."""

    @property
    def name(self) -> str:
        raise NotImplementedError

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        """How `parse_example` reads the features that this column needs."""
        raise NotImplementedError

    @property
    def _scope_name(self) -> str:
        return self.name or "features"


class DenseColumn(FeatureColumn):
    """A column that gives numbers of `variable_shape` for each example."""

    @property
    def variable_shape(self) -> Any:
        raise NotImplementedError

    def _dense(self, inputs: Inputs) -> Any:
        raise NotImplementedError(f"suiro does not support the column {type(self).__name__}")


class OldDenseColumn:
    """Libraries derive from this as well as from DenseColumn, for TensorFlow's older layers."""


class CategoricalColumn(FeatureColumn):
    """A column that gives any number of ids below `num_buckets` for each example."""

    @property
    def num_buckets(self) -> int:
        raise NotImplementedError

    def _ids(self, inputs: Inputs) -> tuple[Any, Any]:
        raise NotImplementedError


def require_key(key: Any) -> None:
    if not isinstance(key, str):
        raise ValueError(f"a column's key must be a string, not {key!r}")


def sorted_columns(feature_columns: Any) -> list[Any]:
    """One column or several, checked, in the order of their names."""
    if isinstance(feature_columns, Mapping):
        raise ValueError("feature_columns must be a list of columns, not a dict")
    is_many = isinstance(feature_columns, Iterable)
    by_name: dict[str, FeatureColumn] = {}
    for column in feature_columns if is_many else [feature_columns]:
        if not isinstance(column, FeatureColumn):
            raise ValueError(f"expected a feature column, not {column!r}")
        if column.name in by_name:
            raise ValueError(f"two feature columns are called '{column.name}'")
        by_name[column.name] = column
    if not by_name:
        raise ValueError("feature_columns is empty")
    return [by_name[name] for name in sorted(by_name)]
