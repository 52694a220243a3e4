"""Batches of matrices as objects, which use their structure to multiply and solve."""

from __future__ import annotations

from functools import reduce
from typing import Any

from suiro._src.framework import Tensor, as_dtype, convert_to_tensor, dtypes, name_scope, raw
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
from suiro._src.ops.debug_ops import Assert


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
        by_shape = self.domain_dimension == self.range_dimension
        if self._is_square is False and by_shape:
            raise ValueError(f"'{self.name}' has is_square=False, but the shape {self.shape}")
        return by_shape if self._is_square is None else self._is_square

    @property
    def _hints(self) -> tuple[Any, ...]:
        return self.is_non_singular, self.is_self_adjoint, self.is_positive_definite, self.is_square

    def shape_tensor(self, name: str = "shape_tensor") -> Tensor:
        """The batch's shape, then the rows and the columns."""
        return basic_ops.identity(self._shape_tensor(), name)

    def batch_shape_tensor(self, name: str = "batch_shape_tensor") -> Tensor:
        """The batch's shape."""
        return self.shape_tensor(name)[:-2]

    def tensor_rank_tensor(self, name: str = "tensor_rank_tensor") -> Tensor:
        """The batch's rank, plus two."""
        return array_ops.size(self.shape_tensor(name))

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
            return _product(self.adjoint() if adjoint else self, x.adjoint() if adjoint_arg else x)
        with self._scope(name):
            x = self._operand(x, -2 if adjoint else -1, adjoint_arg)
            return self._matmul(x, adjoint=adjoint, adjoint_arg=False)

    def matvec(self, x: Any, adjoint: bool = False, name: str = "matvec") -> Tensor:
        """The product with vectors."""
        columns = convert_to_tensor(x, preferred_dtype=self.dtype)[..., None]
        return self.matmul(columns, adjoint, name=name)[..., 0]

    def solve(
        self, rhs: Any, adjoint: bool = False, adjoint_arg: bool = False, name: str = "solve"
    ) -> Any:
        """The matrices, or the operator, whose products with these are `rhs`."""
        if self.is_non_singular is False:
            raise NotImplementedError(f"'{self.name}' is singular, so it cannot solve")
        with self._square_scope(name):
            if isinstance(rhs, LinearOperator):
                return self.inverse().matmul(rhs, adjoint, adjoint_arg)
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
        return self if self.is_self_adjoint else self._adjoint()

    def inverse(self, name: str = "inverse") -> LinearOperator:
        """The operator of the inverses."""
        if self.is_square is False or self.is_non_singular is False:
            raise ValueError(f"'{self.name}' is singular or not square, so it has no inverse")
        return self._inverse()

    def cholesky(self, name: str = "cholesky") -> LinearOperator:
        """The operator of the Cholesky factors."""
        if not (self.is_self_adjoint and self.is_positive_definite):
            raise ValueError(f"'{self.name}' is not known to be self-adjoint and positive definite")
        with self._scope(name):
            return self._cholesky()

    def assert_non_singular(self, name: str = "assert_non_singular") -> Any:
        """An op that fails if a matrix is singular, up to rounding."""
        with self._scope(name):
            return self._assert_non_singular()

    def assert_positive_definite(self, name: str = "assert_positive_definite") -> Any:
        """An op that fails unless the real part of every quadratic form is positive."""
        with self._scope(name):
            return self._assert_positive_definite()

    def assert_self_adjoint(self, name: str = "assert_self_adjoint") -> Any:
        """An op that fails unless each matrix is exactly its own adjoint."""
        with self._scope(name):
            return self._assert_self_adjoint()

    def _require(self, condition: Any, quality: str) -> Any:
        return Assert(reduction_ops.reduce_all(condition), [f"'{self.name}' is not {quality}"])

    def _assert_non_singular(self) -> Any:
        rank = linalg_ops.matrix_rank(self._to_dense())
        return self._require(rank >= self.domain_dimension_tensor(), "non-singular")

    def _assert_positive_definite(self) -> Any:
        dense = self._to_dense()
        values = linalg_ops.self_adjoint_eigvals(dense + adjoint(dense))
        return self._require(values > 0, "positive definite")

    def _assert_self_adjoint(self) -> Any:
        dense = self._to_dense()
        return self._require(raw.Equal(dense, adjoint(dense)), "self-adjoint")

    def _adjoint(self) -> LinearOperator:
        return LinearOperatorAdjoint(self)

    def _inverse(self) -> LinearOperator:
        return LinearOperatorInversion(self)

    def _cholesky(self) -> LinearOperator:
        return LinearOperatorLowerTriangular(linalg_ops.cholesky(self._to_dense()), True, False)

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


