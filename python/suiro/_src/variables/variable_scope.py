"""Variable scopes, which name the variables of get_variable and give them defaults."""

from __future__ import annotations

import copy
import enum
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from suiro._src.framework import GraphKeys, as_dtype, get_collection, get_default_graph, name_scope
from suiro._src.framework.scopes import graph_of
from suiro._src.variables import store


class _ReuseMode(enum.Enum):
    AUTO_REUSE = 1


AUTO_REUSE = _ReuseMode.AUTO_REUSE


def no_regularizer(_: Any) -> None:
    """A regularizer that adds no loss, for use where a scope has one."""


def _setting(name: str) -> Any:
    return property(lambda self: getattr(self, name))


def _setter(name: str) -> Callable[[Any, Any], None]:
    return lambda self, value: setattr(self, name, value)


class VariableScope:
    """A prefix for the names that get_variable is given, and defaults for its other arguments."""

    def __init__(
        self,
        reuse: Any,
        name: str = "",
        initializer: Any = None,
        regularizer: Any = None,
        caching_device: Any = None,
        partitioner: Any = None,
        custom_getter: Any = None,
        name_scope: str = "",
        dtype: Any = as_dtype("float32"),  # noqa: B008 (a DType never changes)
        use_resource: bool | None = None,
        constraint: Any = None,
    ) -> None:
        self._reuse = reuse
        self._name = name
        self._initializer = initializer
        self._regularizer = regularizer
        self._caching_device = caching_device
        self._partitioner = partitioner
        self._custom_getter = custom_getter
        self._name_scope = name_scope
        self._dtype = dtype
        self._use_resource = use_resource
        self._constraint = constraint

    name = _setting("_name")
    original_name_scope = _setting("_name_scope")
    reuse = _setting("_reuse")
    constraint = _setting("_constraint")
    initializer, set_initializer = _setting("_initializer"), _setter("_initializer")
    regularizer, set_regularizer = _setting("_regularizer"), _setter("_regularizer")
    caching_device, set_caching_device = _setting("_caching_device"), _setter("_caching_device")
    partitioner, set_partitioner = _setting("_partitioner"), _setter("_partitioner")
    custom_getter, set_custom_getter = _setting("_custom_getter"), _setter("_custom_getter")
    dtype, set_dtype = _setting("_dtype"), _setter("_dtype")
    use_resource, set_use_resource = _setting("_use_resource"), _setter("_use_resource")

    def reuse_variables(self) -> None:
        """Makes get_variable find existing variables from now on, and make none."""
        self._reuse = True

    def get_collection(self, name: Any) -> list[Any]:
        """The items of a collection whose names are in this scope."""
        return get_collection(name, self._full_name(""))

    def global_variables(self) -> list[Any]:
        """The global variables in this scope."""
        return self.get_collection(GraphKeys.GLOBAL_VARIABLES)

    def local_variables(self) -> list[Any]:
        """The local variables in this scope."""
        return self.get_collection(GraphKeys.LOCAL_VARIABLES)

    def trainable_variables(self) -> list[Any]:
        """The trainable variables in this scope."""
        return self.get_collection(GraphKeys.TRAINABLE_VARIABLES)

    def _full_name(self, name: str) -> str:
        return f"{self._name}/{name}" if self._name else name

    def _changed(self, reuse: Any, settings: dict[str, Any]) -> VariableScope:
        """A copy with the `settings` that are not None. Reuse, once on, stays on."""
        scope = copy.copy(self)
        scope._reuse = reuse or self._reuse
        vars(scope).update({f"_{k}": value for k, value in settings.items() if value is not None})
        inner, outer = settings["custom_getter"], self._custom_getter
        if inner is not None and outer is not None:
            scope._custom_getter = lambda getter, *args, **kwargs: inner(
                partial(outer, getter), *args, **kwargs
            )
        return scope


def get_variable_scope() -> VariableScope:
    """This thread's innermost variable scope in the default graph."""
    scopes = store.of(get_default_graph()).scopes
    if scopes.current is None:
        scopes.current = VariableScope(False)
    return scopes.current


