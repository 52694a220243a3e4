"""Horovod 0.21 moved `initial_lr` from the end of its schedules' arguments to the start."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any


def _is_whole(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


_SUITS: dict[str, Callable[[Any], bool]] = {
    "initial_lr": lambda value: isinstance(value, Real) and not isinstance(value, Integral),
    "multiplier": lambda value: callable(value) or isinstance(value, Real),
    "start_epoch": _is_whole,
    "end_epoch": lambda value: value is None or _is_whole(value),
    "warmup_epochs": lambda value: _is_whole(value) or (isinstance(value, float) and value >= 1),
    "staircase": lambda value: isinstance(value, bool),
    "momentum_correction": lambda value: isinstance(value, bool),
}


def in_either_order(init: Callable[..., None]) -> Callable[..., None]:
    """Lets a method whose last parameter is `initial_lr` take that first too.

    A call that could mean either is refused.
    """
    old = inspect.signature(init)
    own, *middle, rate = old.parameters.values()
    new = old.replace(parameters=[own, rate.replace(default=rate.empty), *middle])

    @functools.wraps(init)
    def wrapper(self: Any, *args: Any, **kwargs: Any) -> None:
        readings = []
        for signature in (old, new) if args else ():
            try:
                readings.append(signature.bind(self, *args, **kwargs).arguments)
            except TypeError:
                continue
        if len(readings) > 1:
            readings = [
                reading
                for reading in readings
                if all(_SUITS[k](v) for k, v in reading.items() if k in _SUITS and k not in kwargs)
            ]
            if len(readings) != 1:
                raise TypeError(
                    f"the arguments {args} of {type(self).__name__} start with initial_lr since "
                    f"Horovod 0.21, and with {middle[0].name} before that; give them by name"
                )
        if readings:
            init(**readings[0])
        else:
            init(self, *args, **kwargs)

    return wrapper
