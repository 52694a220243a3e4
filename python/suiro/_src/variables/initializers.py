"""Initialisers: objects that, called with a shape and a dtype, give a variable's first value."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from suiro import _engine
from suiro._src.framework import DType, Tensor, as_dtype
from suiro._src.ops import array_ops, basic_ops, random_ops

_FLOAT32 = as_dtype("float32")

# Numbered as the engine's Fan and Distribution are.
_FANS = {"fan_in": 0, "fan_out": 1, "fan_avg": 2}
_DISTRIBUTIONS = {"truncated_normal": 0, "normal": 0, "untruncated_normal": 1, "uniform": 2}


def _floating(dtype: Any) -> DType:
    dtype = as_dtype(dtype)
    if not dtype.is_floating:
        raise ValueError(f"this initializer makes floating-point values, not {dtype.name}")
    return dtype


class Initializer:
    """The base of the initialisers."""

    dtype = _FLOAT32
    # The constructor's arguments, apart from dtype, which are kept as attributes.
    _settings: tuple[str, ...] = ()

    def __call__(self, shape: Any, dtype: Any = None, partition_info: Any = None) -> Tensor:
        dtype = as_dtype(self.dtype if dtype is None else dtype).base_dtype
        if partition_info is None:
            return self._make(shape, dtype)
        return self._make_part(shape, dtype, partition_info)

    def _make_part(self, shape: Any, dtype: DType, part: Any) -> Tensor:
        return self._make(shape, dtype)

    def _make(self, shape: Any, dtype: DType) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} must define __call__")

    def get_config(self) -> dict[str, Any]:
        """The arguments from which `from_config` makes an equal initialiser."""
        return {**{name: getattr(self, name) for name in self._settings}, "dtype": self.dtype.name}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Initializer:
        """The initialiser that `get_config` described."""
        return cls(**config)


class Zeros(Initializer):
    """Zeros."""

    def __init__(self, dtype: Any = _FLOAT32) -> None:
        self.dtype = as_dtype(dtype)

    def _make(self, shape: Any, dtype: DType) -> Tensor:
        return array_ops.zeros(shape, dtype)


class Ones(Initializer):
    """Ones."""

    def __init__(self, dtype: Any = _FLOAT32) -> None:
        self.dtype = as_dtype(dtype)

    def _make(self, shape: Any, dtype: DType) -> Tensor:
        return array_ops.ones(shape, dtype)


class Constant(Initializer):
    """`value`, padded with its last element unless `verify_shape`."""

    _settings = ("value",)

    def __init__(self, value: Any = 0, dtype: Any = _FLOAT32, verify_shape: bool = False) -> None:
        if not (np.isscalar(value) or isinstance(value, (list, tuple, np.ndarray))):
            raise TypeError(
                f"the value must be a number, a list or an array, not {value!r}; a tensor can "
                "itself be the initializer"
            )
        self.value, self.dtype, self._verify_shape = value, as_dtype(dtype), verify_shape

    def __call__(
        self, shape: Any, dtype: Any = None, partition_info: Any = None, verify_shape: Any = None
    ) -> Tensor:
        verify_shape = self._verify_shape if verify_shape is None else verify_shape
        dtype = self.dtype if dtype is None else dtype
        return basic_ops.constant(self.value, dtype, shape, verify_shape=verify_shape)


class Identity(Initializer):
    """`gain` on the diagonal of a matrix."""

    _settings = ("gain",)

    def __init__(self, gain: float = 1.0, dtype: Any = _FLOAT32) -> None:
        self.gain, self.dtype = gain, _floating(dtype)

    def _make(self, shape: Any, dtype: DType) -> Tensor:
        return _engine.scaled_identity(shape, dtype, float(self.gain))

    def _make_part(self, shape: Any, dtype: DType, part: Any) -> Tensor:
        return array_ops.slice(self._make(part.full_shape, dtype), part.var_offset, shape)


class RandomUniform(Initializer):
    """Uniform in [minval, maxval)."""

    _settings = ("minval", "maxval", "seed")

    def __init__(
        self, minval: Any = 0, maxval: Any = None, seed: int | None = None, dtype: Any = _FLOAT32
    ) -> None:
        self.minval, self.maxval, self.seed, self.dtype = minval, maxval, seed, as_dtype(dtype)

    def _make(self, shape: Any, dtype: DType) -> Tensor:
        return random_ops.random_uniform(shape, self.minval, self.maxval, dtype, self.seed)


class _Normal(Initializer):
    _settings = ("mean", "stddev", "seed")

    def __init__(
        self, mean: Any = 0.0, stddev: Any = 1.0, seed: int | None = None, dtype: Any = _FLOAT32
    ) -> None:
        self.mean, self.stddev, self.seed, self.dtype = mean, stddev, seed, _floating(dtype)


class RandomNormal(_Normal):
    """Normal."""

    def _make(self, shape: Any, dtype: DType) -> Tensor:
        return random_ops.random_normal(shape, self.mean, self.stddev, dtype, self.seed)


class TruncatedNormal(_Normal):
    """Normal, within two standard deviations of the mean."""

    def _make(self, shape: Any, dtype: DType) -> Tensor:
        return random_ops.truncated_normal(shape, self.mean, self.stddev, dtype, self.seed)


class UniformUnitScaling(Initializer):
    """Uniform, with variance `factor` squared over the product of all sizes but the last."""

    _settings = ("factor", "seed")

    def __init__(self, factor: float = 1.0, seed: int | None = None, dtype: Any = _FLOAT32) -> None:
        self.factor, self.seed, self.dtype = factor, seed, _floating(dtype)

    def _make(self, shape: Any, dtype: DType) -> Tensor:
        return _engine.uniform_unit_scaling(
            shape, dtype, random_ops.engine_seed(self.seed), float(self.factor)
        )

    def _make_part(self, shape: Any, dtype: DType, part: Any) -> Tensor:
        share = math.prod(shape[:-1]) / math.prod(part.full_shape[:-1])
        return UniformUnitScaling(self.factor * math.sqrt(share), self.seed)._make(shape, dtype)


class Orthogonal(Initializer):
    """`gain` times a random orthogonal matrix, whose columns are the last axis."""

    _settings = ("gain", "seed")

    def __init__(self, gain: float = 1.0, seed: int | None = None, dtype: Any = _FLOAT32) -> None:
        self.gain, self.seed, self.dtype = gain, seed, _floating(dtype)

    def _make(self, shape: Any, dtype: DType) -> Tensor:
        return _engine.orthogonal(shape, dtype, random_ops.engine_seed(self.seed), float(self.gain))


class VarianceScaling(Initializer):
    """Has variance `scale` over a layer's number of inputs, of outputs, or their mean."""

    _settings: tuple[str, ...] = ("scale", "mode", "distribution", "seed")

    def __init__(
        self,
        scale: float = 1.0,
        mode: str = "fan_in",
        distribution: str = "truncated_normal",
        seed: int | None = None,
        dtype: Any = _FLOAT32,
    ) -> None:
        if not scale > 0:
            raise ValueError(f"scale must be positive, but is {scale}")
        if mode not in _FANS:
            raise ValueError(f"mode must be one of {list(_FANS)}, not {mode!r}")
        if distribution.lower() not in _DISTRIBUTIONS:
            known = list(_DISTRIBUTIONS)
            raise ValueError(f"distribution must be one of {known}, not {distribution!r}")
        self.scale, self.mode, self.distribution = scale, mode, distribution.lower()
        self.seed, self.dtype = seed, _floating(dtype)

    def _make(self, shape: Any, dtype: DType) -> Tensor:
        choices = _FANS[self.mode], _DISTRIBUTIONS[self.distribution]
        seed = random_ops.engine_seed(self.seed)
        return _engine.variance_scaling(shape, dtype, seed, float(self.scale), *choices)

    def _make_part(self, shape: Any, dtype: DType, part: Any) -> Tensor:
        def fan(sizes: list[int]) -> float:
            inputs, outputs = sizes[-2:][0], sizes[-1]
            each = (inputs, outputs, (inputs + outputs) / 2)[_FANS[self.mode]]
            return max(1, each * math.prod(sizes[:-2]))

        scale = self.scale * fan(shape) / fan(part.full_shape)
        return VarianceScaling(scale, self.mode, self.distribution, self.seed)._make(shape, dtype)


