"""The normalising layers of contrib.layers and slim."""

from __future__ import annotations

from functools import partial
from typing import Any

from suiro import _engine
from suiro._src.contrib.arg_scopes import add_arg_scope
from suiro._src.contrib.layer_utils import (
    channel_order,
    finish,
    get_variable_collections,
    layer_scope,
)
from suiro._src.contrib.variables import model_variable
from suiro._src.framework import GraphKeys, control_dependencies, convert_to_tensor, dtypes
from suiro._src.framework.graph import add_to_collections
from suiro._src.keras.layers.arguments import choose, known_flag
from suiro._src.layers.normalization import BatchNormalization
from suiro._src.ops import array_ops, basic_ops, moments_ops, nn_ops, reduction_ops, unary_ops
from suiro._src.training.moving_averages import assign_moving_average
from suiro._src.variables.initializers import Ones, Zeros
from suiro._src.variables.variable_scope import get_variable_scope, variable_scope

_STARTS = {"beta": Zeros, "gamma": Ones, "moving_mean": Zeros, "moving_variance": Ones}


def _parameter(name: str, shape: Any, inputs: Any, given: dict[str, Any]) -> Any:
    """One of a layer's variables, as the arguments `given` to the layer describe it."""
    if not given.get({"beta": "center", "gamma": "scale"}.get(name, ""), True):
        return None
    usual = _STARTS[name]()
    return model_variable(
        name,
        shape,
        inputs.dtype.base_dtype,
        (given.get("param_initializers") or {}).get(name, usual),
        (given.get("param_regularizers") or {}).get(name),
        given["trainable"] and not name.startswith("moving"),
        get_variable_collections(given["variables_collections"], name),
    )


def _rank(inputs: Any) -> int:
    if inputs.shape.ndims is None:
        raise ValueError(f"the rank of '{inputs.name}' must be known; give it with set_shape")
    return inputs.shape.ndims


@add_arg_scope
def batch_norm(
    inputs: Any,
    decay: Any = 0.999,
    center: bool = True,
    scale: bool = False,
    epsilon: float = 0.001,
    activation_fn: Any = None,
    param_initializers: Any = None,
    param_regularizers: Any = None,
    updates_collections: Any = GraphKeys.UPDATE_OPS,
    is_training: Any = True,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    batch_weights: Any = None,
    fused: bool | None = None,
    data_format: str = "NHWC",
    zero_debias_moving_mean: bool = False,
    scope: Any = None,
    renorm: bool = False,
    renorm_clipping: Any = None,
    renorm_decay: float = 0.99,
    adjustment: Any = None,
) -> Any:
    """Batch normalization. With `updates_collections=None`, computing it moves the averages."""
    given = dict(locals())
    inputs = convert_to_tensor(inputs)
    rank = _rank(inputs)
    axis = 1 if channel_order(data_format) == "channels_first" else rank - 1
    needs_layer = renorm or adjustment is not None
    fused = fused is not False and rank in (2, 4) and not needs_layer and batch_weights is None
    usual_updates = updates_collections == GraphKeys.UPDATE_OPS and not zero_debias_moving_mean
    if not usual_updates or (fused and rank == 2) or batch_weights is not None:
        if needs_layer:
            raise ValueError(
                "renorm and adjustment go with none of batch_weights, updates_collections and "
                "zero_debias_moving_mean"
            )
        with variable_scope(scope, "BatchNorm", [inputs], reuse=reuse) as scope:
            outputs = _normalize_batch(inputs, axis, fused, given)
            return finish(outputs, activation_fn, outputs_collections, scope)
    options = {f"{name}_initializer": each for name, each in (param_initializers or {}).items()}
    options |= {f"{name}_regularizer": each for name, each in (param_regularizers or {}).items()}
    with layer_scope(scope, "BatchNorm", inputs, reuse, variables_collections) as scope:
        options |= {"fused": fused, "trainable": trainable, "_scope": scope, "_reuse": reuse}
        options |= {"renorm": renorm, "renorm_clipping": renorm_clipping}
        options |= {"renorm_momentum": renorm_decay, "adjustment": adjustment}
        layer = BatchNormalization(axis, decay, epsilon, center, scale, name=scope.name, **options)
        outputs = layer(inputs, training=is_training)
        return finish(outputs, activation_fn, outputs_collections, scope)


