"""tf.Module."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import Any

from suiro._src.framework import scopes
from suiro._src.util import nest
from suiro._src.util.naming import snake_case
from suiro._src.variables.variable import Variable


class Module:
    """Owns the variables and modules in its attributes, and in their lists and dicts."""

    # Attributes in which `variables` and `submodules` do not look.
    _TF_MODULE_IGNORED_PROPERTIES: frozenset[str] = frozenset()

    def __init__(self, name: str | None = None) -> None:
        if name is not None and not name.isidentifier():
            raise ValueError(f"a module's name must be a Python identifier, not {name!r}")
        self._name = name or snake_case(type(self).__name__)
        with scopes.name_scope(self._name) as self._scope_name:
            pass

    @property
    def name(self) -> str:
        return self._name

    @property
    def name_scope(self) -> Any:
        """A scope for the module's nodes."""
        return scopes.name_scope(self._scope_name)

    @property
    def variables(self) -> tuple[Any, ...]:
        """Its own, in the order of their attributes' names, and then its submodules'."""
        return tuple(each for each in _members(self, set()) if isinstance(each, Variable))

    @property
    def trainable_variables(self) -> tuple[Any, ...]:
        return tuple(variable for variable in self.variables if variable.trainable)

    @property
    def submodules(self) -> tuple[Any, ...]:
        """The modules and layers in it, at any depth."""
        return tuple(each for each in _members(self, set()) if _is_module(each))

    @classmethod
    def with_name_scope(cls, method: Callable[..., Any]) -> Callable[..., Any]:
        """Decorates a method, so that it runs in `name_scope`."""

        @functools.wraps(method)
        def scoped(self: Module, *args: Any, **kwargs: Any) -> Any:
            with self.name_scope:
                return method(self, *args, **kwargs)

        return scoped

    def _no_dependency(self, value: Any) -> Any:
        """Gives `value`: lists and dicts that become attributes are never wrapped."""
        return value

    def _tracked(self) -> dict[str, Any]:
        return vars(self)


def _is_module(value: Any) -> bool:
    is_layer = hasattr(type(value), "_tracked") and hasattr(type(value), "trainable_weights")
    return is_layer or isinstance(value, Module)


def _members(module: Any, seen: set[int]) -> Iterator[Any]:
    seen.add(id(module))
    inner = []
    ignored = getattr(module, "_TF_MODULE_IGNORED_PROPERTIES", ())
    for name, value in sorted(vars(module).items()):
        for leaf in () if name in ignored else nest.flatten(value):
            if id(leaf) not in seen and (isinstance(leaf, Variable) or _is_module(leaf)):
                seen.add(id(leaf))
                inner += [leaf] if _is_module(leaf) else []
                yield leaf
    for each in inner:
        yield from _members(each, seen)
