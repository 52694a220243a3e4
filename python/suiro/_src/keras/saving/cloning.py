"""Copies of a model, with new weights, in this graph or another."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from suiro._src.framework import GraphKeys, Tensor
from suiro._src.framework.graph import get_collection_ref
from suiro._src.keras import backend, metrics, optimizers
from suiro._src.keras.engine.base_layer import Layer
from suiro._src.keras.engine.input_layer import Input, InputLayer
from suiro._src.keras.engine.network import Network
from suiro._src.keras.engine.node import Node, is_keras_tensor, node_of
from suiro._src.keras.engine.op_layers import AddMetric
from suiro._src.keras.engine.sequential import Sequential
from suiro._src.keras.engine.training import Model
from suiro._src.keras.saving import newer_activations
from suiro._src.keras.serialization import CustomObjectScope, get_custom_objects
from suiro._src.util import nest


def _copied(layer: Any) -> Any:
    if isinstance(layer, Network) and (layer._is_graph_network or isinstance(layer, Sequential)):
        return clone_model(layer)
    try:
        return type(layer).from_config(layer.get_config())
    except NotImplementedError:
        if not isinstance(layer, Model):
            raise
    return _with_copied_attributes(layer)


def _with_copied_attributes(model: Any) -> Any:
    """For a subclass with no config: the same settings, with copies of its layers."""
    clone = Model.__new__(type(model))
    copies: dict[Any, Any] = {}
    Model.__init__(clone, name=model.name, trainable=model.trainable, dtype=model.dtype)
    if own := [weight.name for some in model._own_weights() for weight in some]:
        raise ValueError(f"{type(model).__name__} owns {own}, so it needs get_config to be copied")

    def copied(value: Any) -> Any:
        if isinstance(value, Layer):
            return copies.get(value) or copies.setdefault(value, _copied(value))
        if isinstance(value, dict) and any(isinstance(x, Layer) for x in value.values()):
            return {key: copied(each) for key, each in value.items()}
        return type(value)(map(copied, value)) if type(value) in (list, tuple) else value

    made_later = {"history", "loss_functions", "predict_function", "_is_compiled"}
    for name in [*model._parts, *vars(model)]:
        if name not in vars(clone) and name not in model._untracked | made_later:
            setattr(clone, name, copied(vars(model)[name]))
    return clone


def _input_for(layer: Any, tensor: Any) -> Any:
    if tensor is None:
        return InputLayer.from_config(layer.get_config()).output
    if not is_keras_tensor(tensor):
        return Input(tensor=tensor, name=f"input_wrapper_for_{layer.name}")
    if not isinstance(tensor._keras_history.layer, InputLayer):
        raise ValueError(f"Cannot clone a model on top of {tensor}, which a layer made")
    return tensor


def _clone_graph(model: Any, tensors: list[Any], copy: Callable[[Any], Any]) -> Any:
    inputs = list(map(_input_for, model._input_layers, tensors))
    copies: dict[Any, Any] = {}
    nodes = []

    def call(node: Node, values: Any, arguments: dict[str, Any]) -> Any:
        layer = node.outbound_layer
        copies[layer] = copies[layer] if layer in copies else copy(layer)
        given = arguments.get("training")
        if isinstance(given, Tensor) and given.op.name == "keras_learning_phase":
            del arguments["training"]
        results = copies[layer](values, **arguments)
        nodes.append(node_of(nest.flatten(results)[0]))
        return results

    replaced = model._topology.replay(model.inputs, inputs, call)
    if isinstance(model, Sequential):
        clone: Any = Sequential(name=model.name)
        clone._stack = [copies.get(each) or inputs[0]._keras_history.layer for each in model._stack]
        clone._init_graph_network(inputs, replaced(model.outputs))
    else:
        ends = replaced(model._nested_inputs), replaced(model._nested_outputs)
        clone = Model(*ends, name=model.name)
    # The metrics come last, in the order in which they are reported.
    added = [copies[each] for each in model._layers if isinstance(each, AddMetric)]
    clone._topology.extend(nodes, [each for each in copies.values() if each not in added] + added)
    return clone


def clone_model(model: Any, input_tensors: Any = None, clone_function: Any = None) -> Any:
    """A model like it, in which each layer is what `clone_function` makes of it, or else new."""
    copy = _copied if clone_function is None else clone_function
    if not callable(copy):
        raise ValueError(f"Expected `clone_function` to be a callable, not {clone_function!r}")
    tensors = None if input_tensors is None else nest.flatten(input_tensors)
    if getattr(model, "_is_graph_network", False):
        if tensors is not None and len(tensors) != len(model.inputs):
            raise ValueError(f"'{model.name}' has {len(model.inputs)} inputs, not {len(tensors)}")
        with CustomObjectScope(newer_activations.BY_NAME | get_custom_objects()):
            return _clone_graph(model, tensors or [None] * len(model.inputs), copy)
    if not isinstance(model, Sequential):
        raise ValueError(f"Expected a functional or Sequential `Model` instance, not {model!r}")
    if tensors is not None and len(tensors) != 1:
        raise ValueError(f"a Sequential model is cloned on at most one tensor, not {len(tensors)}")
    start = [_input_for(model, tensor) for tensor in tensors or ()]
    return Sequential([*start, *map(copy, model.layers)], model.name)


def reported_metrics(model: Any) -> dict[str, tuple[Any, Any]]:
    """Each metric's value and update, by name. Their variables become local variables."""
    local = get_collection_ref(GraphKeys.LOCAL_VARIABLES)
    local += [each for metric in model.metrics for each in metric.weights if each not in local]
    updates = {each: each._call_result for each in model.metrics if hasattr(each, "_call_result")}
    return {metric.name: (metric.result(), update) for metric, update in updates.items()}


