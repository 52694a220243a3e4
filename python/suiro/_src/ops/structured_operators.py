"""Linear operators with a pattern. What their pattern does not shorten is done on the matrices."""

from __future__ import annotations

from functools import reduce
from typing import Any

from suiro._src.framework import Tensor, convert_to_tensor, dtypes
from suiro._src.ops import array_ops, indexing_ops, math_ops, range_ops, reduction_ops
from suiro._src.ops.linear_operators import (
    LinearOperator,
    OfOperators,
    adjoint,
    checked_sizes,
    require_rank,
)
from suiro._src.ops.matmul_ops import matmul


def _in_one_batch(matrices: list[Tensor]) -> list[Tensor]:
    corners = (reduction_ops.reduce_sum(array_ops.zeros_like(x), [-2, -1], True) for x in matrices)
    zeros = sum(corners)
    return [each + zeros for each in matrices]


class _OfParts(OfOperators):
    """Its adjoint, inverse and factor are made of its operators' own."""

    _shared_hints = 3

    def _adjoint(self) -> LinearOperator:
        return type(self)([each.adjoint() for each in self.operators], *self._hints)

    def _inverse(self) -> LinearOperator:
        return type(self)([each.inverse() for each in self.operators], True, *self._hints[1:])

    def _cholesky(self) -> LinearOperator:
        return type(self)([each.cholesky() for each in self.operators])


class LinearOperatorBlockDiag(_OfParts):
    """Square operators along the diagonal."""

    _joint = "_ds_"

    def __init__(self, operators: Any, *hints: Any, **options: Any) -> None:
        super().__init__(operators, *hints, **options)
        if self._is_square is False or not all(each.is_square for each in self.operators):
            raise ValueError("every block must be known to be square")
        self._is_square = True

    def _to_dense(self) -> Tensor:
        blocks = _in_one_batch([each.to_dense() for each in self.operators])

        def beside(block: Tensor, other: Tensor) -> Tensor:
            return array_ops.zeros_like(block)[..., :1] + array_ops.zeros_like(other)[..., :1, :]

        rows = [
            array_ops.concat(
                [block if other is block else beside(block, other) for other in blocks], -1
            )
            for block in blocks
        ]
        return array_ops.concat(rows, -2)

    def _by_block(self, method: str, x: Tensor, adjoint: bool) -> Tensor:
        sizes = [each.domain_dimension.value for each in self.operators]
        if None in sizes:
            sizes = [each.domain_dimension_tensor() for each in self.operators]
        pairs = zip(self.operators, array_ops.split(x, sizes, -2))
        results = [getattr(each, method)(part, adjoint) for each, part in pairs]
        return array_ops.concat(_in_one_batch(results), -2)

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        return self._by_block("matmul", x, adjoint)

    def _solve(self, rhs: Tensor, adjoint: bool = False) -> Tensor:
        return self._by_block("solve", rhs, adjoint)

    def _determinant(self) -> Tensor:
        return reduce(math_ops.multiply, (each.determinant() for each in self.operators))

    def _log_abs_determinant(self) -> Tensor:
        return reduce(math_ops.add, (each.log_abs_determinant() for each in self.operators))


def _kronecker(a: Tensor, b: Tensor) -> Tensor:
    product = a[..., :, None, :, None] * b[..., None, :, None, :]
    sides = array_ops.shape(a)[-2:] * array_ops.shape(b)[-2:]
    result = array_ops.reshape(product, array_ops.concat([array_ops.shape(product)[:-4], sides], 0))
    result.set_shape(product.shape[:-4].concatenate([a.shape[i] * b.shape[i] for i in (-2, -1)]))
    return result


class LinearOperatorKronecker(_OfParts):
    """The Kronecker product of operators."""

    _joint = "_x_"

    def _to_dense(self) -> Tensor:
        return reduce(_kronecker, (each.to_dense() for each in self.operators))


class LinearOperatorZeros(LinearOperator):
    """Matrices of zeros."""

    def __init__(
        self,
        num_rows: Any,
        num_columns: Any = None,
        batch_shape: Any = None,
        dtype: Any = None,
        is_non_singular: bool = False,
        is_self_adjoint: bool = True,
        is_positive_definite: bool = False,
        is_square: bool = True,
        assert_proper_shapes: bool = False,
        name: str | None = None,
    ) -> None:
        if is_non_singular or is_positive_definite or (is_square and not is_self_adjoint):
            raise ValueError("zeros are singular and, if they are square, self-adjoint")
        hints = is_non_singular, is_self_adjoint, is_positive_definite, is_square
        super().__init__(dtype or dtypes.float32, None, *hints, name)
        rows = checked_sizes(num_rows, 0, "num_rows")
        columns = rows if num_columns is None else checked_sizes(num_columns, 0, "num_columns")
        batch = checked_sizes([] if batch_shape is None else batch_shape, 1, "batch_shape")
        self._zeros = array_ops.zeros(array_ops.concat([batch, [rows, columns]], 0), self.dtype)
        if is_square and (self.domain_dimension == self.range_dimension) is False:
            raise ValueError(f"the shape is {self.shape}, so give is_square=False")

    def _to_dense(self) -> Tensor:
        return self._zeros


