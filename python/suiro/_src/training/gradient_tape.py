"""tf.GradientTape, as it works while a graph is built."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from suiro._src.framework import Tensor, get_default_graph
from suiro._src.ops import array_ops
from suiro._src.ops.gradients import gradients
from suiro._src.util import nest
from suiro._src.variables import store
from suiro._src.variables.variable import Variable


class GradientTape:
    """Differentiates through just the nodes that were added inside its `with` blocks."""

    def __init__(self, persistent: bool = False, watch_accessed_variables: bool = True) -> None:
        self._persistent, self._watches_variables = persistent, watch_accessed_variables
        self._graph: Any = None
        # The graph's version when the recording that is under way began.
        self._start: int | None = None
        self.reset()

    def reset(self) -> None:
        """Forgets what was recorded and watched."""
        self._recorded: set[Any] = set()
        self._watched: set[Any] = set()
        self._is_spent = False
        if self._start is not None:
            self._start = self._graph.version

    def __enter__(self) -> GradientTape:
        if self._start is not None:
            raise ValueError("this GradientTape is recording already")
        self._graph = get_default_graph()
        self._start = self._graph.version
        return self

    def __exit__(self, *exception: object) -> None:
        self._take_new_nodes()
        self._start = None

    def _take_new_nodes(self) -> None:
        if self._start is not None:
            self._recorded.update(self._graph.get_operations()[self._start :])
            self._start = self._graph.version

    @contextmanager
    def stop_recording(self) -> Iterator[None]:
        """A scope whose nodes pass no gradient."""
        if self._start is None:
            raise ValueError("this GradientTape is not recording")
        self.__exit__()
        try:
            yield
        finally:
            self.__enter__()

    def watch(self, tensor: Any) -> None:
        """Makes a tensor or a variable, or each in a nest, a possible source."""
        self._watched.update(map(_origin, nest.flatten(tensor)))

    def watched_variables(self) -> tuple[Any, ...]:
        """Those that were watched or, if trainable, used; in the order of their making."""
        self._take_new_nodes()
        variables = store.of(self._graph or get_default_graph()).by_reference
        used = {_origin(each) for op in self._recorded for each in op.inputs}
        return tuple(
            variable
            for reference, variable in variables.items()
            if reference in self._watched
            or (self._watches_variables and variable.trainable and reference in used)
        )

    def _followed(self) -> set[Any]:
        """The watched tensors, and all that the recorded nodes compute from them."""
        followed = self._watched | set(map(_origin, self.watched_variables()))
        pending = [each for op in self._recorded for each in op.inputs if _origin(each) in followed]
        while pending:
            for op in self._recorded.intersection(pending.pop().consumers()):
                pending += [each for each in op.outputs if each not in followed]
                followed.update(op.outputs)
        return followed

    def gradient(
        self,
        target: Any,
        sources: Any,
        output_gradients: Any = None,
        unconnected_gradients: str = "none",
    ) -> Any:
        """The derivative of the sum of `target` by each source, nested as the sources are."""
        if self._is_spent:
            raise RuntimeError("this GradientTape has given a gradient; pass persistent=True")
        self._is_spent = not self._persistent
        followed = self._followed()
        targets, leaves = nest.flatten(target), nest.flatten(sources)
        edge = [each for op in self._recorded for each in op.inputs]
        edge += [each for each in targets if isinstance(each, Tensor)]
        stops = [x for x in set(edge) if x.op not in self._recorded and _origin(x) is x]
        weights = None if output_gradients is None else nest.flatten(output_gradients)
        wanted = [leaf for leaf in leaves if _origin(leaf) in followed]
        slopes = gradients(
            targets,
            wanted,
            weights,
            stop_gradients=stops,
            unconnected_gradients=unconnected_gradients,
        )
        found = dict(zip(wanted, slopes))
        for leaf in leaves:
            if leaf not in found and unconnected_gradients == "zero":
                found[leaf] = array_ops.zeros_like(leaf)
        return nest.pack_sequence_as(sources, [found.get(leaf) for leaf in leaves])


def _origin(value: Any) -> Any:
    """A variable's reference, for it and for the read that a ref variable's users share."""
    if isinstance(value, Variable):
        return value._ref()
    if not isinstance(value, Tensor):
        raise TypeError(f"a GradientTape follows tensors and variables, not {value!r}")
    if value.op.type == "Identity" and value.op.inputs[0].op.type == "VariableV2":
        return value.op.inputs[0]
    return value
