"""Parts of a graph as Python functions of NumPy arrays."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from suiro._src.framework import control_dependencies, get_default_graph, is_tensor
from suiro._src.keras.backend.graph_state import session_for_graph
from suiro._src.keras.backend.values import sparse_parts
from suiro._src.ops import basic_ops
from suiro._src.ops.sparse_tensor import SparseTensor, SparseTensorValue
from suiro._src.util import nest
from suiro._src.variables import state_ops
from suiro._src.variables.variable import Variable


def _leaves(values: Any) -> list[Any]:
    """The leaves of a nest, in which the value of a sparse tensor is one."""
    if isinstance(values, SparseTensorValue) or not nest.is_nested(values):
        return [values]
    children = [values[key] for key in sorted(values)] if hasattr(values, "keys") else values
    return [leaf for child in children for leaf in _leaves(child)]


class GraphExecutionFunction:
    """Feeds `inputs`, computes `outputs` and runs `updates`, in Keras's session.

    `fetches` are computed too, and given to their functions in `fetch_callbacks`.
    """

    def __init__(
        self,
        inputs: Any,
        outputs: Any,
        updates: Any = None,
        name: str | None = None,
        *,
        feed_dict: Any = None,
        fetches: Any = (),
        options: Any = None,
        run_metadata: Any = None,
    ) -> None:
        if not isinstance(updates or [], (list, tuple)):
            raise TypeError(f"updates must be a list or a tuple, not {updates!r}")
        self.name = name
        self.inputs = nest.flatten(inputs)
        self._outputs_structure = outputs
        leaves = nest.flatten(outputs)
        self._gives_list = type(outputs) is list and not any(map(nest.is_nested, outputs))
        owners = (x.graph for x in [*leaves, *self.inputs] if hasattr(x, "graph"))
        self._graph = next(owners, get_default_graph())
        with self._graph.as_default():
            self.outputs = [basic_ops.identity(x) if isinstance(x, Variable) else x for x in leaves]
            with control_dependencies(self.outputs[:1]):
                steps = [state_ops.assign(*x) if isinstance(x, tuple) else x for x in updates or ()]
                self.updates_op = basic_ops.group(*steps)
            listed = fetches if isinstance(fetches, (list, tuple)) else [fetches]
            self.fetches = [basic_ops.identity(x) for x in listed]
        self.feed_dict = feed_dict
        self.run_options = options
        self.run_metadata = run_metadata
        self.fetch_callbacks: dict[Any, Callable[[Any], None]] = {}

    def __call__(self, inputs: Any) -> Any:
        is_flat = type(inputs) is list and len(inputs) == len(self.inputs)
        results = self.bind()(inputs if is_flat else _leaves(inputs))
        if self._gives_list:
            return results
        return nest.pack_sequence_as(self._outputs_structure, results)

    def bind(self) -> Callable[[Sequence[Any]], list[Any]]:
        """The function between flat lists, in the session of now, for a loop to call."""
        session = session_for_graph(self._graph)
        run, keys, usual = session.run, self.inputs, [*self.outputs, self.updates_op]

        def step(values: Sequence[Any]) -> list[Any]:
            feeds = dict(zip(keys, values))
            for value in values:
                if type(value) is not np.ndarray and type(value) is not bool:
                    feeds = _computed(session, feeds)
                    break
            if self.feed_dict:
                feeds.update(self.feed_dict)
            if not self.fetches:
                return run(usual, feeds, self.run_options, self.run_metadata)[:-1]
            results, extras = run((usual, self.fetches), feeds, self.run_options, self.run_metadata)
            for fetch, value in zip(list(self.fetches), extras):
                if fetch in self.fetch_callbacks:
                    self.fetch_callbacks[fetch](value)
            return results[:-1]

        return step


def _computed(session: Any, feeds: dict[Any, Any]) -> dict[Any, Any]:
    """The feeds without those of None, and with values in place of tensors and SciPy matrices."""
    plain, tensors = {}, {}
    for key, value in feeds.items():
        if value is None or value is key:
            continue
        if is_tensor(value):
            tensors[key] = value
        elif hasattr(value, "tocoo"):
            is_sparse = isinstance(key, SparseTensor)
            plain[key] = sparse_parts(value) if is_sparse else value.toarray()
        else:
            plain[key] = value
    if tensors:
        plain.update(session.run(tensors, plain))
    return plain


def function(
    inputs: Any, outputs: Any, updates: Any = None, name: str | None = None, **kwargs: Any
) -> GraphExecutionFunction:
    """A function from values of `inputs` to those of `outputs`. `kwargs` are Session.run's."""
    for key in kwargs.keys() - {"fetches", "feed_dict", "options", "run_metadata"}:
        raise ValueError(f"Invalid argument {key!r}: Session.run does not take it")
    return GraphExecutionFunction(inputs, outputs, updates, name, **kwargs)
