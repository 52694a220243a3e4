"""What both of Keras's kinds of optimizer share: clipping, weights and configs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from suiro._src.framework import name_scope
from suiro._src.keras import backend
from suiro._src.ops import clip_ops
from suiro._src.ops import gradients as gradients_lib
from suiro._src.util import nest


class OptimizerBase:
    """`clipnorm` and `clipvalue` are attributes only if they were given."""

    clipnorm: Any
    clipvalue: Any
    weights: Any

    def _take_options(self, options: dict[str, Any], *others: str) -> None:
        for name, value in options.items():
            if name not in ("clipnorm", "clipvalue", *others):
                raise TypeError(f"Unexpected keyword argument passed to optimizer: {name}")
            if isinstance(value, (int, float, np.number)) and value < 0:
                raise ValueError(f"Expected {name} >= 0, received: {value}")
            if name not in others and value is not None:
                setattr(self, name, value)

    def _clip(self, gradient: Any) -> Any:
        if gradient is not None and hasattr(self, "clipnorm"):
            gradient = clip_ops.clip_by_norm(gradient, self.clipnorm)
        if gradient is not None and hasattr(self, "clipvalue"):
            gradient = clip_ops.clip_by_value(gradient, -self.clipvalue, self.clipvalue)
        return gradient

    def get_gradients(self, loss: Any, params: Any) -> list[Any]:
        """The clipped gradient of `loss` by each of `params`, all of which must have one."""
        params = nest.flatten(params)
        gradients = gradients_lib.gradients(loss, params)
        for gradient, param in zip(gradients, params):
            if gradient is None:
                raise ValueError(
                    f"Variable {param} has `None` for gradient: the loss does not depend on it, or "
                    "only through ops with no gradient, such as argmax and round"
                )
        return [self._clip(each) for each in gradients]

    def get_weights(self) -> list[np.ndarray]:
        """The values of its state."""
        return backend.batch_get_value(self.weights)

    def set_weights(self, weights: Sequence[Any]) -> None:
        """Sets its state to what `get_weights` gave."""
        if len(weights) != len(self.weights):
            raise ValueError(
                f"{type(self).__name__} was given a weight list of length {len(weights)}, but has "
                f"{len(self.weights)} weights. It makes them at its first step"
            )
        backend.batch_set_value(zip(self.weights, weights))

    def get_config(self) -> dict[str, Any]:
        """The constructor's arguments."""
        return {
            name: getattr(self, name) for name in ("clipnorm", "clipvalue") if hasattr(self, name)
        }


class Optimizer(OptimizerBase):
    """The base of optimizers in the old style, which define `get_updates(loss, params)`."""

    def __init__(self, **kwargs: Any) -> None:
        self._take_options(kwargs)
        self.updates: list[Any] = []
        self.weights = []

    def get_updates(self, loss: Any, params: Any) -> list[Any]:
        """The ops, or (variable, new value) pairs, of one step."""
        raise NotImplementedError(f"{type(self).__name__} must define get_updates")

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Any:
        """The optimizer that `get_config` described."""
        return cls(**config)


class TFOptimizer(Optimizer):
    """One of tf.train's optimizers, as Keras uses it. It has no weights or config to save."""

    def __init__(self, optimizer: Any, iterations: Any = None) -> None:
        self.optimizer = optimizer
        if iterations is None:
            with name_scope(type(self).__name__):
                iterations = backend.variable(0, "int64", "iterations")
        self.iterations = iterations

    def _tracked(self) -> dict[str, Any]:
        return {"optimizer": self.optimizer, "global_step": self.iterations}

    def get_grads(self, loss: Any, params: Any) -> Any:
        """(gradient, variable) pairs."""
        return self.optimizer.compute_gradients(loss, params)

    def apply_gradients(self, grads: Any) -> Any:
        """One step along such pairs."""
        return self.optimizer.apply_gradients(grads, global_step=self.iterations)

    def get_updates(self, loss: Any, params: Any) -> list[Any]:
        step = (
            self.apply_gradients(self.get_grads(loss, params))
            if params
            else self.iterations.assign_add(1)
        )
        self.updates = [step]
        return self.updates

    @property
    def weights(self) -> Any:
        raise NotImplementedError("a tf.train optimizer has no Keras weights")

    def get_config(self) -> dict[str, Any]:
        raise NotImplementedError("a tf.train optimizer has no config")
