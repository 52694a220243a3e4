"""Sparse tensors."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.ops.sparse_tensor import SparseTensor
    from suiro._src.ops.sparse_tensor import sparse_placeholder as placeholder
    from suiro._src.ops.sparse_ops import sparse_add as add
    from suiro._src.ops.sparse_ops import sparse_concat as concat
    from suiro._src.ops.sparse_ops import sparse_fill_empty_rows as fill_empty_rows
    from suiro._src.ops.sparse_ops import sparse_reduce_max as reduce_max
    from suiro._src.ops.sparse_ops import sparse_reduce_sum as reduce_sum
    from suiro._src.ops.sparse_ops import sparse_reorder as reorder
    from suiro._src.ops.sparse_ops import sparse_reshape as reshape
    from suiro._src.ops.sparse_ops import sparse_retain as retain
    from suiro._src.ops.sparse_ops import sparse_segment_mean as segment_mean
    from suiro._src.ops.sparse_ops import sparse_segment_sqrt_n as segment_sqrt_n
    from suiro._src.ops.sparse_ops import sparse_segment_sum as segment_sum
    from suiro._src.ops.sparse_ops import sparse_slice as slice
    from suiro._src.ops.sparse_ops import sparse_softmax as softmax
    from suiro._src.ops.sparse_ops import sparse_to_indicator as to_indicator
    from suiro._src.ops.sparse_ops import sparse_transpose as transpose
    from suiro._src.ops.sparse_ops import sparse_tensor_to_dense as to_dense
    from suiro._src.ops.sparse_ops import sparse_tensor_dense_matmul as matmul
    from suiro._src.ops.sparse_ops import sparse_tensor_dense_matmul as sparse_dense_matmul
    from suiro._src.ops.sparse_id_ops import cross, cross_hashed, expand_dims, eye
    from suiro._src.ops.sparse_id_ops import sparse_merge as merge, sparse_split as split
    from suiro._src.ops.sparse_id_ops import sparse_reset_shape as reset_shape

_namespace.fill(globals())
