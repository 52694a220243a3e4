"""The built-in optimizers. Their attributes have TensorFlow's names, which subclasses use."""

from __future__ import annotations

from typing import Any, ClassVar

from suiro import _engine
from suiro._src.framework import IndexedSlices, Operation, Tensor
from suiro._src.training.optimizer import Optimizer
from suiro._src.variables.variable import Variable

_STRENGTHS = ("_l1_regularization_strength", "_l2_regularization_strength")


class _BuiltIn(Optimizer):
    """Hands each hook to the engine's rule, made from the attributes as they are then."""

    # The attributes that hold numbers, tensors or functions giving them, the learning rate first.
    # `_prepare` leaves each one's tensor in the attribute whose name also has the suffix.
    _SETTINGS: ClassVar[tuple[str, ...]] = ("_learning_rate",)
    _TENSOR_SUFFIX = "_tensor"

    def _make_rule(self, *settings: Any) -> Any:
        raise NotImplementedError

    def _keep(self, *settings: Any) -> None:
        """Sets the attributes of _SETTINGS, and has the engine check what it can already."""
        for attribute, value in zip(self._SETTINGS, settings):
            setattr(self, attribute, value)
            setattr(self, attribute + self._TENSOR_SUFFIX, None)
        self._make_rule(*(None if callable(value) else value for value in settings))

    def _rule(self, settings: list[Any]) -> Any:
        rule = self._make_rule(*settings)
        rule.use(self._store)
        return rule

    def _values(self, attributes: tuple[str, ...]) -> list[Any]:
        return [self._call_if_callable(getattr(self, attribute)) for attribute in attributes]

    def _prepared_rule(self) -> Any:
        rule = self._rule([getattr(self, name + self._TENSOR_SUFFIX) for name in self._SETTINGS])
        rule.prepare()
        return rule

    def _create_slots(self, var_list: list[Variable]) -> None:
        self._rule([None, *self._values(self._SETTINGS[1:])]).create_slots(var_list)

    def _prepare(self) -> None:
        tensors = self._rule(self._values(self._SETTINGS)).prepare()
        for attribute, tensor in zip(self._SETTINGS, tensors):
            setattr(self, attribute + self._TENSOR_SUFFIX, tensor)

    def _apply_dense(self, grad: Tensor, var: Variable) -> Operation:
        return self._prepared_rule().apply_dense(grad, var)

    def _resource_apply_dense(self, grad: Tensor, handle: Variable) -> Operation:
        return self._prepared_rule().apply_dense(grad, handle)

    def _apply_sparse(self, grad: IndexedSlices, var: Variable) -> Operation:
        return self._prepared_rule().apply_sparse(grad, var)

    def _resource_apply_sparse(self, grad: Tensor, handle: Variable, indices: Tensor) -> Operation:
        return self._prepared_rule().apply_sparse(IndexedSlices(grad, indices), handle)

    def _finish(self, update_ops: list[Operation], name_scope: str) -> Operation:
        return self._prepared_rule().finish(update_ops, name_scope)


class GradientDescentOptimizer(_BuiltIn):
    """Subtracts the gradient times the learning rate."""

    def __init__(
        self, learning_rate: Any, use_locking: bool = False, name: str = "GradientDescent"
    ) -> None:
        super().__init__(use_locking, name)
        self._keep(learning_rate)

    def _make_rule(self, *settings: Any) -> Any:
        return _engine.gradient_descent_rule(self._name, *settings)

    def _apply_sparse_duplicate_indices(self, grad: IndexedSlices, var: Variable) -> Operation:
        return self._prepared_rule().apply_repeated(grad, var)

    def _resource_apply_sparse_duplicate_indices(
        self, grad: Tensor, handle: Variable, indices: Tensor
    ) -> Operation:
        return self._prepared_rule().apply_repeated(IndexedSlices(grad, indices), handle)


class MomentumOptimizer(_BuiltIn):
    """Steps along a decaying sum of gradients, kept in the slot "momentum"."""

    _SETTINGS = ("_learning_rate", "_momentum")

    def __init__(
        self,
        learning_rate: Any,
        momentum: Any,
        use_locking: bool = False,
        name: str = "Momentum",
        use_nesterov: bool = False,
    ) -> None:
        super().__init__(use_locking, name)
        self._use_nesterov = use_nesterov
        self._keep(learning_rate, momentum)

    def _make_rule(self, *settings: Any) -> Any:
        return _engine.momentum_rule(self._name, *settings, bool(self._use_nesterov))


class AdamOptimizer(_BuiltIn):
    """Divides the gradient's mean, in the slot "m", by the root of its mean square, in "v"."""

    _SETTINGS = ("_lr", "_beta1", "_beta2", "_epsilon")
    _TENSOR_SUFFIX = "_t"

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "Adam",
    ) -> None:
        super().__init__(use_locking, name)
        self._keep(learning_rate, beta1, beta2, epsilon)

    def _make_rule(self, *settings: Any) -> Any:
        return _engine.adam_rule(self._name, *settings)

    def _get_beta_accumulators(self) -> tuple[Any, Any]:
        find = self._get_non_slot_variable
        return find("beta1_power"), find("beta2_power")


