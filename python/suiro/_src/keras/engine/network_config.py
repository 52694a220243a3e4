"""A functional model as plain data, in which a tensor is [layer name, call, output]."""

from __future__ import annotations

import copy
import json
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from suiro._src.framework import Tensor
from suiro._src.keras import backend
from suiro._src.keras.engine.node import Node, is_keras_tensor, node_of
from suiro._src.util import nest, tf_logging
from suiro._src.variables.variable import Variable

# Stands, in TensorFlow 2's files, for an input that is no tensor.
_CONSTANT = "_CONSTANT_VALUE"


def _is_reference(value: Any) -> bool:
    is_list = isinstance(value, list) and len(value) in (3, 4)
    return is_list and isinstance(value[0], str) and isinstance(value[1], int)


def _map_references(function: Callable[[Any], Any], value: Any) -> Any:
    if _is_reference(value):
        return function(value)
    if isinstance(value, dict):
        return {key: _map_references(function, each) for key, each in value.items()}
    if isinstance(value, (list, tuple)):
        return type(value)(_map_references(function, each) for each in value)
    return value


def _references(value: Any) -> Iterator[list[Any]]:
    """Those in a nest, and in their keyword arguments."""
    found: list[list[Any]] = []
    _map_references(found.append, value)
    for reference in found:
        if reference[0] != _CONSTANT:
            yield reference
        yield from _references(reference[3:])


def _as_list(value: Any) -> Any:
    return [value] if _is_reference(value) else value


def describe(network: Any) -> dict[str, Any]:
    """What `get_config` gives."""
    used = set(network._topology.nodes)
    calls = {
        layer: [node for node in layer._inbound_nodes if node in used] for layer in network.layers
    }
    # The number of an inner model's calls leaves room for the node that it has of its own.
    numbers = {
        node: number
        for layer, nodes in calls.items()
        for number, node in enumerate(nodes, int(layer._is_graph_network))
    }

    def reference(tensor: Any) -> list[Any]:
        layer, _, index = tensor._keras_history
        return [layer.name, numbers[node_of(tensor)], index]

    def argument(value: Any) -> Any:
        if is_keras_tensor(value):
            return reference(value)
        if isinstance(value, (Tensor, Variable)):
            value = backend.get_value(value)
        return value.tolist() if isinstance(value, (np.ndarray, np.generic)) else value

    def inputs_of(node: Node) -> Any:
        arguments = nest.map_structure(argument, node.arguments or {})
        given = (node.arguments or {}).get("training")
        if isinstance(given, Tensor) and given.op.name == "keras_learning_phase":
            del arguments["training"]
        try:
            json.dumps(arguments)
        except TypeError:
            name = node.outbound_layer.name
            tf_logging.warning("The call arguments %s of '%s' cannot be saved.", arguments, name)
            arguments = {}
        references = [
            [layer.name, numbers[layer._inbound_nodes[call]], index, arguments]
            for layer, call, index in node.sources
        ]
        return _as_list(nest.pack_sequence_as(node.input_tensors, references))

    layers = [
        {
            "name": layer.name,
            "class_name": type(layer).__name__,
            "config": layer.get_config(),
            "inbound_nodes": [inputs_of(node) for node in nodes if node.sources],
        }
        for layer, nodes in calls.items()
    ]
    return copy.deepcopy(
        {
            "name": network.name,
            "layers": layers,
            "input_layers": _as_list(nest.map_structure(reference, network._nested_inputs)),
            "output_layers": _as_list(nest.map_structure(reference, network._nested_outputs)),
        }
    )


def layer_from(entry: Any, custom_objects: Any) -> Any:
    """The layer or model that is described. An error names it."""
    # These know models, and so this module.
    from suiro._src.keras.layers.serialization import deserialize
    from suiro._src.keras.saving import op_lambdas

    kind, config = entry["class_name"], entry["config"]
    with _naming(config.get("name") if isinstance(config, dict) else None, kind):
        if kind in ("TFOpLambda", "SlicingOpLambda"):
            return getattr(op_lambdas, kind).from_config(config)
        return deserialize(entry, custom_objects=custom_objects)


@contextmanager
def _naming(name: str | None, kind: str) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError, NotImplementedError) as error:
        is_model = kind in ("Model", "Functional", "Sequential")
        if name and not is_model and len(error.args) == 1 and f"'{name}'" not in str(error):
            error.args = (f"{error} (in the {kind} layer '{name}')",)
        raise


def rebuild(kind: Any, config: dict[str, Any], custom_objects: Any) -> Any:
    """A model of this class, with new layers."""
    entries = config["layers"]
    layers = {each["name"]: layer_from(each, custom_objects) for each in entries}
    waiting = {each["name"]: list(each["inbound_nodes"]) for each in entries}
    # Versions of Keras differ in whether they number an inner model's calls from 0 or from 1.
    first: dict[str, int] = {}
    for name, call, *_ in _references([waiting, config["input_layers"], config["output_layers"]]):
        if name in layers:
            first[name] = min(first.get(name, 1), call) if hasattr(layers[name], "inputs") else 0
    results = {
        name: [layer.output] if hasattr(layer, "is_placeholder") else []
        for name, layer in layers.items()
    }

    def exists(reference: list[Any]) -> bool:
        name, call = reference[:2]
        return name not in layers or call - first[name] < len(results[name])

    def tensor_at(reference: list[Any]) -> Any:
        name, call, index = reference[:3]
        if name == _CONSTANT:
            return index
        if name not in layers:
            return reference
        return nest.flatten(results[name][call - first[name]])[index]

    counts = Counter({layer: len(layer._inbound_nodes) for layer in layers.values()})
    nodes = []
    while any(waiting.values()):
        before = sum(map(len, waiting.values()))
        for name, calls in waiting.items():
            while calls and all(map(exists, _references(calls[0]))):
                given: list[list[Any]] = []
                call = calls.pop(0)
                _map_references(given.append, call)
                arguments = _map_references(tensor_at, given[-1][3] if given[-1][3:] else {})
                inputs = _map_references(tensor_at, call)
                if isinstance(inputs, list) and len(inputs) == 1:
                    (inputs,) = inputs
                layer = layers[name]
                with _naming(name, type(layer).__name__):
                    results[name].append(layer(inputs, **arguments))
                nodes += layer._inbound_nodes[counts[layer] :]
                counts[layer] = len(layer._inbound_nodes)
        if sum(map(len, waiting.values())) == before:
            stuck = [name for name, calls in waiting.items() if calls]
            raise ValueError(f"in the model's config, nothing gives the inputs of {stuck}")
    inputs, outputs = (_map_references(tensor_at, config[f"{s}put_layers"]) for s in ("in", "out"))
    model = kind(inputs=inputs, outputs=outputs, name=config.get("name"))
    if model._is_graph_network:
        model._topology.extend(nodes, list(layers.values()))
    return model
