"""Reading and writing TFRecord files."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.io.tf_record import *

_namespace.fill(globals())
