"""The same module as `tf.flags`."""

import sys as _sys
import typing as _typing

from suiro import flags as _flags

if _typing.TYPE_CHECKING:
    from suiro.flags import *

_sys.modules[__name__] = _flags
