"""Linear operators, under their older names."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._ops.linear_operators import *
    from suiro._ops.linear_operators import LinearOperatorLowerTriangular as LinearOperatorTriL

_namespace.fill(globals())
