"""Keras layers that turn a dict of features into one tensor."""

from __future__ import annotations

import dataclasses
from typing import Any

from suiro._src.feature_column import categorical, dense, sequence
from suiro._src.feature_column.base import DenseColumn, FeatureColumn, Inputs, sorted_columns
from suiro._src.framework import as_dtype, control_dependencies, dtypes, name_scope
from suiro._src.keras import initializers
from suiro._src.keras.engine.base_layer import Layer, parts_of
from suiro._src.keras.serialization import deserialize_keras_object, serialize_keras_object
from suiro._src.ops import array_ops, basic_ops, check_ops
from suiro._src.variables.get_variable import get_variable
from suiro._src.variables.variable_scope import get_variable_scope, variable_scope


class _LayerInputs(Inputs):
    """The features of one call of a layer, which owns the tables."""

    def __init__(self, features: Any, layer: _FeaturesLayer) -> None:
        super().__init__(features)
        self.are_sequences = isinstance(layer, SequenceFeatures)
        self._layer = layer

    def table(self, column: Any) -> Any:
        return self._layer._tables[column]

    def weights(self, name: str, shape: Any, initializer: Any, trainable: bool = True) -> Any:
        layer = self._layer
        table = get_variable(
            name,
            shape,
            dtypes.float32,
            initializer,
            None,
            trainable and layer.trainable,
            use_resource=True,
        )
        column = get_variable_scope().name.rpartition("/")[2]
        layer._weights_by_name[f"{column}/{name}"] = table
        for part in parts_of(table):
            layer._own(part, trainable)
        return table


class _FeaturesLayer(Layer):
    _is_feature_layer = True
    _untracked = Layer._untracked | {"_tables"}
    # The batch, and the steps if there are any.
    _leading_axes: int

    def __init__(
        self, feature_columns: Any, trainable: bool = True, name: str | None = None, **kwargs: Any
    ) -> None:
        super().__init__(trainable, name, **kwargs)
        self._feature_columns = sorted_columns(feature_columns)
        self._tables: dict[Any, Any] = {}
        for column in self._feature_columns:
            self._check(column)

    def build(self, input_shape: Any) -> None:
        # As a default name, it is made unique for the copy of a layer in the same graph.
        with variable_scope(None, self.name, auxiliary_name_scope=False):
            for column in self._feature_columns:
                if isinstance(column, dense.EmbeddingColumn):
                    with variable_scope(column._scope_name, auxiliary_name_scope=False):
                        self._tables[column] = column._table(_LayerInputs({}, self))
        self.built = True

    def compute_output_shape(self, input_shape: Any) -> Any:
        width = sum(column.variable_shape.num_elements() for column in self._feature_columns)
        first = next(iter(input_shape.values())) if isinstance(input_shape, dict) else input_shape
        return (*first[: self._leading_axes], width)

    def get_config(self) -> dict[str, Any]:
        columns = list(map(_described, self._feature_columns))
        return super().get_config() | {"feature_columns": columns}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> Any:
        columns = [_restored(each, custom_objects) for each in config["feature_columns"]]
        return cls(columns, **{k: v for k, v in config.items() if k != "feature_columns"})

    def _check(self, column: Any) -> None:
        raise NotImplementedError

    def _flattened(self, column: Any, values: Any) -> Any:
        shape, width = array_ops.shape(values), column.variable_shape.num_elements()
        flat = array_ops.reshape(
            values, [*(shape[axis] for axis in range(self._leading_axes)), width]
        )
        if values.shape.ndims:
            flat.set_shape(values.shape[: self._leading_axes].concatenate([width]))
        return flat


class DenseFeatures(_FeaturesLayer):
    """A matrix with the dense columns side by side, in the order of their names."""

    _leading_axes = 1

    def call(self, features: Any, cols_to_output_tensors: Any = None) -> Any:
        inputs, outputs = _LayerInputs(features, self), {}
        for column in self._feature_columns:
            with name_scope(column._scope_name):
                outputs[column] = self._flattened(column, column._dense(inputs))
        if cols_to_output_tensors is not None:
            cols_to_output_tensors.update(outputs)
        return array_ops.concat(list(outputs.values()), -1)

    def _check(self, column: Any) -> None:
        if not isinstance(column, DenseColumn):
            raise ValueError(
                f"the column '{column.name}' gives no numbers for an example; wrap a categorical "
                "one in an embedding_column or an indicator_column"
            )


class SequenceFeatures(_FeaturesLayer):
    """Gives the sequence columns side by side, as [batch, steps, width], and each row's length."""

    _leading_axes = 2

    def call(self, features: Any) -> Any:
        inputs, outputs, lengths = _LayerInputs(features, self), [], []
        for column in self._feature_columns:
            with name_scope(column._scope_name):
                steps, length = sequence.padded_steps(column, inputs)
                outputs.append(self._flattened(column, steps))
                lengths.append(length)
        with control_dependencies(
            [check_ops.assert_equal(lengths[0], each) for each in lengths[1:]]
        ):
            length = basic_ops.identity(lengths[0])
        if lengths[1:]:  # TensorFlow's assertions have more nodes, which decide later ops' seeds.
            length.graph._seed_offset += 10 * len(lengths) - 9
        return array_ops.concat(outputs, -1), length

    def _check(self, column: Any) -> None:
        if not sequence.is_sequence_column(column):
            raise ValueError(
                f"the column '{column.name}' gives no numbers for each step; use a "
                "sequence_numeric_column, or an embedding or indicator of a sequence column"
            )


def _described(value: Any, field: str = "") -> Any:
    """A column, or one of its fields, as TensorFlow saves it."""
    if isinstance(value, FeatureColumn):
        config = {
            each.name: _described(getattr(value, each.name), each.name)
            for each in dataclasses.fields(value)  # type: ignore[arg-type]
        }
        if not config.get("shared_embedding_collection_name", True):
            del config["shared_embedding_collection_name"]
        if isinstance(value, categorical.IdentityCategoricalColumn):
            del config["dtype"]
        return {"class_name": type(value).__name__, "config": config}
    if field == "keys":
        return tuple(map(_described, value))
    if field == "dtype":
        return value.name
    is_function = field in ("initializer", "normalizer_fn") and value is not None
    return serialize_keras_object(value) if is_function else value


def _restored(value: Any, custom_objects: Any, field: str = "") -> Any:
    if value is None:
        return None
    if field == "initializer":
        return initializers.deserialize(value, custom_objects)
    if field == "normalizer_fn":
        return deserialize_keras_object(value, {}, custom_objects, "normalizer_fn")
    if field == "dtype":
        return as_dtype(value)
    if isinstance(value, list | tuple):
        return tuple(_restored(each, custom_objects) for each in value)
    if not isinstance(value, dict):
        return value
    name = value["class_name"]
    kind = (vars(categorical) | vars(dense) | vars(sequence)).get(name)
    if not (isinstance(kind, type) and issubclass(kind, FeatureColumn)):
        raise ValueError(f"Unknown feature column: {name}")
    fields = {key: _restored(each, custom_objects, key) for key, each in value["config"].items()}
    fields.pop("use_safe_embedding_lookup", None)  # TensorFlow 2's, for speed only.
    if kind is categorical.IdentityCategoricalColumn:
        fields["dtype"] = dtypes.int64
    return kind(**fields)