class LinearOperatorHouseholder(LinearOperator):
    """The reflection in the plane that is normal to `reflection_axis`."""

    def __init__(
        self,
        reflection_axis: Any,
        is_non_singular: bool | None = None,
        is_self_adjoint: bool | None = None,
        is_positive_definite: bool | None = None,
        is_square: bool | None = None,
        name: str | None = None,
    ) -> None:
        if False in (is_self_adjoint, is_square) or is_positive_definite:
            raise ValueError("a reflection is square and self-adjoint, and not positive definite")
        axis = self.reflection_axis = require_rank(convert_to_tensor(reflection_axis), 1)
        super().__init__(axis.dtype, [axis], is_non_singular, True, False, True, name)

    def _shape(self) -> Any:
        return self.reflection_axis.shape.concatenate(self.reflection_axis.shape[-1:])

    def _shape_tensor(self) -> Tensor:
        shape = array_ops.shape(self.reflection_axis)
        return array_ops.concat([shape, shape[-1:]], 0)

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        unit = reduction_ops.normalize(self.reflection_axis, axis=-1)[0][..., None]
        return x - 2 * unit * matmul(unit, x, adjoint_a=True)

    def _solve(self, rhs: Tensor, adjoint: bool = False) -> Tensor:
        return self._matmul(rhs)

    def _inverse(self) -> LinearOperator:
        return self


class LinearOperatorLowRankUpdate(LinearOperator):
    """An operator plus `u @ diag(diag_update) @ adjoint(v)`, where `v` is by default `u`."""

    def __init__(
        self,
        base_operator: LinearOperator,
        u: Any,
        diag_update: Any = None,
        v: Any = None,
        is_diag_update_positive: bool | None = None,
        is_non_singular: bool | None = None,
        is_self_adjoint: bool | None = None,
        is_positive_definite: bool | None = None,
        is_square: bool | None = None,
        name: str | None = None,
    ) -> None:
        base, dtype = base_operator, base_operator.dtype
        self.base_operator, self.u = base, require_rank(convert_to_tensor(u, dtype), 2)
        self.v = self.u if v is None else require_rank(convert_to_tensor(v, dtype), 2)
        self.diag_update = None if diag_update is None else convert_to_tensor(diag_update, dtype)
        self.is_diag_update_positive = diag_update is None or is_diag_update_positive
        base.range_dimension.assert_is_compatible_with(self.u.shape[-2])
        base.domain_dimension.assert_is_compatible_with(self.v.shape[-2])
        if base.is_self_adjoint and v is None and not dtype.is_complex:
            is_self_adjoint = True
            if base.is_positive_definite and self.is_diag_update_positive:
                is_positive_definite = True
        hints = is_non_singular, is_self_adjoint, is_positive_definite, is_square
        super().__init__(dtype, None, *hints, name)

    def _to_dense(self) -> Tensor:
        scaled = self.u if self.diag_update is None else self.u * self.diag_update[..., None, :]
        return self.base_operator.to_dense() + matmul(scaled, adjoint(self.v))


class LinearOperatorToeplitz(LinearOperator):
    """Square matrices with constant diagonals, from their first column and row."""

    def __init__(
        self,
        col: Any,
        row: Any,
        is_non_singular: bool | None = None,
        is_self_adjoint: bool | None = None,
        is_positive_definite: bool | None = None,
        is_square: bool | None = None,
        name: str | None = None,
    ) -> None:
        self.col, self.row = (require_rank(convert_to_tensor(each), 1) for each in (col, row))
        self.col.shape[-1].assert_is_compatible_with(self.row.shape[-1])
        if is_square is False:
            raise NotImplementedError("a Toeplitz operator must be square")
        hints = is_non_singular, is_self_adjoint, is_positive_definite, True
        super().__init__(self.col.dtype, [self.col, self.row], *hints, name)

    def _to_dense(self) -> Tensor:
        places = range_ops.range(array_ops.shape(self.col)[-1])
        offsets = places[:, None] - places
        lower, upper = (
            indexing_ops.gather(each, abs(offsets), axis=-1) for each in (self.col, self.row)
        )
        return indexing_ops.where_v2(offsets >= 0, lower, upper)
