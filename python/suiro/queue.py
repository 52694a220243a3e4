"""Queues of tensors."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.queues.queues import *

_namespace.fill(globals())