def require_rank(tensor: Tensor, least: int) -> Tensor:
    tensor.shape.with_rank_at_least(least)
    if not (tensor.dtype.is_floating or tensor.dtype.is_complex):
        raise TypeError(f"an operator must be floating-point or complex, not {tensor.dtype.name}")
    return tensor


class LinearOperatorFullMatrix(LinearOperator):
    """Any matrices."""

    def __init__(self, matrix: Any, *hints: Any, **options: Any) -> None:
        self._matrix = require_rank(convert_to_tensor(matrix, name="matrix"), 2)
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
        tril = require_rank(convert_to_tensor(tril, name="tril"), 2)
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
        self.diag = require_rank(convert_to_tensor(diag, name="diag"), 1)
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

    def _mapped(self, function: Any, *hints: Any) -> LinearOperator:
        """An operator of this kind, with `function` of each element of the diagonal."""
        return LinearOperatorDiag(function(self.diag), *hints)

    def _adjoint(self) -> LinearOperator:
        return self._mapped(unary_ops.conj, *self._hints)

    def _inverse(self) -> LinearOperator:
        return self._mapped(unary_ops.reciprocal, True, *self._hints[1:])

    def _cholesky(self) -> LinearOperator:
        return self._mapped(unary_ops.sqrt, *self._hints)

    def _assert_non_singular(self) -> Any:
        return self._require(unary_ops.abs(self.diag) > 0, "non-singular")

    def _assert_positive_definite(self) -> Any:
        return self._require(unary_ops.real(self.diag) > 0, "positive definite")


def checked_sizes(sizes: Any, rank: int, argument: str) -> Tensor:
    """A size, or with `rank` one a vector of them."""
    if isinstance(sizes, (list, tuple)) and not sizes:
        return basic_ops.constant([], dtypes.int32)
    sizes = convert_to_tensor(sizes)
    if not sizes.dtype.is_integer:
        raise TypeError(f"{argument} must be of an integer type, not {sizes.dtype.name}")
    if sizes.shape.ndims not in (None, rank):
        raise ValueError(f"{argument} must have rank {rank}, but has the shape {sizes.shape}")
    if sizes.shape.ndims is None:
        sizes = array_ops.ensure_shape(sizes, [None] * rank)
    return cast_ops.cast(sizes, dtypes.int32)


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
        self._num_rows = checked_sizes(num_rows, 0, "num_rows")
        diag = self.multiplier[..., None] * array_ops.ones(
            [self._num_rows], self.multiplier.dtype.base_dtype
        )
        hints = is_non_singular, is_self_adjoint, is_positive_definite, is_square
        super().__init__(diag, *hints, name)

    def _mapped(self, function: Any, *hints: Any) -> LinearOperator:
        return LinearOperatorScaledIdentity(self._num_rows, function(self.multiplier), *hints)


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
        batch_shape = checked_sizes([] if batch_shape is None else batch_shape, 1, "batch_shape")
        ones = array_ops.ones(batch_shape, dtype or dtypes.float32)
        super().__init__(num_rows, ones, True, True, True, name=name)

    def _inverse(self) -> LinearOperator:
        return self

    _cholesky = _inverse


class OfOperators(LinearOperator):
    """One that is made of others. It has the first `_shared_hints` hints if all of them do."""

    _joint: str
    _shared_hints: int

    def __init__(
        self,
        operators: Any,
        is_non_singular: bool | None = None,
        is_self_adjoint: bool | None = None,
        is_positive_definite: bool | None = None,
        is_square: bool | None = None,
        name: str | None = None,
    ) -> None:
        self.operators = list(operators)
        if not self.operators:
            raise ValueError(f"a {type(self).__name__} needs at least one operator")
        if len({each.dtype for each in self.operators}) > 1:
            raise TypeError(f"the operators differ in type: {[o.dtype for o in self.operators]}")
        hints = [is_non_singular, is_self_adjoint, is_positive_definite, is_square]
        for place in range(self._shared_hints):
            if all(each._hints[place] for each in self.operators):
                if hints[place] is False:
                    raise ValueError("a hint that is true of every operator cannot be False")
                hints[place] = True
        name = name or self._joint.join(each.name for each in self.operators)
        super().__init__(
            self.operators[0].dtype, None, hints[0], hints[1], hints[2], hints[3], name
        )


