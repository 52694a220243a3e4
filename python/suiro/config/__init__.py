"""The devices, and the threads of a Session."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.platform.config import *
    from suiro.config import experimental
    from suiro.config import threading

_namespace.fill(globals())
