"""Activations as layers."""

from __future__ import annotations

from typing import Any

from suiro._src.keras import activations, backend
from suiro._src.keras.engine.input_spec import InputSpec
from suiro._src.keras.layers.arguments import sizes_of
from suiro._src.keras.layers.base import ShapePreservingLayer
from suiro._src.ops import cast_ops, math_ops, nn_ops
from suiro._src.util import nest


def _as_floatx(value: Any) -> Any:
    """A Python number with the precision of the default float type."""
    return None if value is None else backend.cast_to_floatx(value).tolist()


class Activation(ShapePreservingLayer):
    """Applies a function, which may be given by name."""

    def __init__(self, activation: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._keep_options({"activation": activation})

    def call(self, inputs: Any) -> Any:
        return self.activation(inputs)


class ReLU(ShapePreservingLayer):
    """The input from `threshold` up to `max_value`, and a line of `negative_slope` below."""

    _settings = ("max_value", "negative_slope", "threshold")

    def __init__(
        self, max_value: Any = None, negative_slope: Any = 0, threshold: Any = 0, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        for what, value in (("max_value", max_value), ("negative_slope", negative_slope)):
            if value is not None and value < 0:
                raise ValueError(f"{what} of layer '{self.name}' is {value}; it cannot be negative")
        self.supports_masking = False  # TensorFlow 1's drops the mask.
        self.max_value = _as_floatx(max_value)
        self.negative_slope = _as_floatx(negative_slope)
        self.threshold = _as_floatx(threshold)

    def call(self, inputs: Any) -> Any:
        return activations.relu(inputs, self.negative_slope, self.max_value, self.threshold)


class LeakyReLU(ShapePreservingLayer):
    """The input, times `alpha` where it is negative."""

    _settings = ("alpha",)

    def __init__(self, alpha: Any = 0.3, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.alpha = _as_floatx(alpha)

    def call(self, inputs: Any) -> Any:
        return activations.relu(inputs, self.alpha)


class PReLU(ShapePreservingLayer):
    """A leaky ReLU that learns a slope for each element, or one along all of `shared_axes`."""

    _settings = ("shared_axes",)

    def __init__(
        self,
        alpha_initializer: Any = "zeros",
        alpha_regularizer: Any = None,
        alpha_constraint: Any = None,
        shared_axes: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._keep_options(locals())
        self.shared_axes = None if shared_axes is None else nest.flatten(shared_axes)

    def build(self, input_shape: Any) -> None:
        axes = range(1, len(sizes_of(input_shape)))
        shared = {axes[axis - 1] for axis in self.shared_axes or () if axis <= len(axes)}
        if len(shared) < len(set(self.shared_axes or ())):
            raise ValueError(
                f"layer '{self.name}' cannot share axes {self.shared_axes} of shape {input_shape}"
            )
        own = {axis: self._known_size(input_shape, axis) for axis in axes if axis not in shared}
        self.alpha = self._add("alpha", [own.get(axis, 1) for axis in axes])
        self.input_spec = InputSpec(ndim=len(axes) + 1, axes=own if shared else {})
        self.built = True

    def call(self, inputs: Any) -> Any:
        return nn_ops.relu(inputs) + -self.alpha * nn_ops.relu(-inputs)


class ELU(ShapePreservingLayer):
    """The input, or `alpha * (exp(input) - 1)` where it is negative."""

    _settings = ("alpha",)

    def __init__(self, alpha: Any = 1.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.alpha = _as_floatx(alpha)

    def call(self, inputs: Any) -> Any:
        return activations.elu(inputs, self.alpha)


class ThresholdedReLU(ShapePreservingLayer):
    """The input where it exceeds `theta`, and zero elsewhere."""

    _settings = ("theta",)

    def __init__(self, theta: Any = 1.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.theta = _as_floatx(theta)

    def call(self, inputs: Any) -> Any:
        return inputs * cast_ops.cast(math_ops.greater(inputs, self.theta), inputs.dtype)


class Softmax(ShapePreservingLayer):
    """Turns scores into probabilities along `axis`."""

    _settings = ("axis",)

    def __init__(self, axis: int = -1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.axis = axis

    def call(self, inputs: Any) -> Any:
        return nn_ops.softmax(inputs, self.axis)
