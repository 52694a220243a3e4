"""tf.config: the devices, and the settings that Sessions made afterwards take for them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from suiro import _engine
from suiro._src.framework.config import gpu_defaults


class Device(NamedTuple):
    name: str
    device_type: str


class VirtualDeviceConfiguration(NamedTuple):
    """A limit on a GPU's memory, in MiB."""

    memory_limit: float | None = None


_CPU = Device("/physical_device:CPU:0", "CPU")
_growth: dict[Device, bool] = {}
_virtual_devices: dict[Device, list[VirtualDeviceConfiguration]] = {}


def _gpus() -> list[Device]:
    return [Device(f"/physical_device:GPU:{i}", "GPU") for i in range(len(_engine.list_gpus()))]


def _of_type(devices: list[Device], device_type: str | None) -> list[Device]:
    return [device for device in devices if device_type in (None, device.device_type)]


def _card(device: Any) -> int:
    if device not in _gpus():
        raise ValueError(f"{device!r} is not a GPU of list_physical_devices()")
    return _gpus().index(device)


def list_physical_devices(device_type: str | None = None) -> list[Device]:
    """The CPU and the GPUs, or those of one type."""
    return _of_type([_CPU, *_gpus()], device_type)


def get_visible_devices(device_type: str | None = None) -> list[Device]:
    """The physical devices that set_visible_devices has left."""
    gpus, visible = _gpus(), gpu_defaults.visible
    return _of_type([_CPU, *(gpus if visible is None else [gpus[i] for i in visible])], device_type)


def list_logical_devices(device_type: str | None = None) -> list[Device]:
    """A Session's devices, under the names that `tf.device` takes."""
    devices = [Device(each.name, each.type) for each in _engine.list_devices(gpu_defaults)]
    return _of_type(devices, device_type)


def experimental_list_devices() -> list[str]:
    """The names of the logical devices."""
    return [device.name for device in list_logical_devices()]


def set_visible_devices(devices: Any, device_type: str | None = None) -> None:
    """Chooses among the physical devices, or among those of one type. The CPU cannot be hidden."""
    chosen = devices if isinstance(devices, list) else [devices]
    offered = list_physical_devices(device_type)
    for device in chosen:
        if device not in offered:
            raise ValueError(f"{device!r} is not among {offered}")
    if not chosen and _CPU in offered:
        raise ValueError("suiro needs the CPU; to hide only the GPUs, give device_type='GPU'")
    if device_type in (None, "GPU"):
        gpu_defaults.visible = [card for card, gpu in enumerate(_gpus()) if gpu in chosen]


def set_memory_growth(device: Any, enable: bool) -> None:
    """Only records the wish, since a GPU's memory is always taken as it is needed."""
    _card(device)
    _growth[device] = enable


def get_memory_growth(device: Any) -> bool | None:
    """What set_memory_growth was last given for this GPU."""
    _card(device)
    return _growth.get(device)


def set_virtual_device_configuration(
    device: Any, virtual_devices: Sequence[VirtualDeviceConfiguration]
) -> None:
    """Limits a GPU's memory. The least share that any GPU is given holds for all of them."""
    if len(virtual_devices) != 1:
        raise NotImplementedError(
            f"suiro does not support {len(virtual_devices)} virtual devices on one device; give one"
        )
    limit = virtual_devices[0].memory_limit
    if device != _CPU or limit is not None:
        _card(device)
        if limit is None or not limit > 0:
            raise ValueError(f"a GPU's memory_limit must be a positive number of MiB, not {limit}")
    _virtual_devices[device] = list(virtual_devices)
    shares = [
        virtual.memory_limit * 2**20 / _engine.list_gpus()[_card(gpu)].memory_bytes
        for gpu, (virtual,) in _virtual_devices.items()
        if virtual.memory_limit is not None
    ]
    gpu_defaults.memory_fraction = min([*shares, 1])


def get_virtual_device_configuration(device: Any) -> list[VirtualDeviceConfiguration] | None:
    """What set_virtual_device_configuration was last given for this device."""
    if device != _CPU:
        _card(device)
    return _virtual_devices.get(device)


def enable_tensor_float_32_execution(enabled: bool) -> None:
    """Lets a GPU round the operands of float32 products and convolutions to 11 bits."""
    precisions = _engine.GpuPrecision
    gpu_defaults.precision = precisions.TENSOR_FLOAT_32 if enabled else precisions.FLOAT32


def tensor_float_32_execution_enabled() -> bool:
    """False, unless enable_tensor_float_32_execution has turned it on."""
    return gpu_defaults.precision == _engine.GpuPrecision.TENSOR_FLOAT_32


def set_log_device_placement(enabled: bool) -> None:
    """Makes later Sessions print where each node runs."""
    gpu_defaults.log_placement = bool(enabled)


def get_log_device_placement() -> bool:
    """What set_log_device_placement was last given."""
    return gpu_defaults.log_placement


def is_built_with_rocm() -> bool:
    """Always False."""
    return False
