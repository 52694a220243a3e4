"""Checks and normalises the arguments that layers share."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from suiro import _engine
from suiro._src.framework import TensorShape
from suiro._src.util import nest


def one_of(given: Any, choices: tuple[str, ...], what: str) -> str:
    if not isinstance(given, str) or given.lower() not in choices:
        raise ValueError(f"{what} is {given!r}; it must be one of {', '.join(choices)}")
    return given.lower()


def per_axis(given: Any, rank: int, what: str, least: int = 1) -> tuple[int, ...]:
    """A size for each of `rank` axes, from one size or from all of them."""
    try:
        sizes = tuple(map(operator.index, given if np.iterable(given) else [given] * rank))
    except TypeError:
        sizes = ()
    if len(sizes) != rank or min(sizes) < least:
        raise ValueError(
            f"{what} is {given!r}; it must be an integer of at least {least}, or {rank} of them"
        )
    return sizes


def sizes_of(shape: Any) -> list[Any]:
    """A shape of known rank, in any form, as a list of integers and None."""
    return TensorShape(shape).as_list()


def distinct_axes(layer: Any, input_shape: Any) -> list[int]:
    """The layer's `axis`, one or several, counted from the front."""
    shape, given = TensorShape(input_shape), nest.flatten(layer.axis)
    rank = shape.ndims or 0
    axes = [axis % rank for axis in given if -rank <= axis < rank]
    if not axes or len(set(axes)) != len(given):
        raise ValueError(
            f"layer '{layer.name}' has axis {layer.axis}, which must name distinct axes of its "
            f"input, of shape {shape}"
        )
    return axes


def known_flag(flag: Any) -> bool | None:
    """The value of a `training` argument, or None where only a run can tell."""
    return _engine.known_flag(flag)


def choose(flag: Any, if_true: Callable[[], Any], if_false: Callable[[], Any]) -> Any:
    """`tf.cond`, which builds only one branch if the flag is already known."""
    known = known_flag(flag)
    if known is None:
        from suiro._src.ops import cond_ops  # Most layers start sooner without it.

        return cond_ops.cond(flag, if_true, if_false)
    return if_true() if known else if_false()
