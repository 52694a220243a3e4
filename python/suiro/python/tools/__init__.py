"""Inspecting checkpoints."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro.python.tools import inspect_checkpoint

_namespace.fill(globals())
