"""The layer functions of contrib.layers and slim."""

from __future__ import annotations

import functools
from collections.abc import Callable
from numbers import Integral
from typing import Any

from suiro._src.contrib.arg_scopes import add_arg_scope
from suiro._src.contrib.initializers_and_regularizers import xavier_initializer
from suiro._src.contrib.layer_utils import (
    channel_order,
    finish,
    get_variable_collections,
    layer_scope,
)
from suiro._src.contrib.variables import model_variable
from suiro._src.framework import convert_to_tensor, dtypes, name_scope
from suiro._src.keras.layers.arguments import per_axis
from suiro._src.layers import convolutional, core, pooling
from suiro._src.layers.convolutional import Conv2DTranspose, Conv3DTranspose, SeparableConv2D
from suiro._src.layers.core import Dense, Dropout
from suiro._src.ops import (
    array_ops,
    cast_ops,
    indexing_ops,
    math_ops,
    matmul_ops,
    nn_ops,
    range_ops,
    reduction_ops,
)
from suiro._src.ops.sparse_tensor import SparseTensor
from suiro._src.variables.initializers import constant_initializer, zeros_initializer
from suiro._src.variables.variable_scope import variable_scope

_XAVIER = xavier_initializer()
_ZEROS = zeros_initializer()


def _apply(kind: Any, usual: str, given: dict[str, Any], *geometry: Any, **options: Any) -> Any:
    """Applies a layer with a kernel, as the arguments `given` to a public function describe it."""
    inputs, reuse = given["inputs"], given["reuse"]
    normalizer = given["normalizer_fn"], given["normalizer_params"]
    with layer_scope(given["scope"], usual, inputs, reuse, given["variables_collections"]) as scope:
        inputs = convert_to_tensor(inputs)
        layer = kind(
            *geometry,
            use_bias=not normalizer[0] and given["biases_initializer"] is not None,
            bias_initializer=given["biases_initializer"],
            bias_regularizer=given["biases_regularizer"],
            trainable=given["trainable"],
            name=scope.name,
            _scope=scope,
            _reuse=reuse,
            **(
                options
                or {
                    "kernel_initializer": given["weights_initializer"],
                    "kernel_regularizer": given["weights_regularizer"],
                }
            ),
        )
        collections = given["outputs_collections"]
        return finish(layer(inputs), given["activation_fn"], collections, scope, *normalizer)


