"""The embedding projector's configuration."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.summary.projector import *

_namespace.fill(globals())
