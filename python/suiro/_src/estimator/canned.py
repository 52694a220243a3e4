"""Estimators with ready-made models over feature columns."""

from __future__ import annotations

import math
from typing import Any

from suiro._src.estimator.canned_models import (
    Tower,
    baseline_tower,
    deep_tower,
    linear_tower,
    model_of,
)
from suiro._src.estimator.estimator import Estimator
from suiro._src.estimator.head import Head
from suiro._src.estimator.heads import classification_head, regression_head
from suiro._src.feature_column.dense import numeric_column
from suiro._src.feature_column.layers import make_parse_example_spec
from suiro._src.framework import dtypes
from suiro._src.io.parsing_ops import FixedLenFeature
from suiro._src.losses import losses
from suiro._src.ops import nn_ops

_SUM = losses.Reduction.SUM


def _linear_model(head: Head, columns: Any, optimizer: Any, partitioner: Any, combiner: str) -> Any:
    rate = 0.2 if optimizer else min(0.2, 1 / math.sqrt(len(columns)))
    tower = linear_tower(columns, optimizer or "Ftrl", rate, partitioner, combiner)
    return model_of(head, tower, slots_in_scope=True)


def _wide_and_deep(
    wide: Any, optimizer: Any, combiner: str, deep: Any, hidden_units: Any, *settings: Any
) -> list[Tower]:
    """`settings` are the optimizer, activation, dropout, partitioner and batch_norm of the deep."""
    deep_optimizer, activation, dropout, partitioner, batch_norm = settings
    if not (wide or deep):
        raise ValueError("give linear_feature_columns, dnn_feature_columns or both")
    if deep and not hidden_units:
        raise ValueError("dnn_feature_columns need dnn_hidden_units")
    towers = []
    if deep:
        towers.append(
            deep_tower(
                deep,
                hidden_units,
                deep_optimizer,
                0.001,
                activation,
                dropout,
                partitioner,
                batch_norm,
            )
        )
    if wide:
        rate = min(0.005, 1 / math.sqrt(len(wide)))
        towers.append(linear_tower(wide, optimizer, rate, partitioner, combiner))
    return towers


class DNNClassifier(Estimator):
    """A network of dense layers that chooses among classes."""

    def __init__(
        self,
        hidden_units: Any,
        feature_columns: Any,
        model_dir: Any = None,
        n_classes: int = 2,
        weight_column: Any = None,
        label_vocabulary: Any = None,
        optimizer: Any = "Adagrad",
        activation_fn: Any = nn_ops.relu,
        dropout: Any = None,
        input_layer_partitioner: Any = None,
        config: Any = None,
        warm_start_from: Any = None,
        loss_reduction: str = _SUM,
        batch_norm: bool = False,
    ) -> None:
        head = classification_head(n_classes, weight_column, label_vocabulary, loss_reduction)
        settings = activation_fn, dropout, input_layer_partitioner, batch_norm
        tower = deep_tower(feature_columns, hidden_units, optimizer, 0.05, *settings)
        model_fn = model_of(head, tower, slots_in_scope=True)
        super().__init__(model_fn, model_dir, config, None, warm_start_from)


class LinearClassifier(Estimator):
    """A linear model that chooses among classes."""

    def __init__(
        self,
        feature_columns: Any,
        model_dir: Any = None,
        n_classes: int = 2,
        weight_column: Any = None,
        label_vocabulary: Any = None,
        optimizer: Any = "Ftrl",
        config: Any = None,
        partitioner: Any = None,
        warm_start_from: Any = None,
        loss_reduction: str = _SUM,
        sparse_combiner: str = "sum",
    ) -> None:
        head = classification_head(n_classes, weight_column, label_vocabulary, loss_reduction)
        model_fn = _linear_model(head, feature_columns, optimizer, partitioner, sparse_combiner)
        super().__init__(model_fn, model_dir, config, None, warm_start_from)


