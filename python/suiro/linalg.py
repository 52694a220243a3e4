"""Linear algebra."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.ops.matmul_ops import *
    from suiro._src.ops.reduction_ops import l2_normalize, norm
    from suiro._src.ops.array_ops import matrix_transpose
    from suiro._src.ops.array_ops import matrix_transpose as transpose
    from suiro._src.ops.diag_ops import eye
    from suiro._src.ops.diag_ops import diag as tensor_diag
    from suiro._src.ops.diag_ops import diag_part as tensor_diag_part
    from suiro._src.ops.diag_ops import matrix_band_part as band_part
    from suiro._src.ops.diag_ops import matrix_diag as diag
    from suiro._src.ops.diag_ops import matrix_diag_part as diag_part
    from suiro._src.ops.diag_ops import matrix_set_diag as set_diag
    from suiro._src.ops.clip_ops import global_norm
    from suiro._src.ops.linalg_ops import cholesky, cholesky_solve, cross, logdet, qr, slogdet, svd
    from suiro._src.ops.linalg_ops import matrix_determinant as det
    from suiro._src.ops.linalg_ops import matrix_inverse as inv
    from suiro._src.ops.linalg_ops import matrix_solve as solve
    from suiro._src.ops.linalg_ops import matrix_solve_ls as lstsq
    from suiro._src.ops.linalg_ops import matrix_triangular_solve as triangular_solve
    from suiro._src.ops.linalg_ops import self_adjoint_eig as eigh
    from suiro._src.ops.linalg_ops import self_adjoint_eigvals as eigvalsh
    from suiro._src.ops.linear_operators import *
    from suiro._src.ops.linear_operators import adjoint, matvec, trace

_namespace.fill(globals())
