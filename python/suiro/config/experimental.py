"""The devices, and the memory and precision of GPUs."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.platform.config import *
    from suiro._src.platform.config import get_memory_growth, set_memory_growth
    from suiro._src.platform.config import VirtualDeviceConfiguration
    from suiro._src.platform.config import (
        get_virtual_device_configuration,
        set_virtual_device_configuration,
    )
    from suiro._src.platform.config import (
        enable_tensor_float_32_execution,
        tensor_float_32_execution_enabled,
    )

_namespace.fill(globals())
