"""Sparse tensors and sets."""

import numpy as np

from op_cases.declare import op_case


def shape_of(given):
    return given.size((30, 100), (1000, 2000))


def sparse(tf, given, dtype="float32", ordered=True):
    """A twentieth of a matrix."""
    shape = shape_of(given)
    indices = np.argwhere(given.random.random(shape) < 0.05)
    indices = np.ascontiguousarray(indices if ordered else given.random.permutation(indices))
    return tf.SparseTensor(given.fed(indices), given.normal(len(indices), dtype), shape)


def parts(result):
    return [result.indices, result.values] if hasattr(result, "indices") else result


@op_case(gradient=True, adjoint=[False, True], width=[1, 64])
def matmul(tf, given, adjoint, width):
    dense = given.normal((shape_of(given)[0 if adjoint else 1], width))
    return tf.sparse.sparse_dense_matmul(sparse(tf, given), dense, adjoint_a=adjoint)


@op_case(gradient=True, other="sparse dense")
def add(tf, given, other):
    other = sparse(tf, given) if other == "sparse" else given.normal(shape_of(given))
    return parts(tf.sparse.add(sparse(tf, given), other))


@op_case(op="Add Mul Div")
def with_dense(tf, given, op):
    x, dense = sparse(tf, given), given.uniform(shape_of(given)[1:], 1, 2)
    function = getattr(tf.raw_ops, f"SparseDenseCwise{op}")
    return function(sp_indices=x.indices, sp_values=x.values, sp_shape=x.dense_shape, dense=dense)


@op_case(op="sum max", axis=[0, 1])
def reduce(tf, given, op, axis):
    return getattr(tf.sparse, f"reduce_{op}")(sparse(tf, given), axis)


@op_case(gradient=True, op="softmax to_dense")
def unary(tf, given, op):
    return parts(getattr(tf.sparse, op)(sparse(tf, given)))


@op_case(gradient=True)
def reorder(tf, given):
    return parts(tf.sparse.reorder(sparse(tf, given, ordered=False)))


@op_case(axis=[0, 1])
def concat(tf, given, axis):
    return parts(tf.sparse.concat(axis, [sparse(tf, given), sparse(tf, given)]))


@op_case()
def reshape(tf, given):
    return parts(tf.sparse.reshape(sparse(tf, given), [10, -1, 20]))


@op_case()
def slice_(tf, given):
    return parts(tf.sparse.slice(sparse(tf, given), [3, 5], [n // 2 for n in shape_of(given)]))


@op_case()
def fill_empty_rows(tf, given):
    x = sparse(tf, given)
    taller = tf.SparseTensor(x.indices, x.values, np.multiply(shape_of(given), 2))
    return parts(tf.sparse.fill_empty_rows(taller, 0.0)[0])


@op_case(combiner="sum mean")
def embedding_lookup(tf, given, combiner):
    ids, table = sparse(tf, given, "int64"), given.normal((100, 32))
    return tf.nn.embedding_lookup_sparse(table, ids, None, combiner=combiner)


@op_case(operands="dense-dense dense-sparse sparse-sparse")
def set_intersection(tf, given, operands):
    shape = shape_of(given)[0], shape_of(given)[1] // 20
    a, b = (
        sparse(tf, given, "int32") if kind == "sparse" else given.normal(shape, "int32")
        for kind in operands.split("-")
    )
    return parts(tf.sets.intersection(a, b))


@op_case()
def set_size(tf, given):
    return tf.sets.size(sparse(tf, given, "int32"))


@op_case()
def edit_distance(tf, given):
    shape = given.size((4, 20), (200, 100))
    indices = np.argwhere(np.ones(shape))
    return tf.edit_distance(
        *(tf.SparseTensor(indices, given.integers(len(indices), 30), shape) for _ in "ab")
    )
