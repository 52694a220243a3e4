"""Batch normalization, with renormalization (Ioffe, 2017), and layer normalization."""

from __future__ import annotations

import functools
from typing import Any

from suiro import _engine
from suiro._src.framework import control_dependencies, convert_to_tensor, name_scope
from suiro._src.keras import backend
from suiro._src.keras.engine.input_spec import InputSpec
from suiro._src.keras.layers.arguments import choose, distinct_axes, known_flag
from suiro._src.keras.layers.base import ShapePreservingLayer
from suiro._src.ops import (
    array_ops,
    basic_ops,
    cast_ops,
    clip_ops,
    math_ops,
    nn_ops,
    reduction_ops,
    unary_ops,
)
from suiro._src.variables import state_ops

# A scale and an offset.
Affine = tuple[Any, Any]


class BatchNormalization(ShapePreservingLayer):
    """Normalises by the batch's statistics in training, and by their moving averages otherwise."""

    _settings: tuple[str, ...] = ("axis", "momentum", "epsilon", "center", "scale")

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
        super().__init__(trainable=trainable, name=name, **kwargs)
        self._keep_options(locals())
        self.axis = _one_or_several(axis, TypeError)
        self.momentum = momentum
        self.epsilon = epsilon
        self.center = center
        self.scale = scale
        self.renorm = renorm
        self.renorm_clipping = dict(renorm_clipping or {})
        self.renorm_momentum = renorm_momentum
        self.virtual_batch_size = virtual_batch_size
        self.adjustment = adjustment
        self.fused = fused is None or fused
        if renorm:
            self._settings += ("renorm", "renorm_clipping", "renorm_momentum")
            if not set(self.renorm_clipping) <= {"rmin", "rmax", "dmax"}:
                raise ValueError(f"renorm_clipping takes rmin, rmax and dmax: {renorm_clipping}")
        if virtual_batch_size is not None:
            self._settings += ("virtual_batch_size",)

    def build(self, input_shape: Any) -> None:
        self.axis = distinct_axes(self, input_shape)
        sizes = {axis: self._known_size(input_shape, axis) for axis in self.axis}
        rank = len(input_shape)
        self.input_spec = InputSpec(ndim=rank, axes=sizes)
        is_plain = not self.renorm and self.virtual_batch_size is None and self.adjustment is None
        self.fused = self.fused and is_plain and rank == 4 and self.axis in ([1], [3])
        self._broadcast_shape = [sizes.get(axis, 1) for axis in range(rank)]
        shape = list(sizes.values()) if len(sizes) == 1 else self._broadcast_shape
        if self.virtual_batch_size is not None:
            self._check_virtual_batches()
            shape = [1, *self._broadcast_shape]
        dtype = "float32" if self.dtype in (None, "float16", "bfloat16") else self.dtype
        add = functools.partial(self._add, shape=shape, dtype=dtype)
        # The fused op needs a scale and an offset even where none is learned.
        self.gamma = add("gamma") if self.scale else None
        self._ones = (
            basic_ops.constant(1.0, dtype, shape) if self.fused and not self.scale else None
        )
        self.beta = add("beta") if self.center else None
        self._zeros = (
            basic_ops.constant(0.0, dtype, shape) if self.fused and not self.center else None
        )
        self._add_statistics(functools.partial(add, trainable=False))
        self.built = True

    def call(self, inputs: Any, training: Any = None) -> Any:
        training = backend.learning_phase() if training is None else training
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

    def _check_virtual_batches(self) -> None:
        if self.virtual_batch_size is not None and self.virtual_batch_size <= 0:
            raise ValueError(f"virtual_batch_size is {self.virtual_batch_size}, not positive")
        if 0 in self.axis or self.adjustment is not None:
            raise ValueError("virtual_batch_size goes with neither axis 0 nor an adjustment")

    def _add_statistics(self, add: Any) -> None:
        self.moving_mean = add("moving_mean")
        self.moving_variance = add("moving_variance")
        if self.renorm:
            self._add_renorm_statistics(add)

    def _add_renorm_statistics(self, add: Any) -> None:
        def deviation(*args: Any, **kwargs: Any) -> Any:
            return unary_ops.sqrt(vars(self)["moving_variance_initializer"](*args, **kwargs))

        self.moving_stddev = add("moving_stddev", initializer=deviation)
        self.renorm_mean = add("renorm_mean", prefix="moving_mean")
        self.renorm_stddev = add("renorm_stddev", initializer=deviation)

    def _call_fused(self, inputs: Any, training: Any) -> Any:
        outputs, mean, variance, momentum = _engine.normalize_images(
            inputs,
            self.gamma if self.scale else self._ones,
            self.beta if self.center else self._zeros,
            self.moving_mean,
            self.moving_variance,
            training,
            self.momentum,
            float(self.epsilon),
            self.axis == [1],
        )
        if momentum is not None:
            self.add_update(move_average(self.moving_mean, mean, momentum))
            self.add_update(move_average(self.moving_variance, variance, momentum))
        return outputs

    def _call_composed(self, inputs: Any, training: Any) -> Any:
        scale, offset = self._broadcast(self.gamma), self._broadcast(self.beta)
        statistics = [self.moving_mean, self.moving_variance]
        if known_flag(training) is not False:
            if self.adjustment is not None:
                noise = _in_training(training, *self.adjustment(array_ops.shape(inputs)))
                scale, offset = _followed_by(noise, (scale, offset))
            moments = self._moments(inputs)
            chosen = seen = [_statistic(training, *pair) for pair in zip(statistics, moments)]
            if self.virtual_batch_size is not None:
                seen = [reduction_ops.reduce_mean(each, 1, keepdims=True) for each in chosen]
            if self.renorm:
                correction, seen = self._renormalize(training, *seen)
                correction = _in_training(training, *map(self._broadcast, correction))
                scale, offset = _followed_by(correction, (scale, offset))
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

    def _renormalize(self, training: Any, mean: Any, variance: Any) -> tuple[Affine, list[Any]]:
        """The correction for this batch, and the mean and variance for the moving averages."""
        batch = mean, unary_ops.sqrt(variance + self.epsilon)
        usual = self.renorm_mean, math_ops.maximum(self.renorm_stddev, self.epsilon**0.5)
        correction = self._correction(batch, usual)

        def moved(average: Any, value: Any) -> Any:
            move = functools.partial(move_average, average, value, self.renorm_momentum)
            return choose(training, move, lambda: basic_ops.identity(average))

        with control_dependencies(correction):
            averages = self.renorm_mean, self.renorm_stddev
            updates = list(map(moved, averages, map(basic_ops.identity, batch)))
        with control_dependencies(updates):
            return correction, [basic_ops.identity(mean), basic_ops.identity(variance)]

    def _correction(self, batch: Any, usual: Any) -> Affine:
        """What turns values standardised by one mean and deviation into those of the usual ones."""
        scale, offset = batch[1] / usual[1], (batch[0] - usual[0]) / usual[1]
        least, most, farthest = map(self.renorm_clipping.get, ("rmin", "rmax", "dmax"))
        if least is not None:
            scale = math_ops.maximum(scale, least)
        if most is not None:
            scale = math_ops.minimum(scale, most)
        if farthest is not None:
            offset = clip_ops.clip_by_value(offset, -farthest, farthest)
        return basic_ops.stop_gradient(scale, "renorm_r"), basic_ops.stop_gradient(
            offset, "renorm_d"
        )

    def _update_if(self, training: Any, average: Any, value: Any) -> None:
        self.add_update(choose(training, lambda: self._moved(average, value), lambda: average))

    def _moved(self, average: Any, value: Any) -> Any:
        if average is self.moving_mean or not hasattr(self, "moving_stddev"):
            return move_average(average, value, self.momentum)
        deviation = move_average(
            self.moving_stddev, unary_ops.sqrt(value + self.epsilon), self.momentum
        )
        return state_ops.assign(average, nn_ops.relu(deviation * deviation - self.epsilon))

    def _broadcast(self, value: Any) -> Any:
        """Reshapes a vector that belongs to any axis but the last."""
        is_last = self.axis[0] == len(self._broadcast_shape) - 1
        if value is None or is_last or len(self.axis) > 1 or self.virtual_batch_size is not None:
            return value
        return array_ops.reshape(value, self._broadcast_shape)


