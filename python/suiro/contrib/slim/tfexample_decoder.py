"""From a serialized Example to named items."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.contrib.tfexample_decoder import *

_namespace.fill(globals())
