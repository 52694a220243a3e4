"""Decorators that remember what they wrap."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from contextlib import contextmanager as contextmanager
from typing import Any


class TFDecorator:
    """Describes one layer of decoration. Calling it calls its target."""

    def __init__(
        self,
        decorator_name: str,
        target: Any,
        decorator_doc: str = "",
        decorator_argspec: Any = None,
    ) -> None:
        self.decorator_name, self.decorated_target = decorator_name, target
        self.decorator_doc, self.decorator_argspec = decorator_doc, decorator_argspec
        functools.update_wrapper(self, target, ("__name__", "__qualname__"), ())
        self.__doc__ = decorator_doc or getattr(target, "__doc__", None) or ""

    def __get__(self, instance: Any, owner: Any) -> Any:
        return self.decorated_target.__get__(instance, owner)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.decorated_target(*args, **kwargs)


def make_decorator(
    target: Any,
    decorator_func: Any,
    decorator_name: str | None = None,
    decorator_doc: str = "",
    decorator_argspec: Any = None,
) -> Any:
    """Marks `decorator_func` as a wrapper of `target`, and gives it."""
    name = decorator_name or inspect.stack(0)[1].function
    layer = TFDecorator(name, target, decorator_doc, decorator_argspec)
    functools.update_wrapper(decorator_func, target, ("__module__", "__name__", "__qualname__"), ())
    decorator_func.__doc__, decorator_func._tf_decorator = layer.__doc__, layer
    return decorator_func


def unwrap(maybe_tf_decorator: Any) -> tuple[list[TFDecorator], Any]:
    """The layers of decoration, outermost first, and what is inside them all."""
    layers, target = [], maybe_tf_decorator
    while isinstance(layer := getattr(target, "_tf_decorator", target), TFDecorator):
        layers.append(layer)
        target = layer.decorated_target
    return layers, target


def unchanged(function: Any) -> Any:
    """Serves for the decorators that only add to tables which suiro does not need."""
    return function


def tf_export(*names: str, **options: Any) -> Callable[[Any], Any]:
    """Gives a decorator that does nothing: only TensorFlow's own build reads these names."""
    return unchanged
