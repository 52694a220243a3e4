"""Mixed precision and loss scaling."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._training.loss_scaling import *

_namespace.fill(globals())