class Recipe:
    """Makes a model again in other graphs, for Estimators and SavedModels."""

    def __init__(self, model: Any, custom_objects: Any = None) -> None:
        self._model, self._custom_objects = model, custom_objects or {}
        optimizer = model.optimizer
        # The settings are variables, which can be read only while their graph's session is open.
        is_own = optimizer and not isinstance(optimizer, optimizers.TFOptimizer)
        self._settings = optimizer.get_config() if is_own else None

    def _optimizer(self, iterations: Any) -> Any:
        original = self._model.optimizer
        if self._settings is None:
            made = optimizers.TFOptimizer(original.optimizer, iterations)
            backend.track_tf_optimizer(made)
            return made
        made = type(original).from_config(dict(self._settings))
        if iterations is not None:
            made.iterations = iterations
        return made

    def _uncompiled(self, inputs: Any) -> Any:
        model = self._model
        if model._is_graph_network:
            return clone_model(model, inputs)
        clone = _copied(model)
        if inputs is None:
            dtype = model.inputs[0].dtype if model.inputs else None
            inputs = backend.placeholder(model._build_input_shape, dtype=dtype, name="input_1")
        clone._set_inputs(inputs[0] if isinstance(inputs, list) and len(inputs) == 1 else inputs)
        return clone

    def build(
        self,
        mode: str,
        inputs: Any = None,
        targets: Callable[[Any], Any] | None = None,
        sample_weights: Any = None,
        iterations: Any = None,
    ) -> Any:
        """A copy in the default graph, to train, eval or predict. `targets` is given the copy."""
        model = self._model
        backend.set_learning_phase(int(mode == "train"))
        with CustomObjectScope(self._custom_objects):
            clone = self._uncompiled(inputs)
            if mode == "predict":
                return clone
            clone.compile(
                self._optimizer(iterations),
                model.loss,
                metrics.clone_metrics(model._compile_metrics),
                model.loss_weights,
                model.sample_weight_mode,
                metrics.clone_metrics(model._compile_weighted_metrics),
                targets and targets(clone),
            )
        if sample_weights is not None:
            clone._objective = clone._objective_for(sample_weights(clone))
        if mode == "train":
            clone._make_train_function()
        return clone
