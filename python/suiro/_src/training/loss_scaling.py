"""Mixed precision, and the loss scales that keep small gradients from vanishing in it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from suiro._src.framework import (
    IndexedSlices,
    Operation,
    Tensor,
    config,
    control_dependencies,
    convert_to_tensor,
    dtypes,
    name_scope,
)
from suiro._src.ops import (
    array_ops,
    basic_ops,
    cond_ops,
    indexing_ops,
    math_ops,
    reduction_ops,
    unary_ops,
)
from suiro._src.training.optimizer import Optimizer
from suiro._src.util import nest
from suiro._src.variables.variable import Variable


class LossScale(ABC):
    """The factor by which a loss is multiplied, and its gradients are divided."""

    def __init__(self) -> None:
        self._weights: dict[str, Any] = {}

    @abstractmethod
    def __call__(self) -> Tensor:
        """The factor, as a float32 scalar."""

    @abstractmethod
    def update(self, grads: Any) -> tuple[Operation, Any]:
        """The op that adapts the factor to these unscaled gradients, and whether to apply them."""

    @abstractmethod
    def get_config(self) -> dict[str, Any]:
        """The constructor's arguments."""

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> LossScale:
        """A new scale from the result of get_config."""
        return cls(**config)

    def _add_weight(self, name: str, initial_value: Any, dtype: Any = None) -> Any:
        self._weights[name] = Variable(
            initial_value, trainable=False, name=name, dtype=dtype, use_resource=True
        )
        return self._weights[name]

    def _tracked(self) -> dict[str, Any]:
        return dict(sorted(self._weights.items()))


class FixedLossScale(LossScale):
    """A factor that never changes."""

    def __init__(self, loss_scale_value: float) -> None:
        super().__init__()
        if not isinstance(loss_scale_value, (int, float)) or not loss_scale_value >= 1:
            raise ValueError(
                f"loss_scale_value must be a Python number of at least 1, not {loss_scale_value!r}"
            )
        self._loss_scale_value = float(loss_scale_value)

    def __call__(self) -> Tensor:
        return basic_ops.constant(self._loss_scale_value)

    def update(self, grads: Any) -> tuple[Operation, Any]:
        return basic_ops.no_op(), True

    def get_config(self) -> dict[str, Any]:
        return {"loss_scale_value": self._loss_scale_value}

    def __repr__(self) -> str:
        return f"FixedLossScale({self._loss_scale_value})"


class DynamicLossScale(LossScale):
    """Shrinks when a gradient is not finite, and grows after `increment_period` good steps."""

    def __init__(
        self,
        initial_loss_scale: float = 2**15,
        increment_period: int = 2000,
        multiplier: float = 2.0,
    ) -> None:
        super().__init__()
        self.initial_loss_scale = float(initial_loss_scale)
        self.increment_period = int(increment_period)
        self.multiplier = float(multiplier)
        self._current_loss_scale = self._add_weight(
            "current_loss_scale", self.initial_loss_scale, dtypes.float32
        )
        self._num_good_steps = self._add_weight("good_steps", 0, dtypes.int64)

    def __call__(self) -> Tensor:
        return convert_to_tensor(self._current_loss_scale)

    def update(self, grads: Any) -> tuple[Operation, Any]:
        present = [g for g in nest.flatten(grads) if g is not None]
        values = [g.values if isinstance(g, IndexedSlices) else g for g in present]
        is_good = reduction_ops.reduce_all(
            [reduction_ops.reduce_all(unary_ops.is_finite(each)) for each in values] or True
        )
        # TensorFlow has a cond here. Taking its name gives the next one, and so the variables that
        # an optimizer makes within that, the names that they have in TensorFlow's checkpoints.
        with name_scope("cond"), control_dependencies([is_good]):
            scale = self._current_loss_scale.read_value()
            good_steps = self._num_good_steps.read_value() + 1
            is_due = good_steps >= self.increment_period
            grown = scale * self.multiplier
            if_good = indexing_ops.where(is_due & unary_ops.is_finite(grown), grown, scale)
            new_scale = indexing_ops.where(
                is_good, if_good, math_ops.maximum(scale / self.multiplier, 1)
            )
            new_count = indexing_ops.where(
                is_good & ~is_due, good_steps, array_ops.zeros_like(good_steps)
            )
            update = basic_ops.group(
                self._current_loss_scale.assign(new_scale), self._num_good_steps.assign(new_count)
            )
        return update, is_good

    def get_config(self) -> dict[str, Any]:
        names = ("initial_loss_scale", "increment_period", "multiplier")
        return {name: getattr(self, name) for name in names}

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value}" for name, value in self.get_config().items())
        return f"DynamicLossScale({settings})"


