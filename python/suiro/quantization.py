"""Training a model to be quantized."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._ops.quantization import *

_namespace.fill(globals())
