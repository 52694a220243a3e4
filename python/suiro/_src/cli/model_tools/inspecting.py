"""`suiro inspect`. The report is made as JSON's data, and the text from that."""

from __future__ import annotations

import math
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from suiro import _engine
from suiro._src import proto
from suiro._src.cli.model_tools import text
from suiro._src.cli.model_tools.model import Files, Model
from suiro._src.cli.model_tools.text import counted, shape_text, size_text, sizes_of, table
from suiro._src.framework import Tensor
from suiro._src.framework.errors import OpError, UnimplementedError

_STATISTICS = ("min", "max", "mean", "std")
# Statistics are summed in float64, this many elements at a time.
_CHUNK = 1 << 20


def main(options: Namespace) -> None:
    report = _report(Model(Files.find(options.model), options.tags, options.allow_code))
    print(text.as_json(report, indent=2) if options.json else "\n\n".join(_sections(report)))
    if "checkpoint_error" in report:
        raise OSError(report["checkpoint_error"])


def _report(model: Model) -> dict[str, Any]:
    files = model.files
    report: dict[str, Any] = {"kind": files.kind, "path": files.path}
    if files.kind == "SavedModel":
        report |= {"tags": sorted(model.meta.meta_info_def.tags), "tag_sets": model.tag_sets}
    if model.meta.HasField("graph_def"):
        report |= _of_graph(model)
    if files.checkpoint:
        report |= _of_checkpoint(files.checkpoint)
        report |= {"checkpoint": files.path} if files.kind == "HDF5" else {}
    if files.kind == "events":
        report |= _of_events(model.events)
    if files.kind == "records":
        report |= _of_records(files)
    return report


def _of_tensor(name: str, tensor: Any) -> dict[str, Any]:
    if not isinstance(tensor, Tensor):
        return {"name": name, "tensor": tensor.name, "dtype": None, "shape": None}
    form = {"dtype": tensor.dtype.base_dtype.name, "shape": sizes_of(tensor.shape)}
    return {"name": name, "tensor": tensor.name, **form}


def _of_value(name: str, dtype: Any, shape: Any) -> dict[str, Any]:
    size = shape.num_elements()
    is_sized = size is not None and dtype.name not in ("string", "resource")
    sizes = {"size": size, "bytes": size * dtype.size if is_sized else None}
    return {"name": name, "dtype": dtype.name, "shape": sizes_of(shape), **sizes}


def _of_graph(model: Model) -> dict[str, Any]:
    survey, ops = model.survey, model.graph.get_operations()
    signatures = model.signatures.values()
    inputs = [tensor for s in signatures for tensor in s.inputs.values()]
    outputs = [tensor for s in signatures for tensor in s.outputs.values()]
    needed = set(model.needed(outputs or survey["outputs"], inputs))
    lacking: dict[tuple[str, str], list[Any]] = {}
    for op, detail in survey["unsupported"]:
        lacking.setdefault((op.type, detail), []).append(op)
    constants = [op.outputs[0] for op in ops if op.type == "Const" and op.outputs]
    return {
        "nodes": len(ops),
        "signatures": {
            s.name: {
                "inputs": [_of_tensor(*item) for item in s.inputs.items()],
                "outputs": [_of_tensor(*item) for item in s.outputs.items()],
            }
            for s in signatures
        },
        "inputs": [
            _of_tensor(text.name_of(t), t) | {"op": t.op.type}
            for t in (dict.fromkeys(inputs) if signatures else survey["inputs"])
        ],
        "outputs": [
            _of_tensor(t.name.removesuffix(":0"), t) | {"op": getattr(t, "op", t).type}
            for t in (dict.fromkeys(outputs) if signatures else survey["outputs"])
        ],
        "variables": [_of_value(op.name, *form) for op, *form in survey["variables"]],
        "constant_bytes": sum(_of_value("", t.dtype, t.shape)["bytes"] or 0 for t in constants),
        "ops": dict(sorted(Counter(op.type for op in ops).items(), key=lambda o: (-o[1], o[0]))),
        "unsupported": [
            {
                "op": op_type,
                "detail": detail,
                "nodes": [op.name for op in nodes],
                "needed": not needed.isdisjoint(nodes),
            }
            for (op_type, detail), nodes in sorted(lacking.items())
        ],
    }