class variable_scope:
    """Enters a variable scope, and gives it: a new one by name, or one that was entered before.

    With no name, `default_name` is made unique. Nodes get a name scope too, which is always new.
    """

    def __init__(
        self,
        name_or_scope: str | VariableScope | None,
        default_name: str | None = None,
        values: Any = None,
        initializer: Any = None,
        regularizer: Any = None,
        caching_device: Any = None,
        partitioner: Any = None,
        custom_getter: Any = None,
        reuse: Any = None,
        dtype: Any = None,
        use_resource: bool | None = None,
        constraint: Any = None,
        auxiliary_name_scope: bool = True,
    ) -> None:
        if name_or_scope is None and default_name is None:
            raise TypeError("variable_scope needs a name or a default_name")
        if not isinstance(name_or_scope, (str, VariableScope, type(None))):
            raise TypeError(f"expected a name or a VariableScope, not {name_or_scope!r}")
        if not (reuse is None or isinstance(reuse, (bool, _ReuseMode))):
            raise ValueError(f"reuse must be True, False, None or AUTO_REUSE, not {reuse!r}")
        if not isinstance(auxiliary_name_scope, bool):
            raise TypeError(f"auxiliary_name_scope must be a bool, not {auxiliary_name_scope!r}")
        self._target: Any = name_or_scope
        self._default_name = default_name or ""
        self._graph = graph_of(() if values is None else values)
        self._reuse = reuse
        self._names_nodes = auxiliary_name_scope
        self._node_name: str | None = None
        self._settings = {
            "initializer": initializer,
            "regularizer": regularizer,
            "caching_device": caching_device,
            "partitioner": partitioner,
            "custom_getter": custom_getter,
            "dtype": dtype,
            "use_resource": use_resource,
            "constraint": constraint,
        }
        self._open: list[ExitStack] = []

    def __enter__(self) -> VariableScope:
        with ExitStack() as stack:
            stack.enter_context(self._graph.as_default())
            if self._node_name is None:
                self._node_name = self._settle_name()
            if self._names_nodes and self._node_name:
                stack.enter_context(name_scope(self._node_name))
            is_new = isinstance(self._target, str)
            scope = stack.enter_context(self._in_new() if is_new else self._in_earlier())
            self._open.append(stack.pop_all())
        return scope

    def __exit__(self, *exception: object) -> None:
        self._open.pop().close()

    def _settle_name(self) -> str:
        """Chooses a default name if one is needed, and gives the name for the name scope."""
        if isinstance(self._target, VariableScope):
            return self._target.name.rpartition("/")[2]
        if self._target is not None:
            return self._target
        if self._reuse:
            raise ValueError("a scope that reuses variables needs a name, not a default_name")
        entered, outer = store.of(self._graph).scopes.entered, get_variable_scope()
        self._target = self._default_name + entered.unused_suffix(
            outer._full_name(self._default_name)
        )
        return self._default_name

    @contextmanager
    def _in_new(self) -> Iterator[VariableScope]:
        scopes, outer = store.of(self._graph).scopes, get_variable_scope()
        scope = scopes.current = outer._changed(self._reuse, self._settings)
        scope._name = outer._full_name(self._target)
        prefix = self._graph.get_name_scope()
        scope._name_scope = f"{prefix}/" if prefix and self._target else ""
        scopes.entered.enter(scope.name)
        try:
            yield scope
        finally:
            # Entering this scope again must give the same default names inside it.
            scopes.entered.forget_inside(scope.name)
            scopes.current = outer

    @contextmanager
    def _in_earlier(self) -> Iterator[VariableScope]:
        scopes, outer = store.of(self._graph).scopes, get_variable_scope()
        scopes.entered.enter(self._target.name)
        scopes.current = self._target._changed(self._reuse, self._settings)
        try:
            with scopes.entered.restored():
                yield scopes.current
        finally:
            scopes.current = outer


def variable_op_scope(
    values: Any, name_or_scope: Any, default_name: str | None = None, *args: Any, **kwargs: Any
) -> variable_scope:
    """variable_scope, with its arguments in their old order."""
    return variable_scope(name_or_scope, default_name, values, *args, **kwargs)


def _pure_variable_scope(name_or_scope: Any, reuse: Any = None, **settings: Any) -> variable_scope:
    """A variable scope with no name scope."""
    return variable_scope(name_or_scope, reuse=reuse, auxiliary_name_scope=False, **settings)
