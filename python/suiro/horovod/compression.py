"""How tensors are shrunk for an allreduce."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.horovod.compression import *

_namespace.fill(globals())
