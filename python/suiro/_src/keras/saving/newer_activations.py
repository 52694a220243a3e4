"""The activations that files of TensorFlow 2 name, and that 1.15 lacks."""

from __future__ import annotations

import math
from typing import Any

from suiro._src.ops import nn_ops, unary_ops


def gelu(x: Any) -> Any:
    return 0.5 * x * (1.0 + unary_ops.erf(x / math.sqrt(2.0)))


def swish(x: Any) -> Any:
    return x * unary_ops.sigmoid(x)


def mish(x: Any) -> Any:
    return x * unary_ops.tanh(nn_ops.softplus(x))


def keras3_hard_sigmoid(x: Any) -> Any:
    """Keras 3 changed the slope from a fifth to a sixth."""
    return nn_ops.relu6(x + 3.0) / 6.0


def hard_silu(x: Any) -> Any:
    return x * keras3_hard_sigmoid(x)


BY_NAME = {
    **{each.__name__: each for each in (gelu, swish, mish, keras3_hard_sigmoid, hard_silu)},
    "silu": swish,
    "hard_swish": hard_silu,
    "relu6": nn_ops.relu6,
    "leaky_relu": nn_ops.leaky_relu,
    "log_softmax": nn_ops.log_softmax,
    "log_softmax_v2": nn_ops.log_softmax,
}