class DNNLinearCombinedClassifier(Estimator):
    """The sum of a linear model and a network, which chooses among classes."""

    def __init__(
        self,
        model_dir: Any = None,
        linear_feature_columns: Any = None,
        linear_optimizer: Any = "Ftrl",
        dnn_feature_columns: Any = None,
        dnn_optimizer: Any = "Adagrad",
        dnn_hidden_units: Any = None,
        dnn_activation_fn: Any = nn_ops.relu,
        dnn_dropout: Any = None,
        n_classes: int = 2,
        weight_column: Any = None,
        label_vocabulary: Any = None,
        input_layer_partitioner: Any = None,
        config: Any = None,
        warm_start_from: Any = None,
        loss_reduction: str = _SUM,
        batch_norm: bool = False,
        linear_sparse_combiner: str = "sum",
    ) -> None:
        head = classification_head(n_classes, weight_column, label_vocabulary, loss_reduction)
        wide = linear_feature_columns, linear_optimizer, linear_sparse_combiner
        deep = dnn_feature_columns, dnn_hidden_units, dnn_optimizer, dnn_activation_fn, dnn_dropout
        towers = _wide_and_deep(*wide, *deep, input_layer_partitioner, batch_norm)
        super().__init__(model_of(head, *towers), model_dir, config, None, warm_start_from)


class BaselineClassifier(Estimator):
    """A model that chooses among classes without looking at the features."""

    def __init__(
        self,
        model_dir: Any = None,
        n_classes: int = 2,
        weight_column: Any = None,
        label_vocabulary: Any = None,
        optimizer: Any = "Ftrl",
        config: Any = None,
        loss_reduction: str = _SUM,
    ) -> None:
        head = classification_head(n_classes, weight_column, label_vocabulary, loss_reduction)
        super().__init__(model_of(head, baseline_tower(optimizer)), model_dir, config)


class DNNRegressor(Estimator):
    """A network of dense layers that predicts numbers."""

    def __init__(
        self,
        hidden_units: Any,
        feature_columns: Any,
        model_dir: Any = None,
        label_dimension: int = 1,
        weight_column: Any = None,
        optimizer: Any = "Adagrad",
        activation_fn: Any = nn_ops.relu,
        dropout: Any = None,
        input_layer_partitioner: Any = None,
        config: Any = None,
        warm_start_from: Any = None,
        loss_reduction: str = _SUM,
        batch_norm: bool = False,
    ) -> None:
        head = regression_head(weight_column, label_dimension, loss_reduction)
        settings = activation_fn, dropout, input_layer_partitioner, batch_norm
        tower = deep_tower(feature_columns, hidden_units, optimizer, 0.05, *settings)
        model_fn = model_of(head, tower, slots_in_scope=True)
        super().__init__(model_fn, model_dir, config, None, warm_start_from)


class LinearRegressor(Estimator):
    """A linear model that predicts numbers."""

    def __init__(
        self,
        feature_columns: Any,
        model_dir: Any = None,
        label_dimension: int = 1,
        weight_column: Any = None,
        optimizer: Any = "Ftrl",
        config: Any = None,
        partitioner: Any = None,
        warm_start_from: Any = None,
        loss_reduction: str = _SUM,
        sparse_combiner: str = "sum",
    ) -> None:
        head = regression_head(weight_column, label_dimension, loss_reduction)
        model_fn = _linear_model(head, feature_columns, optimizer, partitioner, sparse_combiner)
        super().__init__(model_fn, model_dir, config, None, warm_start_from)


class DNNLinearCombinedRegressor(Estimator):
    """The sum of a linear model and a network, which predicts numbers."""

    def __init__(
        self,
        model_dir: Any = None,
        linear_feature_columns: Any = None,
        linear_optimizer: Any = "Ftrl",
        dnn_feature_columns: Any = None,
        dnn_optimizer: Any = "Adagrad",
        dnn_hidden_units: Any = None,
        dnn_activation_fn: Any = nn_ops.relu,
        dnn_dropout: Any = None,
        label_dimension: int = 1,
        weight_column: Any = None,
        input_layer_partitioner: Any = None,
        config: Any = None,
        warm_start_from: Any = None,
        loss_reduction: str = _SUM,
        batch_norm: bool = False,
        linear_sparse_combiner: str = "sum",
    ) -> None:
        head = regression_head(weight_column, label_dimension, loss_reduction)
        wide = linear_feature_columns, linear_optimizer, linear_sparse_combiner
        deep = dnn_feature_columns, dnn_hidden_units, dnn_optimizer, dnn_activation_fn, dnn_dropout
        towers = _wide_and_deep(*wide, *deep, input_layer_partitioner, batch_norm)
        super().__init__(model_of(head, *towers), model_dir, config, None, warm_start_from)


