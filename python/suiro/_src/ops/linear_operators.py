"""Batches of matrices as objects, which use their structure to multiply and solve."""

from __future__ import annotations

from functools import reduce
from typing import Any

from suiro._src.framework import Tensor, as_dtype, convert_to_tensor, dtypes, name_scope
from suiro._src.ops import (
    array_ops,
    basic_ops,
    cast_ops,
    diag_ops,
    linalg_ops,
    matmul_ops,
    reduction_ops,
    unary_ops,
)


def adjoint(matrix: Any, name: str | None = None) -> Tensor:
    """The conjugate transpose of the last two axes."""
    with name_scope(name, "adjoint", [matrix]):
        return array_ops.matrix_transpose(matrix, conjugate=True)


def trace(x: Any, name: str | None = None) -> Tensor:
    """The sum of the diagonal of the last two axes."""
    with name_scope(name, "Trace", [x]) as scope:
        return reduction_ops.reduce_sum(
            diag_ops.matrix_diag_part(convert_to_tensor(x, name="x")), [-1], name=scope
        )


def matvec(
    a: Any,
    b: Any,
    transpose_a: bool = False,
    adjoint_a: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    name: str | None = None,
) -> Tensor:
    """The products of matrices and vectors."""
    with name_scope(name, "MatVec", [a, b]):
        columns = array_ops.expand_dims(b, -1)
        return array_ops.squeeze(
            matmul_ops.matmul(a, columns, transpose_a, adjoint_a=adjoint_a), -1
        )


