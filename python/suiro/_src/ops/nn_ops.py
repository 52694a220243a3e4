"""Activations, losses and the plain layers of neural networks."""

from __future__ import annotations

from typing import Any

from suiro import _engine
from suiro._src.framework import Dimension, Tensor, TensorShape, convert_to_tensor, name_scope, raw
from suiro._src.ops.arguments import either


def relu(features: Any, name: str | None = None) -> Tensor:
    """max(x, 0)."""
    return raw.Relu(features, name=name)


def relu6(features: Any, name: str | None = None) -> Tensor:
    """min(max(x, 0), 6)."""
    return raw.Relu6(features, name=name)


def leaky_relu(features: Any, alpha: Any = 0.2, name: str | None = None) -> Tensor:
    """x above zero, and `alpha` times x below."""
    with name_scope(name, "LeakyRelu", [features]) as scope:
        features = convert_to_tensor(features, name="features")
        if features.dtype.is_integer:
            features = raw.Cast(features, DstT="float32")
        return raw.LeakyRelu(features, alpha=alpha, name=scope)


def crelu(features: Any, name: str | None = None, axis: Any = -1) -> Tensor:
    """relu(x) and relu(-x), joined along `axis`."""
    with name_scope(name, "CRelu", [features]) as scope:
        features = convert_to_tensor(features, name="features")
        return relu(raw.ConcatV2([features, raw.Neg(features)], axis, name=scope))


def elu(features: Any, name: str | None = None) -> Tensor:
    """x above zero, and exp(x) - 1 below."""
    return raw.Elu(features, name=name)


def selu(features: Any, name: str | None = None) -> Tensor:
    """`elu`, scaled so that it keeps a mean of 0 and a variance of 1."""
    return raw.Selu(features, name=name)


def softplus(features: Any, name: str | None = None) -> Tensor:
    """log(1 + exp(x))."""
    return raw.Softplus(features, name=name)


def softsign(features: Any, name: str | None = None) -> Tensor:
    """x / (1 + |x|)."""
    return raw.Softsign(features, name=name)


def l2_loss(t: Any, name: str | None = None) -> Tensor:
    """Half the sum of the squares."""
    return raw.L2Loss(t, name=name)


def softmax(logits: Any, axis: Any = None, name: str | None = None, dim: Any = None) -> Tensor:
    """exp(logits), scaled to sum to 1 along `axis`, by default the last."""
    return _engine.softmax(logits, either(axis=axis, dim=dim), name)


def log_softmax(logits: Any, axis: Any = None, name: str | None = None, dim: Any = None) -> Tensor:
    """The logarithm of `softmax`, computed without underflow."""
    return _engine.log_softmax(logits, either(axis=axis, dim=dim), name)


def _require_named(sentinel: Any, labels: Any, logits: Any) -> None:
    if sentinel is not None or labels is None or logits is None:
        raise ValueError("a cross-entropy needs its two arguments by name: labels=..., logits=...")


def softmax_cross_entropy_with_logits(
    _sentinel: None = None,
    labels: Any = None,
    logits: Any = None,
    dim: int | None = None,
    name: str | None = None,
    axis: int | None = None,
) -> Tensor:
    """The loss for each distribution in `labels`, which gradients treat as constant."""
    _require_named(_sentinel, labels, logits)
    axis = either(axis=axis, dim=dim)
    along = -1 if axis is None else axis
    return _engine.softmax_cross_entropy_with_fixed_labels(labels, logits, along, name)


def softmax_cross_entropy_with_logits_v2(
    labels: Any,
    logits: Any,
    axis: int | None = None,
    name: str | None = None,
    dim: int | None = None,
) -> Tensor:
    """The loss for each distribution in `labels`, which gradients reach too."""
    axis = either(axis=axis, dim=dim)
    along = -1 if axis is None else axis
    return _engine.softmax_cross_entropy_with_logits(labels, logits, along, name)


def sparse_softmax_cross_entropy_with_logits(
    _sentinel: None = None, labels: Any = None, logits: Any = None, name: str | None = None
) -> Tensor:
    """The loss for each class number in `labels`."""
    _require_named(_sentinel, labels, logits)
    return _engine.sparse_softmax_cross_entropy_with_logits(labels, logits, name)


def sigmoid_cross_entropy_with_logits(
    _sentinel: None = None, labels: Any = None, logits: Any = None, name: str | None = None
) -> Tensor:
    """The loss for each element, whose label is the probability that it is positive."""
    _require_named(_sentinel, labels, logits)
    return _engine.sigmoid_cross_entropy_with_logits(labels, logits, name)


def weighted_cross_entropy_with_logits(
    labels: Any = None,
    logits: Any = None,
    pos_weight: Any = None,
    name: str | None = None,
    targets: Any = None,
) -> Tensor:
    """`sigmoid_cross_entropy_with_logits`, with the positives' part times `pos_weight`."""
    labels = either(labels=labels, targets=targets)
    return _engine.weighted_cross_entropy_with_logits(labels, logits, pos_weight, name)


