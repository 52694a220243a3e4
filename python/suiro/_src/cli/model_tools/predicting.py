"""`suiro predict`."""

from __future__ import annotations

import os
from argparse import Namespace
from typing import Any

from suiro._src.cli.model_tools import overwriting, readers, results
from suiro._src.cli.model_tools.fitting import fitted
from suiro._src.cli.model_tools.model import Model, Signature, listed
from suiro._src.cli.model_tools.text import Mistake, name_of, note, shape_text
from suiro._src.framework import Tensor
from suiro._src.framework.errors import InvalidArgumentError

_LABELS = "Placeholder", "IteratorGetNext", "QueueDequeue"


def main(options: Namespace) -> None:
    results.check_name(options.output)
    model = Model.with_graph(options.model, options.tags, options.allow_code)
    sources = [_split(argument)[1] for argument in options.input]
    overwriting.check(options.output, model, options.checkpoint, sources)
    try:
        signature = model.signature(_signature_name(options.signature, sources), options.fetch)
        if not signature.outputs:
            raise Mistake("no node looks like an output; name the outputs with --fetch")
        feeds = _feeds(model, signature, options)
    finally:
        readers.forget_files()
    outputs = _reachable(model, signature, feeds, is_guess=not (signature.name or options.fetch))
    needed = model.needed(outputs.values(), feeds)
    used = {tensor for op in needed for tensor in op.inputs}.union(outputs.values())
    for tensor in feeds.keys() - used:
        note(f"the outputs do not depend on '{name_of(tensor)}'")
    with model.started(needed, options.checkpoint) as session:
        try:
            values = session.run(outputs, feeds)
        except InvalidArgumentError as error:
            given = (f"{name_of(t)} {shape_text(value.shape)}" for t, value in feeds.items())
            raise Mistake(f"{error.message}\nThe inputs were: {', '.join(given)}") from None
    values = {key: value for key, value in values.items() if isinstance(outputs[key], Tensor)}
    results.deliver(values, options.output, options.json)


def _signature_name(chosen: str | None, sources: list[str]) -> str | None:
    """The one that --signature or a request names."""
    names = sorted(filter(None, {chosen, *map(readers.signature_name, sources)}))
    if len(names) > 1:
        raise Mistake(f"--signature and the requests name different signatures: {', '.join(names)}")
    return names[0] if names else None


def _required(model: Model, signature: Signature, output: Any, feeds: Any) -> dict[str, Tensor]:
    """The inputs that `output` needs beyond `feeds`. Queues and datasets are not started."""
    keys = {tensor: key for key, tensor in signature.inputs.items()}
    declared = [*keys] if signature.name else []
    needed = model.needed([output], [*feeds, *declared])
    used = dict.fromkeys([*(tensor for op in needed for tensor in op.inputs), output])
    return {
        keys.get(tensor) or name_of(tensor): tensor
        for tensor in used
        if isinstance(tensor, Tensor) and tensor not in feeds
        if tensor.op.type != "PlaceholderWithDefault"
        if tensor in declared or tensor.op.type.startswith(_LABELS)
    }


def _reachable(model: Model, signature: Signature, feeds: Any, is_guess: bool) -> dict[str, Any]:
    """The outputs to compute. Guessed ones that lack an input, as a loss does, are left out."""
    lacks = {k: _required(model, signature, o, feeds) for k, o in signature.outputs.items()}
    outputs = {key: output for key, output in signature.outputs.items() if not lacks[key]}
    if len(outputs) == len(lacks):
        return outputs
    if is_guess and outputs:
        note(f"left out, for lack of inputs: {', '.join(key for key in lacks if lacks[key])}")
        return outputs
    missing = {key: tensor for lack in lacks.values() for key, tensor in lack.items()}
    if is_guess:
        missing = min(lacks.values(), key=len)
    raise Mistake(f"give these too, each as --input NAME=FILE:\n{listed(missing)}")


def _split(argument: str) -> tuple[str | None, str]:
    name, is_named, source = argument.partition("=")
    return (name, source) if is_named and not os.path.exists(argument) else (None, argument)


def _feeds(model: Model, signature: Signature, options: Namespace) -> dict[Tensor, Any]:
    feeds: dict[Tensor, Any] = {}

    def feed(name: str, tensor: Tensor, data: Any, source: str) -> None:
        if tensor in feeds:
            raise Mistake(f"the input '{name}' is given twice")
        feeds[tensor] = fitted(data, tensor, name, source)

    # The named go first, which may leave just one input for a file with no name.
    for name, source in sorted(map(_split, options.input), key=lambda given: given[0] is None):
        if name is not None:
            tensor = model.find(name, signature.inputs, "input")
            feed(name, tensor, readers.read(source, tensor, name, options), source)
            continue
        lacks = [_required(model, signature, o, feeds) for o in signature.outputs.values()]
        wanted = min(filter(None, lacks), key=len, default=signature.inputs)
        named = readers.read_named(source, signature.inputs, options)
        if len(wanted) == 1 and not named.keys() & signature.inputs.keys():
            ((name, tensor),) = wanted.items()
            feed(name, tensor, readers.read(source, tensor, name, options), source)
        elif not named:
            inputs = listed(signature.inputs) or "  none"
            raise Mistake(
                f"say which input '{source}' is, as NAME={source}. The model has:\n{inputs}"
            )
        for key, data in named.items() if name is None else ():
            feed(key, model.find(key, signature.inputs, "input"), data, source)
    return feeds
