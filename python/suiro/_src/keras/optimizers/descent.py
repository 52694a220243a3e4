"""Gradient descent, and the optimizers that scale it by a sum or mean of squared gradients."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from suiro._src.framework import convert_to_tensor, is_tensor
from suiro._src.keras.optimizers.fused import BuiltinOptimizer, average_in, descend
from suiro._src.ops import unary_ops
from suiro._src.variables.initializers import constant_initializer


def _uses(momentum: Any) -> bool:
    if is_tensor(momentum) or callable(momentum):
        return True
    if not 0 <= momentum <= 1:
        raise ValueError(f"`momentum` must be between [0, 1]. It is {momentum}")
    return bool(momentum > 0)


def _require_not_negative(**settings: Any) -> None:
    for name, value in settings.items():
        if value < 0.0:
            raise ValueError(f"{name} must be non-negative, but is {value}")


class SGD(BuiltinOptimizer):
    """Gradient descent, with a velocity that includes the learning rate if there is `momentum`."""

    _constants = ("nesterov",)

    def __init__(
        self,
        learning_rate: Any = 0.01,
        momentum: Any = 0.0,
        nesterov: bool = False,
        name: str = "SGD",
        **kwargs: Any,
    ) -> None:
        super().__init__(name, kwargs, learning_rate, momentum=momentum)
        self._momentum, self.nesterov = _uses(momentum), nesterov

    def _slots_used(self) -> Sequence[str]:
        return ["momentum"] if self._momentum else []

    def _step(self, grad: Any, var: Any, indices: Any, k: dict[str, Any]) -> Any:
        if self._momentum:
            settings = {
                "lr": k["lr_t"],
                "momentum": k["momentum"],
                "use_nesterov": bool(self.nesterov),
            }
            return self._fused("KerasMomentum", var, ["momentum"], indices, grad=grad, **settings)
        if indices is None:
            return self._fused("GradientDescent", var, [], None, alpha=k["lr_t"], delta=grad)
        return descend(var, grad * k["lr_t"], indices)

    def _resource_apply_sparse_duplicate_indices(
        self, grad: Any, var: Any, indices: Any, **kwargs: Any
    ) -> Any:
        if self._momentum:
            return super()._resource_apply_sparse_duplicate_indices(grad, var, indices, **kwargs)
        return self._resource_apply_sparse(grad, var, indices, **kwargs)

    def set_weights(self, weights: Sequence[Any]) -> None:
        """Also takes what standalone Keras saves, which has velocities even with no momentum."""
        super().set_weights(weights if self._momentum or not self.weights else weights[:1])


class RMSprop(BuiltinOptimizer):
    """Divides the gradient by the root of its mean square or, if `centered`, of its variance."""

    _constants = ("epsilon", "centered")

    def __init__(
        self,
        learning_rate: Any = 0.001,
        rho: Any = 0.9,
        momentum: Any = 0.0,
        epsilon: Any = 1e-7,
        centered: bool = False,
        name: str = "RMSprop",
        **kwargs: Any,
    ) -> None:
        super().__init__(name, kwargs, learning_rate, epsilon, rho=rho, momentum=momentum)
        self._momentum, self.centered = _uses(momentum), centered

    def _slots_used(self) -> Sequence[str]:
        return ["rms"] + ["momentum"] * self._momentum + ["mg"] * bool(self.centered)

    def _derive(self, k: dict[str, Any], dtype: Any) -> None:
        k["one_minus_rho"] = 1 - k["rho"]

    def _step(self, grad: Any, var: Any, indices: Any, k: dict[str, Any]) -> Any:
        if self._momentum:
            rule, slots = ("CenteredRMSProp", ["mg"]) if self.centered else ("RMSProp", [])
            settings = {name: k[name] for name in ("rho", "momentum", "epsilon")}
            return self._fused(
                rule, var, [*slots, "rms", "momentum"], indices, lr=k["lr_t"], grad=grad, **settings
            )
        # Here epsilon is added outside the root, and the fused ops add it inside.
        variance = average_in(self.get_slot(var, "rms"), unary_ops.square(grad), indices, k, "rho")
        if self.centered:
            variance -= unary_ops.square(
                average_in(self.get_slot(var, "mg"), grad, indices, k, "rho")
            )
        return descend(var, k["lr_t"] * grad / (unary_ops.sqrt(variance) + k["epsilon"]), indices)


class Adagrad(BuiltinOptimizer):
    """Divides the gradient by the root of the sum of its squares so far."""

    _constants = ("_initial_accumulator_value", "epsilon")

    def __init__(
        self,
        learning_rate: Any = 0.001,
        initial_accumulator_value: float = 0.1,
        epsilon: Any = 1e-7,
        name: str = "Adagrad",
        **kwargs: Any,
    ) -> None:
        _require_not_negative(initial_accumulator_value=initial_accumulator_value)
        super().__init__(name, kwargs, learning_rate, epsilon)
        self._initial_accumulator_value = initial_accumulator_value

    def _create_slots(self, var_list: list[Any]) -> None:
        for var in var_list:
            self.add_slot(var, "accumulator", constant_initializer(self._initial_accumulator_value))

    def _step(self, grad: Any, var: Any, indices: Any, k: dict[str, Any]) -> Any:
        return self._fused(
            "AdagradV2",
            var,
            ["accumulator"],
            indices,
            lr=k["lr_t"],
            epsilon=k["epsilon"],
            grad=grad,
        )

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> Any:
        """A config of standalone Keras has no first value for the sums, and means zero."""
        return super().from_config({"initial_accumulator_value": 0.0, **config}, custom_objects)


class Adadelta(BuiltinOptimizer):
    """Scales the gradient by the ratio of the recent sizes of steps and of gradients."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        rho: Any = 0.95,
        epsilon: Any = 1e-7,
        name: str = "Adadelta",
        **kwargs: Any,
    ) -> None:
        super().__init__(name, kwargs, learning_rate, epsilon, rho=rho)

    def _slots_used(self) -> Sequence[str]:
        return "accum_grad", "accum_var"

    def _step(self, grad: Any, var: Any, indices: Any, k: dict[str, Any]) -> Any:
        settings = {"lr": k["lr_t"], "rho": k["rho"], "epsilon": k["epsilon"]}
        return self._fused("Adadelta", var, self._slots_used(), indices, grad=grad, **settings)


