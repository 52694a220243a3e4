"""Element types."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.framework.dtypes import *
    from suiro._src.ops.cast_ops import cast, saturate_cast
    from suiro._src.ops.math_ops import complex

_namespace.fill(globals())