def _moments(inputs: Any, axis: int, weights: Any) -> list[Any]:
    others = [other for other in range(inputs.shape.ndims) if other != axis]
    if weights is None:
        return list(nn_ops.moments(inputs, others))
    weights = convert_to_tensor(weights)
    weights.shape.assert_is_compatible_with(inputs.shape[:1])
    column = array_ops.reshape(weights, [-1] + [1] * len(others))
    return list(moments_ops.weighted_moments(inputs, others, column))


def _normalize_batch(inputs: Any, axis: int, fused: bool, given: dict[str, Any]) -> Any:
    rank, size = inputs.shape.ndims, inputs.shape[axis].value
    training, epsilon, collections = (
        given["is_training"],
        given["epsilon"],
        given["updates_collections"],
    )
    x, data_format = inputs, "NCHW" if axis == 1 and rank == 4 else "NHWC"
    if fused and rank == 2:
        x = array_ops.reshape(inputs, [-1, 1, 1, size])
    parameters = []
    for name, value in (("beta", 0.0), ("gamma", 1.0)):
        learned = _parameter(name, [size], inputs, given)
        fixed = learned is None and fused
        parameters.append(basic_ops.constant(value, inputs.dtype, [size]) if fixed else learned)
    with variable_scope(get_variable_scope()) as whole:
        whole.set_partitioner(None)
        averages = [
            _parameter(n, [size], inputs, given) for n in ("moving_mean", "moving_variance")
        ]

    if fused:
        normalize: Any = nn_ops.fused_batch_norm
        run = partial(normalize, x, *parameters[::-1], epsilon=epsilon, data_format=data_format)
        outputs, *moments = choose(training, run, lambda: run(*averages, is_training=False))
    else:
        moments = averages
        if known_flag(training) is not False:
            moments = _moments(x, axis, given["batch_weights"])
        used = choose(training, lambda: moments, lambda: list(map(convert_to_tensor, averages)))
        vectors = [*used, *parameters]
        if axis != rank - 1:
            column = [size] + [1] * (rank - 2)
            vectors = [
                None if each is None else array_ops.reshape(each, column) for each in vectors
            ]
        outputs = nn_ops.batch_normalization(x, *vectors, epsilon)  # type: ignore[call-arg]

    def move() -> list[Any]:
        debiased = given["zero_debias_moving_mean"], False
        triples = zip(averages, moments, debiased)
        return [assign_moving_average(a, m, given["decay"], zero_debias=d) for a, m, d in triples]

    def moved(result: Any) -> Any:
        with control_dependencies(move()):
            return basic_ops.identity(result)

    if known_flag(training) is not False:
        if collections is None:
            outputs = choose(training, partial(moved, outputs), partial(convert_to_tensor, outputs))
        else:
            for update in choose(training, move, lambda: averages):
                add_to_collections(collections, update)
    if x is not inputs:
        outputs = array_ops.reshape(outputs, array_ops.shape(inputs))
    outputs.set_shape(inputs.shape)
    return outputs


def _standardize(
    inputs: Any, axes: Any, offset: Any, scale: Any, epsilon: float, name: str | None = None
) -> Any:
    return _engine.standardize(inputs, list(axes), offset, scale, epsilon, name)