class Ftrl(BuiltinOptimizer):
    """Follow the regularized leader."""

    _constants = ("_initial_accumulator_value", "_l2_shrinkage_regularization_strength")

    def __init__(
        self,
        learning_rate: Any = 0.001,
        learning_rate_power: float = -0.5,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: float = 0.0,
        l2_regularization_strength: float = 0.0,
        name: str = "Ftrl",
        l2_shrinkage_regularization_strength: float = 0.0,
        **kwargs: Any,
    ) -> None:
        strengths = {
            "l1_regularization_strength": l1_regularization_strength,
            "l2_regularization_strength": l2_regularization_strength,
        }
        _require_not_negative(
            initial_accumulator_value=initial_accumulator_value,
            l2_shrinkage_regularization_strength=l2_shrinkage_regularization_strength,
            **strengths,
        )
        if learning_rate_power > 0.0:
            raise ValueError(
                f"learning_rate_power must not be positive, but is {learning_rate_power}"
            )
        super().__init__(
            name, kwargs, learning_rate, learning_rate_power=learning_rate_power, **strengths
        )
        self._initial_accumulator_value = initial_accumulator_value
        self._l2_shrinkage_regularization_strength = l2_shrinkage_regularization_strength

    def _create_slots(self, var_list: list[Any]) -> None:
        for var in var_list:
            self.add_slot(var, "accumulator", constant_initializer(self._initial_accumulator_value))
            self.add_slot(var, "linear")

    def _derive(self, k: dict[str, Any], dtype: Any) -> None:
        k["l2_shrinkage"] = convert_to_tensor(self._l2_shrinkage_regularization_strength, dtype)

    def _step(self, grad: Any, var: Any, indices: Any, k: dict[str, Any]) -> Any:
        return self._fused(
            "FtrlV2",
            var,
            ["accumulator", "linear"],
            indices,
            grad=grad,
            lr=k["lr_t"],
            l1=k["l1_regularization_strength"],
            l2=k["l2_regularization_strength"],
            l2_shrinkage=k["l2_shrinkage"],
            lr_power=k["learning_rate_power"],
        )
