"""Batch normalization."""

from __future__ import annotations

import functools
from typing import Any

from suiro._src.framework import (
    TensorShape,
    control_dependencies,
    convert_to_tensor,
    dtypes,
    name_scope,
)
from suiro._src.layers import renormalization
from suiro._src.layers.arguments import choose, known_flag
from suiro._src.layers.base import InputSpec, Layer
from suiro._src.ops import (
    array_ops,
    basic_ops,
    cast_ops,
    cond_ops,
    nn_ops,
    reduction_ops,
    unary_ops,
)
from suiro._src.variables import state_ops


class BatchNormalization(Layer):
    """Normalises by the batch's statistics in training, and by their moving averages otherwise.

    The averages move only when the ops in the UPDATE_OPS collection are run.
    """

    def __init__(
        self,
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
        renorm: bool = False,
        renorm_clipping: Any = None,
        renorm_momentum: float = 0.99,
        fused: bool | None = None,
        trainable: bool = True,
        virtual_batch_size: int | None = None,
        adjustment: Any = None,
        name: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(trainable, name, **kwargs)
        self.axis = list(axis) if isinstance(axis, (list, tuple)) else [axis]
        self.momentum = momentum
        self.epsilon = epsilon
        self.center = center
        self.scale = scale
        self.beta_initializer = beta_initializer
        self.gamma_initializer = gamma_initializer
        self.moving_mean_initializer = moving_mean_initializer
        self.moving_variance_initializer = moving_variance_initializer
        self.beta_regularizer = beta_regularizer
        self.gamma_regularizer = gamma_regularizer
        self.beta_constraint = beta_constraint
        self.gamma_constraint = gamma_constraint
        self.renorm = renorm
        self.renorm_clipping = renormalization.check_clipping(renorm_clipping if renorm else None)
        self.renorm_momentum = renorm_momentum
        self.virtual_batch_size = virtual_batch_size
        self.adjustment = adjustment
        is_plain = not renorm and virtual_batch_size is None and adjustment is None
        self.fused = is_plain and (fused is None or fused)

    def build(self, input_shape: Any) -> None:
        self._resolve_axes(TensorShape(input_shape))
        sizes = {axis: self._known_size(input_shape, axis) for axis in self.axis}
        rank = len(input_shape)
        self.input_spec = InputSpec(ndim=rank, axes=sizes)
        self.fused = self.fused and rank == 4 and self.axis in ([1], [3])
        self._broadcast_shape = [sizes.get(axis, 1) for axis in range(rank)]
        shape = list(sizes.values()) if len(sizes) == 1 else self._broadcast_shape
        if self.virtual_batch_size is not None:
            self._check_virtual_batches()
            shape = [1, *self._broadcast_shape]
        dtype = dtypes.float32 if self.dtype in (None, "float16") else self.dtype
        add = functools.partial(self.add_weight, shape=shape, dtype=dtype)

        def parameter(name: str, learned: bool, fixed_value: float) -> Any:
            if learned:
                options = ("initializer", "regularizer", "constraint")
                return add(name, **{key: getattr(self, f"{name}_{key}") for key in options})
            return basic_ops.constant(fixed_value, dtype, shape) if self.fused else None

        self._scale = parameter("gamma", self.scale, 1.0)
        self._offset = parameter("beta", self.center, 0.0)
        self.gamma = self._scale if self.scale else None
        self.beta = self._offset if self.center else None
        add = functools.partial(add, trainable=False)
        # The averages are assigned whole, so they are never partitioned.
        partitioner = self._scope.partitioner
        self._scope.set_partitioner(None)
        self.moving_mean = add("moving_mean", initializer=self.moving_mean_initializer)
        self.moving_variance = add("moving_variance", initializer=self.moving_variance_initializer)
        if self.renorm:
            self._usual = [
                renormalization.DebiasedAverage(add, f"renorm_{name}")
                for name in ("mean", "stddev")
            ]
            self.renorm_mean, self.renorm_stddev = (each.total for each in self._usual)
        self._scope.set_partitioner(partitioner)
        self.built = True

    def call(self, inputs: Any, training: Any = False) -> Any:
        if self.virtual_batch_size is None:
            return (self._call_fused if self.fused else self._call_composed)(inputs, training)
        # Each virtual batch is a column of the two leading axes.
        shape = array_ops.shape(inputs)
        batches = array_ops.reshape(
            inputs, array_ops.concat([[self.virtual_batch_size, -1], shape[1:]], 0)
        )
        batches.set_shape([self.virtual_batch_size, None, *inputs.shape[1:]])
        outputs = array_ops.reshape(self._call_composed(batches, training), shape)
        outputs.set_shape(inputs.shape)
        return outputs

    def compute_output_shape(self, input_shape: Any) -> Any:
        return TensorShape(input_shape)

    def _resolve_axes(self, shape: Any) -> None:
        rank = shape.ndims or 0
        axes = [axis % rank for axis in self.axis if -rank <= axis < rank]
        if not axes or len(set(axes)) != len(self.axis):
            raise ValueError(
                f"layer '{self.name}' has axis {self.axis}, which must name distinct axes of "
                f"its input, of shape {shape}"
            )
        self.axis = axes

    def _check_virtual_batches(self) -> None:
        if self.virtual_batch_size is not None and self.virtual_batch_size <= 0:
            raise ValueError(f"virtual_batch_size is {self.virtual_batch_size}, not positive")
        if 0 in self.axis or self.adjustment is not None:
            raise ValueError("virtual_batch_size goes with neither axis 0 nor an adjustment")

    def _call_fused(self, inputs: Any, training: Any) -> Any:
        normalize = functools.partial(
            nn_ops.fused_batch_norm,
            inputs,
            self._scale,
            self._offset,
            epsilon=self.epsilon,
            data_format="NCHW" if self.axis == [1] else "NHWC",
        )
        outputs, mean, variance = choose(
            training,
            normalize,
            lambda: normalize(self.moving_mean, self.moving_variance, is_training=False),
        )
        known = known_flag(training)
        if known is None:
            momentum = cond_ops.cond(training, lambda: self.momentum, lambda: 1.0)
        else:
            momentum = convert_to_tensor(self.momentum)
        if known is not False:
            self.add_update(_move_average(self.moving_mean, mean, momentum))
            self.add_update(_move_average(self.moving_variance, variance, momentum))
        return outputs

    def _call_composed(self, inputs: Any, training: Any) -> Any:
        scale, offset = self._broadcast(self._scale), self._broadcast(self._offset)
        statistics = [self.moving_mean, self.moving_variance]
        if known_flag(training) is not False:
            if self.adjustment is not None:
                noise = renormalization.in_training(
                    training, *self.adjustment(array_ops.shape(inputs))
                )
                scale, offset = renormalization.followed_by(noise, (scale, offset))
            moments = self._moments(inputs)
            chosen = seen = [_statistic(training, *pair) for pair in zip(statistics, moments)]
            if self.virtual_batch_size is not None:
                seen = [reduction_ops.reduce_mean(each, 1, keepdims=True) for each in chosen]
            if self.renorm:
                correction, seen = self._renormalize(training, *seen)
                scale, offset = renormalization.followed_by(correction, (scale, offset))
            for average, value in zip(statistics, seen):
                self._update_if(training, average, value)
            statistics = chosen
        mean, variance, offset, scale = (
            None if value is None else cast_ops.cast(value, inputs.dtype)
            for value in (*statistics, offset, scale)
        )
        outputs = nn_ops.batch_normalization(
            inputs, self._broadcast(mean), self._broadcast(variance), offset, scale, self.epsilon
        )
        outputs.set_shape(inputs.shape)
        return outputs

    def _moments(self, inputs: Any) -> Any:
        is_virtual = self.virtual_batch_size is not None
        kept = [1, *(axis + 1 for axis in self.axis)] if is_virtual else self.axis
        others = [axis for axis in range(inputs.shape.ndims) if axis not in kept]
        widened = cast_ops.cast(inputs, self.moving_mean.dtype.base_dtype)
        return nn_ops.moments(widened, others, keep_dims=len(kept) > 1)

    def _renormalize(self, training: Any, mean: Any, variance: Any) -> tuple[Any, list[Any]]:
        """The correction for this batch, and the mean and variance for the moving averages."""
        batch = mean, unary_ops.sqrt(variance + self.epsilon)
        usual = tuple(each.filled_with(value) for each, value in zip(self._usual, batch))
        correction = renormalization.correction(batch, usual, self.renorm_clipping)
        move = functools.partial(_move_average, momentum=self.renorm_momentum)
        with control_dependencies(correction):
            mean, deviation = (
                each.moved(training, value, move) for each, value in zip(self._usual, batch)
            )
        applied = renormalization.in_training(training, *map(self._broadcast, correction))
        return applied, [mean, unary_ops.square(deviation) - self.epsilon]

    def _update_if(self, training: Any, average: Any, value: Any) -> None:
        self.add_update(
            choose(training, lambda: _move_average(average, value, self.momentum), lambda: average)
        )

    def _broadcast(self, value: Any) -> Any:
        """Reshapes a vector that belongs to any axis but the last."""
        is_last = self.axis[0] == len(self._broadcast_shape) - 1
        if value is None or is_last or len(self.axis) > 1 or self.virtual_batch_size is not None:
            return value
        return array_ops.reshape(value, self._broadcast_shape)


def _statistic(training: Any, average: Any, of_batch: Any) -> Any:
    return choose(training, lambda: of_batch, lambda: convert_to_tensor(average))


def _move_average(average: Any, value: Any, momentum: Any) -> Any:
    dtype = average.dtype.base_dtype
    with name_scope("AssignMovingAvg") as scope:
        decay = cast_ops.cast(convert_to_tensor(1.0 - momentum, name="decay"), dtype)
        return state_ops.assign_sub(
            average, (average - cast_ops.cast(value, dtype)) * decay, name=scope
        )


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
