"""The base of every layer: those of tf.keras and tf.layers, recurrent cells, models and metrics."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from suiro._src.checkpoint.module import Module
from suiro._src.framework import (
    Graph,
    Operation,
    Tensor,
    TensorShape,
    as_dtype,
    convert_to_tensor,
    dtypes,
    init_scope,
    scopes,
)
from suiro._src.framework.tensor_spec import TensorSpec
from suiro._src.keras import backend, constraints, initializers, regularizers
from suiro._src.keras.engine import calling, shapes
from suiro._src.keras.engine.dependence import dependent_on
from suiro._src.keras.engine.input_spec import InputSpec, assert_input_compatibility
from suiro._src.keras.engine.node import Connections, Node, is_keras_tensor, record_call
from suiro._src.keras.engine.parts import Owner, unique
from suiro._src.keras.serialization import to_snake_case
from suiro._src.ops import array_ops, basic_ops, cast_ops
from suiro._src.ops.sparse_tensor import SparseTensor
from suiro._src.util import nest
from suiro._src.variables import state_ops
from suiro._src.variables.variable import (
    Variable,
    VariableAggregation,
    VariableSynchronization,
    is_trainable_weight,
)
from suiro._src.variables.variable_scope import VariableScope

_OPTIONS = frozenset(
    [
        "input_shape",
        "batch_input_shape",
        "batch_size",
        "weights",
        "activity_regularizer",
        "autocast",
    ]
)
_PLAIN = (np.ndarray, float, int)


def check_keywords(owner: Any, given: Any, allowed: Any) -> None:
    """Raises TypeError for the first name in `given` that is not `allowed`."""
    for name in given:
        if name not in allowed:
            raise TypeError(f"Keyword argument not understood by {type(owner).__name__}: {name}")


def _make_variable(
    name: str | None, shape: Any, dtype: Any, initializer: Any, partitioner: Any, **options: Any
) -> Any:
    """Only `get_variable` partitions."""
    if options["use_resource"] is None:
        options["use_resource"] = True
    if isinstance(initializer, type):
        initializer = initializer()
    value = (lambda: initializer(shape, dtype=dtype)) if callable(initializer) else initializer
    with init_scope():
        return Variable(
            value, name=name, dtype=dtype.base_dtype, shape=TensorShape(shape), **options
        )


def _is_symbolic(value: Any) -> bool:
    return isinstance(value, (Tensor, Variable, SparseTensor))


def _mask_of(tensor: Any) -> Any:
    return getattr(tensor, "_keras_mask", None)


class Layer(Owner, Connections, Module):
    """Makes its variables in `build` when first called, and its nodes in `call` each time."""

    _is_graph_network = False
    _compute_output_and_mask_jointly = False

    def __init__(
        self,
        trainable: bool = True,
        name: Any = None,
        dtype: Any = None,
        dynamic: bool = False,
        **kwargs: Any,
    ) -> None:
        check_keywords(self, kwargs, _OPTIONS)
        vars(self).update(
            _trainable=trainable,
            _dynamic=dynamic,
            _dtype=as_dtype(dtype).name if dtype else None,
            _autocast=kwargs.get("autocast", False),
            _activity_regularizer=kwargs.get("activity_regularizer"),
            _initial_weights=kwargs.get("weights"),
            _input_spec=None,
            _updates=[],
            _losses=[],
            _callable_losses=[],
            _metrics=[],
            _inbound_nodes=[],
            _outbound_nodes=[],
            built=False,
            stateful=False,
            supports_masking=False,
        )
        self._init_set_name(name)
        if kwargs.get("batch_input_shape") is not None:
            self._batch_input_shape = tuple(kwargs["batch_input_shape"])
        elif kwargs.get("input_shape") is not None:
            self._batch_input_shape = (kwargs.get("batch_size"), *kwargs["input_shape"])

    built: bool
    stateful: bool
    supports_masking: bool
    _trainable: bool
    _dynamic: bool
    _autocast: bool
    _dtype: str | None
    _initial_weights: Any
    _updates: list[Any]
    _losses: list[Any]
    _callable_losses: list[Callable[[], Any]]
    _metrics: list[Any]

    def _init_set_name(self, name: Any, zero_based: bool = True) -> None:
        self._name = name or backend.unique_object_name(
            to_snake_case(type(self).__name__), zero_based=zero_based
        )

    # What subclasses override.

    @calling.default
    def build(self, input_shape: Any) -> None:
        """Makes the variables."""
        self.built = True

    def call(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        """Builds the nodes."""
        return inputs

    @calling.default
    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        """The mask of the output, given that of the input."""
        if not self.supports_masking and any(each is not None for each in nest.flatten(mask)):
            raise TypeError(f"layer '{self.name}' does not support masking, but was given {mask}")
        return mask if self.supports_masking else None

    @calling.default
    def compute_output_shape(self, input_shape: Any) -> Any:
        """The shape of the result. Unless overridden, it builds the layer and traces a call."""
        if self.dynamic:
            raise NotImplementedError(f"the dynamic layer '{self.name}' needs compute_output_shape")
        dtype = self.dtype or backend.floatx()
        inputs = shapes.map_shapes(functools.partial(basic_ops.placeholder, dtype), input_shape)
        try:
            with scopes.name_scope(self.name):
                self._maybe_build(inputs)
                options = {"training": False} if "training" in self._call_fn_args else {}
                outputs = self.call(inputs, **options)
        except TypeError as error:
            raise NotImplementedError(
                f"the output shape of layer '{self.name}' cannot be found by calling it on "
                f"{dtype}; implement compute_output_shape in {type(self).__name__}"
            ) from error
        finally:
            self._forget_calls_on(inputs)
        return nest.map_structure(lambda output: output.shape, outputs)

    def _forget_calls_on(self, inputs: Any) -> None:
        """Drops the losses and updates of a trial on placeholders that will never be fed."""
        for layer in self._with_inner_layers():
            for items in (layer._losses, layer._updates):
                dropped = set(dependent_on(inputs, items))
                items[:] = [each for each in items if each not in dropped]

    def compute_output_signature(self, input_signature: Any) -> Any:
        """The TensorSpecs of the result, for inputs with these."""
        specs = nest.flatten(input_signature)
        if not all(hasattr(spec, "shape") and hasattr(spec, "dtype") for spec in specs):
            raise TypeError(f"input_signature must hold TensorSpecs, but is {input_signature!r}")
        found = self.compute_output_shape(nest.map_structure(lambda x: x.shape, input_signature))
        dtype = self._compute_dtype or specs[0].dtype
        return shapes.map_shapes(lambda shape: TensorSpec(shape, dtype), found)

    @calling.default
    def get_config(self) -> dict[str, Any]:
        """The arguments that make an equal layer, without its weights."""
        config = {"name": self.name, "trainable": self.trainable}
        if hasattr(self, "_batch_input_shape"):
            config["batch_input_shape"] = self._batch_input_shape
        config["dtype"] = self.dtype
        if self.dynamic:
            config["dynamic"] = True
        if calling.is_default(self.get_config):
            names = calling.parameters_of(self.__init__).names  # type: ignore[misc]
            if lost := [name for name in names if name not in (*config, "dynamic")]:
                raise NotImplementedError(
                    f"{type(self).__name__} takes {', '.join(lost)} in `__init__`, so it must "
                    "override `get_config` to be saved or copied"
                )
        return config

    def _config(self, *names: str) -> dict[str, Any]:
        """The config of every layer, with these attributes."""
        return Layer.get_config(self) | {name: getattr(self, name) for name in names}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Any:
        """The inverse of `get_config`."""
        return cls(**config)

    # Settings.

    @property
    def name_scope(self) -> Any:
        """A scope named after the layer."""
        return scopes.name_scope(self.name)

    @property
    def dtype(self) -> str | None:
        """That of its variables. Unless given, it is that of the first input."""
        return self._dtype

    @property
    def _compute_dtype(self) -> str | None:
        return self._dtype

    @property
    def dynamic(self) -> bool:
        return self._dynamic

    @property
    def trainable(self) -> bool:
        return self._trainable

    @trainable.setter
    def trainable(self, value: bool) -> None:
        self._trainable = value
        for layer in self._layers:
            layer.trainable = value

    @property
    def activity_regularizer(self) -> Any:
        """The function of each output whose mean over the batch is a loss."""
        return self._activity_regularizer

    @activity_regularizer.setter
    def activity_regularizer(self, regularizer: Any) -> None:
        self._activity_regularizer = regularizer

    @property
    def input_spec(self) -> Any:
        return self._input_spec

    @input_spec.setter
    def input_spec(self, value: Any) -> None:
        for spec in nest.flatten(value):
            if not (spec is None or isinstance(spec, InputSpec)):
                raise TypeError(f"input_spec must be an instance of InputSpec, not {spec!r}")
        self._input_spec = value

    def _with_inner_layers(self) -> list[Layer]:
        inner = (each for each in self._layers if isinstance(each, Layer))
        return unique([self, *(layer for each in inner for layer in each._with_inner_layers())])

    # Weights.

    @property
    def trainable_weights(self) -> list[Any]:
        if not self.trainable:
            return []
        return self._own_weights()[0] + self._gathered("trainable_weights")

    @property
    def non_trainable_weights(self) -> list[Any]:
        trainable, rest = self._own_weights()
        if self.trainable:
            return rest + self._gathered("non_trainable_weights")
        return trainable + rest + self._gathered("weights")

    @property
    def weights(self) -> list[Any]:
        return self.trainable_weights + self.non_trainable_weights

    @property
    def variables(self) -> Any:
        return self.weights

    @property
    def trainable_variables(self) -> Any:
        return self.trainable_weights

    @property
    def non_trainable_variables(self) -> list[Any]:
        return self.non_trainable_weights

    def add_weight(
        self,
        name: str | None = None,
        shape: Any = None,
        dtype: Any = None,
        initializer: Any = None,
        regularizer: Any = None,
        trainable: bool | None = None,
        constraint: Any = None,
        partitioner: Any = None,
        use_resource: bool | None = None,
        synchronization: Any = VariableSynchronization.AUTO,
        aggregation: Any = VariableAggregation.NONE,
        **kwargs: Any,
    ) -> Any:
        """Makes a variable that the layer owns."""
        check_keywords(self, kwargs, ("getter", "collections", "experimental_autocast"))
        dtype = as_dtype(dtype or self.dtype or backend.floatx())
        self._dtype = self._dtype or dtype.base_dtype.name
        trainable = is_trainable_weight(trainable, synchronization)
        if initializer is None:
            if not (dtype.is_floating or dtype.is_integer or dtype.is_bool):
                raise ValueError(f"the {dtype.name} '{name}' of '{self.name}' needs an initializer")
            initializer = "glorot_uniform" if dtype.is_floating else "zeros"
        regularizer = regularizers.get(regularizer)
        variable = kwargs.get("getter", _make_variable)(
            name=name,
            shape=() if shape is None else shape,
            dtype=dtype,
            initializer=initializers.get(initializer),
            constraint=constraints.get(constraint),
            trainable=trainable,
            partitioner=partitioner,
            use_resource=use_resource,
            collections=kwargs.get("collections"),
            synchronization=synchronization,
            aggregation=aggregation,
        )
        if name:
            self._weights_by_name[name] = variable
        if regularizer is not None:
            self._handle_weight_regularization(variable.name.split(":")[0], variable, regularizer)
        for part in parts_of(variable):
            self._own(part, trainable)
        return variable

    def add_variable(self, *args: Any, **kwargs: Any) -> Any:
        """Another name for `add_weight`."""
        return self.add_weight(*args, **kwargs)

    def get_weights(self) -> list[Any]:
        """The values of `weights` in Keras's session."""
        return backend.batch_get_value(self.weights)

    def set_weights(self, weights: Any) -> None:
        """Sets all of `weights`, or none."""
        variables = self.weights
        if len(variables) != len(weights):
            raise ValueError(
                f"set_weights was given {len(weights)} arrays, but layer '{self.name}' was "
                f"expecting {len(variables)} weights"
            )
        for variable, value in zip(variables, weights):
            if not variable.shape.is_compatible_with(np.shape(value)):
                raise ValueError(
                    f"the shape {variable.shape} of '{variable.name}' is not compatible with the "
                    f"provided weight shape {np.shape(value)}"
                )
        backend.batch_set_value(list(zip(variables, weights)))

    def count_params(self) -> int:
        """The number of elements in all of the weights."""
        if not self.built:
            raise ValueError(
                f"layer '{self.name}' isn't built, so it has no weights to count; call it, or its "
                "build(batch_input_shape)"
            )
        return sum(weight.shape.num_elements() for weight in self.weights)

    def _known_size(self, input_shape: Any, axis: int) -> int:
        """The size of an axis that a variable's shape depends on."""
        shape = TensorShape(input_shape)
        size = shape[axis].value
        if size is None:
            raise ValueError(
                f"layer '{self.name}' must know the size of axis {axis} to make its variables, "
                f"but its input has shape {shape}; give the size with set_shape or reshape"
            )
        return size

    # Losses, updates and metrics.

    @property
    def losses(self) -> list[Any]:
        """Its own and its inner layers'. The penalties of weights are built anew."""
        made = (loss for function in self._callable_losses if (loss := function()) is not None)
        return [*self._losses, *made, *self._gathered("losses")]

    @property
    def updates(self) -> list[Any]:
        if not (self.trainable or self.stateful):
            return []
        return self._updates + self._gathered("updates")

    @property
    def metrics(self) -> list[Any]:
        return self._metrics + self._gathered("metrics")

    def add_loss(self, losses: Any, inputs: Any = None) -> None:
        """Adds tensors, or functions that give them. With `inputs`, they belong to that call."""

        def tagged(loss: Any) -> Any:
            loss = loss() if callable(loss) else loss
            if loss is not None:
                if not _is_symbolic(loss):
                    loss = convert_to_tensor(loss, backend.floatx())
                loss._unconditional_loss = inputs is None
            return loss

        for loss in nest.flatten(losses):
            if callable(loss):
                self._callable_losses.append(functools.partial(tagged, loss))
            elif loss is not None:
                self._add_loss_tensor(tagged(loss))

    def _add_loss_tensor(self, loss: Any) -> None:
        self._losses.append(loss)

    def add_update(self, updates: Any, inputs: Any = None) -> None:
        """Adds ops, or functions that give them, to be run in each step of training."""
        call = calling.current
        used = call.inputs if call.layer else [node.input_tensors for node in self._inbound_nodes]
        for update in updates if isinstance(updates, list) else [updates]:
            update = update() if callable(update) else update
            if isinstance(update, tuple):
                update = state_ops.assign(*update)
            if not isinstance(update, Operation):
                update = update.op if hasattr(update, "op") else convert_to_tensor(update)
            update._unconditional_update = not dependent_on(used, [update])
            self._updates.append(update)

    def add_metric(self, value: Any, aggregation: Any = None, name: str | None = None) -> None:
        """Reports the mean of a tensor, or the result of calling a Metric, during training."""
        if aggregation not in (None, "mean"):
            raise ValueError(f"add_metric supports only aggregation='mean', not {aggregation!r}")
        metric = getattr(value, "_metric_obj", None)
        if metric is None and name is None:
            raise ValueError("Please provide a name for your metric: add_metric(x, 'mean', name)")
        if not _is_symbolic(value):
            raise ValueError(f"add_metric takes a tensor, not {value!r}")
        self._add_metric_tensor(value, aggregation, name if metric is None else metric.name)

    def _add_metric_tensor(self, value: Any, aggregation: Any, name: Any) -> None:
        from suiro._src.keras.metrics import Mean  # A Metric is a Layer.

        known = [metric for metric in self._metrics if metric.name == name]
        if len(known) > 1:
            raise ValueError(f"layer '{self.name}' has {len(known)} metrics called '{name}'")
        if aggregation is not None:
            metric = known[0] if known else Mean(name=name)
            metric(value)
        elif not known and (metric := getattr(value, "_metric_obj", None)) is None:
            raise ValueError(
                f"the metric '{name}' is not the result of a Metric, so it cannot be reset after "
                "an epoch; give add_metric aggregation='mean'"
            )
        if not known:
            self._metrics.append(metric)

    def get_losses_for(self, inputs: Any) -> list[Any]:
        """The losses of the calls on `inputs`; for None, those that belong to no call."""
        return _chosen(self.losses, "_unconditional_loss", inputs)

    def get_updates_for(self, inputs: Any) -> list[Any]:
        """The updates of the calls on `inputs`; for None, those that belong to no call."""
        return _chosen(self.updates, "_unconditional_update", inputs)

    def _handle_weight_regularization(self, name: str, variable: Any, regularizer: Any) -> None:
        def penalty(part: Any) -> Any:
            with scopes.name_scope(f"{name}/Regularizer"):
                return regularizer(part)

        for part in parts_of(variable):
            self.add_loss(functools.partial(penalty, part))

    def _handle_activity_regularization(self, inputs: Any, outputs: Any) -> None:
        if self._activity_regularizer:
            with scopes.name_scope("ActivityRegularizer"):
                for output in nest.flatten(outputs):
                    loss = convert_to_tensor(self._activity_regularizer(output))
                    self.add_loss(
                        loss / cast_ops.cast(array_ops.shape(output)[0], loss.dtype), inputs=inputs
                    )

    # Calling.

    @property
    def _call_fn_args(self) -> list[str]:
        return calling.parameters_of(self.call).names

    def _expects(self, argument: str) -> bool:
        parameters = calling.parameters_of(self.call)
        return argument in parameters.names or parameters.takes_any_keyword

    @property
    def _expects_training_arg(self) -> bool:
        return self._expects("training")

    def _name_scope(self) -> str:
        return self.name

    def apply(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        """Another way to call the layer."""
        return self(inputs, *args, **kwargs)

    def __call__(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        if "_inbound_nodes" not in vars(self):
            raise AttributeError(f"{type(self).__name__}.__init__ must call super().__init__()")
        leaves = nest.flatten(inputs)
        is_symbolic = all(map(_is_symbolic, leaves))
        if any(isinstance(leaf, _PLAIN) for leaf in leaves):
            leaves = [convert_to_tensor(x) if isinstance(x, _PLAIN) else x for x in leaves]
            inputs = nest.pack_sequence_as(inputs, leaves)
        if "training" in kwargs and not self._expects_training_arg:
            training, given = kwargs.pop("training"), dict(zip(self._call_fn_args[1:], args))
            given |= kwargs
        else:
            given = dict(zip(self._call_fn_args[1:], args)) | kwargs
            training = given["training"] if "training" in given else self._inherit_training(kwargs)
        mask = given["mask"] if "mask" in given else self._inherit_mask(inputs, leaves, kwargs)
        call = calling.current
        if is_symbolic and call.layer is None:
            _connect_ops(leaves)
        outer = call.layer, call.inputs, call.training
        call.layer, call.inputs, call.training = self, inputs, training
        try:
            assert_input_compatibility(self.input_spec, inputs, self.name)
            with scopes.name_scope(self._name_scope()):
                self._maybe_build(inputs)
                outputs = self._outputs_for(inputs, args, kwargs)
                if is_symbolic and leaves and all(map(is_keras_tensor, leaves)):
                    outputs = self._connect(inputs, outputs, given)
                self._handle_activity_regularization(inputs, outputs)
                self._set_mask_metadata(inputs, outputs, mask)
                if is_symbolic:
                    self._after_call(inputs, outputs)
        finally:
            call.layer, call.inputs, call.training = outer
        return outputs

    def _after_call(self, inputs: Any, outputs: Any) -> None:
        """A model takes its inputs and outputs from its first call."""

    def _inherit_training(self, kwargs: dict[str, Any]) -> Any:
        training = calling.current.training
        if training is not None and self._expects_training_arg:
            training = (
                cast_ops.cast(training, dtypes.bool) if _is_symbolic(training) else bool(training)
            )
            kwargs["training"] = training
        return training

    def _inherit_mask(self, inputs: Any, leaves: list[Any], kwargs: dict[str, Any]) -> Any:
        if all(_mask_of(leaf) is None for leaf in leaves):
            return None
        mask = nest.map_structure(_mask_of, inputs)
        if self._expects("mask"):
            kwargs["mask"] = mask
        return mask

    def _maybe_build(self, inputs: Any) -> None:
        if not self.built:
            leaves = nest.flatten(inputs)
            if self._dtype is None and leaves and hasattr(leaves[0], "dtype"):
                self._dtype = leaves[0].dtype.base_dtype.name
            if not calling.is_default(self.build):
                shaped = all(hasattr(leaf, "shape") for leaf in leaves)
                self.build(nest.map_structure(lambda x: x.shape, inputs) if shaped else None)
            self.built = True
            self._own_variables_in(self._parts.values())
        if self._initial_weights is not None:
            self.set_weights(self._initial_weights)
            self._initial_weights = None

    def _outputs_for(self, inputs: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        if self._dynamic:
            found = self.compute_output_shape(nest.map_structure(lambda x: x.shape, inputs))
            return shapes.map_shapes(functools.partial(basic_ops.placeholder, self.dtype), found)
        if self._autocast and self._dtype and as_dtype(self._dtype).is_floating:
            inputs = nest.map_structure(
                lambda x: (
                    cast_ops.cast(x, self._dtype) if _is_symbolic(x) and x.dtype.is_floating else x
                ),
                inputs,
            )
        outputs = calling.converted(self.call)(inputs, *args, **kwargs)
        if outputs is None:
            raise ValueError(f"{type(self).__name__}.call returned None, not tensors")
        return outputs

    def _connect(self, inputs: Any, outputs: Any, arguments: dict[str, Any]) -> Any:
        """Records the call. An input that is given back is copied, to have its own history."""
        taken, copies = set(map(id, nest.flatten(inputs))), []
        for output in nest.flatten(outputs):
            if id(output) in taken:
                with scopes.name_scope(self.name):
                    output = basic_ops.identity(output)
            copies.append(output)
        outputs = nest.pack_sequence_as(outputs, copies)
        _connect_ops([each for each in nest.flatten(arguments) if isinstance(each, Tensor)])
        record_call(self, inputs, outputs, arguments)
        return outputs

    def _set_mask_metadata(self, inputs: Any, outputs: Any, previous_mask: Any) -> None:
        leaves = nest.flatten(outputs)
        masks = list(map(_mask_of, leaves))
        if not self._compute_output_and_mask_jointly and any(mask is None for mask in masks):
            computes = self.supports_masking or not calling.is_default(self.compute_mask)
            computed = self.compute_mask(inputs, previous_mask) if computes else None
            masks = [None] * len(leaves) if computed is None else nest.flatten(computed)
        for output, mask in zip(leaves, masks):
            if hasattr(output, "__dict__"):
                output._keras_mask = mask
            if hasattr(mask, "__dict__"):
                # A mask that is handed to a layer is no reason to make layers of its ops.
                mask._keras_history_checked = True

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        """The copy shares whatever belongs to the graph."""
        result = memo[id(self)] = object.__new__(type(self))
        shared = (Tensor, Operation, Variable, VariableScope, Graph, Node)
        for leaf in nest.flatten(list(vars(self).values())):
            if isinstance(leaf, (*shared, functools.partial)):
                memo[id(leaf)] = leaf
        vars(result).update(copy.deepcopy(vars(self), memo))
        return result


def _chosen(items: list[Any], tag: str, inputs: Any) -> list[Any]:
    if inputs is None:
        return [each for each in items if getattr(each, tag, True)]
    return dependent_on(inputs, [each for each in items if not getattr(each, tag, True)])


def _connect_ops(tensors: list[Any]) -> None:
    """Makes layers of any plain ops between Keras tensors and these."""
    plain = [each for each in tensors if not is_keras_tensor(each)]
    if any(hasattr(each.graph, "_has_keras_inputs") for each in plain):
        from suiro._src.keras.engine import op_layers  # They are Layers.

        op_layers.connect(plain)


def parts_of(variable: Any) -> list[Any]:
    """The parts of a partitioned variable, or else the variable alone."""
    return list(variable) if hasattr(variable, "_get_variable_list") else [variable]
