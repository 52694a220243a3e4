"""How tensors are shrunk for an allreduce."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._horovod.compression import *

_namespace.fill(globals())
