"""Layers that drop or disturb their input in training, and pass it on otherwise."""

from __future__ import annotations

import math
from typing import Any

from suiro._src.framework import convert_to_tensor, is_tensor
from suiro._src.keras import backend
from suiro._src.keras.layers.arguments import choose
from suiro._src.keras.layers.base import ShapePreservingLayer
from suiro._src.keras.layers.windows import Spatial
from suiro._src.ops import array_ops, basic_ops, cast_ops, nn_ops

# The limit of SELU at minus infinity.
_SELU_FLOOR = -1.7580993408473766


class Dropout(ShapePreservingLayer):
    """In training, zeroes a fraction `rate` of the elements and scales up the rest."""

    _settings: tuple[str, ...] = ("rate", "noise_shape", "seed")

    def __init__(
        self, rate: Any, noise_shape: Any = None, seed: int | None = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.rate = rate
        self.noise_shape = noise_shape
        self.seed = seed

    def call(self, inputs: Any, training: Any = None) -> Any:
        def dropped() -> Any:
            noise_shape = self._get_noise_shape(inputs)
            return nn_ops.dropout(inputs, noise_shape=noise_shape, seed=self.seed, rate=self.rate)

        training = backend.learning_phase() if training is None else training
        return choose(training, dropped, lambda: basic_ops.identity(inputs))

    def _get_noise_shape(self, inputs: Any) -> Any:
        if self.noise_shape is None or is_tensor(self.noise_shape):
            return self.noise_shape
        shape = array_ops.shape(inputs)
        sizes = [
            shape[axis] if size is None else size for axis, size in enumerate(self.noise_shape)
        ]
        return convert_to_tensor(sizes)


class _SpatialDropout(Dropout, Spatial):
    def __init__(self, rate: Any, data_format: str | None = None, **kwargs: Any) -> None:
        super().__init__(rate, **kwargs)
        self._set_format(data_format)

    def _get_noise_shape(self, inputs: Any) -> Any:
        shape = array_ops.shape(inputs)
        return self._arrange(shape[0], [1] * self.rank, shape[self._channel_axis])


class SpatialDropout1D(_SpatialDropout):
    """Drops whole channels of a sequence."""

    rank, _usual_format = 1, "channels_last"


class SpatialDropout2D(_SpatialDropout):
    """Drops whole channels of an image."""

    rank = 2

    def get_config(self) -> dict[str, Any]:
        # TensorFlow leaves the format out, and so loses any but the usual one.
        is_usual = self.data_format == backend.image_data_format()
        return {**super().get_config(), **({} if is_usual else {"data_format": self.data_format})}


class SpatialDropout3D(SpatialDropout2D):
    """Drops whole channels of a volume."""

    rank = 3


class AlphaDropout(ShapePreservingLayer):
    """Dropout for SELU networks, which keeps the mean and the variance."""

    _settings = ("rate",)

    def __init__(
        self, rate: float, noise_shape: Any = None, seed: int | None = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.rate = rate
        self.noise_shape = noise_shape
        self.seed = seed

    def call(self, inputs: Any, training: Any = None) -> Any:
        if not 0 < self.rate < 1:
            return inputs
        shape = self.noise_shape or array_ops.shape(inputs)
        scale = 1 / math.sqrt((1 - self.rate) * (1 + self.rate * _SELU_FLOOR**2))

        def dropped() -> Any:
            draws = backend.random_uniform(shape, seed=self.seed)
            kept = cast_ops.cast(draws >= self.rate, inputs.dtype)
            mixed = inputs * kept + _SELU_FLOOR * (1 - kept)
            return scale * mixed + -scale * _SELU_FLOOR * self.rate

        return backend.in_train_phase(dropped, inputs, training)


class _Gaussian(ShapePreservingLayer):
    def __init__(self, *, seed: int | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.seed = seed

    def _noise(self, inputs: Any, mean: float, stddev: Any) -> Any:
        return backend.random_normal(array_ops.shape(inputs), mean, stddev, inputs.dtype, self.seed)


class GaussianNoise(_Gaussian):
    """In training, adds normal noise."""

    _settings = ("stddev",)

    def __init__(self, stddev: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.stddev = stddev

    def call(self, inputs: Any, training: Any = None) -> Any:
        return backend.in_train_phase(
            lambda: inputs + self._noise(inputs, 0.0, self.stddev), inputs, training
        )


class GaussianDropout(_Gaussian):
    """In training, multiplies by normal noise with the mean and variance of dropout's."""

    _settings = ("rate",)

    def __init__(self, rate: float, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.rate = rate

    def call(self, inputs: Any, training: Any = None) -> Any:
        if not 0 < self.rate < 1:
            return inputs
        stddev = math.sqrt(self.rate / (1 - self.rate))
        return backend.in_train_phase(
            lambda: inputs * self._noise(inputs, 1.0, stddev), inputs, training
        )
