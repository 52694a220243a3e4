"""The devices that ops can run on."""

from typing import Any, NamedTuple

from suiro import _engine
from suiro._src.framework.config import gpu_options_of


class _Device(NamedTuple):
    name: str
    device_type: str
    physical_device_desc: str
    memory_limit: int


def list_local_devices(session_config: Any = None) -> list[_Device]:
    """The CPU, and the GPUs that a Session with this config would have."""
    return [
        _Device(
            each.name[each.name.index("/device:") :],
            each.type,
            each.physical_device,
            each.memory_bytes,
        )
        for each in _engine.list_devices(gpu_options_of(session_config))
    ]