@add_arg_scope
def fully_connected(
    inputs: Any,
    num_outputs: int,
    activation_fn: Any = nn_ops.relu,
    normalizer_fn: Any = None,
    normalizer_params: Any = None,
    weights_initializer: Any = _XAVIER,
    weights_regularizer: Any = None,
    biases_initializer: Any = _ZEROS,
    biases_regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> Any:
    """A dense layer on the last axis, with ReLU by default. A normalizer replaces the biases."""
    if not isinstance(num_outputs, Integral):
        raise ValueError(f"num_outputs must be an integer, not {num_outputs!r}")
    return _apply(Dense, "fully_connected", locals(), num_outputs)


def _convolution(name: str, rank: int | None) -> Callable[..., Any]:
    def function(
        inputs: Any,
        num_outputs: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: str = "SAME",
        data_format: str | None = None,
        rate: Any = 1,
        activation_fn: Any = nn_ops.relu,
        normalizer_fn: Any = None,
        normalizer_params: Any = None,
        weights_initializer: Any = _XAVIER,
        weights_regularizer: Any = None,
        biases_initializer: Any = _ZEROS,
        biases_regularizer: Any = None,
        reuse: Any = None,
        variables_collections: Any = None,
        outputs_collections: Any = None,
        trainable: bool = True,
        scope: Any = None,
    ) -> Any:
        """A convolution, with ReLU by default. A normalizer replaces the biases."""
        inputs = convert_to_tensor(inputs)
        found = (inputs.shape.ndims or 0) - 2
        if found not in ([rank] if rank else [1, 2, 3]):
            raise ValueError(f"{name} cannot take '{inputs.name}', of shape {inputs.shape}")
        geometry = num_outputs, kernel_size, stride, padding, channel_order(data_format), rate
        return _apply(getattr(convolutional, f"Conv{found}D"), "Conv", locals(), *geometry)

    function.__name__ = function.__qualname__ = name
    return add_arg_scope(function)


convolution = _convolution("convolution", None)
conv1d = convolution1d = _convolution("convolution1d", 1)
conv2d = convolution2d = _convolution("convolution2d", 2)
conv3d = convolution3d = _convolution("convolution3d", 3)


def _transposed(kind: Any, rank: int) -> Callable[..., Any]:
    def function(
        inputs: Any,
        num_outputs: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: str = "SAME",
        data_format: str | None = None,
        activation_fn: Any = nn_ops.relu,
        normalizer_fn: Any = None,
        normalizer_params: Any = None,
        weights_initializer: Any = _XAVIER,
        weights_regularizer: Any = None,
        biases_initializer: Any = _ZEROS,
        biases_regularizer: Any = None,
        reuse: Any = None,
        variables_collections: Any = None,
        outputs_collections: Any = None,
        trainable: bool = True,
        scope: Any = None,
    ) -> Any:
        """A transposed convolution, with ReLU by default."""
        geometry = num_outputs, kernel_size, stride, padding, channel_order(data_format)
        return _apply(kind, f"Conv{rank}d_transpose", locals(), *geometry)

    function.__name__ = function.__qualname__ = f"convolution{rank}d_transpose"
    return add_arg_scope(function)


conv2d_transpose = convolution2d_transpose = _transposed(Conv2DTranspose, 2)
conv3d_transpose = convolution3d_transpose = _transposed(Conv3DTranspose, 3)


@add_arg_scope
def separable_convolution2d(
    inputs: Any,
    num_outputs: int | None,
    kernel_size: Any,
    depth_multiplier: int = 1,
    stride: Any = 1,
    padding: str = "SAME",
    data_format: str = "NHWC",
    rate: Any = 1,
    activation_fn: Any = nn_ops.relu,
    normalizer_fn: Any = None,
    normalizer_params: Any = None,
    weights_initializer: Any = _XAVIER,
    pointwise_initializer: Any = None,
    weights_regularizer: Any = None,
    biases_initializer: Any = _ZEROS,
    biases_regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> Any:
    """A convolution of each channel, then a pointwise one unless `num_outputs` is None."""
    given = dict(locals())
    options = {
        "kernel_size": kernel_size,
        "strides": stride,
        "padding": padding,
        "data_format": channel_order(data_format),
        "dilation_rate": rate,
        "depth_multiplier": depth_multiplier,
        "depthwise_initializer": weights_initializer,
        "depthwise_regularizer": weights_regularizer,
    }
    if num_outputs is None:
        return _apply(convolutional.DepthwiseConv2D, "SeparableConv2d", given, **options)
    options["pointwise_initializer"] = pointwise_initializer or weights_initializer
    options["pointwise_regularizer"] = weights_regularizer
    return _apply(SeparableConv2D, "SeparableConv2d", given, num_outputs, **options)


separable_conv2d = separable_convolution2d


def _pooling(kind: str, usual: str, rank: int) -> Callable[..., Any]:
    def function(
        inputs: Any,
        kernel_size: Any,
        stride: Any = 2,
        padding: str = "VALID",
        data_format: str | None = None,
        outputs_collections: Any = None,
        scope: Any = None,
    ) -> Any:
        """Pools each window of an image."""
        with name_scope(scope, usual, [inputs]) as name:
            window = per_axis(kernel_size, rank, "kernel_size")
            layer = getattr(pooling, kind)(
                window, stride, padding, channel_order(data_format), _scope=name
            )
            return finish(layer(convert_to_tensor(inputs)), None, outputs_collections, name)

    function.__name__ = function.__qualname__ = f"{usual[:3].lower()}_pool{rank}d"
    return add_arg_scope(function)


max_pool2d = _pooling("MaxPooling2D", "MaxPool2D", 2)
avg_pool2d = _pooling("AveragePooling2D", "AvgPool2D", 2)
max_pool3d = _pooling("MaxPooling3D", "MaxPool3D", 3)
avg_pool3d = _pooling("AveragePooling3D", "AvgPool3D", 3)


@add_arg_scope
def bias_add(
    inputs: Any,
    activation_fn: Any = None,
    initializer: Any = _ZEROS,
    regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    data_format: str = "NHWC",
    scope: Any = None,
) -> Any:
    """Adds a learned bias to each channel."""
    with variable_scope(scope, "BiasAdd", [inputs], reuse=reuse) as scope:
        inputs = convert_to_tensor(inputs)
        size = inputs.shape[1 if channel_order(data_format) == "channels_first" else -1]
        keys = get_variable_collections(variables_collections, "biases")
        biases = model_variable(
            "biases", [size], inputs.dtype, initializer, regularizer, trainable, keys
        )
        outputs = nn_ops.bias_add(inputs, biases, data_format)
        return finish(outputs, activation_fn, outputs_collections, scope)


@add_arg_scope
def dropout(
    inputs: Any,
    keep_prob: Any = 0.5,
    noise_shape: Any = None,
    is_training: Any = True,
    outputs_collections: Any = None,
    scope: Any = None,
    seed: int | None = None,
) -> Any:
    """While training, keeps a fraction `keep_prob` of the elements, scaled up."""
    with variable_scope(scope, "Dropout", [inputs]) as scope:
        inputs = convert_to_tensor(inputs)
        layer = Dropout(1 - keep_prob, noise_shape, seed, scope.name, _scope=scope)
        return finish(layer(inputs, training=is_training), None, outputs_collections, scope)


@add_arg_scope
def flatten(inputs: Any, outputs_collections: Any = None, scope: Any = None) -> Any:
    """Joins every axis but the first."""
    with name_scope(scope, "Flatten", [inputs]) as name:
        outputs = core.flatten(convert_to_tensor(inputs))
        return finish(outputs, None, outputs_collections, name)


@add_arg_scope
def one_hot_encoding(
    labels: Any,
    num_classes: Any,
    on_value: Any = 1.0,
    off_value: Any = 0.0,
    outputs_collections: Any = None,
    scope: Any = None,
) -> Any:
    """`tf.one_hot`, as a layer."""
    with name_scope(scope, "OneHotEncoding", [labels]) as name:
        outputs = array_ops.one_hot(cast_ops.to_int64(labels), num_classes, on_value, off_value)
        return finish(outputs, None, outputs_collections, name)


@add_arg_scope
def softmax(logits: Any, scope: Any = None) -> Any:
    """The softmax along the last axis."""
    with variable_scope(scope, "softmax", [logits]):
        rows = array_ops.reshape(logits, [-1, logits.shape.with_rank_at_least(2)[-1]])
        outputs = array_ops.reshape(nn_ops.softmax(rows), array_ops.shape(logits))
        outputs.set_shape(logits.shape)
        return outputs


@add_arg_scope
def spatial_softmax(
    features: Any,
    temperature: Any = None,
    name: Any = None,
    variables_collections: Any = None,
    trainable: bool = True,
    data_format: str = "NHWC",
) -> Any:
    """Each channel's expected row and column, in [-1, 1], under a softmax over its pixels."""
    with variable_scope(name, "spatial_softmax"):
        maps = convert_to_tensor(features)
        if channel_order(data_format) == "channels_last":
            maps = array_ops.transpose(maps, [0, 3, 1, 2])
        _, channels, height, width = array_ops.unstack(array_ops.shape(maps), 4)
        start = constant_initializer(1.0 if temperature is None else temperature)
        keys = get_variable_collections(variables_collections, "temperature") if trainable else None
        scale = model_variable("temperature", (), dtypes.float32, start, None, trainable, keys)
        shares = nn_ops.softmax(array_ops.reshape(maps, [-1, height * width]) / scale)
        axes = (range_ops.linspace(-1.0, 1.0, size) for size in (height, width))
        places = array_ops.reshape(
            array_ops.stack(array_ops.meshgrid(*axes, indexing="ij"), -1), [-1, 2]
        )
        return array_ops.reshape(matmul_ops.matmul(shares, places), [-1, 2 * channels])


@add_arg_scope
def dense_to_sparse(
    tensor: Any, eos_token: Any = 0, outputs_collections: Any = None, scope: Any = None
) -> Any:
    """The elements other than `eos_token`, as a sparse tensor."""
    with variable_scope(scope, "dense_to_sparse", [tensor]) as scope:
        tensor = convert_to_tensor(tensor)
        places = indexing_ops.where(math_ops.not_equal(tensor, eos_token))
        shape = array_ops.shape(tensor, out_type=dtypes.int64)
        sparse = SparseTensor(places, indexing_ops.gather_nd(tensor, places), shape)
        return finish(sparse, None, outputs_collections, scope)


@add_arg_scope
def maxout(inputs: Any, num_units: int, axis: int = -1, scope: Any = None) -> Any:
    """The greatest of each of `num_units` groups of features."""
    with variable_scope(scope, "MaxOut", [inputs]):
        inputs = convert_to_tensor(inputs)
        sizes = inputs.shape.as_list()
        if sizes[axis] is None or sizes[axis] % num_units:
            raise ValueError(f"axis {axis} of {inputs.shape} cannot form {num_units} equal groups")
        group, sizes[axis] = sizes[axis] // num_units, num_units
        sizes = [
            array_ops.shape(inputs)[i] if size is None else size for i, size in enumerate(sizes)
        ]
        return reduction_ops.reduce_max(array_ops.reshape(inputs, [*sizes, group]), -1)


def embed_sequence(
    ids: Any,
    vocab_size: int | None = None,
    embed_dim: int | None = None,
    unique: bool = False,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool = True,
    scope: Any = None,
    reuse: Any = None,
) -> Any:
    """The rows of a learned embedding for `ids`. `unique` does not change the result."""
    if not (reuse or (vocab_size and embed_dim)):
        raise ValueError(f"a new embedding needs both its sizes, not {vocab_size} and {embed_dim}")
    with variable_scope(scope, "EmbedSequence", [ids], reuse=reuse):
        shape = [vocab_size, embed_dim] if vocab_size and embed_dim else None
        table = model_variable(
            "embeddings", shape, dtypes.float32, initializer, regularizer, trainable
        )
        return nn_ops.embedding_lookup(table, ids)


def _in_turn(usual: str, inputs: Any, layer: Any, arguments: Any, options: dict[str, Any]) -> Any:
    scope = options.pop("scope", None)
    stem = scope or getattr(getattr(layer, "func", layer), "__name__", usual.lower())
    with variable_scope(scope, usual, [inputs]):
        outputs = convert_to_tensor(inputs)
        for number, own in enumerate(arguments, 1):
            outputs = layer(outputs, *own, scope=f"{stem}_{number}", **options)
        return outputs


def repeat(inputs: Any, repetitions: int, layer: Any, *args: Any, **kwargs: Any) -> Any:
    """Applies a layer several times, each with variables of its own."""
    return _in_turn("Repeat", inputs, layer, [args] * repetitions, kwargs)


def stack(inputs: Any, layer: Any, stack_args: Any, **kwargs: Any) -> Any:
    """Applies a layer once for each item of `stack_args`, which holds its further arguments."""
    if not isinstance(stack_args, (list, tuple)):
        raise ValueError(f"stack_args must be a list, not {stack_args!r}")
    arguments = [each if isinstance(each, (list, tuple)) else [each] for each in stack_args]
    return _in_turn("Stack", inputs, layer, arguments, kwargs)


def _activated(activation: Any) -> Callable[..., Any]:
    function = functools.partial(fully_connected, activation_fn=activation)
    vars(function)["__name__"] = "fully_connected"  # `stack` and `repeat` name scopes after it.
    return function


linear = _activated(None)
elu = _activated(nn_ops.elu)
relu = _activated(nn_ops.relu)
relu6 = _activated(nn_ops.relu6)
