"""What each graph remembers of its variables and scopes, and the default kind of variable."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from suiro._src.framework import Graph, get_default_graph
from suiro._src.variables.entered_names import EnteredNames

_resource_by_default = False


class OpenScopes(threading.local):
    """One thread's variable scopes in one graph."""

    def __init__(self) -> None:
        # None until the root scope is first asked for.
        self.current: Any = None
        self.entered = EnteredNames()
        # Those of the open `variable_creator_scope`s, outermost first.
        self.creators: tuple[Any, ...] = ()


class GraphVariables:
    def __init__(self) -> None:
        self.by_reference: dict[Any, Any] = {}
        # Those made by get_variable, by the full name that was asked for.
        self.shared: dict[str, Any] = {}
        self.scopes = OpenScopes()


def of(graph: Graph) -> GraphVariables:
    members: Any = vars(graph)
    return members.get("_variables") or members.setdefault("_variables", GraphVariables())


@contextmanager
def creators_set_to(creators: tuple[Any, ...]) -> Iterator[None]:
    scopes = of(get_default_graph()).scopes
    before, scopes.creators = scopes.creators, creators
    try:
        yield
    finally:
        scopes.creators = before


def variable_creator_scope(variable_creator: Any) -> AbstractContextManager[None]:
    """A scope whose variables are the results of `variable_creator(next_creator, **kwargs)`."""
    return creators_set_to((*of(get_default_graph()).scopes.creators, variable_creator))


def uses_resource(asked: bool | None) -> bool:
    """Whether a new variable is a resource variable, where its scope decides if `asked` is None."""
    if asked is None:
        asked = getattr(of(get_default_graph()).scopes.current, "use_resource", None)
    return _resource_by_default if asked is None else bool(asked)


def enable_resource_variables() -> None:
    """Makes new variables resource variables, unless they or their scope say otherwise."""
    global _resource_by_default
    _resource_by_default = True


def disable_resource_variables() -> None:
    """Makes new variables ref variables, unless they or their scope say otherwise."""
    global _resource_by_default
    _resource_by_default = False


def resource_variables_enabled() -> bool:
    """Whether new variables are resource variables by default."""
    return _resource_by_default
