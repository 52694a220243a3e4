"""Queues of tensors."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._input.queues import *

_namespace.fill(globals())
