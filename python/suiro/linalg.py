"""Linear algebra."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._ops.linalg import *
    from suiro._ops.reductions import l2_normalize, norm
    from suiro._ops.array import matrix_transpose
    from suiro._ops.array import matrix_transpose as transpose
    from suiro._ops.diagonals import eye
    from suiro._ops.diagonals import diag as tensor_diag
    from suiro._ops.diagonals import diag_part as tensor_diag_part
    from suiro._ops.diagonals import matrix_band_part as band_part
    from suiro._ops.diagonals import matrix_diag as diag
    from suiro._ops.diagonals import matrix_diag_part as diag_part
    from suiro._ops.diagonals import matrix_set_diag as set_diag
    from suiro._training.clipping import global_norm
    from suiro._ops.solving import cholesky, cholesky_solve, cross, logdet, qr, slogdet, svd
    from suiro._ops.solving import matrix_determinant as det
    from suiro._ops.solving import matrix_inverse as inv
    from suiro._ops.solving import matrix_solve as solve
    from suiro._ops.solving import matrix_solve_ls as lstsq
    from suiro._ops.solving import matrix_triangular_solve as triangular_solve
    from suiro._ops.solving import self_adjoint_eig as eigh
    from suiro._ops.solving import self_adjoint_eigvals as eigvalsh
    from suiro._ops.linear_operators import *
    from suiro._ops.linear_operators import adjoint, matvec, trace

_namespace.fill(globals())
