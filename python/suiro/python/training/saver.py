"""The Saver, and finding its checkpoints."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.checkpoint.saver import *
    from suiro._src.checkpoint.saveables import *
    from suiro._src.checkpoint.checkpoint_utils import *

_namespace.fill(globals())
