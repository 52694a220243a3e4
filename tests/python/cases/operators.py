"""Linear operators."""

import numpy as np
from harness import case, each, sample


def _matrix(tf, size, batch=()):
    matrix = sample([*batch, size, size], "float64", seed=size) + 3 * np.eye(size)
    return tf.linalg.LinearOperatorFullMatrix(matrix, is_non_singular=True)


def _diagonal(tf):
    return tf.linalg.LinearOperatorDiag(np.array([1.0, 2, 4, 0.5]), is_positive_definite=True)


def _vectors(seed, *shape):
    return sample(list(shape), "float64", seed=seed)


_OPERATORS = {
    "adjoint": lambda tf: tf.linalg.LinearOperatorAdjoint(_matrix(tf, 4)),
    "inversion": lambda tf: _matrix(tf, 4).inverse(),
    "blocks": lambda tf: tf.linalg.LinearOperatorBlockDiag([_matrix(tf, 1, [2]), _matrix(tf, 3)]),
    "kronecker": lambda tf: tf.linalg.LinearOperatorKronecker(
        [_matrix(tf, 2, [2]), _matrix(tf, 2)]
    ),
    "reflection": lambda tf: tf.linalg.LinearOperatorHouseholder(_vectors(1, 2, 4)),
    "update": lambda tf: tf.linalg.LinearOperatorLowRankUpdate(
        _diagonal(tf), _vectors(1, 4, 2), _vectors(2, 2), _vectors(3, 4, 2)
    ),
    "diagonals": lambda tf: _diagonal(tf).cholesky().solve(_diagonal(tf)),
    "solved": lambda tf: _matrix(tf, 4).solve(_diagonal(tf), adjoint=True),
}


@case(nodes=False, shapes=False, runs=1, tolerance=1e-9)
@each(kind=list(_OPERATORS))
def methods(tf, kind):
    operator = _OPERATORS[kind](tf)
    x = tf.constant(_vectors(5, *operator.batch_shape.as_list(), 4, 3))
    products = [
        method(x, flag) for method in (operator.matmul, operator.solve) for flag in (False, True)
    ]
    scalars = operator.determinant(), operator.log_abs_determinant(), operator.trace()
    derived = operator.adjoint().to_dense(), operator.inverse().to_dense()
    facts = str(operator.shape), type(operator).__name__, operator.is_non_singular
    return operator.to_dense(), products, scalars, derived, operator.tensor_rank_tensor(), facts


@case(nodes=False, shapes=False, tolerance=1e-9)
def toeplitz_and_zeros(tf):
    toeplitz = tf.linalg.LinearOperatorToeplitz(_vectors(1, 2, 3), _vectors(2, 2, 3))
    zeros = tf.linalg.LinearOperatorZeros(
        2, 3, [2], tf.float64, is_self_adjoint=False, is_square=False
    )
    x = tf.constant(_vectors(3, 2, 3, 1))
    return [(str(each.shape), each.to_dense(), each.matmul(x)) for each in (toeplitz, zeros)]


@case(nodes=False, raises="maybe")
@each(
    quality=["non_singular", "positive_definite", "self_adjoint"],
    diagonal=[[1.0, 2.0], [1.0, 0.0], [-1.0, 2.0]],
    dense=[False, True],
)
def assertions(tf, quality, diagonal, dense):
    operator = tf.linalg.LinearOperatorDiag(diagonal)
    if dense:
        operator = tf.linalg.LinearOperatorFullMatrix(operator.to_dense(), is_self_adjoint=True)
    return getattr(operator, f"assert_{quality}")()


@case(nodes=False, raises=True)
@each(sizes=[(2.0, None), ([2], None), (2, 3), (2, [2.0])])
def identity_of_wrong_sizes(tf, sizes):
    return tf.linalg.LinearOperatorIdentity(*sizes).to_dense()
