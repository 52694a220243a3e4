"""`suiro freeze`."""

from __future__ import annotations

import os
import re
from argparse import Namespace
from typing import Any

from suiro._src.cli.model_tools import overwriting, text
from suiro._src.cli.model_tools.model import Model, Signature, listed
from suiro._src.cli.model_tools.text import Mistake, counted
from suiro._src.framework import Tensor, raw
from suiro._src.io import graph_io


def main(options: Namespace) -> None:
    model = Model.with_graph(options.model, options.tags, options.allow_code)
    overwriting.check(options.output, model, options.checkpoint)
    signature = model.signature(options.signature, options.fetch)
    if not signature.outputs:
        raise Mistake("no node looks like an output; name the outputs with --fetch")
    outputs = _named_outputs(model, signature)
    needed = model.needed(outputs.values())
    for op in needed:
        if op.type.startswith("Mutable"):
            raise Mistake(
                f"cannot freeze {op.type} '{op.name}', whose contents a graph cannot hold"
            )
    kept = [*outputs.values(), *model.table_initializers(needed)]
    needed = model.needed(kept)
    with model.started(needed, options.checkpoint) as session:
        graph_def = model.graph.as_graph_def()
        for path in model.point_at_assets(graph_def, {op.name for op in needed}):
            text.note(f"the frozen graph reads '{path}', so keep that file")
        names = [element.name.partition(":")[0] for element in kept]
        try:
            frozen = graph_io.convert_variables_to_constants(session, graph_def, names)
        except ValueError as error:
            cause = str(error).partition("; build")[0]
            raise Mistake(f"{cause}; choose other outputs with --fetch") from None
    for node in frozen.node:
        node.device = ""
    graph_io.write_message(frozen, options.output, as_text=options.output.endswith(".pbtxt"))

    ops = set(needed)
    inputs = {key: tensor for key, tensor in signature.inputs.items() if tensor.op in ops}
    report: dict[str, Any] = {
        "path": options.output,
        "nodes": len(frozen.node),
        "variables": sum(op in ops for op, *_ in model.survey["variables"]),
        "bytes": os.path.getsize(options.output),
        "inputs": {key: tensor.name for key, tensor in inputs.items()},
        "outputs": {key: element.name for key, element in outputs.items()},
        "initializers": names[len(outputs) :],
    }
    print(text.as_json(report, indent=2) if options.json else _summary(report, inputs, outputs))


def _summary(report: dict[str, Any], inputs: dict[str, Any], outputs: dict[str, Any]) -> str:
    lines = [
        f"{report['path']}: {counted(report['nodes'], 'node')}, "
        f"{counted(report['variables'], 'variable')} frozen, {text.size_text(report['bytes'])}"
    ]
    for title, elements in (("Inputs", inputs), ("Outputs", outputs)):
        lines += [title, listed({element.name: element for element in elements.values()})]
    if report["initializers"]:
        lines += ["Run once to fill the tables", text.table([n] for n in report["initializers"])]
    return "\n".join(filter(None, lines))


def _named_outputs(model: Model, signature: Signature) -> dict[str, Any]:
    """Gives each output a node named for its key, since a GraphDef has no signatures."""
    outputs = dict(signature.outputs)
    declared = model.signatures[signature.name].outputs if signature.name else {}
    with model.graph.as_default():
        for key, tensor in outputs.items():
            is_name = re.fullmatch(r"[A-Za-z0-9.][\w.\-/]*(?<!/)", key, re.ASCII)
            if key in declared and is_name and isinstance(tensor, Tensor) and tensor.op.name != key:
                outputs[key] = raw.Identity(tensor, name=key)
    return outputs
