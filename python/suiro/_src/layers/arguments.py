"""Checks and normalises the arguments that layers share."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from suiro._src.framework import Tensor, get_static_value
from suiro._src.ops import cond_ops, nn_ops, unary_ops
from suiro._src.variables.variable import Variable

_ACTIVATIONS = {
    "elu": nn_ops.elu,
    "relu": nn_ops.relu,
    "selu": nn_ops.selu,
    "sigmoid": unary_ops.sigmoid,
    "softmax": nn_ops.softmax,
    "softplus": nn_ops.softplus,
    "softsign": nn_ops.softsign,
    "tanh": unary_ops.tanh,
}


def activation(given: Any) -> Callable[[Any], Any]:
    """A function from a function, its name, or None for the identity."""
    if given is None or given == "linear":
        return lambda x: x
    if callable(given):
        return given
    return _ACTIVATIONS[one_of(given, tuple(_ACTIVATIONS), "activation")]


def one_of(given: Any, choices: tuple[str, ...], what: str) -> str:
    if not isinstance(given, str) or given.lower() not in choices:
        raise ValueError(f"{what} is {given!r}; it must be one of {', '.join(choices)}")
    return given.lower()


def data_format(given: str | None) -> str:
    return one_of(given or "channels_last", ("channels_last", "channels_first"), "data_format")


def per_axis(given: Any, rank: int, what: str) -> tuple[int, ...]:
    """A positive size for each spatial axis, from one size or from all of them."""
    try:
        items = given if np.iterable(given) else [given] * rank
        sizes = tuple(operator.index(item) for item in items)
    except TypeError:
        sizes = ()
    if len(sizes) != rank or min(sizes) < 1:
        raise ValueError(f"{what} is {given!r}; it must be a positive integer, or {rank} of them")
    return sizes


def known_flag(flag: Any) -> bool | None:
    """The value of a `training` argument, or None where only a run can tell."""
    if isinstance(flag, Variable):
        return None
    if isinstance(flag, Tensor):
        value = get_static_value(flag)
        return None if value is None else bool(value)
    if flag is None or flag in (0, 1):
        return bool(flag)
    raise TypeError(f"training is {flag!r}; it must be a bool or a boolean tensor")


def choose(flag: Any, if_true: Callable[[], Any], if_false: Callable[[], Any]) -> Any:
    """`tf.cond`, which builds only one branch if the flag is already known."""
    known = known_flag(flag)
    if known is None:
        return cond_ops.cond(flag, if_true, if_false)
    return if_true() if known else if_false()