def _one_or_several(axis: Any, error: type[Exception]) -> Any:
    if not isinstance(axis, int | list | tuple):
        raise error(f"axis is {axis!r}; it must be an integer or a list of them")
    return axis if isinstance(axis, int) else list(axis)


def _statistic(training: Any, average: Any, of_batch: Any) -> Any:
    return choose(training, lambda: of_batch, lambda: convert_to_tensor(average))


def _in_training(training: Any, scale: Any, offset: Any) -> Affine:
    """A scale and an offset that change nothing outside training."""
    return (
        choose(training, lambda: scale, lambda: array_ops.ones_like(scale)),
        choose(training, lambda: offset, lambda: array_ops.zeros_like(offset)),
    )


def _followed_by(first: Affine, second: Affine) -> Affine:
    """One scale and offset that do the work of two. Those of `second` may be None."""
    scale, offset = first
    if second[0] is not None:
        scale, offset = scale * second[0], offset * second[0]
    return scale, offset if second[1] is None else offset + second[1]


def move_average(average: Any, value: Any, momentum: Any) -> Any:
    with name_scope("AssignMovingAvg") as scope:
        step = _engine.average_step(average, value, momentum)
        return state_ops.assign_sub(average, step, name=scope)


class LayerNormalization(ShapePreservingLayer):
    """Gives each example a mean of `beta` and a deviation of `gamma` along `axis`."""

    _settings: tuple[str, ...] = ("axis", "epsilon", "center", "scale")

    def __init__(
        self,
        axis: Any = -1,
        epsilon: float = 1e-3,
        center: bool = True,
        scale: bool = True,
        beta_initializer: Any = "zeros",
        gamma_initializer: Any = "ones",
        beta_regularizer: Any = None,
        gamma_regularizer: Any = None,
        beta_constraint: Any = None,
        gamma_constraint: Any = None,
        trainable: bool = True,
        name: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(trainable=trainable, name=name, **kwargs)
        self._keep_options(locals())
        self.axis = _one_or_several(axis, ValueError)
        self.epsilon = epsilon
        self.center = center
        self.scale = scale

    def build(self, input_shape: Any) -> None:
        self.axis = distinct_axes(self, input_shape)
        shape = [self._known_size(input_shape, axis) for axis in self.axis]
        self.gamma = self._add("gamma", shape) if self.scale else None
        self.beta = self._add("beta", shape) if self.center else None
        self.built = True

    def call(self, inputs: Any) -> Any:
        gamma, beta = self._broadcast(self.gamma, inputs), self._broadcast(self.beta, inputs)
        return _engine.standardize(inputs, self.axis, beta, gamma, self.epsilon, None)

    def _broadcast(self, weight: Any, inputs: Any) -> Any:
        sizes = inputs.shape.as_list()
        if weight is None or self.axis == [len(sizes) - 1]:
            return weight
        return array_ops.reshape(
            weight, [n if axis in self.axis else 1 for axis, n in enumerate(sizes)]
        )
