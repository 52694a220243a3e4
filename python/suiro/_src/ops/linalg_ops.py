"""Inverses, determinants, linear systems and spectra, of matrices or of stacks of them."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from suiro._src.framework import Tensor, convert_to_tensor, name_scope, raw
from suiro._src.ops import cond_ops, loop_ops, matmul_ops, reduction_ops


def cholesky(input: Any, name: str | None = None) -> Tensor:
    """The lower-triangular factor of a positive-definite matrix."""
    return raw.Cholesky(input, name=name)


def cholesky_solve(chol: Any, rhs: Any, name: str | None = None) -> Tensor:
    """Solves `a @ x = rhs`, given the Cholesky factor of `a`."""
    with name_scope(name, "cholesky_solve", [chol, rhs]):
        return matrix_triangular_solve(chol, matrix_triangular_solve(chol, rhs), adjoint=True)


def matrix_inverse(input: Any, adjoint: bool = False, name: str | None = None) -> Tensor:
    """The inverse of a matrix, or of its transpose."""
    return raw.MatrixInverse(input, adjoint=adjoint, name=name)


def matrix_determinant(input: Any, name: str | None = None) -> Tensor:
    """The determinant."""
    return raw.MatrixDeterminant(input, name=name)


def slogdet(input: Any, name: str | None = None) -> Any:
    """The sign of the determinant, and the logarithm of its size."""
    return raw.LogMatrixDeterminant(input, name=name)


def logdet(matrix: Any, name: str | None = None) -> Tensor:
    """The logarithm of the determinant of a positive-definite matrix."""
    with name_scope(name, "logdet", [matrix]):
        return 2.0 * raw.Sum(raw.Log(raw.MatrixDiagPart(cholesky(matrix))), [-1])


def matrix_solve(matrix: Any, rhs: Any, adjoint: bool = False, name: str | None = None) -> Tensor:
    """Solves `matrix @ x = rhs`."""
    return raw.MatrixSolve(matrix, rhs, adjoint=adjoint, name=name)


def matrix_triangular_solve(
    matrix: Any, rhs: Any, lower: bool = True, adjoint: bool = False, name: str | None = None
) -> Tensor:
    """Solves `matrix @ x = rhs`, reading only one triangle of `matrix`."""
    return raw.MatrixTriangularSolve(matrix, rhs, lower=lower, adjoint=adjoint, name=name)


def _solve_gram(gram: Tensor, ridge: Tensor | None, rhs: Tensor) -> Tensor:
    if ridge is not None:
        gram = raw.MatrixSetDiag(gram, raw.MatrixDiagPart(gram) + ridge)
    return cholesky_solve(cholesky(gram), rhs)


def _solve_normal_equations(matrix: Tensor, rhs: Tensor, ridge: Tensor | None) -> Tensor:
    matmul = matmul_ops.matmul

    def tall() -> Tensor:
        gram = matmul(matrix, matrix, adjoint_a=True)
        return _solve_gram(gram, ridge, matmul(matrix, rhs, adjoint_a=True))

    def wide() -> Tensor:
        gram = matmul(matrix, matrix, adjoint_b=True)
        return matmul(matrix, _solve_gram(gram, ridge, rhs), adjoint_a=True)

    sides = matrix.shape.with_rank_at_least(2)[-2:]
    if sides.is_fully_defined():
        return tall() if sides[0].value >= sides[1].value else wide()
    shape = raw.Shape(matrix)
    return cond_ops.cond(shape[-2] >= shape[-1], tall, wide)


def matrix_solve_ls(
    matrix: Any, rhs: Any, l2_regularizer: Any = 0.0, fast: bool = True, name: str | None = None
) -> Tensor:
    """The least-squares solution of `matrix @ x = rhs` that has the least norm.

    The fast way needs a matrix of full rank, or a regularizer. The other ignores the regularizer.
    """
    with name_scope(name, "matrix_solve_ls", [matrix, rhs]):
        matrix = convert_to_tensor(matrix, name="matrix")
        rhs = convert_to_tensor(rhs, matrix.dtype, name="rhs")
        if fast:
            is_plain = isinstance(l2_regularizer, int | float) and l2_regularizer == 0
            ridge = (
                None
                if is_plain
                else convert_to_tensor(l2_regularizer, preferred_dtype=matrix.dtype)
            )
            if ridge is not None and ridge.dtype != matrix.dtype:
                ridge = raw.Cast(ridge, DstT=matrix.dtype)
            return _solve_normal_equations(matrix, rhs, ridge)
        values, u, v = svd(matrix)
        noise = values[..., :1] * (2.0**-52 if values.dtype.size == 8 else 2.0**-23) * 8
        inverses = raw.DivNoNan(raw.Cast(values > noise, DstT=values.dtype), values)
        return v @ (inverses[..., None] * raw.BatchMatMulV2(u, rhs, adj_x=True))


def lu(input: Any, output_idx_type: Any = "int32", name: str | None = None) -> Any:
    """Both triangular factors in one matrix, and the rows of `input` that their product has."""
    return raw.Lu(input, output_idx_type=output_idx_type, name=name)


def self_adjoint_eig(tensor: Any, name: str | None = None) -> tuple[Tensor, Tensor]:
    """The ascending eigenvalues of a symmetric matrix, and its eigenvectors as columns."""
    values, vectors = raw.SelfAdjointEigV2(tensor, name=name)
    return values, vectors


def self_adjoint_eigvals(tensor: Any, name: str | None = None) -> Tensor:
    """The ascending eigenvalues of a symmetric matrix."""
    return raw.SelfAdjointEigV2(tensor, compute_v=False, name=name)[0]


def svd(
    tensor: Any, full_matrices: bool = False, compute_uv: bool = True, name: str | None = None
) -> Any:
    """The descending singular values `s`, or with `compute_uv` the triple `s, u, v`."""
    s, u, v = raw.Svd(tensor, compute_uv=compute_uv, full_matrices=full_matrices, name=name)
    return (s, u, v) if compute_uv else s


def qr(input: Any, full_matrices: bool = False, name: str | None = None) -> Any:
    """An orthonormal factor and an upper-triangular one."""
    return raw.Qr(input, full_matrices=full_matrices, name=name)


def cross(a: Any, b: Any, name: str | None = None) -> Tensor:
    """The cross products of the 3-vectors along the last axis."""
    return raw.Cross(a, b, name=name)


def _largest_side_in_epsilons(a: Tensor) -> Tensor:
    if not a.dtype.is_floating:
        raise TypeError(f"the matrix must be floating-point, not {a.dtype.name}")
    side = raw.Cast(raw.Max(raw.Shape(a)[-2:], 0), DstT=a.dtype.base_dtype)
    return side * float(np.finfo(a.dtype.as_numpy_dtype).eps)


def matrix_rank(
    a: Any, tol: Any = None, validate_args: bool = False, name: str | None = None
) -> Tensor:
    """The number of singular values above `tol`, or else above the rounding error."""
    with name_scope(name, "matrix_rank", [a]):
        a = convert_to_tensor(a, preferred_dtype="float32", name="a")
        noise, values = _largest_side_in_epsilons(a), svd(a, compute_uv=False)
        tol = noise * values[..., :1] if tol is None else tol
        return raw.Sum(raw.Cast(values > tol, DstT="int32"), -1)


def pinv(a: Any, rcond: Any = None, validate_args: bool = False, name: str | None = None) -> Tensor:
    """The pseudo-inverse, which leaves out singular values up to `rcond` times the largest."""
    with name_scope(name, "pinv", [a]):
        a = convert_to_tensor(a, name="a")
        noise, (values, u, v) = _largest_side_in_epsilons(a), svd(a)
        rcond = 10 * noise if rcond is None else convert_to_tensor(rcond, values.dtype)
        is_kept = raw.Cast(values > rcond[..., None] * values[..., :1], DstT=values.dtype)
        return matmul_ops.matmul(v * raw.DivNoNan(is_kept, values)[..., None, :], u, adjoint_b=True)


def expm(input: Any, name: str | None = None) -> Tensor:
    """The matrix exponential: Taylor's series of a halved matrix, squared once for each halving."""
    with name_scope(name, "matrix_exponential", [input]):
        a = convert_to_tensor(input, name="input")
        a.shape.with_rank_at_least(2)[-1].assert_is_compatible_with(a.shape[-2])
        column_sums = reduction_ops.reduce_sum(abs(raw.StopGradient(a)), -2, True)
        size = reduction_ops.reduce_max(column_sums, -1, True)
        # Below a norm of a half, the terms after the fourteenth are lost in float64's rounding.
        halvings = raw.Ceil(raw.Log(size) / math.log(2)) + 1
        halvings = raw.SelectV2(raw.IsFinite(halvings), raw.Relu(halvings), raw.ZerosLike(size))
        small = a * raw.Cast(0.5**halvings, DstT=a.dtype)
        series = identity = raw.MatrixBandPart(raw.OnesLike(a), 0, 0)
        for term in range(14, 0, -1):
            series = identity + matmul_ops.matmul(small, series) / term

        def square(done: Tensor, x: Tensor) -> tuple[Tensor, Tensor]:
            squared = raw.SelectV2(done < halvings, matmul_ops.matmul(x, x), x)
            squared.set_shape(x.shape)
            return done + 1, squared

        most = reduction_ops.reduce_max(halvings)
        start = raw.ZerosLike(most), series
        return loop_ops.while_loop(lambda done, _: done < most, square, start)[1]


