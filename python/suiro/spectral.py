"""The older name of tf.signal."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._ops.fourier import *
    from suiro._ops.spectrograms import dct, idct

_namespace.fill(globals())