class GlorotUniform(VarianceScaling):
    """Uniform, with variance one over the mean of a layer's numbers of inputs and outputs."""

    _settings = ("seed",)

    def __init__(self, seed: int | None = None, dtype: Any = _FLOAT32) -> None:
        super().__init__(1.0, "fan_avg", "uniform", seed, dtype)


class GlorotNormal(VarianceScaling):
    """Truncated normal, with the variance of GlorotUniform."""

    _settings = ("seed",)

    def __init__(self, seed: int | None = None, dtype: Any = _FLOAT32) -> None:
        super().__init__(1.0, "fan_avg", "truncated_normal", seed, dtype)


def he_normal(seed: int | None = None) -> VarianceScaling:
    """Truncated normal, with variance two over a layer's number of inputs."""
    return VarianceScaling(2.0, "fan_in", "truncated_normal", seed)


def he_uniform(seed: int | None = None) -> VarianceScaling:
    """Uniform, with variance two over a layer's number of inputs."""
    return VarianceScaling(2.0, "fan_in", "uniform", seed)


def lecun_normal(seed: int | None = None) -> VarianceScaling:
    """Truncated normal, with variance one over a layer's number of inputs."""
    return VarianceScaling(1.0, "fan_in", "truncated_normal", seed)


def lecun_uniform(seed: int | None = None) -> VarianceScaling:
    """Uniform, with variance one over a layer's number of inputs."""
    return VarianceScaling(1.0, "fan_in", "uniform", seed)


constant_initializer = Constant
glorot_normal_initializer = GlorotNormal
glorot_uniform_initializer = GlorotUniform
ones_initializer = Ones
orthogonal_initializer = Orthogonal
random_normal_initializer = RandomNormal
random_uniform_initializer = RandomUniform
truncated_normal_initializer = TruncatedNormal
uniform_unit_scaling_initializer = UniformUnitScaling
variance_scaling_initializer = VarianceScaling
zeros_initializer = Zeros