class LinearOperatorComposition(OfOperators):
    """The product of operators, of which the last acts first."""

    _joint, _shared_hints = "_o_", 1

    def _to_dense(self) -> Tensor:
        *others, last = self.operators
        return reduce(lambda x, each: each.matmul(x), reversed(others), last.to_dense())

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        order = self.operators if adjoint else self.operators[::-1]
        return reduce(lambda x, each: each.matmul(x, adjoint), order, x)


def _product(a: LinearOperator, b: LinearOperator) -> LinearOperator:
    a.domain_dimension.assert_is_compatible_with(b.range_dimension)
    for one, other in ((a, b), (b, a)):
        if isinstance(one, LinearOperatorIdentity) and one.tensor_rank == 2:
            return other
    both = a.is_non_singular and b.is_non_singular
    if isinstance(a, LinearOperatorDiag) and isinstance(b, LinearOperatorDiag):
        shared = [x and y or None for x, y in zip(a._hints, b._hints)]
        hints = both, shared[1], shared[1] and shared[2], True
        if isinstance(a, LinearOperatorScaledIdentity) and isinstance(
            b, LinearOperatorScaledIdentity
        ):
            return a._mapped(lambda multiplier: multiplier * b.multiplier, *hints)
        return LinearOperatorDiag(a.diag * b.diag, *hints)
    if a.is_square and b.is_square:
        is_singular = False in (a.is_non_singular, b.is_non_singular)
        return LinearOperatorComposition([a, b], False if is_singular else both, is_square=True)
    return LinearOperatorComposition([a, b])


class _OfOperator(LinearOperator):
    """One that has the hints of another."""

    _suffix: str

    def __init__(
        self,
        operator: LinearOperator,
        is_non_singular: bool | None = None,
        is_self_adjoint: bool | None = None,
        is_positive_definite: bool | None = None,
        is_square: bool | None = None,
        name: str | None = None,
    ) -> None:
        self.operator = operator
        hints: list[Any] = []
        for given, known in zip(
            (is_non_singular, is_self_adjoint, is_positive_definite, is_square), operator._hints
        ):
            if None not in (given, known) and given != known:
                raise ValueError(f"the hints contradict those of '{operator.name}'")
            hints.append(known if given is None else given)
        hints.append(name or operator.name + self._suffix)
        super().__init__(operator.dtype, operator.graph_parents, *hints)


class LinearOperatorAdjoint(_OfOperator):
    """The conjugate transpose of an operator."""

    _suffix = "_adjoint"

    def _to_dense(self) -> Tensor:
        return adjoint(self.operator.to_dense())

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        return self.operator.matmul(x, not adjoint)

    def _solve(self, rhs: Tensor, adjoint: bool = False) -> Tensor:
        return self.operator.solve(rhs, not adjoint)

    def _adjoint(self) -> LinearOperator:
        return self.operator


class LinearOperatorInversion(_OfOperator):
    """The inverse of an operator."""

    _suffix = "_inv"

    def __init__(self, operator: LinearOperator, *hints: Any, **options: Any) -> None:
        super().__init__(operator, *hints, **options)
        if self.is_non_singular is False or self.is_square is False:
            raise ValueError(f"'{operator.name}' is singular or not square, so it has no inverse")
        self.is_non_singular = self._is_square = True

    def _shape(self) -> Any:
        return self.operator.shape

    def _shape_tensor(self) -> Tensor:
        return self.operator.shape_tensor()

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        return self.operator.solve(x, adjoint)

    def _solve(self, rhs: Tensor, adjoint: bool = False) -> Tensor:
        return self.operator.matmul(rhs, adjoint)

    def _determinant(self) -> Tensor:
        return unary_ops.reciprocal(self.operator.determinant())

    def _log_abs_determinant(self) -> Tensor:
        return -self.operator.log_abs_determinant()

    def _inverse(self) -> LinearOperator:
        return self.operator


def matrix_triangular_solve_with_broadcast(
    matrix: Any, rhs: Any, lower: bool = True, adjoint: bool = False, name: str | None = None
) -> Tensor:
    """A triangular solve whose two batch shapes are broadcast together."""
    with name_scope(name, "MatrixTriangularSolveWithBroadcast", [matrix, rhs]):
        matrix = convert_to_tensor(matrix, name="matrix")
        matrix, rhs = _with_one_batch(matrix, convert_to_tensor(rhs, matrix.dtype, name="rhs"))
        return raw.MatrixTriangularSolve(matrix, rhs, lower=lower, adjoint=adjoint)
