"""The base of tf.keras's optimizers."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from suiro import _engine
from suiro._src.framework import (
    IndexedSlices,
    control_dependencies,
    convert_to_tensor,
    dtypes,
    init_scope,
    is_tensor,
    name_scope,
)
from suiro._src.framework.scopes import colocate_with, device
from suiro._src.keras import backend, initializers
from suiro._src.keras.optimizers import schedules
from suiro._src.keras.optimizers.base import OptimizerBase
from suiro._src.keras.serialization import has_arg, to_snake_case
from suiro._src.ops import basic_ops, cast_ops
from suiro._src.ops.gradients import gradients
from suiro._src.util import nest, tf_logging
from suiro._src.variables import state_ops
from suiro._src.variables.variable import Variable, VariableAggregation, VariableSynchronization

# What a step computes once for all the variables of one device and type.
ApplyState = dict[tuple[str, Any], dict[str, Any]]


class OptimizerV2(OptimizerBase):
    """Adds the nodes that take a training step.

    A subclass calls `_set_hyper` for each setting that may change in training, and defines
    `_create_slots`, `_resource_apply_dense`, `_resource_apply_sparse` and `get_config`. Such a
    setting becomes a variable when it is first read as an attribute.
    """

    def __init__(self, name: str | None = None, **kwargs: Any) -> None:
        self._hyper: dict[str, Any] = {}
        self._take_options(kwargs, "lr", "decay")
        self._name = name or backend.unique_object_name(
            to_snake_case(type(self).__name__), zero_based=True
        )
        self._use_locking = True
        self._initial_decay = kwargs.get("decay", 0.0)
        self._hypers_created = False
        self._iterations: Any = None
        self._slots: dict[Any, dict[str, Any]] = {}
        self._slot_names: list[str] = []
        self._weights: list[Any] = []
        self._named_weights: dict[str, Any] = {}

    # Steps.

    def minimize(
        self, loss: Any, var_list: Any, grad_loss: Any = None, name: str | None = None
    ) -> Any:
        """One step down the gradient of `loss()`. `var_list` too may be a function."""
        return self.apply_gradients(self._compute_gradients(loss, var_list, grad_loss), name=name)

    def _compute_gradients(
        self, loss: Any, var_list: Any, grad_loss: Any = None
    ) -> list[tuple[Any, Any]]:
        value = self._call_if_callable(loss)
        weights = nest.flatten(self._call_if_callable(var_list))
        with name_scope(f"{self._name}/gradients"):
            slopes = gradients(value, weights, grad_loss)
            return [(self._clip(slope), weight) for slope, weight in zip(slopes, weights)]

    def get_gradients(self, loss: Any, params: Any) -> list[Any]:
        with name_scope(f"{self._name}/gradients", values=nest.flatten(loss)):
            return super().get_gradients(loss, params)

    def get_updates(self, loss: Any, params: Any) -> list[Any]:
        """A list of the op that takes one step down the gradient of a tensor."""
        return [self.apply_gradients(list(zip(self.get_gradients(loss, params), params)))]

    def apply_gradients(
        self, grads_and_vars: Iterable[tuple[Any, Any]], name: str | None = None
    ) -> Any:
        """One step along (gradient, variable) pairs, skipping those whose gradient is None."""
        pairs = _with_gradients(list(grads_and_vars))
        weights = [weight for _, weight in pairs]
        with name_scope(self._name, values=weights):
            self._create_all_weights(weights)
            state = self._prepare(weights)
            with name_scope(name or self._name):
                updates = [self._update(*pair, state) for pair in pairs]
                with control_dependencies(nest.flatten(updates)):
                    return self.iterations.assign_add(1, read_value=False)

    def _update(self, grad: Any, var: Any, state: ApplyState) -> Any:
        def options(hook: Any) -> dict[str, Any]:
            return {"apply_state": state} if has_arg(hook, "apply_state") else {}

        with name_scope("update_" + var.op.name), colocate_with(var):
            if isinstance(grad, IndexedSlices):
                update = self._resource_apply_sparse_duplicate_indices(
                    grad.values, var, grad.indices, **options(self._resource_apply_sparse)
                )
            else:
                grad = convert_to_tensor(grad, var.dtype.base_dtype)
                update = self._resource_apply_dense(
                    grad, var, **options(self._resource_apply_dense)
                )
            if var.constraint is None:
                return update
            with control_dependencies(nest.flatten(update)):
                return var.assign(var.constraint(var), read_value=False)

    def _with_loss_scale(self, loss_scale: Any) -> OptimizerV2:
        from suiro._src.keras.optimizers.loss_scale import LossScaleOptimizer  # It extends this.

        return LossScaleOptimizer(self, loss_scale)

    # The hooks, in the order in which a step calls them.

    def _create_slots(self, var_list: list[Any]) -> None:
        pass

    def _prepare(self, var_list: list[Any]) -> ApplyState:
        state: ApplyState = {(var.device, var.dtype.base_dtype): {} for var in var_list}
        for place, dtype in state:
            with device(place):
                self._prepare_local(place, dtype, state)
        return state

    def _prepare_local(self, var_device: str, var_dtype: Any, apply_state: ApplyState) -> None:
        if "learning_rate" in self._hyper:
            apply_state[var_device, var_dtype]["lr_t"] = basic_ops.identity(
                self._decayed_lr(var_dtype)
            )

    def _resource_apply_dense(self, grad: Any, var: Any, apply_state: Any = None) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define _resource_apply_dense")

    def _resource_apply_sparse_duplicate_indices(
        self, grad: Any, var: Any, indices: Any, **kwargs: Any
    ) -> Any:
        summed = _engine.sum_repeated_rows(IndexedSlices(grad, indices))
        return self._resource_apply_sparse(summed.values, var, summed.indices, **kwargs)

    def _resource_apply_sparse(
        self, grad: Any, var: Any, indices: Any, apply_state: Any = None
    ) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define _resource_apply_sparse")

    # What the hooks may use.

    def _fallback_apply_state(self, var_device: str, var_dtype: Any) -> dict[str, Any]:
        state: ApplyState = {(var_device, var_dtype): {}}
        self._prepare_local(var_device, var_dtype, state)
        return state[var_device, var_dtype]

    def _decayed_lr(self, var_dtype: Any) -> Any:
        rate = self._get_hyper("learning_rate", var_dtype)
        if isinstance(rate, schedules.LearningRateSchedule):
            rate = cast_ops.cast(rate(cast_ops.cast(self.iterations, var_dtype)), var_dtype)
        if self._initial_decay > 0.0:
            rate /= 1.0 + self._get_hyper("decay", var_dtype) * cast_ops.cast(
                self.iterations, var_dtype
            )
        return rate

    def _call_if_callable(self, param: Any) -> Any:
        return param() if callable(param) else param

    def _resource_scatter_add(self, x: Any, i: Any, v: Any) -> Any:
        return convert_to_tensor(state_ops.scatter_add(x, i, v))

    def _resource_scatter_update(self, x: Any, i: Any, v: Any) -> Any:
        return convert_to_tensor(state_ops.scatter_update(x, i, v))

    # Settings.

    def _set_hyper(self, name: str, value: Any) -> None:
        old = self._hyper.get(name)
        if isinstance(old, Variable) and not (callable(value) or is_tensor(value)):
            backend.set_value(old, value)
        else:
            self._hyper[name] = value

    def _get_hyper(self, name: str, dtype: Any = None) -> Any:
        self._create_hypers()
        value = self._hyper[name]
        if isinstance(value, schedules.LearningRateSchedule):
            return value
        value = self._call_if_callable(value)
        return value if dtype is None else cast_ops.cast(value, dtype)

    def _create_hypers(self) -> None:
        if not self._hypers_created:
            for name, value in sorted(self._hyper.items()):
                if not (is_tensor(value) or callable(value)):
                    self._hyper[name] = self.add_weight(
                        name, [], initializer=value, trainable=False
                    )
            self._hypers_created = True

    def _serialize_hyperparameter(self, hyperparameter_name: str) -> Any:
        value = self._hyper[hyperparameter_name]
        if isinstance(value, schedules.LearningRateSchedule):
            return schedules.serialize(value)
        return backend.get_value(self._call_if_callable(value))

    def __getattr__(self, name: str) -> Any:
        if name in vars(self).get("_hyper", ()):
            return self._get_hyper(name)
        if name == "lr":
            return self.learning_rate
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __setattr__(self, name: str, value: Any) -> None:
        name = "learning_rate" if name == "lr" else name
        if name in vars(self).get("_hyper", ()):
            self._set_hyper(name, value)
        else:
            super().__setattr__(name, value)

    def get_config(self) -> dict[str, Any]:
        return {"name": self._name, **super().get_config()}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> Any:
        """The optimizer that `get_config` described."""
        config = dict(config)
        if "lr" in config and not has_arg(cls, "lr"):
            config["learning_rate"] = config.pop("lr")
        if isinstance(config.get("learning_rate"), dict):
            config["learning_rate"] = schedules.deserialize(config["learning_rate"], custom_objects)
        return cls(**config)

    # State.

    def _create_all_weights(self, var_list: Any) -> None:
        with init_scope():
            self.iterations  # noqa: B018 (reading it makes it, first among the weights)
            self._create_hypers()
            if var_list:
                self._create_slots(list(var_list))

    @property
    def iterations(self) -> Any:
        """The variable that counts the steps."""
        if self._iterations is None:
            self.iterations = self.add_weight("iter", [], dtypes.int64, trainable=False)
        return self._iterations

    @iterations.setter
    def iterations(self, variable: Any) -> None:
        if self._iterations is not None:
            raise RuntimeError("Cannot set `iterations` after the optimizer has made its weights")
        self._iterations = variable
        self._weights.append(variable)

    @property
    def weights(self) -> list[Any]:
        """The count of steps and then the slots, in the order in which they were made."""
        return self._weights

    @weights.setter
    def weights(self, weights: Any) -> None:
        self._weights = weights

    def variables(self) -> list[Any]:
        """The same as `weights`."""
        return self._weights

    def add_weight(
        self,
        name: str,
        shape: Any,
        dtype: Any = None,
        initializer: Any = "zeros",
        trainable: bool | None = None,
        synchronization: Any = VariableSynchronization.AUTO,
        aggregation: Any = VariableAggregation.NONE,
    ) -> Any:
        """A variable that checkpoints of objects hold under `name`."""
        options = {"synchronization": synchronization, "aggregation": aggregation}
        made = _new_variable(
            name, shape, dtype or dtypes.float32, initializer, trainable, True, **options
        )
        self._named_weights[name] = made
        return made

    def add_slot(self, var: Any, slot_name: str, initializer: Any = "zeros") -> Any:
        """The state called `slot_name` that is kept for `var`, which is made if it is new."""
        slots = self._slots.setdefault(var._ref(), {})
        if slot_name not in self._slot_names:
            self._slot_names.append(slot_name)
        if slot_name not in slots:
            name, dtype = f"{var.op.name}/{slot_name}", var.dtype.base_dtype
            with colocate_with(var):
                slots[slot_name] = _new_variable(
                    name, var.shape, dtype, initializer, False, var._is_resource
                )
            self._weights.append(slots[slot_name])
        return slots[slot_name]

    def get_slot(self, var: Any, slot_name: str) -> Any:
        """The state called `slot_name` that is kept for `var`, or KeyError."""
        return self._slots[var._ref()][slot_name]

    def get_slot_names(self) -> list[str]:
        """The names that `get_slot` takes."""
        return self._slot_names

    def _tracked(self) -> dict[str, Any]:
        settings = {name: x for name, x in self._hyper.items() if isinstance(x, Variable)}
        return {**self._named_weights, **settings}


def _new_variable(
    name: str, shape: Any, dtype: Any, start: Any, trainable: Any, is_resource: bool, **options: Any
) -> Any:
    def value() -> Any:
        if not (isinstance(start, str) or callable(start)):
            return start
        initializer = initializers.get(start)
        return (initializer() if isinstance(initializer, type) else initializer)(shape, dtype=dtype)

    made = Variable(value, trainable, name=name, dtype=dtype, use_resource=is_resource, **options)
    backend.track_variable(made)
    return made


def _with_gradients(pairs: list[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
    lacking = [weight.name for slope, weight in pairs if slope is None]
    if pairs and len(lacking) == len(pairs):
        raise ValueError(f"No gradients provided for any variable: {lacking}.")
    if lacking:
        tf_logging.warning("The loss has no gradient for %s, so they are not trained.", lacking)
    kept = [(slope, weight) for slope, weight in pairs if slope is not None]
    for _, weight in kept:
        if not isinstance(weight, Variable):
            raise NotImplementedError(f"'{weight.name}' is a Tensor, so it cannot be trained")
        if not weight.dtype.is_floating:
            raise ValueError(f"'{weight.name}' is {weight.dtype.name}, so it cannot be trained")
    return kept
