"""The optimizers of tensorflow.python.keras.optimizers, which keep standalone Keras's arguments."""

from __future__ import annotations

from typing import Any

from suiro._src.keras.optimizers import adam, descent
from suiro._src.keras.optimizers.base import Optimizer
from suiro._src.keras.optimizers.fused import BuiltinOptimizer, all_rows


class _Legacy(BuiltinOptimizer, Optimizer):
    """Treats every gradient as dense, and calls its learning rate "lr"."""

    def _resource_apply_sparse_duplicate_indices(
        self, grad: Any, var: Any, indices: Any, **kwargs: Any
    ) -> Any:
        k = self._coefficients(var, kwargs.get("apply_state"))
        return self._resource_apply_dense(all_rows(grad, var, indices, k), var, **kwargs)

    def get_config(self) -> dict[str, Any]:
        config = super().get_config()
        del config["name"]
        return {"lr": float(config.pop("learning_rate")), **config}


class SGD(_Legacy, descent.SGD):
    """Gradient descent with momentum."""

    def __init__(
        self,
        lr: Any = 0.01,
        momentum: Any = 0.0,
        decay: Any = 0.0,
        nesterov: bool = False,
        **kwargs: Any,
    ) -> None:
        descent.SGD.__init__(self, lr, momentum, nesterov, decay=decay, **kwargs)


class RMSprop(_Legacy, descent.RMSprop):
    """Divides the gradient by the root of its mean square."""

    def __init__(
        self, lr: Any = 0.001, rho: Any = 0.9, epsilon: Any = None, decay: Any = 0.0, **kwargs: Any
    ) -> None:
        descent.RMSprop.__init__(self, lr, rho, epsilon=epsilon, decay=decay, **kwargs)


class Adagrad(_Legacy, descent.Adagrad):
    """Divides the gradient by the root of the sum of its squares."""

    def __init__(
        self, lr: Any = 0.01, epsilon: Any = None, decay: Any = 0.0, **kwargs: Any
    ) -> None:
        kwargs.setdefault("initial_accumulator_value", 0.0)
        descent.Adagrad.__init__(self, lr, epsilon=epsilon, decay=decay, **kwargs)


class Adadelta(_Legacy, descent.Adadelta):
    """Scales the gradient by the ratio of the recent sizes of steps and of gradients."""

    def __init__(
        self, lr: Any = 1.0, rho: Any = 0.95, epsilon: Any = None, decay: Any = 0.0, **kwargs: Any
    ) -> None:
        descent.Adadelta.__init__(self, lr, rho, epsilon, decay=decay, **kwargs)


class Adam(_Legacy, adam.Adam):
    """Steps along the mean gradient over the root of its mean square."""

    def __init__(
        self,
        lr: Any = 0.001,
        beta_1: Any = 0.9,
        beta_2: Any = 0.999,
        epsilon: Any = None,
        decay: Any = 0.0,
        amsgrad: bool = False,
        **kwargs: Any,
    ) -> None:
        adam.Adam.__init__(self, lr, beta_1, beta_2, epsilon, amsgrad, decay=decay, **kwargs)


class Adamax(_Legacy, adam.Adamax):
    """Adam with a decaying maximum of the gradient's size."""

    def __init__(
        self,
        lr: Any = 0.002,
        beta_1: Any = 0.9,
        beta_2: Any = 0.999,
        epsilon: Any = None,
        decay: Any = 0.0,
        **kwargs: Any,
    ) -> None:
        adam.Adamax.__init__(self, lr, beta_1, beta_2, epsilon, decay=decay, **kwargs)


class Nadam(_Legacy, adam.Nadam):
    """Adam with Nesterov's momentum."""

    def __init__(
        self,
        lr: Any = 0.002,
        beta_1: Any = 0.9,
        beta_2: Any = 0.999,
        epsilon: Any = None,
        schedule_decay: Any = 0.004,
        **kwargs: Any,
    ) -> None:
        adam.Nadam.__init__(
            self, lr, beta_1, beta_2, epsilon, schedule_decay=schedule_decay, **kwargs
        )