@add_arg_scope
def layer_norm(
    inputs: Any,
    center: bool = True,
    scale: bool = True,
    activation_fn: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    begin_norm_axis: int = 1,
    begin_params_axis: int = -1,
    scope: Any = None,
) -> Any:
    """Normalises each example over the axes from `begin_norm_axis` on."""
    given = dict(locals())
    with variable_scope(scope, "LayerNorm", [inputs], reuse=reuse) as scope:
        inputs = convert_to_tensor(inputs)
        rank = _rank(inputs)
        if max(begin_norm_axis, begin_params_axis) >= rank:
            raise ValueError(
                f"axes {begin_norm_axis} and {begin_params_axis} must be in {inputs.shape}"
            )
        shape = inputs.shape[begin_params_axis:]
        beta, gamma = (_parameter(name, shape, inputs, given) for name in ("beta", "gamma"))
        epsilon = 1e-3 if inputs.dtype == dtypes.float16 else 1e-12
        outputs = _standardize(inputs, range(rank)[begin_norm_axis:], beta, gamma, epsilon)
        return finish(outputs, activation_fn, outputs_collections, scope)


@add_arg_scope
def instance_norm(
    inputs: Any,
    center: bool = True,
    scale: bool = True,
    epsilon: float = 1e-6,
    activation_fn: Any = None,
    param_initializers: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    data_format: str = "NHWC",
    scope: Any = None,
) -> Any:
    """Normalises each channel of each example."""
    given = dict(locals())
    inputs = convert_to_tensor(inputs)
    rank = _rank(inputs)
    axis = 1 if channel_order(data_format) == "channels_first" else rank - 1
    with variable_scope(scope, "InstanceNorm", [inputs], reuse=reuse) as scope:
        size = inputs.shape[axis].value
        beta, gamma = (_parameter(name, [size], inputs, given) for name in ("beta", "gamma"))
        if axis != rank - 1:
            column = [1, size] + [1] * (rank - 2)
            beta, gamma = (
                None if v is None else array_ops.reshape(v, column) for v in (beta, gamma)
            )
        others = [other for other in range(1, rank) if other != axis]
        outputs = _standardize(inputs, others, beta, gamma, epsilon, "instancenorm")
        return finish(outputs, activation_fn, outputs_collections, scope)


@add_arg_scope
def group_norm(
    inputs: Any,
    groups: int = 32,
    channels_axis: int = -1,
    reduction_axes: Any = (-3, -2),
    center: bool = True,
    scale: bool = True,
    epsilon: float = 1e-6,
    activation_fn: Any = None,
    param_initializers: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
    mean_close_to_zero: bool = False,
) -> Any:
    """Normalises each group of channels of each example, over `reduction_axes`."""
    given = dict(locals())
    inputs = convert_to_tensor(inputs)
    rank = _rank(inputs)
    axis, size = channels_axis % rank, inputs.shape[channels_axis].value
    others = [other % rank for other in reduction_axes]
    if size is None or size % groups or axis in others:
        raise ValueError(
            f"axis {axis} of shape {inputs.shape} cannot form {groups} groups that are reduced "
            f"along {others}"
        )
    with variable_scope(scope, "GroupNorm", [inputs], reuse=reuse) as scope:
        shape, halves = array_ops.shape(inputs), [groups, size // groups]
        grouped = array_ops.reshape(
            inputs, array_ops.concat([shape[:axis], halves, shape[axis + 1 :]], 0)
        )
        learned = (_parameter(name, [size], inputs, given) for name in ("beta", "gamma"))
        column = halves + [1] * (rank - axis - 1)
        beta, gamma = (None if v is None else array_ops.reshape(v, column) for v in learned)
        axes = sorted([axis + 1, *(other + (other > axis) for other in others)])
        outputs = array_ops.reshape(
            _standardize(grouped, axes, beta, gamma, epsilon, "groupnorm"), shape
        )
        return finish(outputs, activation_fn, outputs_collections, scope)


@add_arg_scope
def unit_norm(inputs: Any, dim: int, epsilon: float = 1e-7, scope: Any = None) -> Any:
    """Scales the vectors along `dim` to length one."""
    with variable_scope(scope, "UnitNorm", [inputs]):
        return inputs / unary_ops.sqrt(
            epsilon + reduction_ops.reduce_sum(unary_ops.square(inputs), dim, keepdims=True)
        )
