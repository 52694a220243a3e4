"""matmul, tensordot and einsum."""

from harness import Fed, case, each, sample


@each(dtype=["float16", "float32", "float64", "complex64", "int32", "int64"])
def matmul_types(tf, dtype):
    return tf.matmul(sample([3, 4], dtype), sample([4, 2], dtype, seed=1))


@each(a=["", "transpose", "adjoint"], b=["", "transpose", "adjoint"], batch=[[], [2]])
def matmul_flags(tf, a, b, batch):
    x = tf.constant(sample(batch + ([3, 2] if a else [2, 3]), "complex64"))
    y = tf.constant(sample(batch + ([4, 3] if b else [3, 4]), "complex64", seed=1))
    flags = {f"{flag}_{side}": True for flag, side in ((a, "a"), (b, "b")) if flag}
    return tf.matmul(x, y, **flags)


@each(
    shapes=[
        ([2, 3, 4], [4, 2]),
        ([3, 4], [2, 4, 2]),
        ([2, 1, 3, 4], [3, 4, 2]),
        ([1, 3, 4], [1, 1, 4, 2]),
        ([0, 3, 4], [4, 2]),
        ([2, 3, 0], [2, 0, 2]),
        ([3, 0], [0, 2]),
        ([0, 3], [3, 2]),
    ]
)
def matmul_shapes(tf, shapes):
    return tf.matmul(sample(shapes[0]), sample(shapes[1], seed=1))


@each(shape=[None, [None, 3]])
def matmul_fed(tf, shape):
    x = tf.placeholder(tf.float32, shape)
    return Fed(tf.matmul(x, sample([3, 2]), name="product"), {x: sample([4, 3])})


def matmul_operator(tf):
    x = tf.constant(sample([2, 2], "float64"))
    return x @ x, x @ [[1, 2], [3, 4]], sample([1, 2], "float64") @ x


def matmul_propagates_nan(tf):
    return tf.matmul([[0.0, 1.0], [2.0, 3.0]], [[float("inf"), 1.0], [1.0, float("nan")]])


@case(raises=True)
@each(shapes=[([2, 3], [2, 3]), ([3], [3, 2]), ([2, 2, 3], [3, 3, 2]), ([], [1, 1])])
def matmul_misfit(tf, shapes):
    return tf.matmul(sample(shapes[0]), sample(shapes[1]))


@case(raises=True)
def matmul_misfit_when_fed(tf):
    x = tf.placeholder(tf.float32, [None, None])
    return Fed(tf.matmul(x, sample([3, 2])), {x: sample([4, 5])})


@case(raises=True)
def matmul_mixed_types(tf):
    return tf.matmul(sample([2, 2]), sample([2, 2], "float64"))


@each(
    axes=[0, 1, [[2], [0]], [2, 0], [[1, -1], [1, 0]]],
    shape=[[2, 3, 4], [None, 3, 4], None],
)
def tensordot(tf, axes, shape):
    x = tf.placeholder(tf.float32, shape)
    return Fed(tf.tensordot(x, sample([4, 3], seed=1), axes), {x: sample([2, 3, 4])})


@case(nodes=False)
def tensordot_with_tensor_axes(tf):
    return tf.tensordot(sample([2, 3]), sample([3, 2]), tf.constant([[1], [0]]))


@case(raises=True)
@each(axes=[-1, 3, [[0], [0]], [[0, 1], [0]], [[0], [0], [0]]])
def tensordot_misfit(tf, axes):
    return tf.tensordot(sample([2, 3]), sample([3, 2]), axes)


_SIZES = {"b": 2, "i": 3, "j": 4, "k": 2, "l": 3, ".": 2}


def _operands(tf, equation):
    terms = equation.replace("...", "..").split("->")[0].split(",")
    return [tf.constant(sample([_SIZES[c] for c in t], seed=i)) for i, t in enumerate(terms)]


@each(
    equation=[
        "ij,jk->ik",
        "ij,jk",
        "i,i->",
        "i,j->ij",
        "ij->ji",
        "ij->",
        "bij,bjk->bik",
        "bij,jk->bki",
        "bij,bij->b",
        "ij,jk,kl->il",
        "...ij,...jk->...ik",
        "bi,bj->bji",
        "ii",
    ]
)
def einsum(tf, equation):
    return tf.einsum(equation, *_operands(tf, equation))


@case(nodes=False)
def einsum_over_three_inputs(tf):
    return tf.einsum("ij,jk,jl->ikl", *_operands(tf, "ij,jk,jl"))


def einsum_with_unknown_sizes(tf):
    x = tf.placeholder(tf.float32, [None, None, 4])
    return Fed(tf.einsum("bij,jk->bik", x, tf.constant(sample([4, 2]))), {x: sample([2, 3, 4])})


@case(raises=True)
@each(equation=["ij", "ijk,jk->i", "ij,jk->il", "ij,j1->i", "ii,jk->j", "ij,kj->ik"])
def einsum_misfit(tf, equation):
    return tf.einsum(equation, *_operands(tf, "ij,jk"))
