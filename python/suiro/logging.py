"""Messages, through the standard library's logger `tensorflow`."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.util.tf_logging import *

_namespace.fill(globals())
