"""A layer that is made of layers: connected as a graph, or called by a subclass's `call`."""

from __future__ import annotations

import functools
from collections import Counter
from typing import Any

from suiro._src.framework import Tensor, TensorShape, errors
from suiro._src.keras import backend, metrics
from suiro._src.keras.engine import calling, network_config, op_layers, shapes, summary
from suiro._src.keras.engine.base_layer import Layer, check_keywords
from suiro._src.keras.engine.node import Node, is_keras_tensor
from suiro._src.keras.engine.parts import has_weights
from suiro._src.keras.engine.topology import Topology
from suiro._src.ops import basic_ops
from suiro._src.util import nest


def refuse_legacy_layers(layers: list[Any]) -> None:
    """Those of tf.layers make their variables by scopes, which a model cannot copy or save."""
    if legacy := [each.name for each in layers if getattr(each, "_is_legacy_layer", False)]:
        raise TypeError(
            f"{legacy} are legacy tf.layers.Layers, which a Keras model cannot hold; use those of "
            "tf.keras.layers"
        )


def first_layer(layer: Any) -> Any:
    """The layer itself or, for a model, the innermost that takes its input."""
    while getattr(layer, "_is_graph_network", False) or hasattr(layer, "_build_input_shape"):
        if not layer._layers:
            raise ValueError(f"the empty model '{layer.name}' cannot be used as a layer")
        layer = layer._layers[0]
    return layer


def _single(tensors: Any) -> Any:
    is_single = isinstance(tensors, list) and len(nest.flatten(tensors)) == 1
    return tensors[0] if is_single else tensors


