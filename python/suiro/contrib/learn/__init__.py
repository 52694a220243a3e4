"""On the import path of the MNIST reader, `datasets.mnist`."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._contrib.modes import ModeKeys

_namespace.fill(globals())
