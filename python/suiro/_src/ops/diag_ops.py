"""The diagonals and bands of matrices."""

from __future__ import annotations

from numbers import Real
from typing import Any

from suiro import _engine
from suiro._src.framework import Tensor, raw
from suiro._src.framework.dtypes import float32


def eye(
    num_rows: Any,
    num_columns: Any = None,
    batch_shape: Any = None,
    dtype: Any = float32,
    name: str | None = None,
) -> Tensor:
    """An identity matrix, or a batch of them."""
    return _engine.eye(num_rows, num_columns, batch_shape, dtype, name)


def diag(diagonal: Any, name: str | None = None) -> Tensor:
    """A tensor of twice the rank, with `diagonal` where both halves of the index agree."""
    return raw.Diag(diagonal, name=name)


def diag_part(input: Any, name: str | None = None) -> Tensor:
    """The elements of `input` where both halves of the index agree."""
    return raw.DiagPart(input, name=name)


def _require_defaults(**pairs: tuple[Any, int]) -> None:
    """TensorFlow 1.15 takes these arguments, and ignores them."""
    for argument, (given, default) in pairs.items():
        if not (isinstance(given, Real) and given == default):
            raise NotImplementedError(
                f"suiro supports only the main diagonal, with {argument}={default}, not {given!r}"
            )


def matrix_diag(
    diagonal: Any,
    name: str | None = None,
    k: Any = 0,
    num_rows: Any = -1,
    num_cols: Any = -1,
    padding_value: Any = 0,
) -> Tensor:
    """A diagonal matrix for each vector in the last axis of `diagonal`."""
    _require_defaults(
        k=(k, 0), num_rows=(num_rows, -1), num_cols=(num_cols, -1), padding_value=(padding_value, 0)
    )
    return raw.MatrixDiag(diagonal, name=name)


def matrix_diag_part(
    input: Any, name: str | None = None, k: Any = 0, padding_value: Any = 0
) -> Tensor:
    """The diagonal of each matrix in `input`. The main diagonal needs no padding."""
    _require_defaults(k=(k, 0))
    return raw.MatrixDiagPart(input, name=name)


def matrix_set_diag(input: Any, diagonal: Any, name: str | None = None, k: Any = 0) -> Tensor:
    """The matrices in `input`, with new diagonals."""
    _require_defaults(k=(k, 0))
    return raw.MatrixSetDiag(input, diagonal, name=name)


def matrix_band_part(input: Any, num_lower: Any, num_upper: Any, name: str | None = None) -> Tensor:
    """The matrices in `input`, zero outside a band. A negative count keeps that whole side."""
    return raw.MatrixBandPart(input, num_lower, num_upper, name=name)
