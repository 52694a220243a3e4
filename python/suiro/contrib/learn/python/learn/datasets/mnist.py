"""The MNIST reader and its parts."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._mnist import *

_namespace.fill(globals())
