"""Mixed precision and loss scaling."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.training.loss_scaling import *

_namespace.fill(globals())