def _of_checkpoint(prefix: str) -> dict[str, Any]:
    """A damaged checkpoint does not hide the graph beside it."""
    try:
        reader = _engine.CheckpointReader(prefix)
        keys = reader.keys()
        return {"checkpoint": prefix, "tensors": [_of_stored(reader, key) for key in keys]}
    except OpError as error:
        return {"checkpoint": prefix, "checkpoint_error": error.message}


def _of_stored(reader: Any, key: str) -> dict[str, Any]:
    try:
        entry = _of_value(key, reader.dtype(key), reader.shape(key))
        values = np.asarray(reader.read(key)).reshape(-1)
    except (UnimplementedError, NotImplementedError) as error:
        shape = sizes_of(reader.shape(key))
        unknown = dict.fromkeys(("dtype", "size", "bytes"))
        return {"name": key, **unknown, "shape": shape, "unreadable": str(error)}
    return entry | (_statistics(values) if values.dtype.kind in "fiub" else {})


def _statistics(values: np.ndarray) -> dict[str, Any]:
    """Of the finite values, with a count of the others."""
    is_finite = np.isfinite(values)
    finite = values if is_finite.all() else values[is_finite]
    result: dict[str, Any] = {"not_finite": values.size - finite.size}
    if finite.size:
        chunks = [finite[start : start + _CHUNK] for start in range(0, finite.size, _CHUNK)]
        with np.errstate(all="ignore"):
            mean = float(finite.mean(dtype=np.float64))
            squares = sum(np.square(chunk.astype(np.float64) - mean).sum() for chunk in chunks)
        result |= {"min": finite.min().item(), "max": finite.max().item(), "mean": mean}
        result["std"] = math.sqrt(squares / finite.size)
    return result


def _of_events(events: list[Any]) -> dict[str, Any]:
    tags: dict[str, dict[str, Any]] = {}
    for event in events:
        for value in event.summary.value:
            kind = (value.WhichOneof("value") or "").replace("simple_value", "scalar")
            first = {"tag": value.tag, "kind": kind, "count": 0, "first_step": event.step}
            entry = tags.setdefault(value.tag, first)
            entry.update(count=entry["count"] + 1, last_step=event.step)
            entry["last_value"] = value.simple_value if kind == "scalar" else None
    return {"events": len(events), "summaries": list(tags.values())}


def _of_records(files: Files) -> dict[str, Any]:
    from google.protobuf.message import DecodeError

    records = files.records()
    first = next(records)
    try:
        features = sorted(proto.Example.FromString(first).features.feature.items())
    except DecodeError:
        features = []
    kinds = [(name, kind, f) for name, f in features if (kind := f.WhichOneof("kind"))]
    return {
        "records": 1 + sum(1 for _ in records),
        "compression": (None, "zlib", "gzip")[files.compression],
        "features": [
            {"name": name, "kind": kind.removesuffix("_list"), "size": len(getattr(f, kind).value)}
            for name, kind, f in kinds
        ],
    }


def _form(entry: dict[str, Any]) -> str:
    return f"{entry['dtype']} {shape_text(entry['shape'])}" if entry["dtype"] else "an op"