def _has_channels_first(data_format: str | None) -> bool:
    if data_format is None or data_format.startswith("NC"):
        return data_format is not None
    if not (data_format.startswith("N") and data_format.endswith("C")):
        raise ValueError(f"data_format is {data_format!r}, but must be like 'NHWC' or 'NCHW'")
    return False


def bias_add(
    value: Any, bias: Any, data_format: str | None = None, name: str | None = None
) -> Tensor:
    """Adds a vector with one value for each channel."""
    return _engine.bias_add(value, bias, _has_channels_first(data_format), name)


def xw_plus_b(x: Any, weights: Any, biases: Any, name: str | None = None) -> Tensor:
    """matmul(x, weights) + biases."""
    return _engine.xw_plus_b(x, weights, biases, name)


def relu_layer(x: Any, weights: Any, biases: Any, name: str | None = None) -> Tensor:
    """relu(matmul(x, weights) + biases)."""
    with name_scope(name, "relu_layer", [x, weights, biases]) as scope:
        given = {"x": x, "weights": weights, "biases": biases}
        x, weights, biases = (convert_to_tensor(v, name=k) for k, v in given.items())
        return relu(bias_add(raw.MatMul(x, weights), biases), name=scope)


def _noise_shape(x: Any, noise_shape: Any) -> Any:
    """None in a noise shape stands for the size of `x` along that axis."""
    if not isinstance(noise_shape, list | tuple | TensorShape):
        return noise_shape
    sizes = [size.value if isinstance(size, Dimension) else size for size in noise_shape]
    shape = _engine.static_shape(x)
    if shape.ndims != len(sizes):
        return sizes
    return [own if size is None else size for size, own in zip(sizes, shape.as_list(), strict=True)]


def dropout(
    x: Any,
    keep_prob: Any = None,
    noise_shape: Any = None,
    seed: int | None = None,
    name: str | None = None,
    rate: Any = None,
) -> Tensor:
    """Zeroes elements at random, and scales those kept by 1 / `keep_prob`, or 1 / (1 - `rate`)."""
    if either(keep_prob=keep_prob, rate=rate) is None:
        raise ValueError("dropout needs a keep_prob or a rate")
    if rate is None:
        rate = 1.0 - keep_prob
    return _engine.dropout(x, rate, _noise_shape(x, noise_shape), seed, name)


def embedding_lookup(
    params: Any,
    ids: Any,
    partition_strategy: str = "mod",
    name: str | None = None,
    validate_indices: bool = True,
    max_norm: Any = None,
) -> Tensor:
    """Rows `ids` of a table, or of a list of its shards. The ids are always checked."""
    if partition_strategy not in ("mod", "div"):
        raise ValueError(f"partition_strategy is {partition_strategy!r}, not 'mod' or 'div'")
    is_sharded = isinstance(params, list) or hasattr(params, "_get_variable_list")
    shards = list(params) if is_sharded else [] if params is None else [params]
    return _engine.embedding_lookup(shards, ids, partition_strategy == "div", max_norm, name)


def moments(
    x: Any,
    axes: Any,
    shift: Any = None,
    name: str | None = None,
    keep_dims: bool | None = None,
    keepdims: bool | None = None,
) -> tuple[Tensor, Tensor]:
    """The mean and variance along `axes`. The variance is stable, so `shift` changes nothing."""
    return _engine.moments(x, axes, bool(either(keep_dims=keep_dims, keepdims=keepdims)), name)


def batch_normalization(
    x: Any,
    mean: Any,
    variance: Any,
    offset: Any,
    scale: Any,
    variance_epsilon: Any,
    name: str | None = None,
) -> Tensor:
    """(x - mean) / sqrt(variance + variance_epsilon) * scale + offset."""
    return _engine.batch_normalization(x, mean, variance, offset, scale, variance_epsilon, name)


def fused_batch_norm(
    x: Any,
    scale: Any,
    offset: Any,
    mean: Any = None,
    variance: Any = None,
    epsilon: float = 0.001,
    data_format: str = "NHWC",
    is_training: bool = True,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """Normalises each channel of a batch of images. Returns them, the mean and the variance."""
    if bool(is_training) != (mean is None):
        raise ValueError("give a mean and a variance if, and only if, is_training is False")
    channels_first = _has_channels_first(data_format)
    return _engine.fused_batch_norm(x, scale, offset, mean, variance, epsilon, channels_first, name)


def zero_fraction(value: Any, name: str | None = None) -> Tensor:
    """The share of the elements that are zero."""
    return _engine.zero_fraction(value, name)


def swish(features: Any, name: str | None = None) -> Tensor:
    """`features` times its sigmoid."""
    with name_scope(name, "swish", [features]):
        features = convert_to_tensor(features, name="features")
        return features * raw.Sigmoid(features)
