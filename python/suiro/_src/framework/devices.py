"""Device names. They are recorded on nodes, where the engine reads them."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from suiro import _engine

_FIELDS = ("job", "replica", "task", "device_type", "device_index")


class DeviceSpec:
    """The parts of a device's name, of which any may be None."""

    def __init__(
        self,
        job: str | None = None,
        replica: int | None = None,
        task: int | None = None,
        device_type: str | None = None,
        device_index: int | None = None,
    ) -> None:
        self.job = job
        self.replica = replica
        self.task = task
        self.device_type = device_type.upper() if device_type in ("cpu", "gpu") else device_type
        self.device_index = device_index

    @classmethod
    def from_string(cls, spec: str) -> DeviceSpec:
        """Parses a name such as "/job:worker/task:1/gpu:0"."""
        return cls(*_engine.parse_device(spec))

    def merge_from(self, dev: DeviceSpec) -> None:
        """Takes every part that `dev` has."""
        vars(self).update(zip(_FIELDS, _engine.merge_devices(self._fields(), dev._fields())))

    def to_string(self) -> str:
        """The name in its usual form."""
        return _engine.device_name(self._fields())

    def _fields(self) -> tuple[Any, ...]:
        """As the engine takes them."""
        values = (getattr(self, field) for field in _FIELDS)
        kinds = str, int, int, str, int
        return tuple(None if v is None or v == "*" else kind(v) for kind, v in zip(kinds, values))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DeviceSpec) and self.to_string() == other.to_string()

    def __hash__(self) -> int:
        return hash(self.to_string())


def _parsed(device: str | DeviceSpec | None) -> DeviceSpec:
    spec = device if isinstance(device, DeviceSpec) else DeviceSpec.from_string(device or "")
    # Listing the cards now would be too soon: a program may yet set CUDA_VISIBLE_DEVICES, or fork.
    is_served = spec.device_type == "GPU" and _engine.may_use_gpus()
    if spec.device_type not in (None, "CPU") and not is_served:
        from suiro._src.util.tf_logging import notice

        notice(f"suiro runs the ops placed on a {spec.device_type} on the CPU.")
    return spec


def _merged(outer: DeviceSpec, inner: str) -> str:
    return _engine.device_name(_engine.merge_devices(outer._fields(), _engine.parse_device(inner)))


class DeviceStack(threading.local):
    """One thread's open device scopes on one graph.

    The engine records names as it adds nodes. Functions are applied afterwards, to all the nodes
    added since last time, whenever a scope opens or closes or a node's device is read.
    """

    def __init__(self) -> None:
        self._innermost_first: list[Any] = []
        self._placed = 0

    def place_new_nodes(self, graph: Any) -> None:
        first, self._placed = self._placed, graph.version
        if not any(map(callable, self._innermost_first)):
            return
        for op in map(graph._operation_at, range(first, self._placed)):
            for rule in self._innermost_first:
                if callable(rule):
                    op._device = _parsed(rule(op)).to_string()
                else:
                    op._device = _merged(rule, op._device)

    @contextmanager
    def scope(self, graph: Any, device: Any) -> Iterator[None]:
        if not (device is None or callable(device) or isinstance(device, (str, DeviceSpec))):
            raise TypeError(f"a device must be a name, a function or None, not {device!r}")
        outer = self._innermost_first
        rules = [] if device is None else [device if callable(device) else _parsed(device), *outer]
        name = ""
        if not any(map(callable, rules)):
            for rule in rules:
                name = _merged(rule, name)
        self.place_new_nodes(graph)
        self._innermost_first = rules
        scope = _engine.open_device_scope(graph, name)
        try:
            yield
            self.place_new_nodes(graph)
        finally:
            self._innermost_first = outer
            scope.close()
