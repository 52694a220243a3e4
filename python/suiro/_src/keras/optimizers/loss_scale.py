"""Loss scaling around one of Keras's optimizers."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from suiro._src.framework import name_scope
from suiro._src.keras import backend
from suiro._src.keras.optimizers.optimizer_v2 import OptimizerV2
from suiro._src.keras.serialization import Catalog, serialize_keras_object
from suiro._src.ops import basic_ops, cast_ops, cond_ops
from suiro._src.training.loss_scaling import DynamicLossScale, FixedLossScale, as_loss_scale, scaled


class LossScaleOptimizer(OptimizerV2):
    """Differentiates a scaled loss for `opt`, which keeps the settings and the state.

    With a dynamic scale, a step whose gradients are not finite changes only the scale.
    """

    def __init__(self, opt: Any, loss_scale: Any) -> None:
        if not isinstance(opt, OptimizerV2) or isinstance(opt, LossScaleOptimizer):
            raise ValueError(
                f"opt must be one of tf.keras's optimizers, with no loss scale: {opt!r}"
            )
        if hasattr(opt, "clipnorm") or hasattr(opt, "clipvalue"):
            raise ValueError(
                "LossScaleOptimizer cannot wrap an optimizer with a clipnorm or clipvalue"
            )
        vars(self).update(_optimizer=opt, loss_scale=as_loss_scale(loss_scale))
        for variable in self.loss_scale._tracked().values():
            backend.track_variable(variable)

    def __getattr__(self, name: str) -> Any:
        if "_optimizer" not in vars(self):
            raise AttributeError(name)
        return getattr(self._optimizer, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._optimizer, name, value)

    def get_scaled_loss(self, loss: Any) -> Any:
        """A loss, or a function that gives one, times the scale."""
        if callable(loss):
            return lambda: self.get_scaled_loss(loss())
        return loss * cast_ops.cast(self.loss_scale(), loss.dtype)

    def get_unscaled_gradients(self, grads: Iterable[Any]) -> list[Any]:
        """The gradients of a scaled loss, over the scale."""
        inverse = 1 / self.loss_scale()
        return [None if g is None else scaled(g, cast_ops.cast(inverse, g.dtype)) for g in grads]

    def get_gradients(self, loss: Any, params: Any) -> list[Any]:
        return self.get_unscaled_gradients(
            self._optimizer.get_gradients(self.get_scaled_loss(loss), params)
        )

    def _compute_gradients(
        self, loss: Any, var_list: Any, grad_loss: Any = None
    ) -> list[tuple[Any, Any]]:
        slopes, weights = zip(
            *self._optimizer._compute_gradients(self.get_scaled_loss(loss), var_list, grad_loss)
        )
        return list(zip(self.get_unscaled_gradients(slopes), weights))

    def apply_gradients(
        self, grads_and_vars: Iterable[tuple[Any, Any]], name: str | None = None
    ) -> Any:
        pairs = list(grads_and_vars)
        update, is_good = self.loss_scale.update([slope for slope, _ in pairs])
        if is_good is True:
            return self._optimizer.apply_gradients(pairs, name)
        with name_scope(self._name):
            self._create_all_weights([weight for slope, weight in pairs if slope is not None])
        step = cond_ops.cond(
            is_good, lambda: self._optimizer.apply_gradients(pairs, name), basic_ops.no_op
        )
        return basic_ops.group(step, update)

    def _create_all_weights(self, var_list: Any) -> None:
        self._optimizer._create_all_weights(var_list)

    @property
    def iterations(self) -> Any:
        return self._optimizer.iterations

    @iterations.setter
    def iterations(self, variable: Any) -> None:
        self._optimizer.iterations = variable

    def _tracked(self) -> dict[str, Any]:
        return {"base_optimizer": self._optimizer, "loss_scale": self.loss_scale}

    def get_config(self) -> dict[str, Any]:
        parts = {"optimizer": self._optimizer, "loss_scale": self.loss_scale}
        return {name: serialize_keras_object(part) for name, part in parts.items()}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> Any:
        from suiro._src.keras.optimizers.lookup import deserialize  # It knows this class.

        scales = Catalog("loss scale", DynamicLossScale, FixedLossScale)
        optimizer = deserialize(config["optimizer"], custom_objects)
        return cls(optimizer, scales.deserialize(config["loss_scale"], custom_objects))
