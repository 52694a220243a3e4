"""Derives the constructors and functions of tf.layers from those of the Keras layers."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from inspect import Parameter
from typing import Any

_POSITIONAL = Parameter.POSITIONAL_OR_KEYWORD
# Where these are None, the variable scope's initializer serves.
_FROM_SCOPE = ("kernel_initializer", "depthwise_initializer", "pointwise_initializer")
_DEFAULTS = {"data_format": "channels_last", **dict.fromkeys(_FROM_SCOPE)}


@functools.cache
def _positional(constructor: Callable[..., None]) -> list[Parameter]:
    parameters = list(inspect.signature(constructor).parameters.values())[1:]
    return [each for each in parameters if each.kind == _POSITIONAL]


def constructor(
    keras_class: type, like: type | None = None, without: str = "", **defaults: Any
) -> Callable[..., None]:
    """A constructor with the parameters of the Keras class, or of one `like` it.

    `defaults` replace theirs, or are added at the end.
    """
    own = _positional((like or keras_class).__init__)  # type: ignore[misc]
    changed = _DEFAULTS | defaults
    parameters = [
        each.replace(default=changed.get(each.name, each.default))
        for each in own
        if each.name != without
    ]
    added = defaults.keys() - {each.name for each in own}
    parameters += [Parameter(k, _POSITIONAL, default=v) for k, v in defaults.items() if k in added]
    others = Parameter("kwargs", Parameter.VAR_KEYWORD)
    signature = inspect.Signature([Parameter("self", _POSITIONAL), *parameters, others])
    names = [each.name for each in parameters]
    usual = {each.name: each.default for each in parameters if each.default is not each.empty}

    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        given = _by_name(names, type(self).__name__, args, kwargs)
        keras_class.__init__(self, **usual | given)  # type: ignore[misc]

    vars(__init__)["__signature__"] = signature
    return __init__


def as_function(layer_class: type, name: str, has_variables: bool = True) -> Any:
    """The function that takes an input and the class's arguments, and applies a new layer."""
    parameters = [Parameter("inputs", _POSITIONAL), *_positional(layer_class.__init__)]  # type: ignore[misc]
    if has_variables:
        parameters.append(Parameter("reuse", _POSITIONAL, default=None))
    names = [each.name for each in parameters]

    def function(*args: Any, **kwargs: Any) -> Any:
        options = _by_name(names, name, args, kwargs)
        if unknown := options.keys() - names:
            raise TypeError(f"{name}() got an unexpected keyword argument {min(unknown)!r}")
        if "inputs" not in options:
            raise TypeError(f"{name}() is missing its argument 'inputs'")
        inputs = options.pop("inputs")
        if has_variables:
            options.update(_scope=options.get("name"), _reuse=options.pop("reuse", None))
        return layer_class(**options)(inputs)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = layer_class.__doc__
    vars(function)["__signature__"] = inspect.Signature(parameters)
    return function


def _by_name(names: list[str], owner: str, args: Any, kwargs: Any) -> dict[str, Any]:
    """Several times as fast as `Signature.bind`. The Keras class reports what is missing."""
    if len(args) > len(names):
        raise TypeError(f"{owner}() takes at most {len(names)} arguments, not {len(args)}")
    return dict(**dict(zip(names, args)), **kwargs)
