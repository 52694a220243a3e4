"""The targets that sessions connect to, all of which are this process."""

from __future__ import annotations

import itertools
import weakref
from collections.abc import Iterable
from typing import Any

from suiro import _engine
from suiro._src.framework import errors


class Target:
    """The sessions on one target, and the state that they share if it is a server's."""

    def __init__(self, name: str, config: Any = None) -> None:
        self.name, self.config = name, config
        self._server = _engine.Server() if name else None
        self._sessions: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()

    def admit(self, session: Any, is_isolated: bool) -> None:
        self._sessions[id(session)] = session
        if self._server is not None and not is_isolated:
            session._join(self._server)

    def reset(self, containers: Iterable[str | bytes]) -> None:
        for session in list(self._sessions.values()):
            if not session._closed:
                session._close_by_reset(errors.ABORTED if self.name else errors.CANCELLED)
        if self._server is not None:
            for container in containers:
                self._server.clear(container)


# A server lasts as long as the process, as TensorFlow's do.
_targets = {"": Target("")}
_unbound_servers = itertools.count(1)


def add_server(address: str, config: Any) -> str:
    """The name of a new server's target. No port is opened."""
    name = f"grpc://{address}"
    if address.endswith(":0"):
        name += f"/{next(_unbound_servers)}"
    _targets[name] = Target(name, config)
    return name


def find_target(name: Any) -> Target:
    """The target that a Session was given."""
    if name is not None and not isinstance(name, (str, bytes)):
        raise TypeError(f"target must be a string, not {name!r}; use graph= or config=")
    found = _targets.get(name.decode() if isinstance(name, bytes) else name or "")
    if found is None:
        raise NotImplementedError(
            f"suiro does not support a Session's target: {name!r}; only that of a tf.train.Server "
            "in this process"
        )
    return found
