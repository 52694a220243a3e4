"""tf.keras.Sequential."""

from __future__ import annotations

import copy
from typing import Any

from suiro._src.framework import TensorShape
from suiro._src.keras.engine import calling
from suiro._src.keras.engine.base_layer import Layer
from suiro._src.keras.engine.input_layer import Input, InputLayer
from suiro._src.keras.engine.network import first_layer, refuse_legacy_layers
from suiro._src.keras.engine.network_config import layer_from
from suiro._src.keras.engine.node import get_source_inputs, is_keras_tensor
from suiro._src.keras.engine.parts import unique
from suiro._src.keras.engine.shapes import tuple_of
from suiro._src.keras.engine.training import Model
from suiro._src.util import nest


class Sequential(Model):
    """A stack of layers. Unless the first has an input shape, it is built by its first batch."""

    _untracked = Model._untracked | {"_stack"}

    def __init__(self, layers: Any = None, name: str | None = None) -> None:
        self._stack: list[Any] = []
        self._build_input_shape: Any = None
        super().__init__(name=name)
        self.supports_masking = self._compute_output_and_mask_jointly = True
        for layer in layers if isinstance(layers, (list, tuple)) else filter(None, [layers]):
            self.add(layer)

    def _attribute_layers(self) -> list[Any]:
        return unique(self._stack + super()._attribute_layers())

    @property
    def layers(self) -> list[Any]:
        layers = self._topology.layers if self._is_graph_network else self._stack
        return layers[1:] if layers and isinstance(layers[0], InputLayer) else list(layers)

    def add(self, layer: Any) -> None:
        """Puts a layer on top."""
        if is_keras_tensor(layer) and isinstance(layer._keras_history.layer, InputLayer):
            layer = layer._keras_history.layer
        if not isinstance(layer, Layer):
            raise TypeError(f"The added layer must be an instance of class Layer, not {layer!r}")
        refuse_legacy_layers([layer])
        if self._is_graph_network:
            self._end_at(layer(self.outputs[0]), TypeError)
        elif self.outputs:
            self.outputs = nest.flatten(layer(self.outputs[0]))
            self.predict_function, self._is_compiled = None, False
            if self._loosened:
                self._loosened = self._loosened[0], nest.flatten(layer(self._loosened[1][0]))
        elif self._stack:
            self.built = False
        elif isinstance(layer, InputLayer):
            self._end_at(layer.output, ValueError)
        elif shape := getattr(head := first_layer(layer), "_batch_input_shape", None):
            x = Input(batch_shape=shape, dtype=head.dtype, name=f"{layer.name}_input")
            self._end_at(layer(x), ValueError)
        self._stack.append(layer)

    def _end_at(self, output: Any, error: type[Exception]) -> None:
        output, *others = nest.flatten(output)
        if others:
            raise error(
                "All layers in a Sequential model should have a single output tensor; use "
                "Model(inputs, outputs)"
            )
        inputs = self.inputs or get_source_inputs(output)
        self._forget_ends()
        self._init_graph_network(inputs, output)

    def _forget_ends(self) -> None:
        self.inputs, self.outputs, self.predict_function = [], [], None
        self._loosened = None
        self.built = self._is_compiled = self._is_graph_network = False

    def pop(self) -> None:
        """Removes the last layer."""
        if not self.layers:
            raise TypeError("There are no layers in the model.")
        self._stack.pop()
        if self._is_graph_network and self._stack:
            layer, index, _ = self.outputs[0]._keras_history
            self._end_at(layer.get_input_at(index), TypeError)
        else:
            self._forget_ends()
            self.inputs, self.outputs, self._inbound_nodes = None, None, []

    @calling.default
    def build(self, input_shape: Any = None) -> None:
        if not self._is_graph_network:
            if input_shape is None:
                raise ValueError("You must provide an `input_shape` argument.")
            self._build_input_shape = tuple(TensorShape(input_shape).as_list())
            super().build(self._build_input_shape)
        self.built = True

    def _set_inputs(
        self, inputs: Any, outputs: Any = None, training: Any = None, as_examples: bool = False
    ) -> None:
        is_new = not self.built
        super()._set_inputs(inputs, outputs, training, as_examples)
        if isinstance(self.inputs, list) and (is_new or self._build_input_shape is None):
            shape = tuple_of(self.inputs[0])
            self._build_input_shape = shape and (None, *shape[1:])

    def call(self, inputs: Any, training: Any = None, mask: Any = None) -> Any:
        if self._is_graph_network:
            return super().call(inputs, training, mask)
        for layer in self.layers:
            given = {"mask": mask, "training": training}
            inputs = layer(inputs, **{k: given[k] for k in given if k in layer._call_fn_args})
            mask = getattr(inputs, "_keras_mask", None)
        return inputs

    def compute_output_shape(self, input_shape: Any) -> Any:
        for layer in self.layers:
            input_shape = layer.compute_output_shape(input_shape)
        return input_shape

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return getattr(self.call(inputs, mask=mask), "_keras_mask", None)

    def _tracked(self) -> dict[str, Any]:
        if self._is_graph_network:
            return super()._tracked()
        # A stack that is built late is numbered before its layers have weights, as in TensorFlow.
        by_place = {f"layer-{index}": layer for index, layer in enumerate(self._stack)}
        return by_place | self._numbered_layers() | super()._tracked()

    def predict_proba(self, x: Any, batch_size: int = 32, verbose: int = 0) -> Any:
        """Another name for `predict`."""
        return self.predict(x, batch_size, verbose)

    def predict_classes(self, x: Any, batch_size: int = 32, verbose: int = 0) -> Any:
        """The likeliest class, or for one output whether it is above a half."""
        scores = self.predict(x, batch_size, verbose)
        return scores.argmax(axis=-1) if scores.shape[-1] > 1 else (scores > 0.5).astype("int32")

    def get_config(self) -> dict[str, Any]:
        stack = [each for each in self._stack if not isinstance(each, InputLayer)]
        layers = [{"class_name": type(x).__name__, "config": x.get_config()} for x in stack]
        layers = copy.deepcopy(layers)
        if layers and isinstance(head := self._stack[0], InputLayer):
            if head.sparse or head.dtype != layers[0]["config"].get("dtype"):
                layers.insert(0, {"class_name": "InputLayer", "config": head.get_config()})
            else:
                layers[0]["config"].setdefault("batch_input_shape", head._batch_input_shape)
        config = {"name": self.name, "layers": layers}
        if self._build_input_shape:
            config["build_input_shape"] = self._build_input_shape
        return config

    @classmethod
    def from_config(cls, config: Any, custom_objects: Any = None) -> Any:
        config = config if isinstance(config, dict) else {"layers": config}
        model = cls(name=config.get("name"))
        for each in config["layers"]:
            model.add(layer_from(each, custom_objects))
        if not model.inputs and config.get("build_input_shape"):
            model.build(config["build_input_shape"])
        return model
