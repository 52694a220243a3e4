"""The embedding projector's configuration."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._contrib.projector import *

_namespace.fill(globals())