class Network(Layer):
    """`Network(inputs, outputs)` holds the layers between them. A subclass may define `call`."""

    _untracked = Layer._untracked | {
        *("inputs", "outputs", "input_names", "output_names", "_input_layers", "_output_layers"),
        *("_feed_inputs", "_feed_input_names", "_feed_input_shapes"),
    }
    inputs: Any
    outputs: Any
    _topology: Topology

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs |= zip(
            ("inputs", "outputs", "name"), args if args[1:] or "outputs" in kwargs else ()
        )
        is_graph = "inputs" in kwargs and "outputs" in kwargs
        allowed = ("inputs", "outputs") if is_graph else ("dtype", "dynamic", "autocast")
        check_keywords(self, kwargs, (*allowed, "name", "trainable"))
        inputs, outputs = kwargs.pop("inputs", None), kwargs.pop("outputs", None)
        if is_graph:
            op_layers.connect(nest.flatten(outputs))
        super().__init__(**kwargs)
        del self.__dict__["stateful"]
        self.inputs, self.outputs = [], []
        if is_graph:
            self._init_graph_network(inputs, outputs)

    def _init_graph_network(self, inputs: Any, outputs: Any) -> None:
        inputs, outputs = _single(inputs), _single(outputs)
        flat_inputs, flat_outputs = nest.flatten(inputs), nest.flatten(outputs)
        self._check_ends(flat_inputs, flat_outputs)
        self._topology = Topology(flat_inputs, flat_outputs)
        refuse_legacy_layers(self._topology.layers)
        self._tracks_attributes, self.inputs, self.outputs = False, flat_inputs, flat_outputs
        self._nested_inputs, self._nested_outputs = inputs, outputs
        self.built = self._is_graph_network = self._compute_output_and_mask_jointly = True
        self._input_layers = [each._keras_history.layer for each in flat_inputs]
        self._output_layers = [each._keras_history.layer for each in flat_outputs]
        later, self._inbound_nodes = self._inbound_nodes[1:], []
        Node(self, inputs, outputs, is_source=True)
        self._inbound_nodes += later
        self.input_names = [layer.name for layer in self._input_layers]
        self.output_names: list[str] = []
        counts: Counter[str] = Counter()
        for layer in self._output_layers:
            name = layer.name
            while name in self.output_names:
                counts[layer.name] += 1
                name = f"{layer.name}_{counts[layer.name]}"
            self.output_names.append(name)
        fed = [layer for layer in self._input_layers if layer.is_placeholder]
        self._feed_input_names = [layer.name for layer in fed]
        self._feed_input_shapes = [layer._batch_input_shape for layer in fed]
        self._feed_inputs = [layer.input for layer in fed]

    def _check_ends(self, inputs: list[Any], outputs: list[Any]) -> None:
        if len(set(map(id, inputs))) != len(inputs):
            raise ValueError(f"the inputs of '{self.name}' are redundant; give each once: {inputs}")
        for each in inputs:
            if not (is_keras_tensor(each) and hasattr(each._keras_history.layer, "is_placeholder")):
                raise ValueError(
                    f"Graph disconnected: the inputs of a model must come from `tf.keras.Input`, "
                    f"but '{self.name}' was given {each!r}"
                )
        sizes = {each._keras_history.layer.batch_size for each in inputs} - {None}
        if len(sizes) > 1:
            raise ValueError(f"the specified batch sizes of the inputs are incompatible: {sizes}")
        for each in outputs:
            if not is_keras_tensor(each):
                raise ValueError(
                    f"the output {each!r} of '{self.name}' must be computed from its inputs by "
                    "layers or plain ops; put a tf.while_loop, tf.map_fn or tf.scan in a Lambda"
                )

    def __setattr__(self, name: str, value: Any) -> None:
        if has_weights(value) and "_inbound_nodes" not in vars(self):
            raise RuntimeError(
                f"It looks like you are subclassing `Model` and {type(self).__name__} forgot to "
                f"call `super().__init__()` before it set '{name}'"
            )
        super().__setattr__(name, value)
        if isinstance(value, metrics.Metric) and value not in self._metrics:
            self._metrics.append(value)

    # Its layers.

    @property
    def _layers(self) -> list[Any]:
        return self._topology.layers if self._is_graph_network else self._attribute_layers()

    @_layers.setter
    def _layers(self, layers: list[Any]) -> None:
        if self._is_graph_network:  # Programs trim it before they draw or save a model.
            self._topology.layers = layers

    @property
    def layers(self) -> list[Any]:
        return list(self._layers)

    @property
    def _nodes_by_depth(self) -> dict[int, list[Node]]:
        return self._topology.nodes_by_depth

    @property
    def _network_nodes(self) -> set[str]:
        return {f"{node.outbound_layer.name}_ib-{node.index}" for node in self._topology.nodes}

    def get_layer(self, name: str | None = None, index: int | None = None) -> Any:
        """One of `layers`."""
        layers = self.layers
        if index is not None:
            if index >= len(layers):
                raise ValueError(f"'{self.name}' only has {len(layers)} layers, and no {index}")
            return layers[index]
        if not name:
            raise ValueError("Provide either a layer name or layer index.")
        for layer in layers:
            if layer.name == name:
                return layer
        raise ValueError(f"No such layer: {name}; there are {[each.name for each in layers]}")

    @property
    def dynamic(self) -> bool:
        return self._dynamic or any(getattr(layer, "dynamic", False) for layer in self._layers)

    @property
    def stateful(self) -> bool:  # type: ignore[override]
        return any(getattr(layer, "stateful", False) for layer in self._layers)

    @property
    def state_updates(self) -> list[Any]:
        """The updates that also run when it tests and predicts."""
        stateful = (layer for layer in self._layers if getattr(layer, "stateful", False))
        return [update for layer in stateful for update in layer.updates]

    def reset_states(self) -> None:
        """Clears the states of its stateful layers."""
        for layer in self._layers:
            if getattr(layer, "stateful", False) and hasattr(layer, "reset_states"):
                layer.reset_states()

    # Its weights, which come after its layers'.

    def _assert_weights_created(self) -> None:
        if not self.built and "build" in vars(type(self)) and not self.dynamic:
            raise ValueError(
                f"Weights for model {self.name} have not yet been created; call it on inputs, or "
                "call its build(input_shape)"
            )

    @property
    def weights(self) -> list[Any]:
        self._assert_weights_created()
        trainable, rest = self._own_weights()
        return self._gathered("weights") + trainable + rest

    @property
    def trainable_weights(self) -> list[Any]:
        self._assert_weights_created()
        if not self.trainable:
            return []
        return self._gathered("trainable_weights") + self._own_weights()[0]

    @property
    def non_trainable_weights(self) -> list[Any]:
        self._assert_weights_created()
        trainable, rest = self._own_weights()
        frozen = [] if self.trainable else self._gathered("trainable_weights") + trainable
        return frozen + self._gathered("non_trainable_weights") + rest

    def _numbered_layers(self) -> dict[str, Any]:
        named, count = {}, 0
        for index, layer in enumerate(self._layers):
            if (layer.built or not isinstance(layer, Network)) and layer.weights:
                named[f"layer_with_weights-{count}"] = layer
                count += 1
            named[f"layer-{index}"] = layer
        return named

    def _tracked(self) -> dict[str, Any]:
        return (self._numbered_layers() if self._is_graph_network else {}) | super()._tracked()

    # Calling.

    @calling.default
    def build(self, input_shape: Any) -> None:
        """Makes the weights of a subclass by calling it on placeholders of `floatx`."""
        if not self._is_graph_network:
            if not isinstance(input_shape, (tuple, list, dict, TensorShape)):
                raise ValueError(
                    f"the input shape is not one of the valid types: build takes a batch's shape, "
                    f"or a list of such, not {input_shape!r}"
                )
            if input_shape and not self.inputs:
                self._try_on(input_shape)
        self.built = True

    def _try_on(self, input_shape: Any) -> None:
        names, required, _ = calling.parameters_of(self.call)
        if not names or set(required[1:]) - {"training"}:
            raise ValueError(
                f"you cannot build your model '{self.name}' from a shape, since its `call` needs "
                f"the arguments {required}; call it on tensors"
            )
        inputs = shapes.map_shapes(
            functools.partial(basic_ops.placeholder, backend.floatx()), input_shape
        )
        options = {"training": False} if "training" in required else {}
        try:
            self.call(inputs, **options)
        except (errors.InvalidArgumentError, TypeError) as error:
            raise ValueError(
                f"you cannot build '{self.name}' from a shape if your layers do not support float "
                f"type inputs; call it on tensors. It raised: {error}"
            ) from error
        self._forget_calls_on(inputs)

    def call(self, inputs: Any, training: Any = None, mask: Any = None) -> Any:
        if not self._is_graph_network:
            raise NotImplementedError(f"{type(self).__name__} should implement a `call` method")
        values = self._flat_inputs(inputs)
        for value, each in zip(values, nest.flatten(mask) if mask is not None else ()):
            value._keras_mask = each

        def call_again(node: Node, inputs: Any, arguments: dict[str, Any]) -> Any:
            layer = node.outbound_layer
            given = arguments.get("training")
            is_phase = isinstance(given, Tensor) and given.op.name == "keras_learning_phase"
            if "training" in layer._call_fn_args and (is_phase or "training" not in arguments):
                arguments["training"] = training
            return layer(inputs, **arguments)

        return self._topology.replay(self.inputs, values, call_again)(self._nested_outputs)

    def _flat_inputs(self, inputs: Any) -> list[Any]:
        by_name = isinstance(inputs, dict) and not isinstance(self._nested_inputs, dict)
        if by_name and inputs.keys() == set(self.input_names):
            return [inputs[name] for name in self.input_names]
        values = nest.flatten(inputs)
        if len(values) != len(self.inputs):
            raise ValueError(
                f"model '{self.name}' expects {len(self.inputs)} inputs, not {len(values)}"
            )
        return values

    def _inherit_mask(self, inputs: Any, leaves: list[Any], kwargs: dict[str, Any]) -> Any:
        return super()._inherit_mask(inputs, leaves, kwargs) if self._is_graph_network else None

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        if not self._is_graph_network:
            return None
        outputs = Network.call(self, inputs, mask=mask)
        return nest.map_structure(lambda each: getattr(each, "_keras_mask", None), outputs)

    def compute_output_shape(self, input_shape: Any) -> Any:
        if not self._is_graph_network:
            return super().compute_output_shape(input_shape)

        def shape_after(node: Node, given: Any, arguments: Any) -> Any:
            found = node.outbound_layer.compute_output_shape(shapes.convert_shapes(given))
            return shapes.convert_shapes(found, to_tuples=False)

        values = self._flat_inputs(shapes.convert_shapes(input_shape, to_tuples=False))
        return self._topology.replay(self.inputs, values, shape_after)(self._nested_outputs)

    # A loss or metric that is added from outside becomes part of the graph.

    def _is_extended_by(self, tensor: Any) -> bool:
        if not self._is_graph_network or calling.current.layer is not None:
            return False
        op_layers.connect([tensor])
        return is_keras_tensor(tensor)

    def _insert(self, layer: Layer, tensor: Any) -> None:
        branch = Topology(self.inputs, [layer(tensor)])
        self._topology.extend(branch.nodes, branch.layers)

    def _add_loss_tensor(self, loss: Any) -> None:
        if self._is_extended_by(loss):
            self._insert(op_layers.AddLoss(unconditional=False), loss)
        else:
            super()._add_loss_tensor(loss)

    def _add_metric_tensor(self, value: Any, aggregation: Any, name: Any) -> None:
        if self._is_graph_network and not calling.current.layer and hasattr(value, "_metric_obj"):
            raise ValueError(
                "Using the result of calling a `Metric` object in a functional model's add_metric "
                "is not supported; give it the tensor, and aggregation='mean'"
            )
        if self._is_extended_by(value):
            self._insert(op_layers.AddMetric(aggregation, name), value)
        else:
            super()._add_metric_tensor(value, aggregation, name)

    # Describing.

    def get_config(self) -> dict[str, Any]:
        if not self._is_graph_network:
            raise NotImplementedError(
                f"{type(self).__name__} is a subclassed model, so it must override `get_config` "
                "to be saved whole or copied; `save_weights` needs none"
            )
        return network_config.describe(self)

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> Any:
        """The inverse of `get_config`. `custom_objects` maps names to classes and functions."""
        return network_config.rebuild(cls, config, custom_objects)

    def summary(self, line_length: Any = None, positions: Any = None, print_fn: Any = None) -> None:
        """Prints a table of the layers."""
        if not self.built:
            raise ValueError(
                f"the model '{self.name}' has not yet been built; give its first layer an "
                "`input_shape`, or call its `build` or `fit`"
            )
        summary.print_summary(self, line_length, positions, print_fn)
