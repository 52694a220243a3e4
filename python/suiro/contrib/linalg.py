"""Linear operators, under their older names."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.ops.linear_operators import *
    from suiro._src.ops.linear_operators import LinearOperatorLowerTriangular as LinearOperatorTriL

_namespace.fill(globals())
