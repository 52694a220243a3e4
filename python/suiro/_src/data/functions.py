"""A Python function, as the engine traces it: from one element's flat tensors to flat results."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from suiro._src.data.structure import assemble
from suiro._src.framework import GraphKeys, Tensor, get_default_graph


class FlatFunction:
    """Calls `function` on an element of `structure`. `read` turns what that returns into its
    structure, which is kept as `result_structure`, and what the engine takes."""

    result_structure: Any = None

    def __init__(
        self, function: Callable[..., Any], structure: Any, read: Callable[[Any], tuple[Any, Any]]
    ) -> None:
        self._function, self.structure, self._read = function, structure, read

    def __call__(self, tensors: list[Tensor]) -> Any:
        graph = get_default_graph()
        summaries = graph.get_collection(GraphKeys.SUMMARIES)
        element = assemble(self.structure, tensors)
        result = self._function(*element) if type(element) is tuple else self._function(element)
        self.result_structure, flat = self._read(result)
        # A summary of an element could not be fetched, and would spoil merge_all.
        if summaries:
            graph.get_collection_ref(GraphKeys.SUMMARIES)[:] = summaries
        else:
            graph.clear_collection(GraphKeys.SUMMARIES)
        return flat
