"""Keeps a command from writing over a file that it reads."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from suiro._src.cli.model_tools.model import Files, Model
from suiro._src.cli.model_tools.text import Mistake
from suiro._src.framework.conversion import get_static_value

_STANDARD_INPUT = 0


def check(
    output: str | None, model: Model, checkpoint: str | None = None, inputs: Iterable[str] = ()
) -> None:
    """Refuses an `output` that is, by any name or link, an input or a part of the model."""
    if output is None or not os.path.exists(output):
        return
    written = os.stat(output)
    read: dict[str, Iterable[int | str | bytes]] = {
        "the model itself": [model.files.path],
        "a part of the model": _parts(model),
        "a part of the checkpoint": _checkpoint(Files.find(checkpoint)) if checkpoint else [],
        "an input": [_STANDARD_INPUT if source == "-" else source for source in inputs],
    }
    for role, paths in read.items():
        for path in paths:
            with suppress(OSError, ValueError):
                if os.path.samestat(written, os.stat(path)):
                    raise Mistake(f"'{output}' is {role}; choose another name")


def _checkpoint(files: Files) -> Iterator[str]:
    if prefix := files.checkpoint:
        yield from (prefix, f"{prefix}.index", f"{prefix}.meta")
        yield os.path.join(os.path.dirname(prefix), "checkpoint")
        for shards in (".data-*-of-*", "-*-of-*"):
            yield from glob.glob(glob.escape(prefix) + shards)


def _parts(model: Model) -> Iterator[str | bytes]:
    yield from _checkpoint(model.files)
    if model.files.kind == "SavedModel":
        home = glob.escape(model.folder)
        for part in ("variables/**", "assets/**", "assets.extra/**", "tfhub_module.pb"):
            yield from glob.glob(os.path.join(home, part), recursive=True)
    for op in model.graph.get_operations():
        if op.type.startswith("InitializeTableFromTextFile"):
            path = get_static_value(op.inputs[1])
            if path is not None:
                yield path if isinstance(path, bytes) else path.item()
