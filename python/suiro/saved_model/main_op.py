"""The op that a loader runs after restoring."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._files.saved_models import main_op

_namespace.fill(globals())
