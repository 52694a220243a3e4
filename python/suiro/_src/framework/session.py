"""Sessions: where graphs run and variables have values."""

from __future__ import annotations

import os
from collections import namedtuple
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from typing import Any

from suiro import _engine
from suiro._src.framework import defaults
from suiro._src.framework.config import settings_of
from suiro._src.framework.graph import Graph, get_default_graph
from suiro._src.framework.session_targets import find_target

DeviceAttributes = namedtuple("DeviceAttributes", ["name", "device_type", "memory_limit_bytes"])

# A dataset may need the GIL to finish its element, and a fork's own handlers cannot release that.
os.register_at_fork(before=_engine.pause_for_fork, after_in_parent=_engine.resume_after_fork)


class BaseSession(_engine.Session):
    """What Session and InteractiveSession share. `run`, `close` and `graph` are the engine's."""

    def __init__(self, target: str = "", graph: Graph | None = None, config: Any = None) -> None:
        self._target = find_target(target)
        config = self._target.config if config is None else config
        super().__init__(get_default_graph() if graph is None else graph, settings_of(config))
        self._target.admit(self, is_isolated=config is not None and config.isolate_session_state)

    @property
    def graph_def(self) -> Any:
        """The graph as a GraphDef."""
        return self.graph.as_graph_def()

    @property
    def sess_str(self) -> str:
        """The target, which is always in this process."""
        return self._target.name

    def as_default(self) -> AbstractContextManager[Any]:
        """A scope in which `eval` and `Operation.run` use this Session. It stays open after."""
        return defaults.Default(defaults.sessions, self)

    def list_devices(self) -> list[DeviceAttributes]:
        """The devices that ops run on."""
        devices = _engine.list_devices(_engine.options_of(self._core).gpu)
        return [DeviceAttributes(each.name, each.type, each.memory_bytes) for each in devices]

    def make_callable(
        self, fetches: Any, feed_list: Sequence[Any] | None = None, accept_options: bool = False
    ) -> Callable[..., Any]:
        """A function that runs `fetches`, with its arguments fed to `feed_list`."""
        if not (feed_list is None or isinstance(feed_list, (list, tuple))):
            raise TypeError(f"feed_list must be a list or a tuple, not {feed_list!r}")
        self._check_fetches(fetches)
        keys, run = tuple(feed_list or ()), super().run

        def call(*values: Any, **options: Any) -> Any:
            if len(values) != len(keys):
                raise TypeError(f"expected {len(keys)} values to feed, but got {len(values)}")
            if options and not accept_options:
                raise TypeError(f"{', '.join(options)} needs make_callable(accept_options=True)")
            return run(fetches, dict(zip(keys, values)), **options)

        return call


class Session(BaseSession):
    """Runs a graph. A `with` block makes it and its graph the defaults, then closes it."""

    _scopes: ExitStack | None = None

    def __enter__(self) -> Session:
        if self._scopes is not None:
            raise RuntimeError("this Session is in a `with` block already; use as_default()")
        self._scopes = ExitStack()
        self._scopes.enter_context(self.graph.as_default())
        self._scopes.enter_context(self.as_default())
        return self

    def __exit__(self, *exception: object) -> None:
        if self._scopes is not None:
            self._scopes.close()
            self._scopes = None
        self.close()

    @staticmethod
    def reset(target: str, containers: Sequence[str] | None = None, config: Any = None) -> None:
        """Closes the sessions on `target`, and empties its `containers`, or the default one."""
        find_target(target).reset(containers or [""])


class InteractiveSession(BaseSession):
    """A Session that is the default from its creation until it is closed."""

    def __init__(self, target: str = "", graph: Graph | None = None, config: Any = None) -> None:
        super().__init__(target, graph, config)
        self._scopes = ExitStack()
        self._scopes.enter_context(self.as_default())
        if graph is not None:
            self._scopes.enter_context(graph.as_default())

    def close(self) -> None:
        """Frees the variables, and stops being the default."""
        super().close()
        self._scopes.close()


def get_default_session() -> Any:
    """This thread's innermost default Session, or None."""
    return defaults.default_session()
