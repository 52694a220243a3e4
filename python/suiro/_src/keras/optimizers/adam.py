"""The optimizers that keep running means of the gradient and of its size."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from suiro._src.framework import convert_to_tensor
from suiro._src.keras.optimizers.fused import BuiltinOptimizer, all_rows, average_in, descend
from suiro._src.keras.optimizers.optimizer_v2 import ApplyState
from suiro._src.keras.optimizers.schedules import LearningRateSchedule
from suiro._src.ops import basic_ops, cast_ops, indexing_ops, math_ops, unary_ops
from suiro._src.variables import state_ops


class _WithMoments(BuiltinOptimizer):
    def _slots_used(self) -> Sequence[str]:
        return "m", "v"

    def _derive(self, k: dict[str, Any], dtype: Any) -> None:
        k["step"] = cast_ops.cast(self.iterations + 1, dtype)
        for name in ("beta_1", "beta_2"):
            k[f"{name}_t"] = k[name]
            k[f"one_minus_{name}"] = k[f"one_minus_{name}_t"] = 1 - k[name]
            k[f"{name}_power"] = math_ops.pow(k[name], k["step"])
        k["lr"] = k["lr_t"] * (unary_ops.sqrt(1 - k["beta_2_power"]) / (1 - k["beta_1_power"]))

    def _op_inputs(self, k: dict[str, Any]) -> dict[str, Any]:
        decays = {"beta1": k["beta_1"], "beta2": k["beta_2"], "beta1_power": k["beta_1_power"]}
        return {"lr": k["lr_t"], "epsilon": k["epsilon"], **decays}


class Adam(_WithMoments):
    """Steps along the mean gradient over the root of its mean square, or of the peak of that."""

    _constants = ("epsilon", "amsgrad")

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta_1: Any = 0.9,
        beta_2: Any = 0.999,
        epsilon: Any = 1e-7,
        amsgrad: bool = False,
        name: str = "Adam",
        **kwargs: Any,
    ) -> None:
        super().__init__(name, kwargs, learning_rate, epsilon, beta_1=beta_1, beta_2=beta_2)
        self.amsgrad = amsgrad

    def _slots_used(self) -> Sequence[str]:
        return ("m", "v", "vhat") if self.amsgrad else ("m", "v")

    def _step(self, grad: Any, var: Any, indices: Any, k: dict[str, Any]) -> Any:
        # Rows with no gradient move too, so one dense pass is the least work.
        inputs = {"grad": all_rows(grad, var, indices, k), "beta2_power": k["beta_2_power"]}
        rule = "AdamWithAmsgrad" if self.amsgrad else "Adam"
        return self._fused(rule, var, self._slots_used(), None, **inputs, **self._op_inputs(k))

    def set_weights(self, weights: Sequence[Any]) -> None:
        """Also takes what standalone Keras saves, which has peaks even without `amsgrad`."""
        has_peaks = not self.amsgrad and 2 * (len(weights) - 1) == 3 * (len(self.weights) - 1)
        super().set_weights(weights[: len(self.weights)] if has_peaks else weights)


class Adamax(_WithMoments):
    """Adam with a decaying maximum of the gradient's size."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta_1: Any = 0.9,
        beta_2: Any = 0.999,
        epsilon: Any = 1e-7,
        name: str = "Adamax",
        **kwargs: Any,
    ) -> None:
        super().__init__(name, kwargs, learning_rate, epsilon, beta_1=beta_1, beta_2=beta_2)

    def _step(self, grad: Any, var: Any, indices: Any, k: dict[str, Any]) -> Any:
        if indices is None:
            return self._fused("AdaMax", var, ["m", "v"], None, grad=grad, **self._op_inputs(k))
        m, v = self.get_slot(var, "m"), self.get_slot(var, "v")
        mean = indexing_ops.gather(m, indices) * k["beta_1"] + grad * k["one_minus_beta_1_t"]
        peak = math_ops.maximum(indexing_ops.gather(v, indices) * k["beta_2"], unary_ops.abs(grad))
        step = k["lr_t"] / (1 - k["beta_1_power"]) * (mean / (peak + k["epsilon"]))
        writes = (
            state_ops.scatter_update(m, indices, mean),
            state_ops.scatter_update(v, indices, peak),
        )
        return basic_ops.group(*(each.op for each in writes), descend(var, step, indices))


class Nadam(_WithMoments):
    """Adam with Nesterov's momentum, which rises over the steps by `schedule_decay`."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta_1: Any = 0.9,
        beta_2: Any = 0.999,
        epsilon: Any = 1e-7,
        name: str = "Nadam",
        **kwargs: Any,
    ) -> None:
        if isinstance(kwargs.get("lr", learning_rate), LearningRateSchedule):
            raise ValueError("The Nadam optimizer does not support a LearningRateSchedule")
        kwargs["decay"] = kwargs.pop("schedule_decay", 0.004)
        super().__init__(name, kwargs, learning_rate, epsilon, beta_1=beta_1, beta_2=beta_2)
        self._m_cache: Any = None

    def _create_slots(self, var_list: list[Any]) -> None:
        if self._m_cache is None:
            dtype = var_list[0].dtype.base_dtype
            self._m_cache = self.add_weight("momentum_cache", [], dtype, "ones", trainable=False)
            self._weights.append(self._m_cache)
        super()._create_slots(var_list)

    def _decayed_lr(self, var_dtype: Any) -> Any:
        return self._get_hyper("learning_rate", var_dtype)

    def _momentum_at(self, steps_ahead: int, dtype: Any) -> Any:
        step = cast_ops.cast(self.iterations + steps_ahead, dtype)
        fading = math_ops.pow(cast_ops.cast(0.96, dtype), self._initial_decay * step)
        return self._get_hyper("beta_1", dtype) * (1.0 - 0.5 * fading)

    def _prepare(self, var_list: list[Any]) -> ApplyState:
        product = self._m_cache * self._momentum_at(1, self._m_cache.dtype)
        self._momentum_product = convert_to_tensor(self._m_cache.assign(product))
        return super()._prepare(var_list)

    def _derive(self, k: dict[str, Any], dtype: Any) -> None:
        super()._derive(k, dtype)
        now, then = self._momentum_at(1, dtype), self._momentum_at(2, dtype)
        product = cast_ops.cast(self._momentum_product, dtype)
        k["gradient_share"], k["mean_share"] = (
            (1 - now) / (1 - product),
            then / (1 - product * then),
        )

    def _step(self, grad: Any, var: Any, indices: Any, k: dict[str, Any]) -> Any:
        mean = average_in(self.get_slot(var, "m"), grad, indices, k, "beta_1")
        mean_square = average_in(
            self.get_slot(var, "v"), unary_ops.square(grad), indices, k, "beta_2"
        )
        direction = k["gradient_share"] * grad + k["mean_share"] * mean
        spread = unary_ops.sqrt(mean_square / (1 - k["beta_2_power"])) + k["epsilon"]
        return descend(var, k["lr_t"] * direction / spread, indices)

    def set_weights(self, weights: Sequence[Any]) -> None:
        """Also takes what Keras 2.2 saves, which lacks the product of the momenta."""
        lacks_product = len(weights) + 1 == len(self.weights) and len(weights) > 1
        super().set_weights([weights[0], np.array(1.0), *weights[1:]] if lacks_product else weights)

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> Any:
        return super().from_config(
            {"schedule_decay": config.get("decay", 0.004), **config}, custom_objects
        )
