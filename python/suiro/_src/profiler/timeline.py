"""Traces, to and from TensorFlow's StepStats message."""

from __future__ import annotations

import math
import re
from typing import Any

from suiro import _engine
from suiro._src import proto
from suiro._src.framework.config import CPU
from suiro._src.framework.dtypes import as_dtype
from suiro._src.util import tf_logging


def fill_metadata(run_metadata: Any, trace: Any) -> None:
    """Replaces the contents of a RunMetadata, which may be of TensorBoard's or TensorFlow's."""
    if trace.omitted:
        tf_logging.notice("A run's trace keeps only its first million kernel calls.")
    own = proto.RunMetadata()
    if events := trace.events():
        device = own.step_stats.dev_stats.add(device=CPU)
        for event in events:
            _fill_node(device.node_stats.add(), event)
    run_metadata.ParseFromString(own.SerializeToString())


def _fill_node(node: Any, event: tuple[Any, ...]) -> None:
    name, op, node.source, inputs, fused, outputs, start, length, node.thread_id, in_use = event
    node.node_name = name
    node.timeline_label = f"{name} = {op}({', '.join(inputs)})"
    node.fused.extend(fused)
    node.all_start_nanos, node.all_start_micros = start, start // 1000
    node.op_end_rel_nanos = node.all_end_rel_nanos = length
    node.op_end_rel_micros = node.all_end_rel_micros = (start + length) // 1000 - start // 1000
    total = 0
    for slot, (number, sizes) in enumerate(outputs):
        tensor = node.output.add(slot=slot).tensor_description
        tensor.dtype = number
        for size in sizes:
            tensor.shape.dim.add(size=size)
        if number and (dtype := as_dtype(number)).name not in ("string", "resource"):
            tensor.allocation_description.requested_bytes = math.prod(sizes) * dtype.size
            total += tensor.allocation_description.requested_bytes
    node.memory.add(
        allocator_name="cpu", total_bytes=total, peak_bytes=total, allocator_bytes_in_use=in_use
    )


def _event_of(node: Any, lane: int) -> tuple[Any, ...]:
    label = re.fullmatch(r".* = (.*?)\((.*)\)", node.timeline_label)
    op, inputs = label.groups() if label else (node.node_name, "")
    tensors = (output.tensor_description for output in node.output)
    return (
        node.node_name,
        op or "unknown",
        node.source,
        inputs.split(", ") if inputs else [],
        list(node.fused),
        [(tensor.dtype, [dim.size for dim in tensor.shape.dim]) for tensor in tensors],
        node.all_start_nanos or node.all_start_micros * 1000,
        node.all_end_rel_nanos or node.all_end_rel_micros * 1000,
        lane,
        sum(memory.allocator_bytes_in_use for memory in node.memory),
    )


class Timeline:
    """Turns the `step_stats` of a RunMetadata into a trace. It has no need of `graph`."""

    def __init__(self, step_stats: Any, graph: Any = None) -> None:
        self._stats = proto.StepStats.FromString(
            proto.serialized(step_stats, "StepStats", "step_stats")
        )

    def generate_chrome_trace_format(
        self, show_dataflow: bool = True, show_memory: bool = False
    ) -> str:
        """JSON that Perfetto and chrome://tracing open."""
        trace = _engine.Trace()
        lanes: dict[tuple[str, int], int] = {}
        for device in self._stats.dev_stats:
            for node in device.node_stats:
                lane = lanes.setdefault((device.device, node.thread_id), len(lanes))
                trace.add(_event_of(node, lane))
        return trace.to_json(bool(show_dataflow), bool(show_memory))
