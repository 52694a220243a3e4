"""tf.keras's optimizers: Keras's, with TensorFlow's arguments and defaults, and its saved state."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import keras
from keras import backend

import suiro as tf
from suiro._src.old_keras.construction import StandsForKerasClass, drop_neutral, resolving

__all__ = ["SGD", "Adadelta", "Adagrad", "Adam", "Adamax", "Nadam", "RMSprop", "get"]


class _Optimizer(metaclass=StandsForKerasClass):
    _slots: Mapping[tuple[Any, str], Any] = MappingProxyType({})

    def _initialize(
        self: Any, learning_rate: Any, name: str, slot_names: str, **options: Any
    ) -> None:
        """Keras keeps one block of variables for each of `slot_names`, in that order."""
        learning_rate = options.pop("lr", learning_rate)
        if callable(learning_rate):
            raise NotImplementedError(
                f"suiro does not support a function or schedule as the learning rate of {name}; "
                "use a LearningRateScheduler callback"
            )
        type(self)._keras_class().__init__(self, learning_rate, **options)
        self._name, self._slot_names = name, slot_names.split()

    @classmethod
    def _keras_class(cls) -> Any:
        return next(base for base in cls.__mro__ if base.__module__ == keras.optimizers.__name__)

    @property
    def learning_rate(self: Any) -> Any:
        return self.lr

    @learning_rate.setter
    def learning_rate(self: Any, value: Any) -> None:
        backend.set_value(self.lr, value)

    def get_gradients(self: Any, loss: Any, params: list[Any]) -> list[Any]:
        """`clipnorm` bounds each gradient by itself, where Keras bounds them together."""
        gradients = tf.gradients(loss, params, colocate_gradients_with_ops=True)
        for variable, gradient in zip(params, gradients):
            if gradient is None:
                raise ValueError(f"the loss has no gradient for the weight '{variable.name}'")
        if norm := getattr(self, "clipnorm", None):
            gradients = [tf.clip_by_norm(each, norm) for each in gradients]
        if bound := getattr(self, "clipvalue", None):
            gradients = [tf.clip_by_value(each, -bound, bound) for each in gradients]
        return gradients

    def _updates(self: Any, loss: Any, params: list[Any]) -> list[Any]:
        # The first counts the step, with nothing to make it wait for those that read the count.
        return self._keras_class().get_updates(self, loss=loss, params=params)[1:]

    def _shared(self: Any) -> dict[str, Any]:
        return {"iter": self.iterations}

    def get_updates(self: Any, loss: Any, params: list[Any]) -> list[Any]:
        """The ops of one step. Afterwards `weights` is as TensorFlow orders it in a saved model."""
        self.updates = self._updates(loss, params)
        with tf.control_dependencies([each for each in self.updates if tf.is_tensor(each)]):
            self.updates.append(tf.assign_add(self.iterations, 1))
        places = [(variable, name) for name in self._slot_names for variable in params]
        self._slots = dict(zip(places, (w for w in self.weights if w is not self.iterations)))
        self.weights = [*self._shared().values(), *self._slots.values()]
        return self.updates

    def set_weights(self: Any, weights: list[Any]) -> None:
        """Also takes the state as Keras orders it, which tf.keras did before TensorFlow 1.14."""
        shared = len(self._shared())
        if len(weights) != len(self.weights):
            counters = list(weights[:1]) if weights and not weights[0].shape else []
            slots = weights[len(counters) :][: len(self._slots)]
            weights = [*counters, *self.get_weights()[len(counters) : shared], *slots]
        self._keras_class().set_weights(self, weights)

    def get_slot_names(self: Any) -> list[str]:
        """The names that `get_slot` takes."""
        return list(self._slot_names)

    def get_slot(self: Any, var: Any, slot_name: str) -> Any:
        """The state of that name for `var`, or None before the first step is built."""
        return self._slots.get((var, slot_name))

    def variables(self: Any) -> list[Any]:
        """The same as `weights`."""
        return list(self.weights)

    def get_config(self: Any) -> dict[str, Any]:
        """The arguments from which `from_config` makes an equal optimizer."""
        config = self._keras_class().get_config(self)
        return {"name": self._name, "learning_rate": config.pop("lr"), **config}

    def _tracked(self: Any) -> dict[str, Any]:
        names = "decay", "momentum", "rho", "beta_1", "beta_2"
        settings = {name: getattr(self, name, None) for name in names}
        return {**self._shared(), "learning_rate": self.lr, **settings}


class SGD(_Optimizer, keras.optimizers.SGD):
    """Gradient descent, with momentum."""

    def __init__(
        self,
        learning_rate: Any = 0.01,
        momentum: float = 0.0,
        nesterov: bool = False,
        name: str = "SGD",
        **kwargs: Any,
    ) -> None:
        slots = "momentum" if momentum else ""
        self._initialize(learning_rate, name, slots, momentum=momentum, nesterov=nesterov, **kwargs)


class RMSprop(_Optimizer, keras.optimizers.RMSprop):
    """Divides each gradient by the root of its recent mean square."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        rho: float = 0.9,
        momentum: float = 0.0,
        epsilon: float | None = 1e-7,
        centered: bool = False,
        name: str = "RMSprop",
        **kwargs: Any,
    ) -> None:
        drop_neutral(
            self, {"momentum": momentum, "centered": centered}, {"momentum": 0, "centered": 0}
        )
        self._initialize(learning_rate, name, "rms", rho=rho, epsilon=epsilon, **kwargs)


