"""TensorFlow 2's group and unit normalization. Only files hold them."""

from __future__ import annotations

from typing import Any

from suiro._src.keras.layers.base import ShapePreservingLayer
from suiro._src.keras.layers.normalization import LayerNormalization
from suiro._src.ops import array_ops, nn_ops, reduction_ops, unary_ops
from suiro._src.util import nest


class GroupNormalization(LayerNormalization):
    """Standardises each example in `groups` runs of channels; with -1, each channel by itself."""

    _settings = ("groups", *LayerNormalization._settings)

    def __init__(self, groups: int = 32, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.groups = groups

    def call(self, inputs: Any) -> Any:
        (axis,) = self.axis
        depth = self._known_size(inputs.shape, axis)
        groups = depth if self.groups == -1 else self.groups
        if depth % groups:
            raise ValueError(f"layer '{self.name}' cannot make {groups} groups of {depth} channels")
        shape = array_ops.shape(inputs)
        before, after = (
            reduction_ops.reduce_prod(shape[1:axis]),
            reduction_ops.reduce_prod(shape[axis + 1 :]),
        )
        grouped = array_ops.reshape(inputs, [shape[0], before, groups, depth // groups * after])
        mean, variance = nn_ops.moments(grouped, [1, 3], keep_dims=True)
        outputs = array_ops.reshape(
            (grouped - mean) * unary_ops.rsqrt(variance + self.epsilon), shape
        )
        outputs.set_shape(inputs.shape)
        if self.scale:
            outputs *= self._broadcast(self.gamma, inputs)
        return outputs + self._broadcast(self.beta, inputs) if self.center else outputs

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"axis": nest.flatten(self.axis)[0]}


class UnitNormalization(ShapePreservingLayer):
    """Gives each example a Euclidean norm of one along `axis`."""

    _settings = ("axis",)

    def __init__(self, axis: Any = -1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.axis = axis

    def call(self, inputs: Any) -> Any:
        return reduction_ops.l2_normalize(inputs, self.axis)
