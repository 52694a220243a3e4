"""The devices that ops can run on."""

from typing import Any, NamedTuple

__all__ = ["list_local_devices"]


class _Device(NamedTuple):
    name: str
    device_type: str
    physical_device_desc: str = ""


def list_local_devices(session_config: Any = None) -> list[_Device]:
    """The CPU."""
    return [_Device("/device:CPU:0", "CPU")]