class Adagrad(_Optimizer, keras.optimizers.Adagrad):
    """Divides each gradient by the root of the sum of all its squares."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        initial_accumulator_value: float = 0.1,
        epsilon: float | None = 1e-7,
        name: str = "Adagrad",
        **kwargs: Any,
    ) -> None:
        self._initialize(learning_rate, name, "accumulator", epsilon=epsilon, **kwargs)
        self._start = initial_accumulator_value

    def _updates(self, loss: Any, params: list[Any]) -> list[Any]:
        # Keras's sums can start only from zero.
        self.weights = [backend.variable(tf.fill(p.shape, float(self._start))) for p in params]
        rate = self.lr / (1 + self.decay * tf.cast(self.iterations, self.decay.dtype.base_dtype))
        updates = []
        for variable, gradient, total in zip(
            params, self.get_gradients(loss, params), self.weights
        ):
            root = tf.sqrt(tf.assign_add(total, tf.square(gradient)))
            moved = variable - rate * gradient / (root + self.epsilon)
            updates.append(tf.assign(variable, (variable.constraint or tf.identity)(moved)))
        return updates

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "initial_accumulator_value": self._start}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Adagrad:
        """As in TensorFlow, the sums start from zero unless `config` says otherwise."""
        return cls(**{"initial_accumulator_value": 0.0, **config})


class Adadelta(_Optimizer, keras.optimizers.Adadelta):
    """Scales each gradient by the ratio of recent steps to recent gradients."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        rho: float = 0.95,
        epsilon: float | None = 1e-7,
        name: str = "Adadelta",
        **kwargs: Any,
    ) -> None:
        slots = "accum_grad accum_var"
        self._initialize(learning_rate, name, slots, rho=rho, epsilon=epsilon, **kwargs)


class _WithMoments(_Optimizer):
    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float | None = 1e-7,
        name: str | None = None,
        **kwargs: Any,
    ) -> None:
        name = name or self._keras_class().__name__
        slots = "m v vhat" if kwargs.get("amsgrad") else "m v"
        betas = {"beta_1": beta_1, "beta_2": beta_2}
        self._initialize(learning_rate, name, slots, epsilon=epsilon, **betas, **kwargs)


class Adam(_WithMoments, keras.optimizers.Adam):
    """Follows the gradient's mean, divided by the root of its mean square."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float | None = 1e-7,
        amsgrad: bool = False,
        name: str = "Adam",
        **kwargs: Any,
    ) -> None:
        super().__init__(learning_rate, beta_1, beta_2, epsilon, name, amsgrad=amsgrad, **kwargs)


class Adamax(_WithMoments, keras.optimizers.Adamax):
    """Adam, with the largest recent gradient in place of the root."""


class Nadam(_WithMoments, keras.optimizers.Nadam):
    """Adam, with Nesterov's momentum."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        # A saved Nadam has this key, which TensorFlow does not read either.
        kwargs.pop("decay", None)
        super().__init__(*args, **kwargs)

    def _shared(self) -> dict[str, Any]:
        return {**super()._shared(), "momentum_cache": self.m_schedule}


BY_NAME = {
    each.__name__.lower(): each for each in (SGD, RMSprop, Adagrad, Adadelta, Adam, Adamax, Nadam)
}


def get(identifier: Any) -> Any:
    """An optimizer from its name or description, or itself."""
    with resolving(BY_NAME):
        return keras.optimizers.get(identifier)
