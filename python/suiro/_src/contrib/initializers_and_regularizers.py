"""The initialisers and regularisers of contrib.layers."""

from __future__ import annotations

import math
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

from suiro._src.framework import (
    GraphKeys,
    add_to_collection,
    as_dtype,
    convert_to_tensor,
    dtypes,
    get_collection,
    name_scope,
)
from suiro._src.ops import (
    basic_ops,
    check_ops,
    math_ops,
    nn_ops,
    random_ops,
    reduction_ops,
    unary_ops,
)


def variance_scaling_initializer(
    factor: float = 2.0,
    mode: str = "FAN_IN",
    uniform: bool = False,
    seed: int | None = None,
    dtype: Any = dtypes.float32,
) -> Callable[..., Any]:
    """An initializer of variance `factor / n`, for n the "FAN_IN", "FAN_OUT" or "FAN_AVG"."""
    share_of_inputs = {"FAN_IN": 1.0, "FAN_OUT": 0.0, "FAN_AVG": 0.5}.get(mode)
    if share_of_inputs is None:
        raise TypeError(f"mode is {mode!r}; it must be FAN_IN, FAN_OUT or FAN_AVG")
    _require_floating(dtype)

    def initialize(shape: Any, dtype: Any = dtype, partition_info: Any = None) -> Any:
        _require_floating(dtype)
        sizes = [int(size) for size in shape] or [1]
        inputs, outputs = sizes[-2:][0], sizes[-1]
        fan = math.prod(sizes[:-2]) * (share_of_inputs * inputs + (1 - share_of_inputs) * outputs)
        if uniform:
            limit = math.sqrt(3.0 * factor / fan)
            return random_ops.random_uniform(shape, -limit, limit, dtype, seed)
        # Truncation at two deviations leaves about 1 / 1.3 of the variance.
        return random_ops.truncated_normal(shape, 0.0, math.sqrt(1.3 * factor / fan), dtype, seed)

    return initialize


def _require_floating(dtype: Any) -> None:
    if not as_dtype(dtype).is_floating:
        raise TypeError(f"this initializer needs a floating type, not {as_dtype(dtype).name}")


def xavier_initializer(
    uniform: bool = True, seed: int | None = None, dtype: Any = dtypes.float32
) -> Callable[..., Any]:
    """An initializer of variance 2 / (fan in + fan out)."""
    return variance_scaling_initializer(1.0, "FAN_AVG", uniform, seed, dtype)


xavier_initializer_conv2d = xavier_initializer


def _regularizer(norm: Callable[[Any], Any], scale: Any, scope: str) -> Callable[[Any], Any]:
    if isinstance(scale, Integral) or (isinstance(scale, Real) and scale < 0):
        raise ValueError(f"scale must be a float that is not negative, not {scale!r}")

    def penalty(weights: Any) -> Any:
        if isinstance(scale, Real) and scale == 0:
            return None
        with name_scope(scope, values=[weights]) as name:
            factor = convert_to_tensor(scale, weights.dtype.base_dtype, name="scale")
            return math_ops.multiply(factor, norm(weights), name=name)

    return penalty


def l1_regularizer(scale: Any, scope: str | None = None) -> Callable[[Any], Any]:
    """A function that gives `scale` times the sum of absolute values."""
    return _regularizer(
        lambda x: reduction_ops.reduce_sum(unary_ops.abs(x)), scale, scope or "l1_regularizer"
    )


def l2_regularizer(scale: Any, scope: str | None = None) -> Callable[[Any], Any]:
    """A function that gives `scale` times half the sum of squares."""
    return _regularizer(nn_ops.l2_loss, scale, scope or "l2_regularizer")


def l1_l2_regularizer(scale_l1: Any = 1.0, scale_l2: Any = 1.0, scope: str | None = None) -> Any:
    """The sum of both regularizers."""
    both = [l1_regularizer(scale_l1), l2_regularizer(scale_l2)]
    return sum_regularizer(both, scope or "l1_l2_regularizer")


def sum_regularizer(regularizer_list: Any, scope: str | None = None) -> Any:
    """A function that gives the sum of several regularizers; None if there are none."""
    regularizers = [each for each in regularizer_list if each is not None]

    def penalty(weights: Any) -> Any:
        with name_scope(scope, "sum_regularizer", [weights]) as name:
            terms = [term for each in regularizers if (term := each(weights)) is not None]
            return math_ops.add_n(terms, name=name) if terms else None

    return penalty if regularizers else None


def apply_regularization(regularizer: Callable[[Any], Any], weights_list: Any = None) -> Any:
    """The total penalty of the weights, or else of WEIGHTS. It joins REGULARIZATION_LOSSES."""
    weights_list = weights_list or get_collection(GraphKeys.WEIGHTS)
    if not weights_list:
        raise ValueError("there are no weights to regularize; pass weights_list")
    with name_scope("get_regularization_penalty", values=weights_list) as name:
        terms = [regularizer(weights) for weights in weights_list]
        terms = [
            basic_ops.constant(0.0) if term is None else check_ops.assert_scalar(term)
            for term in terms
        ]
        total = math_ops.add_n(terms, name=name)
    add_to_collection(GraphKeys.REGULARIZATION_LOSSES, total)
    return total
