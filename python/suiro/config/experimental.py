"""The devices, under the names of TensorFlow 1.14."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._config import *
    from suiro._config import set_memory_growth

_namespace.fill(globals())
