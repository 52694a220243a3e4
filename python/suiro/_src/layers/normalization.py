"""Batch normalization."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from suiro._src.framework import control_dependencies
from suiro._src.keras.layers import normalization as keras
from suiro._src.keras.layers.arguments import choose
from suiro._src.layers.base import Layer
from suiro._src.ops import array_ops, basic_ops, unary_ops


class _DebiasedAverage:
    """A moving average that starts at zero, and the share of it that values have filled."""

    def __init__(self, add: Callable[..., Any], name: str) -> None:
        self.total = add(name, initializer="zeros")
        self.weight = add(f"{name}_weight", initializer="zeros", shape=())

    def filled_with(self, value: Any) -> Any:
        return self.total + (1 - self.weight) * value

    def moved(self, training: Any, value: Any, momentum: Any) -> Any:
        """The average after it has taken in `value`, if in training."""

        def update() -> Any:
            with control_dependencies([value]):
                total = keras.move_average(self.total, value, momentum)
                return total / keras.move_average(
                    self.weight, array_ops.ones([], value.dtype), momentum
                )

        return choose(training, update, lambda: basic_ops.identity(self.total))


class BatchNormalization(keras.BatchNormalization, Layer):
    """Normalises by the batch's statistics in training, and by their moving averages otherwise.

    The averages move only when the ops in the UPDATE_OPS collection are run. With `renorm`, the
    variables are those in the checkpoints of TensorFlow 1.14 and before.
    """

    def call(self, inputs: Any, training: Any = False) -> Any:
        return super().call(inputs, training)

    def _add_statistics(self, add: Any) -> None:
        if self._scope is None:
            super()._add_statistics(add)
            return
        # The averages are assigned whole, so they are never partitioned.
        partitioner = self._scope.partitioner
        self._scope.set_partitioner(None)
        try:
            super()._add_statistics(add)
        finally:
            self._scope.set_partitioner(partitioner)

    def _add_renorm_statistics(self, add: Any) -> None:
        self._usual = [_DebiasedAverage(add, f"renorm_{name}") for name in ("mean", "stddev")]
        self.renorm_mean, self.renorm_stddev = (each.total for each in self._usual)

    def _renormalize(self, training: Any, mean: Any, variance: Any) -> tuple[Any, list[Any]]:
        batch = list(zip(self._usual, (mean, unary_ops.sqrt(variance + self.epsilon))))
        usual = [each.filled_with(value) for each, value in batch]
        correction = self._correction([value for _, value in batch], usual)
        with control_dependencies(correction):
            mean, deviation = (
                each.moved(training, value, self.renorm_momentum) for each, value in batch
            )
        return correction, [mean, unary_ops.square(deviation) - self.epsilon]


def batch_normalization(
    inputs: Any,
    axis: Any = -1,
    momentum: Any = 0.99,
    epsilon: float = 1e-3,
    center: bool = True,
    scale: bool = True,
    beta_initializer: Any = "zeros",
    gamma_initializer: Any = "ones",
    moving_mean_initializer: Any = "zeros",
    moving_variance_initializer: Any = "ones",
    beta_regularizer: Any = None,
    gamma_regularizer: Any = None,
    beta_constraint: Any = None,
    gamma_constraint: Any = None,
    training: Any = False,
    trainable: bool = True,
    name: Any = None,
    reuse: Any = None,
    renorm: bool = False,
    renorm_clipping: Any = None,
    renorm_momentum: float = 0.99,
    fused: bool | None = None,
    virtual_batch_size: int | None = None,
    adjustment: Any = None,
) -> Any:
    """Applies a new BatchNormalization layer. Run UPDATE_OPS with each training step."""
    options = dict(locals())
    del options["inputs"], options["training"], options["reuse"]
    return BatchNormalization(**options, _scope=name, _reuse=reuse)(inputs, training=training)