def as_loss_scale(value: Any) -> LossScale:
    """One from itself, from a fixed number, or from "dynamic"."""
    if isinstance(value, LossScale):
        return value
    if isinstance(value, (int, float)):
        return FixedLossScale(value)
    if value == "dynamic":
        return DynamicLossScale()
    raise ValueError(f"loss_scale must be 'dynamic', a number or a LossScale, not {value!r}")


def scaled(gradient: Any, factor: Any) -> Any:
    """A dense or sparse gradient times `factor`; None for None."""
    if isinstance(gradient, IndexedSlices):
        return IndexedSlices(gradient.values * factor, gradient.indices, gradient.dense_shape)
    return None if gradient is None else gradient * factor


class MixedPrecisionLossScaleOptimizer(Optimizer):
    """Wraps `opt`, which keeps the slots, so that it differentiates a scaled loss."""

    def __init__(self, opt: Optimizer, loss_scale: Any) -> None:
        if not isinstance(opt, Optimizer):
            raise ValueError(f"opt must be a tf.train.Optimizer, not {opt!r}")
        super().__init__(opt._use_locking, opt.get_name())
        self._optimizer = opt
        self._loss_scale = as_loss_scale(loss_scale)

    def compute_gradients(self, loss: Any, *args: Any, **kwargs: Any) -> list[tuple[Any, Any]]:
        """The wrapped optimizer's pairs, with the scale divided out of each gradient."""
        scaled_loss = (loss() if callable(loss) else loss) * self._loss_scale()
        pairs = self._optimizer.compute_gradients(scaled_loss, *args, **kwargs)
        inverse = 1 / self._loss_scale()
        return [(scaled(gradient, inverse), variable) for gradient, variable in pairs]

    def apply_gradients(
        self,
        grads_and_vars: Iterable[tuple[Any, Any]],
        global_step: Any = None,
        name: str | None = None,
    ) -> Operation:
        """With a dynamic scale, a step whose gradients are not finite changes only the scale."""
        if not isinstance(self._loss_scale, DynamicLossScale):
            return self._optimizer.apply_gradients(grads_and_vars, global_step, name)
        pairs, name = list(grads_and_vars), name or self._name
        update, is_good = self._loss_scale.update([gradient for gradient, _ in pairs])

        def apply() -> Operation:
            return basic_ops.group(
                self._optimizer.apply_gradients(pairs, global_step, f"{name}-wrapped")
            )

        return basic_ops.group(
            cond_ops.cond(convert_to_tensor(is_good), apply, basic_ops.no_op), update, name=name
        )

    def _tracked(self) -> dict[str, Any]:
        return {"base_optimizer": self._optimizer, "loss_scale": self._loss_scale}


def enable_mixed_precision_graph_rewrite(opt: Any, loss_scale: Any = "dynamic") -> Any:
    """Lets the GPUs of later Sessions multiply in bfloat16, and wraps `opt` to scale its loss."""
    if isinstance(opt, MixedPrecisionLossScaleOptimizer):
        raise ValueError("opt scales its loss already; give the optimizer that it wraps")
    if hasattr(opt, "_with_loss_scale"):  # One of tf.keras's.
        wrapped = opt._with_loss_scale(loss_scale)
    else:
        wrapped = MixedPrecisionLossScaleOptimizer(opt, loss_scale)
    config.mixed_precision = True
    return wrapped


def disable_mixed_precision_graph_rewrite() -> None:
    """Undoes enable_mixed_precision_graph_rewrite for later Sessions. Losses stay scaled."""
    config.mixed_precision = False