def _number(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    return "" if value is None else str(value)


def _heading(report: dict[str, Any]) -> str:
    facts = [counted(report[f"{n}s"], n) for n in ("event", "record", "node") if f"{n}s" in report]
    if report.get("constant_bytes", 0) >= 1024:
        facts.append(f"{size_text(report['constant_bytes'])} of constants")
    if report.get("compression"):
        facts.append(f"compressed with {report['compression']}")
    if "tags" in report:
        others = [",".join(tags) for tags in report["tag_sets"] if tags != report["tags"]]
        facts.append(f"tagged {','.join(report['tags'])}")
        facts += [f"and also a graph for --tags {tags}" for tags in others]
    kind = {"events": "event file", "records": "TFRecord file"}.get(report["kind"], report["kind"])
    return text.printable(", ".join([f"{report['path']}: {kind}", *facts]))


def _totals(entries: list[dict[str, Any]], noun: str) -> str:
    size, byte_count = (sum(entry[key] or 0 for entry in entries) for key in ("size", "bytes"))
    return f"{counted(len(entries), noun)}, {counted(size, 'value')}, {size_text(byte_count)}"


def _value_row(entry: dict[str, Any]) -> list[str]:
    form = _form(entry) if entry["dtype"] else f"unreadable {shape_text(entry['shape'])}"
    return [entry["name"], form, "" if entry["bytes"] is None else size_text(entry["bytes"])]


def _sections(report: dict[str, Any]) -> Iterator[str]:
    if report["kind"] != "checkpoint":
        yield _heading(report)
    if "nodes" in report:
        yield from _graph_sections(report)
    if "tensors" in report:
        rows = [["", "", "", *_STATISTICS, ""]]
        for entry in report["tensors"]:
            bad = f"{entry['not_finite']:,} NaN or infinite" if entry.get("not_finite") else ""
            rows.append([*_value_row(entry), *(_number(entry.get(s)) for s in _STATISTICS), bad])
        title = text.printable(f"Checkpoint {report['checkpoint']}")
        yield f"{title}: {_totals(report['tensors'], 'tensor')}\n{table(rows, right=range(2, 7))}"
    if report.get("summaries"):
        rows = [["", "", "count", "steps", "last value"]] + [
            [s["tag"], s["kind"], s["count"], f"{s['first_step']} to {s['last_step']}"]
            + [_number(s["last_value"])]
            for s in report["summaries"]
        ]
        yield f"Summaries\n{table(rows, right=[2, 4])}"
    if report.get("features"):
        rows = [[f["name"], f["kind"], counted(f["size"], "value")] for f in report["features"]]
        yield f"Features of the first Example\n{table(rows)}"


def _graph_sections(report: dict[str, Any]) -> Iterator[str]:
    for name, signature in report["signatures"].items():
        rows = [
            [role, entry["name"], _form(entry), entry["tensor"]]
            for role in ("input", "output")
            for entry in signature[f"{role}s"]
        ]
        yield f"Signature {text.printable(name)}\n{table(rows)}"
    if not report["signatures"]:
        remarks = {"Placeholder": "", "PlaceholderWithDefault": "optional"}
        rows = [[e["name"], _form(e), remarks.get(e["op"], e["op"])] for e in report["inputs"]]
        yield f"Inputs\n{table(rows) or '  none'}"
        rows = [[e["name"], _form(e), e["op"]] for e in report["outputs"]]
        yield f"Likely outputs\n{table(rows) or '  none'}"
    if variables := report["variables"]:
        # The checkpoint's table has those that it holds under their own names.
        stored = {entry["name"] for entry in report.get("tensors", ())}
        rows = [_value_row(entry) for entry in variables if entry["name"] not in stored]
        rest = "the others" if rows else "they"
        lines = [_totals(variables, "variable"), table(rows, right=[2])]
        if len(rows) < len(variables):
            lines.append(f"  ({rest} are listed with the checkpoint, below)")
        yield "\n".join(filter(None, lines))
    cells = [cell for op, count in report["ops"].items() for cell in (f"{count:,}", op)]
    cells += [""] * (-len(cells) % 6)
    yield "Ops\n" + table((cells[i : i + 6] for i in range(0, len(cells), 6)), right=[0, 2, 4])
    rows = [
        [
            f"{entry['op']} with {entry['detail']}" if entry["detail"] else entry["op"],
            counted(len(entry["nodes"]), "node"),
            "needed by the outputs" if entry["needed"] else "not needed by the outputs",
            entry["nodes"][0],
        ]
        for entry in report["unsupported"]
    ]
    yield f"Ops that suiro cannot run\n{table(rows)}" if rows else "suiro can run every op."
