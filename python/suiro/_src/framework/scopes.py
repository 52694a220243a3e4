"""Scopes on the default graph."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ContextDecorator, contextmanager
from typing import Any

from suiro import _engine
from suiro._src.framework.graph import Graph, get_default_graph


def graph_of(values: Iterable[Any]) -> Graph:
    """The graph of the tensors, operations and variables among `values`, or else the default."""
    first = None
    for value in values:
        if isinstance(getattr(value, "graph", None), Graph):
            if first is None:
                first = value
            elif value.graph is not first.graph:
                raise ValueError(f"'{first.name}' and '{value.name}' are in different graphs")
    return get_default_graph() if first is None else first.graph


class name_scope(ContextDecorator):
    """Prefixes the names of new nodes with `name`, or else `default_name`, and gives that prefix.

    The graph of `values` is the default graph inside. It also serves as a decorator.
    """

    def __init__(
        self, name: str | None, default_name: str | None = None, values: Any = None
    ) -> None:
        if not (default_name is None or isinstance(default_name, str)):
            raise TypeError(f"default_name must be a string, not {default_name!r}; use values=")
        self._name = default_name if name is None else name
        self._values = values
        self._open: list[tuple[Any, Any]] = []

    @property
    def name(self) -> str | None:
        return self._name

    def _recreate_cm(self) -> name_scope:
        # Each call of a decorated function needs its own, since threads may overlap.
        return name_scope(self._name, values=self._values)

    def __enter__(self) -> str:
        if self._name is None and self._values is not None:
            raise ValueError("name_scope needs a name or a default_name")
        graph = graph_of(() if self._values is None else self._values)
        names = _engine.open_name_scope(graph, self._name)
        default = graph.as_default()
        default.__enter__()
        self._open.append((default, names))
        prefix = graph.get_name_scope()
        return prefix + "/" if prefix else ""

    def __exit__(self, *exception: object) -> None:
        default, names = self._open.pop()
        default.__exit__(None, None, None)
        names.close()


def op_scope(values: Any, name: str | None, default_name: str | None = None) -> name_scope:
    """name_scope, with its arguments in their old order."""
    return name_scope(name, default_name, values)


def control_dependencies(control_inputs: Iterable[Any] | None) -> AbstractContextManager[None]:
    """A scope whose new nodes run after `control_inputs`. None lifts them out of all such."""
    return get_default_graph().control_dependencies(control_inputs)


@contextmanager
def init_scope() -> Iterator[None]:
    """A scope that lifts new nodes out of control dependencies, conds, loops and functions."""
    graph = get_default_graph()
    first = graph.version
    try:
        with graph.control_dependencies(None):
            yield
    finally:
        _engine.Dataset.note_lifted(graph, first)


def device(device_name_or_function: Any) -> AbstractContextManager[None]:
    """A scope that asks for a device for new nodes. Those that cannot have it run on the CPU."""
    return get_default_graph().device(device_name_or_function)


def colocate_with(op: Any, ignore_existing: bool = False) -> AbstractContextManager[None]:
    """A scope that gives new nodes the device of `op`."""
    return get_default_graph().colocate_with(op, ignore_existing)


def container(container_name: str) -> AbstractContextManager[str]:
    """A scope that names the container of new variables, queues and tables."""
    return get_default_graph().container(container_name)
