"""Pictures of models, laid out by Graphviz."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from typing import Any

from suiro import _engine
from suiro._src.framework.drawing import Drawing
from suiro._src.keras.engine.network import Network
from suiro._src.util import nest


class ModelDrawing(Drawing):
    """A picture with the methods by which programs use pydot's."""

    def to_string(self) -> str:
        """Its source for Graphviz."""
        return self.dot

    def create(self, prog: str = "dot", format: str = "ps") -> bytes:
        """The bytes of a file in one of Graphviz's formats."""
        if prog != "dot":
            raise NotImplementedError(f"suiro lays pictures out with dot, and not with {prog}")
        return (
            self.dot.encode() if format in ("raw", "dot") else _engine.render_dot(self.dot, format)
        )

    def write(self, path: Any, prog: str = "dot", format: str = "raw") -> None:
        """Writes such a file."""
        contents = self.create(prog, format)
        with open(path, "wb") as file:
            file.write(contents)

    def __getattr__(self, name: str) -> Any:
        """The two for each format, such as `write_png` and `create_svg`."""
        method, _, format = name.partition("_")
        if method not in ("create", "write") or not format:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return lambda *args, **kwargs: getattr(self, method)(*args, **kwargs, format=format)


def _escaped(text: str) -> str:
    return re.sub(r'([\\"{}|<>])', r"\\\1", text)


def _label(layer: Any, show_shapes: bool, show_names: bool) -> str:
    name, kind = layer.name, type(layer).__name__
    inner: Any = getattr(layer, "layer", None)
    if hasattr(inner, "name"):
        name, kind = f"{name}({inner.name})", f"{kind}({type(inner).__name__})"
    label = _escaped(f"{name}: {kind}" if show_names else kind)
    if not show_shapes:
        return label
    taken, given = (
        _escaped(str(getattr(layer, f"{side}_shape", None)).replace("None", "?"))
        for side in ("input", "output")
    )
    return f"{label}|{{input:|output:}}|{{{taken}|{given}}}"


def _statements(model: Any, path: str, expands: bool, *shown: bool) -> Iterator[str]:
    """Boxes are named by their layers' places, so that a nested model may appear twice."""
    layers = {id(layer): layer for layer in model._layers}
    ends: dict[int, tuple[list[str], list[str]]] = {}
    for number, (key, layer) in enumerate(layers.items()):
        box, inner = f"{path}_{number}", getattr(layer, "layer", layer)
        ends[key] = [box], [box]
        if not (expands and isinstance(inner, Network) and inner._is_graph_network):
            yield f'{box} [label="{_label(layer, *shown)}"]'
            continue
        yield f'subgraph cluster_{box} {{ style=dashed labeljust=l label="{_escaped(layer.name)}"'
        yield from _statements(inner, box, expands, *shown)
        yield "}"
        places = {id(each): f"{box}_{place}" for place, each in enumerate(inner._layers)}
        first, last = (
            [places[id(x._keras_history[0])] for x in side]
            for side in (inner.inputs, inner.outputs)
        )
        ends[key] = first, last
    edges = (
        f"{start} -> {end}"
        for nodes in model._nodes_by_depth.values()
        for node in nodes
        for source in nest.flatten(node.inbound_layers)
        for start in ends[id(source)][1]
        for end in ends[id(node.outbound_layer)][0]
    )
    yield from dict.fromkeys(edges)


def model_to_dot(
    model: Any,
    show_shapes: bool = False,
    show_layer_names: bool = True,
    rankdir: str = "TB",
    expand_nested: bool = False,
    dpi: int = 96,
    subgraph: bool = False,
) -> ModelDrawing:
    """A picture of the layers. A subclassed model is one box."""
    if subgraph:
        raise NotImplementedError("suiro does not support model_to_dot(subgraph=True)")
    lines = [
        f'graph [rankdir="{_escaped(rankdir)}" concentrate=true dpi={float(dpi):g}]',
        "node [shape=record]",
    ]
    if model._is_graph_network:
        lines += _statements(model, "layer", expand_nested, show_shapes, show_layer_names)
    else:
        lines.append(f'model [label="{_escaped(model.name)}"]')
    return ModelDrawing("\n".join(["digraph {", *lines, "}\n"]))


def plot_model(
    model: Any,
    to_file: Any = "model.png",
    show_shapes: bool = False,
    show_layer_names: bool = True,
    rankdir: str = "TB",
    expand_nested: bool = False,
    dpi: int = 96,
) -> Any:
    """Writes a picture of the layers in the format that the name ends in. A notebook shows it."""
    drawing = model_to_dot(model, show_shapes, show_layer_names, rankdir, expand_nested, dpi)
    format = os.path.splitext(to_file)[1][1:].lower() or "png"
    drawing.write(to_file, format=format)
    if "IPython.display" in sys.modules and format in ("png", "jpg", "jpeg"):
        return sys.modules["IPython.display"].Image(filename=os.fspath(to_file))
    return drawing
