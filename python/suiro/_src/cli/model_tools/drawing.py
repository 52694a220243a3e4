"""`suiro draw`."""

from __future__ import annotations

import sys
from argparse import Namespace
from typing import Any

from suiro import _engine
from suiro._src.cli.model_tools import overwriting
from suiro._src.cli.model_tools.model import Model, Signature
from suiro._src.cli.model_tools.text import Mistake
from suiro._src.framework import Tensor

_ENDINGS = (".svg", ".png", ".pdf", ".dot", ".gv")


def main(options: Namespace) -> None:
    if options.output is not None and not options.output.lower().endswith(_ENDINGS):
        raise Mistake(f"the name '{options.output}' must end in .svg, .png, .pdf or .dot")
    model = Model.with_graph(options.model, options.tags, options.allow_code)
    overwriting.check(options.output, model)
    signatures = _signatures(model, options)
    inputs = {key: tensor for s in signatures for key, tensor in s.inputs.items()}
    feeds = [model.find(name, inputs, "input") for name in options.feed]
    if len(signatures) == 1 and signatures[0].name:
        feeds += [tensor for tensor in inputs.values() if tensor.op.type != "Placeholder"]
    fetches = [output for s in signatures for output in s.outputs.values()]
    settings = _engine.DrawOptions(
        fetches,
        list(dict.fromkeys(feeds)),
        _keys(signatures),
        options.expand,
        options.boxes,
        options.all,
    )
    try:
        if options.output is None:
            sys.stdout.buffer.write(_engine.to_dot(model.graph, settings).encode())
        else:
            _engine.draw(model.graph, options.output, settings)
    except (KeyError, ValueError) as error:
        raise Mistake(error.args[0]) from None


def _signatures(model: Model, options: Namespace) -> list[Signature]:
    """What to draw. With none, the whole graph is drawn."""
    is_chosen = options.fetch or options.feed or options.signature
    if is_chosen or ("serving_default" in model.signatures and not options.all):
        return [model.signature(options.signature, options.fetch)]
    return [] if options.all else list(model.signatures.values())


def _keys(signatures: list[Signature]) -> list[tuple[str, Any]]:
    """The names that the declared signatures give their tensors."""
    keys: list[tuple[str, Any]] = []
    for signature in signatures:
        prefix = f"{signature.name}: " if len(signatures) > 1 else ""
        if signature.name:
            keys += signature.inputs.items()
            keys += [(prefix + key, output) for key, output in signature.outputs.items()]
    return [(key, tensor) for key, tensor in keys if isinstance(tensor, Tensor)]
