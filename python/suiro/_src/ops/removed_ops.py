"""Names that TensorFlow dropped before version 1.0."""

from __future__ import annotations

from typing import Any

from suiro._src.ops import indexing_ops, matmul_ops


def batch_matmul(x: Any, y: Any, adj_x: bool = False, adj_y: bool = False, name: Any = None) -> Any:
    """Now `matmul`."""
    return matmul_ops.matmul(x, y, adjoint_a=adj_x, adjoint_b=adj_y, name=name)


def select(condition: Any, t: Any, e: Any, name: str | None = None) -> Any:
    """Now `where`."""
    return indexing_ops.where(condition, t, e, name)
