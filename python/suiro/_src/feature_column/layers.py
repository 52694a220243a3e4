"""What a model makes of its columns."""

from __future__ import annotations

from typing import Any

from suiro._src.feature_column.base import (
    CategoricalColumn,
    DenseColumn,
    FeatureColumn,
    Inputs,
    sorted_columns,
)
from suiro._src.keras.engine.base_layer import parts_of
from suiro._src.ops import array_ops, math_ops, matmul_ops, nn_ops, sparse_id_ops, sparse_ops
from suiro._src.variables.initializers import zeros_initializer
from suiro._src.variables.variable_scope import get_variable_scope, variable_scope


def _rows(column: DenseColumn, inputs: Inputs) -> Any:
    values = column._dense(inputs)
    rows = array_ops.reshape(
        values, [array_ops.shape(values)[0], column.variable_shape.num_elements()]
    )
    if values.shape.ndims:
        rows.set_shape([values.shape[0], None])
    return rows


def _note_variables(cols_to_vars: Any, column: FeatureColumn) -> None:
    if cols_to_vars is not None:
        cols_to_vars[column] = get_variable_scope().global_variables()


def input_layer(
    features: Any,
    feature_columns: Any,
    weight_collections: Any = None,
    trainable: bool = True,
    cols_to_vars: Any = None,
    cols_to_output_tensors: Any = None,
) -> Any:
    """A matrix with the dense columns side by side, in the order of their names."""
    inputs, outputs = Inputs(features, weight_collections, trainable), {}
    with variable_scope(None, "input_layer", list(features.values())):
        for column in sorted_columns(feature_columns):
            if not isinstance(column, DenseColumn):
                raise ValueError(
                    f"the column '{column.name}' gives ids, not numbers; wrap it in an "
                    "embedding_column or an indicator_column"
                )
            with variable_scope(None, column._scope_name):
                outputs[column] = _rows(column, inputs)
                _note_variables(cols_to_vars, column)
        if cols_to_output_tensors is not None:
            cols_to_output_tensors.update(outputs)
        return array_ops.concat(list(outputs.values()), 1)


def _weighted_sum(column: Any, inputs: Inputs, units: int, combiner: str) -> Any:
    zeros = zeros_initializer()
    if not isinstance(column, CategoricalColumn):
        weights = inputs.weights("weights", [column.variable_shape.num_elements(), units], zeros)
        return matmul_ops.matmul(_rows(column, inputs), weights, name="weighted_sum")

    def as_matrix(sparse: Any) -> Any:
        if sparse is None or sparse.shape.ndims == 2:
            return sparse
        return sparse_ops.sparse_reshape(sparse, [sparse.dense_shape[0], -1])

    weights = inputs.weights("weights", [column.num_buckets, units], zeros)
    ids, amounts = map(as_matrix, inputs.ids(column))
    return sparse_id_ops.safe_embedding_lookup_sparse(
        weights, ids, amounts, combiner, name="weighted_sum"
    )


def linear_model(
    features: Any,
    feature_columns: Any,
    units: int = 1,
    sparse_combiner: str = "sum",
    weight_collections: Any = None,
    trainable: bool = True,
    cols_to_vars: Any = None,
) -> Any:
    """A bias plus a weighted sum of the columns, with a weight for each number and each id."""
    inputs, sums = Inputs(features, weight_collections, trainable), []
    with variable_scope(None, "linear_model", list(features.values())):
        for column in sorted_columns(feature_columns):
            with variable_scope(None, column._scope_name):
                sums.append(_weighted_sum(column, inputs, units, sparse_combiner))
                _note_variables(cols_to_vars, column)
        bias = inputs.weights("bias_weights", [units], zeros_initializer())
        if cols_to_vars is not None:
            cols_to_vars["bias"] = parts_of(bias)
        return nn_ops.bias_add(
            math_ops.add_n(sums, "weighted_sum_no_bias"), bias, name="weighted_sum"
        )


def make_parse_example_spec(feature_columns: Any) -> dict[str, Any]:
    """The `features` with which `parse_example` reads what the columns need."""
    spec: dict[str, Any] = {}
    for column in feature_columns:
        if not isinstance(column, FeatureColumn):
            raise ValueError(f"expected a feature column, not {column!r}")
        for key, feature in column.parse_example_spec.items():
            if spec.setdefault(key, feature) != feature:
                raise ValueError(f"the columns read '{key}' both as {spec[key]} and as {feature}")
    return spec
