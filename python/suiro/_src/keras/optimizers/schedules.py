"""Learning rates that are functions of the step."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from suiro._src.framework import convert_to_tensor
from suiro._src.keras.serialization import Catalog, serialize_keras_object
from suiro._src.ops import cast_ops
from suiro._src.training.learning_rate_decay import (
    cosine_decay,
    cosine_decay_restarts,
    exponential_decay,
    inverse_time_decay,
    linear_cosine_decay,
    noisy_linear_cosine_decay,
    piecewise_constant,
    polynomial_decay,
)


class LearningRateSchedule:
    """The base of the schedules. A subclass defines `__call__(step)` and `get_config`."""

    def __call__(self, step: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define __call__")

    def get_config(self) -> dict[str, Any]:
        """The constructor's arguments."""
        raise NotImplementedError(f"{type(self).__name__} must define get_config")

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Any:
        """The schedule that `get_config` described."""
        return cls(**config)


class _Decay(LearningRateSchedule):
    """One of tf.train's decays, whose arguments are kept as attributes."""

    def _keep(self, decay: Callable[..., Any], given: dict[str, Any]) -> None:
        self._decay = decay
        self._names = [name for name in given if name not in ("self", "__class__")]
        vars(self).update({name: given[name] for name in self._names})

    def __call__(self, step: Any) -> Any:
        settings = _Decay.get_config(self)
        name = settings.pop("name") or type(self).__name__
        return self._decay(settings.pop("initial_learning_rate"), step, **settings, name=name)

    def get_config(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._names}


class ExponentialDecay(_Decay):
    """Multiplies the rate by `decay_rate` every `decay_steps`."""

    def __init__(
        self,
        initial_learning_rate: Any,
        decay_steps: Any,
        decay_rate: Any,
        staircase: bool = False,
        name: str | None = None,
    ) -> None:
        self._keep(exponential_decay, locals())


class InverseTimeDecay(_Decay):
    """The rate over 1 + decay_rate * step / decay_steps."""

    def __init__(
        self,
        initial_learning_rate: Any,
        decay_steps: Any,
        decay_rate: Any,
        staircase: bool = False,
        name: str | None = None,
    ) -> None:
        self._keep(inverse_time_decay, locals())


class PolynomialDecay(_Decay):
    """Falls to `end_learning_rate` over `decay_steps`, as the steps left to the `power`."""

    def __init__(
        self,
        initial_learning_rate: Any,
        decay_steps: Any,
        end_learning_rate: Any = 0.0001,
        power: Any = 1.0,
        cycle: bool = False,
        name: str | None = None,
    ) -> None:
        self._keep(polynomial_decay, locals())


class CosineDecay(_Decay):
    """Half a cosine wave down to `alpha` times the rate, over `decay_steps`."""

    def __init__(
        self,
        initial_learning_rate: Any,
        decay_steps: Any,
        alpha: Any = 0.0,
        name: str | None = None,
    ) -> None:
        self._keep(cosine_decay, locals())


class CosineDecayRestarts(_Decay):
    """CosineDecay over and over, each time `t_mul` times as long and `m_mul` times as high."""

    def __init__(
        self,
        initial_learning_rate: Any,
        first_decay_steps: Any,
        t_mul: Any = 2.0,
        m_mul: Any = 1.0,
        alpha: Any = 0.0,
        name: str | None = None,
    ) -> None:
        self._keep(cosine_decay_restarts, locals())


class LinearCosineDecay(_Decay):
    """The rate times (alpha + a falling line) * a cosine wave + beta."""

    def __init__(
        self,
        initial_learning_rate: Any,
        decay_steps: Any,
        num_periods: Any = 0.5,
        alpha: Any = 0.0,
        beta: Any = 0.001,
        name: str | None = None,
    ) -> None:
        self._keep(linear_cosine_decay, locals())


class NoisyLinearCosineDecay(_Decay):
    """LinearCosineDecay, with fading normal noise added to the line."""

    def __init__(
        self,
        initial_learning_rate: Any,
        decay_steps: Any,
        initial_variance: Any = 1.0,
        variance_decay: Any = 0.55,
        num_periods: Any = 0.5,
        alpha: Any = 0.0,
        beta: Any = 0.001,
        name: str | None = None,
    ) -> None:
        self._keep(noisy_linear_cosine_decay, locals())


class PiecewiseConstantDecay(LearningRateSchedule):
    """`values[i]` up to and at `boundaries[i]`, and then the last value."""

    def __init__(self, boundaries: Any, values: Any, name: str | None = None) -> None:
        if len(boundaries) != len(values) - 1:
            raise ValueError(f"{len(values)} values need one boundary fewer, not {len(boundaries)}")
        self.boundaries, self.values, self.name = boundaries, values, name

    def __call__(self, step: Any) -> Any:
        step = convert_to_tensor(step)
        boundaries = [cast_ops.cast(each, step.dtype) for each in self.boundaries]
        return piecewise_constant(step, boundaries, self.values, self.name)

    def get_config(self) -> dict[str, Any]:
        return {"boundaries": self.boundaries, "values": self.values, "name": self.name}


deserialize = Catalog("decay", PiecewiseConstantDecay, *_Decay.__subclasses__()).deserialize


def serialize(learning_rate_schedule: Any) -> Any:
    """Its class's name and its config."""
    return serialize_keras_object(learning_rate_schedule)
