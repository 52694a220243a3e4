"""The Saver, and finding its checkpoints."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._files.saver import *
    from suiro._files.saveables import *
    from suiro._files.checkpoints import *

_namespace.fill(globals())
