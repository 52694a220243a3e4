"""Pictures of graphs."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from suiro import _engine
from suiro._src.framework import Graph, get_default_graph
from suiro._src.framework.errors import UnavailableError
from suiro._src.util import nest


class Drawing:
    """A picture of a graph, which shows itself in a notebook. `dot` is its source for Graphviz."""

    def __init__(self, dot: str) -> None:
        self.dot = dot

    def svg(self) -> str:
        """The picture, laid out by Graphviz."""
        return _engine.render_dot(self.dot, "svg").decode()

    def _repr_svg_(self) -> str:
        return self.svg()


def _elements(graph: Graph, values: Any, allow_operation: bool) -> list[Any]:
    def element(value: Any) -> Any:
        found = graph.as_graph_element(value)
        is_named_node = isinstance(value, str) and getattr(found, "outputs", None)
        return graph.as_graph_element(
            found.outputs[0] if is_named_node else found, True, allow_operation
        )

    return [] if values is None else [element(value) for value in nest.flatten(values)]


def draw(
    graph: Graph | None = None,
    path: Any = None,
    *,
    fetches: Any = None,
    feeds: Any = None,
    expand: str | Iterable[str] = (),
    boxes: int = _engine.default_boxes,
    all: bool = False,
) -> Drawing:
    """Draws `graph`, or the default graph, and writes it to `path`: .svg, .png, .pdf or .dot.

    With `fetches`, only what a run would compute is drawn, starting at `feeds`, which may be a
    feed_dict. Scopes are folded to leave about `boxes` boxes, but for those named in `expand`.
    `all` draws every node.
    """
    if graph is None:
        owners = (getattr(fetch, "graph", None) for fetch in nest.flatten(fetches))
        graph = next((owner for owner in owners if owner is not None), get_default_graph())
    if not isinstance(graph, Graph):
        raise TypeError(f"graph must be a Graph, not {graph!r}; a tensor goes in fetches=")
    options = _engine.DrawOptions(
        _elements(graph, fetches, True),
        _elements(graph, list(feeds) if isinstance(feeds, dict) else feeds, False),
        [],
        [expand] if isinstance(expand, str) else list(expand),
        boxes,
        bool(all),
    )
    if path is not None:
        _engine.draw(graph, path, options)
    return Drawing(_engine.to_dot(graph, options))


def svg_for_notebook(graph: Graph) -> str | None:
    """None, so that the notebook shows text, if Graphviz is missing."""
    try:
        return draw(graph).svg()
    except UnavailableError:
        return None
