"""Each thread's default graph and default Session."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

from suiro import _engine


class DefaultStack(threading.local):
    """The objects that this thread has made default, innermost last."""

    def __init__(self, open_scope: Callable[[Any], Any] | None = None) -> None:
        self._open_scope = open_scope
        self.entries: list[Default] = []

    def push(self, entry: Default) -> None:
        if self._open_scope is not None:
            entry.scopes.append(self._open_scope(entry.value))
        self.entries.append(entry)

    def _pop(self) -> Default:
        entry = self.entries.pop()
        if self._open_scope is not None:
            entry.scopes.pop().close()
        return entry

    def remove(self, entry: Default) -> None:
        """An InteractiveSession may be closed at any time, so `entry` need not be the last."""
        if entry not in self.entries:
            return
        inner = []
        while (last := self._pop()) is not entry:
            inner.append(last)
        for kept in reversed(inner):
            self.push(kept)


class Default:
    """A context manager that makes `value` the default."""

    def __init__(self, stack: DefaultStack, value: Any) -> None:
        self._stack = stack
        self.value = value
        self.scopes: list[Any] = []

    def __enter__(self) -> Any:
        self._stack.push(self)
        return self.value

    def __exit__(self, *exception: object) -> None:
        self._stack.remove(self)


graphs = DefaultStack(_engine.open_graph_scope)
sessions = DefaultStack()


def default_session() -> Any:
    """This thread's innermost default Session, or None."""
    entries = sessions.entries
    return entries[-1].value if entries else None


def session_for(element: Any, session: Any) -> Any:
    """The Session in which to run a Tensor, Operation or Variable: `session`, or the default."""
    if session is None:
        session = default_session()
        if session is None:
            raise ValueError(
                f"there is no default Session to run '{element.name}' in; "
                "pass session=sess, or use `with sess.as_default():`"
            )
    if session.graph is not element.graph:
        raise ValueError(f"'{element.name}' is in another graph than the Session's")
    return session
