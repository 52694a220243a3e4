"""tf.config: the devices, of which there is one, and the settings that programs make for them."""

from __future__ import annotations

from typing import Any, NamedTuple

__all__ = [
    "experimental_list_devices",
    "get_visible_devices",
    "list_logical_devices",
    "list_physical_devices",
    "set_visible_devices",
]


class Device(NamedTuple):
    name: str
    device_type: str


def _cpu(name: str, device_type: str | None) -> list[Device]:
    return [Device(name, "CPU")] if device_type in (None, "CPU") else []


def list_physical_devices(device_type: str | None = None) -> list[Device]:
    """The CPU, unless another type is asked for."""
    return _cpu("/physical_device:CPU:0", device_type)


get_visible_devices = list_physical_devices


def list_logical_devices(device_type: str | None = None) -> list[Device]:
    """The CPU under the name that `tf.device` takes, unless another type is asked for."""
    return _cpu("/job:localhost/replica:0/task:0/device:CPU:0", device_type)


def experimental_list_devices() -> list[str]:
    """The names of the logical devices."""
    return [device.name for device in list_logical_devices()]


def set_visible_devices(devices: Any, device_type: str | None = None) -> None:
    """Accepts any choice that leaves the CPU visible, such as hiding the GPUs."""
    chosen = devices if isinstance(devices, list) else [devices]
    if chosen != list_physical_devices(device_type):
        raise ValueError(f"suiro runs on the CPU alone, so it cannot use just {chosen}")


def set_memory_growth(device: Any, enable: bool) -> None:
    """Raises ValueError, since only a GPU has this setting."""
    raise ValueError(f"{device!r} is not a GPU")