def _with_one_batch(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    if a.shape[:-2].is_fully_defined() and a.shape[:-2] == b.shape[:-2]:
        return a, b
    zeros = array_ops.zeros_like(a[..., :1, :1]) + array_ops.zeros_like(b[..., :1, :1])
    return a + zeros, b + zeros


class LinearOperator:
    """A subclass defines `_to_dense`, or else `_shape`, `_shape_tensor` and `_matmul`.

    The `is_` arguments are promises, which nothing checks.
    """

    def __init__(
        self,
        dtype: Any,
        graph_parents: Any = None,
        is_non_singular: bool | None = None,
        is_self_adjoint: bool | None = None,
        is_positive_definite: bool | None = None,
        is_square: bool | None = None,
        name: str | None = None,
    ) -> None:
        if is_positive_definite and is_non_singular is False:
            raise ValueError("a positive definite matrix cannot be singular")
        self.is_non_singular = True if is_positive_definite else is_non_singular
        if (self.is_non_singular or is_self_adjoint) and is_square is False:
            raise ValueError("a matrix that is non-singular or self-adjoint is square")
        self._is_square = True if self.is_non_singular or is_self_adjoint else is_square
        self.is_self_adjoint, self.is_positive_definite = is_self_adjoint, is_positive_definite
        self.dtype = as_dtype(dtype).base_dtype
        self.graph_parents, self.name = list(graph_parents or ()), name or type(self).__name__

    @property
    def shape(self) -> Any:
        return self._shape()

    @property
    def batch_shape(self) -> Any:
        return self.shape[:-2]

    @property
    def tensor_rank(self) -> int | None:
        return self.shape.ndims

    @property
    def domain_dimension(self) -> Any:
        return self.shape[-1]

    @property
    def range_dimension(self) -> Any:
        return self.shape[-2]

    @property
    def is_square(self) -> bool | None:
        if self._is_square is None:
            return self.domain_dimension == self.range_dimension
        return self._is_square

    def shape_tensor(self, name: str = "shape_tensor") -> Tensor:
        """The batch's shape, then the rows and the columns."""
        return basic_ops.identity(self._shape_tensor(), name)

    def batch_shape_tensor(self, name: str = "batch_shape_tensor") -> Tensor:
        """The batch's shape."""
        return self.shape_tensor(name)[:-2]

    def domain_dimension_tensor(self, name: str = "domain_dimension_tensor") -> Tensor:
        """The number of columns."""
        return self.shape_tensor(name)[-1]

    def range_dimension_tensor(self, name: str = "range_dimension_tensor") -> Tensor:
        """The number of rows."""
        return self.shape_tensor(name)[-2]

    def to_dense(self, name: str = "to_dense") -> Tensor:
        """The matrices themselves."""
        with self._scope(name):
            return self._to_dense()

    def matmul(
        self, x: Any, adjoint: bool = False, adjoint_arg: bool = False, name: str = "matmul"
    ) -> Any:
        """The product with matrices, or the composition with another operator."""
        if isinstance(x, LinearOperator):
            pair = [self.adjoint() if adjoint else self, x.adjoint() if adjoint_arg else x]
            return LinearOperatorComposition(pair)
        with self._scope(name):
            x = self._operand(x, -2 if adjoint else -1, adjoint_arg)
            return self._matmul(x, adjoint=adjoint, adjoint_arg=False)

    def matvec(self, x: Any, adjoint: bool = False, name: str = "matvec") -> Tensor:
        """The product with vectors."""
        columns = convert_to_tensor(x, preferred_dtype=self.dtype)[..., None]
        return self.matmul(columns, adjoint, name=name)[..., 0]

    def solve(
        self, rhs: Any, adjoint: bool = False, adjoint_arg: bool = False, name: str = "solve"
    ) -> Tensor:
        """The matrices whose products with these are `rhs`."""
        if self.is_non_singular is False:
            raise NotImplementedError(f"'{self.name}' is singular, so it cannot solve")
        with self._square_scope(name):
            return self._solve(self._operand(rhs, -1, adjoint_arg), adjoint=adjoint)

    def solvevec(self, rhs: Any, adjoint: bool = False, name: str = "solve") -> Tensor:
        """`solve`, for vectors."""
        columns = convert_to_tensor(rhs, preferred_dtype=self.dtype)[..., None]
        return self.solve(columns, adjoint, name=name)[..., 0]

    def determinant(self, name: str = "det") -> Tensor:
        """Each matrix's determinant."""
        with self._square_scope(name):
            return self._determinant()

    def log_abs_determinant(self, name: str = "log_abs_det") -> Tensor:
        """The logarithm of each determinant's size."""
        with self._square_scope(name):
            return self._log_abs_determinant()

    def diag_part(self, name: str = "diag_part") -> Tensor:
        """Each matrix's diagonal."""
        with self._scope(name):
            return self._diag_part()

    def trace(self, name: str = "trace") -> Tensor:
        """The sum of each diagonal."""
        return reduction_ops.reduce_sum(self.diag_part(name), -1)

    def add_to_tensor(self, x: Any, name: str = "add_to_tensor") -> Tensor:
        """The matrices plus `x`."""
        return self.to_dense(name) + x

    def adjoint(self, name: str = "adjoint") -> LinearOperator:
        """The operator of the conjugate transposes."""
        return (
            self if self.is_self_adjoint else LinearOperatorFullMatrix(adjoint(self.to_dense(name)))
        )

    def inverse(self, name: str = "inverse") -> LinearOperator:
        """The operator of the inverses."""
        return LinearOperatorFullMatrix(self.solve(self._identity(), name=name), True)

    def cholesky(self, name: str = "cholesky") -> LinearOperator:
        """The operator of the Cholesky factors."""
        if not (self.is_self_adjoint and self.is_positive_definite):
            raise ValueError(f"'{self.name}' is not known to be self-adjoint and positive definite")
        return LinearOperatorLowerTriangular(linalg_ops.cholesky(self.to_dense(name)), True)

    def _scope(self, name: str) -> Any:
        return name_scope(f"{self.name}/{name}")

    def _square_scope(self, name: str) -> Any:
        if self.is_square is False:
            raise NotImplementedError(f"'{self.name}' has shape {self.shape}, so it has no {name}")
        return self._scope(name)

    def _operand(self, x: Any, own_axis: int, is_adjoint: bool) -> Tensor:
        x = convert_to_tensor(x, preferred_dtype=self.dtype)
        if x.dtype.base_dtype != self.dtype:
            raise TypeError(f"'{self.name}' is {self.dtype.name}, but is given {x.dtype.name}")
        x = adjoint(x) if is_adjoint else x
        self.shape[own_axis].assert_is_compatible_with(x.shape[-2])
        return x

    def _identity(self) -> Tensor:
        shape = self._shape_tensor()
        return diag_ops.eye(shape[-1], batch_shape=shape[:-2], dtype=self.dtype)

    def _shape(self) -> Any:
        return self._to_dense().shape

    def _shape_tensor(self) -> Tensor:
        return array_ops.shape(self._to_dense())

    def _to_dense(self) -> Tensor:
        return self._matmul(self._identity(), adjoint=False, adjoint_arg=False)

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        return matmul_ops.matmul(*_with_one_batch(self._to_dense(), x), adjoint_a=adjoint)

    def _solve(self, rhs: Tensor, adjoint: bool = False) -> Tensor:
        return linalg_ops.matrix_solve(*_with_one_batch(self._to_dense(), rhs), adjoint=adjoint)

    def _diag_part(self) -> Tensor:
        return diag_ops.matrix_diag_part(self._to_dense())

    def _determinant(self) -> Tensor:
        return linalg_ops.matrix_determinant(self._to_dense())

    def _log_abs_determinant(self) -> Tensor:
        return linalg_ops.slogdet(self._to_dense())[1]


def _require_rank(tensor: Tensor, least: int) -> Tensor:
    tensor.shape.with_rank_at_least(least)
    if not (tensor.dtype.is_floating or tensor.dtype.is_complex):
        raise TypeError(f"an operator must be floating-point or complex, not {tensor.dtype.name}")
    return tensor


class LinearOperatorFullMatrix(LinearOperator):
    """Any matrices."""

    def __init__(self, matrix: Any, *hints: Any, **options: Any) -> None:
        self._matrix = _require_rank(convert_to_tensor(matrix, name="matrix"), 2)
        super().__init__(self._matrix.dtype, [self._matrix], *hints, **options)

    def _to_dense(self) -> Tensor:
        return self._matrix


class _Triangular(LinearOperator):
    def _determinant(self) -> Tensor:
        return reduction_ops.reduce_prod(self._diag_part(), -1)

    def _log_abs_determinant(self) -> Tensor:
        return cast_ops.cast(
            reduction_ops.reduce_sum(unary_ops.log(unary_ops.abs(self._diag_part())), -1),
            self.dtype,
        )


class LinearOperatorLowerTriangular(_Triangular):
    """The lower triangles of square matrices."""

    def __init__(self, tril: Any, *hints: Any, **options: Any) -> None:
        tril = _require_rank(convert_to_tensor(tril, name="tril"), 2)
        self._tril = diag_ops.matrix_band_part(tril, -1, 0)
        super().__init__(tril.dtype, [self._tril], *hints, **options)

    def _to_dense(self) -> Tensor:
        return self._tril

    def _solve(self, rhs: Tensor, adjoint: bool = False) -> Tensor:
        return linalg_ops.matrix_triangular_solve(
            *_with_one_batch(self._tril, rhs), adjoint=adjoint
        )


class LinearOperatorDiag(_Triangular):
    """Diagonal matrices."""

    def __init__(self, diag: Any, *hints: Any, **options: Any) -> None:
        self.diag = _require_rank(convert_to_tensor(diag, name="diag"), 1)
        super().__init__(self.diag.dtype, [self.diag], *hints, **options)
        self._is_square = True
        if not self.dtype.is_complex:
            self.is_self_adjoint = True

    def _shape(self) -> Any:
        return self.diag.shape.concatenate(self.diag.shape[-1:])

    def _to_dense(self) -> Tensor:
        return diag_ops.matrix_diag(self.diag)

    def _diag_part(self) -> Tensor:
        return self.diag

    def _column(self, adjoint: bool) -> Tensor:
        return (unary_ops.conj(self.diag) if adjoint else self.diag)[..., None]

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        return self._column(adjoint) * x

    def _solve(self, rhs: Tensor, adjoint: bool = False) -> Tensor:
        return rhs / self._column(adjoint)


class LinearOperatorScaledIdentity(LinearOperatorDiag):
    """A multiple of the identity for each of `multiplier`."""

    def __init__(
        self,
        num_rows: Any,
        multiplier: Any,
        is_non_singular: bool | None = None,
        is_self_adjoint: bool | None = None,
        is_positive_definite: bool | None = None,
        is_square: bool = True,
        assert_proper_shapes: bool = False,
        name: str | None = None,
    ) -> None:
        self.multiplier = convert_to_tensor(multiplier, name="multiplier")
        diag = self.multiplier[..., None] * array_ops.ones(
            [num_rows], self.multiplier.dtype.base_dtype
        )
        hints = is_non_singular, is_self_adjoint, is_positive_definite, is_square
        super().__init__(diag, *hints, name)


class LinearOperatorIdentity(LinearOperatorScaledIdentity):
    """Identity matrices."""

    def __init__(
        self,
        num_rows: Any,
        batch_shape: Any = None,
        dtype: Any = None,
        is_non_singular: bool = True,
        is_self_adjoint: bool = True,
        is_positive_definite: bool = True,
        is_square: bool = True,
        assert_proper_shapes: bool = False,
        name: str | None = None,
    ) -> None:
        if not (is_non_singular and is_self_adjoint and is_positive_definite and is_square):
            raise ValueError("an identity is square, self-adjoint and positive definite")
        ones = array_ops.ones([] if batch_shape is None else batch_shape, dtype or dtypes.float32)
        super().__init__(num_rows, ones, True, True, True, name=name)


class LinearOperatorComposition(LinearOperator):
    """The product of operators, of which the last acts first."""

    def __init__(self, operators: Any, *hints: Any, **options: Any) -> None:
        self.operators = list(operators)
        if not self.operators:
            raise ValueError("a composition needs at least one operator")
        if len({each.dtype for each in self.operators}) > 1:
            raise TypeError(f"the operators differ in type: {[o.dtype for o in self.operators]}")
        super().__init__(self.operators[0].dtype, None, *hints, **options)

    def _to_dense(self) -> Tensor:
        *others, last = self.operators
        return reduce(lambda x, each: each.matmul(x), reversed(others), last.to_dense())

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        order = self.operators if adjoint else self.operators[::-1]
        return reduce(lambda x, each: each.matmul(x, adjoint), order, x)