class BaselineRegressor(Estimator):
    """A model that predicts numbers without looking at the features."""

    def __init__(
        self,
        model_dir: Any = None,
        label_dimension: int = 1,
        weight_column: Any = None,
        optimizer: Any = "Ftrl",
        config: Any = None,
        loss_reduction: str = _SUM,
    ) -> None:
        head = regression_head(weight_column, label_dimension, loss_reduction)
        super().__init__(model_of(head, baseline_tower(optimizer)), model_dir, config)


class DNNEstimator(Estimator):
    """A network of dense layers under any head."""

    def __init__(
        self,
        head: Head,
        hidden_units: Any,
        feature_columns: Any,
        model_dir: Any = None,
        optimizer: Any = "Adagrad",
        activation_fn: Any = nn_ops.relu,
        dropout: Any = None,
        input_layer_partitioner: Any = None,
        config: Any = None,
        warm_start_from: Any = None,
        batch_norm: bool = False,
    ) -> None:
        settings = activation_fn, dropout, input_layer_partitioner, batch_norm
        tower = deep_tower(feature_columns, hidden_units, optimizer, 0.05, *settings)
        model_fn = model_of(head, tower, slots_in_scope=True)
        super().__init__(model_fn, model_dir, config, None, warm_start_from)


class LinearEstimator(Estimator):
    """A linear model under any head."""

    def __init__(
        self,
        head: Head,
        feature_columns: Any,
        model_dir: Any = None,
        optimizer: Any = "Ftrl",
        config: Any = None,
        partitioner: Any = None,
        sparse_combiner: str = "sum",
    ) -> None:
        model_fn = _linear_model(head, feature_columns, optimizer, partitioner, sparse_combiner)
        super().__init__(model_fn, model_dir, config)


class DNNLinearCombinedEstimator(Estimator):
    """The sum of a linear model and a network, under any head."""

    def __init__(
        self,
        head: Head,
        model_dir: Any = None,
        linear_feature_columns: Any = None,
        linear_optimizer: Any = "Ftrl",
        dnn_feature_columns: Any = None,
        dnn_optimizer: Any = "Adagrad",
        dnn_hidden_units: Any = None,
        dnn_activation_fn: Any = nn_ops.relu,
        dnn_dropout: Any = None,
        input_layer_partitioner: Any = None,
        config: Any = None,
        linear_sparse_combiner: str = "sum",
    ) -> None:
        wide = linear_feature_columns, linear_optimizer, linear_sparse_combiner
        deep = dnn_feature_columns, dnn_hidden_units, dnn_optimizer, dnn_activation_fn, dnn_dropout
        towers = _wide_and_deep(*wide, *deep, input_layer_partitioner, False)
        super().__init__(model_of(head, *towers), model_dir, config)


class BaselineEstimator(Estimator):
    """A bias alone, under any head."""

    def __init__(
        self, head: Head, model_dir: Any = None, optimizer: Any = "Ftrl", config: Any = None
    ) -> None:
        super().__init__(model_of(head, baseline_tower(optimizer)), model_dir, config)


def regressor_parse_example_spec(
    feature_columns: Any,
    label_key: str,
    label_dtype: Any = dtypes.float32,
    label_default: Any = None,
    label_dimension: int = 1,
    weight_column: Any = None,
) -> dict[str, Any]:
    """The `features` with which `parse_example` reads the columns, the labels and the weights."""
    spec = make_parse_example_spec(feature_columns)
    if isinstance(weight_column, str):
        weight_column = numeric_column(weight_column)
    extra = [(label_key, FixedLenFeature((label_dimension,), label_dtype, label_default))]
    for key, feature in [*extra, *getattr(weight_column, "parse_example_spec", {}).items()]:
        if key in spec:
            raise ValueError(f"'{key}' cannot be more than one of a feature, a label and a weight")
        spec[key] = feature
    return spec


def classifier_parse_example_spec(
    feature_columns: Any,
    label_key: str,
    label_dtype: Any = dtypes.int64,
    label_default: Any = None,
    weight_column: Any = None,
) -> dict[str, Any]:
    """As regressor_parse_example_spec, for one label of each example."""
    return regressor_parse_example_spec(
        feature_columns, label_key, label_dtype, label_default, 1, weight_column
    )
