"""Models that need no layers to be chosen."""

from __future__ import annotations

from typing import Any

from suiro._src.keras import activations, initializers, regularizers
from suiro._src.keras.engine.base_layer import Layer
from suiro._src.keras.engine.training import Model
from suiro._src.keras.layers import serialization
from suiro._src.keras.layers.core import Dense
from suiro._src.keras.serialization import serialize_keras_object
from suiro._src.ops import nn_ops


def _listed(inputs: Any) -> Any:
    return inputs if isinstance(inputs, (list, tuple)) else [inputs]


class LinearModel(Model):
    """A weighted sum of the features of one input or of several, which may be sparse."""

    def __init__(
        self,
        units: int = 1,
        activation: Any = None,
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.units, self.activation, self.use_bias = units, activations.get(activation), use_bias
        self.kernel_initializer = initializers.get(kernel_initializer)
        self.bias_initializer = initializers.get(bias_initializer)
        self.kernel_regularizer = regularizers.get(kernel_regularizer)
        self.bias_regularizer = regularizers.get(bias_regularizer)

    def build(self, input_shape: Any) -> None:
        kernel = {
            "kernel_initializer": self.kernel_initializer,
            "kernel_regularizer": self.kernel_regularizer,
        }
        count = len(input_shape) if isinstance(input_shape, list) else 1
        self.dense_layers = [Dense(self.units, use_bias=False, **kernel) for _ in range(count)]
        self.bias = None
        if self.use_bias:
            self.bias = self.add_weight(
                "bias", [self.units], self.dtype, self.bias_initializer, self.bias_regularizer
            )

    def call(self, inputs: Any) -> Any:  # type: ignore[override]
        if len(_listed(inputs)) != len(self.dense_layers):
            raise ValueError(f"Expected {len(self.dense_layers)} inputs, but got {inputs}")
        first, *rest = (layer(x) for layer, x in zip(self.dense_layers, _listed(inputs)))
        total = sum(rest, first)
        return self.activation(nn_ops.bias_add(total, self.bias) if self.use_bias else total)

    def get_config(self) -> dict[str, Any]:
        names = "activation kernel_initializer bias_initializer kernel_regularizer bias_regularizer"
        parts = {name: serialize_keras_object(getattr(self, name)) for name in names.split()}
        return {**Layer.get_config(self), "units": self.units, "use_bias": self.use_bias, **parts}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> Any:
        return cls(**config)


class WideDeepModel(Model):
    """The mean of two models. A pair of inputs, or of optimizers, gives each its own."""

    def __init__(
        self, linear_model: Any, dnn_model: Any, activation: Any = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.linear_model, self.dnn_model = linear_model, dnn_model
        self.activation = activations.get(activation)

    def call(self, inputs: Any) -> Any:  # type: ignore[override]
        wide, deep = inputs if len(_listed(inputs)) == 2 else (inputs, inputs)
        return self.activation(0.5 * (self.linear_model(wide) + self.dnn_model(deep)))

    def _optimizer_updates(self) -> list[Any]:
        optimizers = _listed(self.optimizer)
        parts = (optimizers[0], self.linear_model), (optimizers[-1], self.dnn_model)
        return [
            step
            for optimizer, model in parts
            for step in optimizer.get_updates(self.total_loss, model.trainable_weights)
        ]

    def get_config(self) -> dict[str, Any]:
        names = "linear_model", "dnn_model", "activation"
        return {
            **Layer.get_config(self),
            **{name: serialize_keras_object(getattr(self, name)) for name in names},
        }

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> Any:
        parts = {
            name: serialization.deserialize(config[name], custom_objects)
            for name in ("linear_model", "dnn_model")
        }
        activation = activations.deserialize(config.get("activation"), custom_objects)
        return cls(**{**config, **parts, "activation": activation})