class RMSPropOptimizer(_BuiltIn):
    """Divides the gradient by its root mean square or, if `centered`, its standard deviation."""

    _SETTINGS = ("_learning_rate", "_decay", "_momentum", "_epsilon")

    def __init__(
        self,
        learning_rate: Any,
        decay: Any = 0.9,
        momentum: Any = 0.0,
        epsilon: Any = 1e-10,
        use_locking: bool = False,
        centered: bool = False,
        name: str = "RMSProp",
    ) -> None:
        super().__init__(use_locking, name)
        self._centered = centered
        self._keep(learning_rate, decay, momentum, epsilon)

    def _make_rule(self, *settings: Any) -> Any:
        return _engine.rms_prop_rule(self._name, *settings, bool(self._centered))


class AdagradOptimizer(_BuiltIn):
    """Divides the gradient by the root of the sum of its squares so far."""

    def __init__(
        self,
        learning_rate: Any,
        initial_accumulator_value: float = 0.1,
        use_locking: bool = False,
        name: str = "Adagrad",
    ) -> None:
        super().__init__(use_locking, name)
        self._initial_accumulator_value = initial_accumulator_value
        self._keep(learning_rate)

    def _make_rule(self, *settings: Any) -> Any:
        return _engine.adagrad_rule(self._name, *settings, float(self._initial_accumulator_value))


class AdadeltaOptimizer(_BuiltIn):
    """Scales the gradient by the root mean square of recent steps over that of recent gradients."""

    _SETTINGS = ("_lr", "_rho", "_epsilon")
    _TENSOR_SUFFIX = "_t"

    def __init__(
        self,
        learning_rate: Any = 0.001,
        rho: Any = 0.95,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "Adadelta",
    ) -> None:
        super().__init__(use_locking, name)
        self._keep(learning_rate, rho, epsilon)

    def _make_rule(self, *settings: Any) -> Any:
        return _engine.adadelta_rule(self._name, *settings)


class ProximalGradientDescentOptimizer(_BuiltIn):
    """Gradient descent, followed by the shrinking that L1 and L2 penalties call for."""

    _SETTINGS = ("_learning_rate", *_STRENGTHS)

    def __init__(
        self,
        learning_rate: Any,
        l1_regularization_strength: Any = 0.0,
        l2_regularization_strength: Any = 0.0,
        use_locking: bool = False,
        name: str = "ProximalGradientDescent",
    ) -> None:
        super().__init__(use_locking, name)
        self._keep(learning_rate, l1_regularization_strength, l2_regularization_strength)

    def _make_rule(self, *settings: Any) -> Any:
        return _engine.proximal_gradient_descent_rule(self._name, *settings)


class ProximalAdagradOptimizer(_BuiltIn):
    """Adagrad, followed by the shrinking that L1 and L2 penalties call for."""

    _SETTINGS = ("_learning_rate", *_STRENGTHS)

    def __init__(
        self,
        learning_rate: Any,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: Any = 0.0,
        l2_regularization_strength: Any = 0.0,
        use_locking: bool = False,
        name: str = "ProximalAdagrad",
    ) -> None:
        super().__init__(use_locking, name)
        self._initial_accumulator_value = initial_accumulator_value
        self._keep(learning_rate, l1_regularization_strength, l2_regularization_strength)

    def _make_rule(self, *settings: Any) -> Any:
        start = float(self._initial_accumulator_value)
        return _engine.proximal_adagrad_rule(self._name, *settings, start)


class AdagradDAOptimizer(_BuiltIn):
    """Adagrad with dual averaging: sets each weight from the sums of all its gradients."""

    _SETTINGS = ("_learning_rate", "_global_step", *_STRENGTHS)

    def __init__(
        self,
        learning_rate: Any,
        global_step: Any,
        initial_gradient_squared_accumulator_value: float = 0.1,
        l1_regularization_strength: Any = 0.0,
        l2_regularization_strength: Any = 0.0,
        use_locking: bool = False,
        name: str = "AdagradDA",
    ) -> None:
        super().__init__(use_locking, name)
        self._initial_accumulator_value = initial_gradient_squared_accumulator_value
        strengths = l1_regularization_strength, l2_regularization_strength
        self._keep(learning_rate, global_step, *strengths)

    def _make_rule(self, *settings: Any) -> Any:
        start = float(self._initial_accumulator_value)
        return _engine.adagrad_da_rule(self._name, *settings, start)


class FtrlOptimizer(_BuiltIn):
    """Follow the regularized leader, with the slots "accum" and "linear"."""

    _SETTINGS = (
        "_learning_rate",
        *_STRENGTHS,
        "_l2_shrinkage_regularization_strength",
        "_learning_rate_power",
    )

    def __init__(
        self,
        learning_rate: Any,
        learning_rate_power: Any = -0.5,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: Any = 0.0,
        l2_regularization_strength: Any = 0.0,
        use_locking: bool = False,
        name: str = "Ftrl",
        accum_name: str | None = None,
        linear_name: str | None = None,
        l2_shrinkage_regularization_strength: Any = 0.0,
    ) -> None:
        super().__init__(use_locking, name)
        self._initial_accumulator_value = initial_accumulator_value
        self._accum_name, self._linear_name = accum_name, linear_name
        self._keep(
            learning_rate,
            l1_regularization_strength,
            l2_regularization_strength,
            l2_shrinkage_regularization_strength,
            learning_rate_power,
        )

    def _make_rule(self, *settings: Any) -> Any:
        start = float(self._initial_accumulator_value)
        names = self._accum_name or "", self._linear_name or ""
        return _engine.ftrl_rule(self._name, *settings, start, *names)
