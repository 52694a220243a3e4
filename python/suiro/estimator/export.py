"""What an exported model takes and gives."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.estimator.export import *

_namespace.fill(globals())
