"""Factoring matrices, and solving with them."""

import numpy as np

from op_cases.declare import op_case

# The small and the large stack.
STACKS = {
    "one": ((12, 12), (300, 300)),
    "some": ((4, 10, 10), (64, 40, 40)),
    "many": ((20, 3, 3), (5000, 4, 4)),
}
OBLONG = {"tall": ((30, 6), (3000, 100))}


def _shape(given, stack):
    return given.size(*{**STACKS, **OBLONG}[stack])


def _definite(given, stack, dtype="float32"):
    shape = _shape(given, stack)
    root = given.random.standard_normal(shape) / np.sqrt(4 * shape[-1])
    return given.fed((root @ root.swapaxes(-1, -2) + 0.8 * np.eye(shape[-1])).astype(dtype))


@op_case(gradient=True, op="cholesky inv det", stack=list(STACKS))
def factor(tf, given, op, stack):
    return getattr(tf.linalg, op)(_definite(given, stack))


@op_case(op="lu slogdet eigvalsh", stack=list(STACKS))
def without_gradient(tf, given, op, stack):
    return getattr(tf.linalg, op)(_definite(given, stack))


@op_case(gradient=True, op="solve triangular_solve", stack=list(STACKS))
def solve(tf, given, op, stack):
    return getattr(tf.linalg, op)(_definite(given, stack), given.normal(_shape(given, stack)))


@op_case(op="solve triangular_solve cholesky_solve")
def solve_for_vector(tf, given, op):
    matrix = _definite(given, "one")
    return getattr(tf.linalg, op)(matrix, given.normal([int(matrix.shape[0]), 1]))


# The gradients of vectors depend on their signs.
@op_case(gradient=True, tolerance=None, stack=list(STACKS))
def eigh(tf, given, stack):
    return tf.linalg.eigh(_definite(given, stack))


@op_case(gradient=True, tolerance=None, op="qr svd", stack=[*STACKS, *OBLONG])
def decompose(tf, given, op, stack):
    return list(getattr(tf.linalg, op)(given.normal(_shape(given, stack))))


@op_case(stack=[*STACKS, *OBLONG])
def singular_values(tf, given, stack):
    return tf.linalg.svd(given.normal(_shape(given, stack)), compute_uv=False)


@op_case(fast=[True, False])
def least_squares(tf, given, fast):
    shape = _shape(given, "tall")
    return tf.linalg.lstsq(given.normal(shape), given.normal([shape[0], 4]), fast=fast)


@op_case(op="cholesky inv qr eigh svd", stack="one some")
def of_doubles(tf, given, op, stack):
    return getattr(tf.linalg, op)(_definite(given, stack, "float64"))
