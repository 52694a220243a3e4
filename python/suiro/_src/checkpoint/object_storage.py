"""Writes and restores the variables that an object leads to."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from suiro import _engine
from suiro._src.checkpoint import object_graph
from suiro._src.checkpoint.checkpoint_utils import NewCheckpointReader
from suiro._src.checkpoint.saver import Saver
from suiro._src.framework import get_default_graph, init_scope, name_scope, raw
from suiro._src.framework.session import get_default_session
from suiro._src.ops import basic_ops


def session_or_default(session: Any) -> Any:
    """`session`, or else the default one, or else Keras's."""
    session = session or get_default_session()
    for backend in ("keras.backend", "suiro._src.keras.backend.graph_state"):
        if session is None and backend in sys.modules:
            session = sys.modules[backend].get_session()
    if session is None:
        raise ValueError("a checkpoint needs a Session: pass session=, or make one the default")
    return session


@contextmanager
def outside_scopes(owner: Any) -> Iterator[None]:
    """Builds in this graph, free of the program's name scopes and control dependencies."""
    with owner.as_default(), init_scope(), name_scope(None):
        yield


def record(prefix: str, kept: Mapping[str, float] | None = None, preserved: float = 0.0) -> None:
    """Lists `prefix` as its folder's latest, among the `kept` checkpoints with their times."""
    times = kept or {}
    folder = os.path.dirname(prefix)
    _engine.update_checkpoint_state(
        folder, prefix, list(times), list(times.values()), preserved, "checkpoint", True
    )


def handle_of(state: Any) -> Any:
    """That of a variable or of a mutable table."""
    return state.resource_handle if object_graph.saved_table(state) else state._ref()


def _stored_tensors(variables: Mapping[str, Any]) -> dict[str, Any]:
    tensors = {}
    for key, state in variables.items():
        if object_graph.saved_table(state):
            tensors[f"{key}-keys"], tensors[f"{key}-values"] = state.export()
        else:
            tensors[key] = state
    return tensors


def _identity(variables: Mapping[str, Any]) -> tuple[Any, ...]:
    return tuple((key, handle_of(state)) for key, state in variables.items())


class Storage:
    """Adds nodes only when the set of variables is new, so that a finalized graph still saves."""

    def __init__(self) -> None:
        self._writers: dict[Any, tuple[Any, Any, Any]] = {}
        self._savers: dict[Any, Any] = {}

    def write(self, root: Any, prefix: str, session: Any) -> None:
        """Writes a checkpoint, and makes its folder if need be."""
        objects = object_graph.ObjectGraph(root)
        variables = objects.variables()
        identity = session.graph, _identity(variables)
        if identity not in self._writers:
            with outside_scopes(session.graph), name_scope("save_objects"):
                path, described = (basic_ops.placeholder_with_default("", []) for _ in range(2))
                tensors = _stored_tensors(variables)
                keys, values = [*tensors, object_graph.KEY], [*tensors.values(), described]
                save = raw.SaveV2(
                    prefix=path,
                    tensor_names=keys,
                    shape_and_slices=[""] * len(keys),
                    tensors=values,
                )
            self._writers[identity] = save, path, described
        save, path, described = self._writers[identity]
        session.run(save, {path: os.fsencode(prefix), described: objects.serialized()})

    def saver(self, variables: Mapping[str, Any]) -> Any:
        """Restores these variables from these keys."""
        identity = _identity(variables)
        if identity not in self._savers:
            owner = identity[0][1].graph if identity else get_default_graph()
            with outside_scopes(owner):
                saver = Saver(dict(identity), name="restore_objects", allow_empty=True)
            self._savers[identity] = saver
        return self._savers[identity]


def _listed(names: Any) -> str:
    return "".join(f"\n  {name}" for name in sorted(names))


class Restoration:
    """What `Checkpoint.restore` gives. It also covers objects that are made afterwards."""

    def __init__(self, root: Any, storage: Storage, prefix: Any) -> None:
        self._root, self._storage, self._prefix = root, storage, prefix
        self._nodes = None if prefix is None else object_graph.stored_nodes(prefix)
        storage.saver(self._sorted()[0])

    def _sorted(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The variables that the checkpoint has, by their keys in it, and those that it lacks."""
        objects = object_graph.ObjectGraph(self._root)
        variables = objects.variables()
        if self._prefix is None:
            return {}, variables
        if self._nodes is None:
            counter = getattr(self._root, "_save_counter", None)
            found = {
                object_graph.plain_name(each): each
                for each in variables.values()
                if each is not counter
            }
        else:
            found = objects.match(self._nodes)
        matched = set(found.values())
        return found, {key: each for key, each in variables.items() if each not in matched}

    def _require_checkpoint(self) -> None:
        if self._prefix is None:
            raise AssertionError(
                "restore was given None for a checkpoint; only initialize_or_restore allows that"
            )

    def _unused_keys(self, found: Iterable[str]) -> set[str]:
        return (
            set() if self._nodes is None else object_graph.stored_keys(self._nodes).keys() - found
        )

    def assert_existing_objects_matched(self) -> Restoration:
        """Raises AssertionError unless the checkpoint has every variable that exists now."""
        self._require_checkpoint()
        found, lacking = self._sorted()
        if self._nodes is None:
            reader = NewCheckpointReader(self._prefix)
            lacking = {
                name: each
                for name, each in found.items()
                if not reader.has_tensor(f"{name}-keys" if object_graph.saved_table(each) else name)
            }
        if lacking:
            raise AssertionError(f"the checkpoint '{self._prefix}' lacks:{_listed(lacking)}")
        return self

    def assert_consumed(self) -> Restoration:
        """Also raises if the checkpoint holds more than that."""
        self.assert_existing_objects_matched()
        if unused := self._unused_keys(self._sorted()[0]):
            raise AssertionError(f"nothing takes these keys of '{self._prefix}':{_listed(unused)}")
        return self

    def assert_nontrivial_match(self) -> Restoration:
        """Raises AssertionError if there are variables, and the checkpoint has none of them."""
        self._require_checkpoint()
        found, lacking = self._sorted()
        counter = getattr(self._root, "_save_counter", None)
        if set(found.values()) <= {counter} and set(lacking.values()) - {counter}:
            raise AssertionError(
                f"the checkpoint '{self._prefix}' has none of:{_listed(lacking)}\n"
                f"It has:{_listed(self._unused_keys(found))}"
            )
        return self

    def expect_partial(self) -> Restoration:
        """Changes nothing, as unused keys cause no warning."""
        return self

    def run_restore_ops(self, session: Any = None) -> None:
        """Sets the variables that the checkpoint has. A failure changes none."""
        self._require_checkpoint()
        self._storage.saver(self._sorted()[0]).restore(session_or_default(session), self._prefix)

    def _run_rest(self, session: Any, done: set[str]) -> bool:
        """Restores the matches whose keys are not yet in `done`, and says whether keys are left."""
        new = {key: each for key, each in self._sorted()[0].items() if key not in done}
        self._storage.saver(new).restore(session, self._prefix)
        done.update(new)
        return bool(self._unused_keys(done))

    def initialize_or_restore(self, session: Any = None) -> None:
        """Also initialises those that it lacks, which is all of them if there is no checkpoint."""
        session = session_or_default(session)
        if self._prefix is not None:
            self.run_restore_ops(session)
        lacking = self._sorted()[1].values()
        session.run([each.initializer for each in lacking if not object_graph.saved_table(each)])
