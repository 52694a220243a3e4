"""The older name of tf.signal."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._ops.fourier import *

_namespace.fill(globals())