def tridiagonal_matmul(
    diagonals: Any, rhs: Any, diagonals_format: str = "compact", name: str | None = None
) -> Tensor:
    """The product with a matrix that is given whole, or by its upper, main and lower diagonals.

    Those are a "sequence", or "compact" rows. The upper's last and the lower's first are not used.
    """
    with name_scope(name, "tridiagonal_matmul", [rhs]):
        if diagonals_format == "matrix":
            return matmul_ops.matmul(raw.MatrixBandPart(diagonals, 1, 1), rhs)
        if diagonals_format == "compact":
            diagonals = raw.Unpack(diagonals, num=3, axis=-2)
        elif diagonals_format != "sequence":
            raise ValueError(f"the format is compact, sequence or matrix, not {diagonals_format!r}")
        upper, main, lower = (convert_to_tensor(each)[..., None] for each in diagonals)
        rhs = convert_to_tensor(rhs, main.dtype.base_dtype)
        for each in (upper, main, lower):
            each.shape[:-1].assert_is_compatible_with(rhs.shape[:-1])
        edge = raw.ZerosLike(rhs[..., :1, :])
        above = raw.ConcatV2([upper[..., :-1, :] * rhs[..., 1:, :], edge], -2)
        below = raw.ConcatV2([edge, lower[..., 1:, :] * rhs[..., :-1, :]], -2)
        return main * rhs + above + below
