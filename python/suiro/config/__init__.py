"""The devices, and the threads of a Session."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._config import *
    from suiro.config import experimental
    from suiro.config import threading

_namespace.fill(globals())
