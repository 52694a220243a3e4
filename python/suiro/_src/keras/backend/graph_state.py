"""What Keras keeps for each graph: counters for names, the learning phase and a session."""

from __future__ import annotations

import weakref
from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from typing import Any

from suiro._src.framework import Graph, get_default_graph, init_scope, name_scope
from suiro._src.framework.graph import reset_default_graph
from suiro._src.framework.session import Session, get_default_session
from suiro._src.ops import basic_ops
from suiro._src.variables.variable_collections import is_variable_initialized, variables_initializer

# Each is called with the session after new variables have been initialised in it.
session_hooks: list[Callable[[Any], None]] = []

_uids: weakref.WeakKeyDictionary[Any, defaultdict[Any, int]] = weakref.WeakKeyDictionary()
_initializes_by_hand = False


class _GraphState:
    def __init__(self) -> None:
        self.session: Any = None
        self.phase: Any = None
        self.new_variables: list[Any] = []
        self.tf_optimizers: weakref.WeakSet[Any] = weakref.WeakSet()
        # The graph's version when it last had no new variables.
        self.settled_at = -1


def _state_of(graph: Any) -> _GraphState:
    members = vars(graph)
    return members.get("_keras") or members.setdefault("_keras", _GraphState())


def get_graph() -> Any:
    """The default graph."""
    return get_default_graph()


def get_default_graph_uid_map() -> defaultdict[Any, int]:
    """How often each default name has been used in the default graph."""
    return _uids.setdefault(get_graph(), defaultdict(int))


def get_uid(prefix: str = "") -> int:
    """1, 2, 3 and so on, counted for each prefix and graph."""
    counts = get_default_graph_uid_map()
    counts[prefix] += 1
    return counts[prefix]


def reset_uids() -> None:
    """Starts the counts of `get_uid`, and the default names of layers, afresh."""
    _uids.clear()


def unique_object_name(
    name: str,
    name_uid_map: Any = None,
    avoid_names: Container[str] | None = None,
    namespace: str = "",
    zero_based: bool = False,
) -> str:
    """`name` with the next number; if `zero_based`, the first has none."""
    counts = get_default_graph_uid_map() if name_uid_map is None else name_uid_map
    while True:
        counts[namespace, name] += 1
        number = counts[namespace, name] - bool(zero_based)
        proposed = f"{name}_{number}" if number else name
        if proposed not in (avoid_names or ()):
            return proposed


def clear_session() -> None:
    """Replaces the default graph with an empty one, and lets go of its session."""
    old = _state_of(get_graph())
    reset_default_graph()
    old.session = None
    reset_uids()
    learning_phase()


def learning_phase() -> Any:
    """A bool tensor that is fed True in training, or the 0 or 1 that has been set instead."""
    state = _state_of(get_graph())
    if state.phase is None:
        with init_scope(), name_scope(""):
            state.phase = basic_ops.placeholder_with_default(False, (), "keras_learning_phase")
    return state.phase


symbolic_learning_phase = learning_phase


def set_learning_phase(value: Any) -> None:
    """Fixes the phase of layers that are called from now on: 0 for testing, 1 for training."""
    if value not in (0, 1):
        raise ValueError(f"the learning phase must be 0 or 1, not {value!r}")
    _state_of(get_graph()).phase = value


@contextmanager
def learning_phase_scope(value: Any) -> Iterator[None]:
    """A scope in which the learning phase is fixed at 0 or 1."""
    state = _state_of(get_graph())
    outer = state.phase
    set_learning_phase(value)
    try:
        yield
    finally:
        state.phase = outer


def manual_variable_initialization(value: bool) -> None:
    """Whether `get_session` leaves it to the program to initialise variables."""
    global _initializes_by_hand
    _initializes_by_hand = value


def track_variable(v: Any) -> None:
    """Has `get_session` initialise this variable, unless it has a value by then."""
    state = _state_of(v.graph)
    state.new_variables.append(v)
    state.settled_at = -1


def track_tf_optimizer(tf_optimizer: Any) -> None:
    """Does the same for the variables that a TFOptimizer's tf.train optimizer makes."""
    state = _state_of(get_graph())
    state.tf_optimizers.add(tf_optimizer)
    state.settled_at = -1


def set_session(session: Any) -> None:
    """Makes Keras run that session's graph in it, where there is no default session."""
    _state_of(get_graph() if session is None else session.graph).session = session


def session_for_graph(graph: Any) -> Any:
    """The session in which Keras runs `graph`, with its new variables initialised."""
    session = _session_of(graph)
    if _state_of(graph).settled_at != graph.version and not _initializes_by_hand:
        _initialize_variables(session)
    return session


def get_session(op_input_list: Any = ()) -> Any:
    """The default session, or else Keras's own, with the variables that are new initialised."""
    return session_for_graph(_graph_for(op_input_list))


def _get_session(op_input_list: Any = ()) -> Any:
    return _session_of(_graph_for(op_input_list))


def _graph_for(values: Any) -> Any:
    for value in values:
        if isinstance(graph := getattr(value, "graph", None), Graph):
            return graph
    default = get_default_session()
    return get_graph() if default is None else default.graph


def _session_of(graph: Any) -> Any:
    default = get_default_session()
    if default is not None and default.graph is graph:
        return default
    state = _state_of(graph)
    if state.session is None:
        state.session = Session(graph=graph)
    return state.session


def _initialize_variables(session: Any) -> None:
    """Looks at each variable once, so that a later session never replaces trained weights."""
    graph = session.graph
    state = _state_of(graph)
    with graph.as_default(), init_scope():
        slots = [v for each in state.tf_optimizers for v in each.optimizer.variables()]
        tracked = dict.fromkeys(state.new_variables + slots)
        new = [v for v in tracked if not getattr(v, "_keras_initialized", False)]
        if new:
            have_values = session.run([is_variable_initialized(v) for v in new])
            if empty := [v for v, has_value in zip(new, have_values) if not has_value]:
                session.run(variables_initializer(empty))
    for variable in new:
        variable._keras_initialized = True
    state.new_variables.clear()
    state.settled_at = graph.version
    if new:
        for hook in list(session_hooks):
            hook(session)
