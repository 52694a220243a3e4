"""Matrix products."""

from op_cases.declare import op_case

TYPES = "float32 float64 float16 complex64 complex128 int32 int64"
# The small and the large rows, depth and columns.
SHAPES = {
    "square": ((20, 20, 20), (400, 400, 400)),
    "layer": ((8, 50, 30), (64, 784, 500)),
    "row": ((1, 50, 30), (1, 1000, 1500)),
    "column": ((30, 50, 1), (1500, 1000, 1)),
    "narrow": ((100, 6, 3), (50000, 30, 10)),
}


def _operands(given, shape, dtype):
    rows, depth, columns = given.size(*SHAPES[shape])
    return given.normal([rows, depth], dtype), given.normal([depth, columns], dtype)


@op_case(gradient=True, shape=list(SHAPES))
def matmul(tf, given, shape):
    return tf.matmul(*_operands(given, shape, "float32"))


@op_case(gradient=True, tolerance=1e-2, shape="square row", dtype=TYPES.split()[1:])
def of_type(tf, given, shape, dtype):
    return tf.matmul(*_operands(given, shape, dtype))


@op_case(gradient=True, tolerance=1e-2, dtype="float32 float16 complex64 int32")
def batched(tf, given, dtype):
    shape = given.size([4, 10, 8], [96, 64, 48])
    return tf.matmul(given.normal(shape, dtype), given.normal(shape, dtype), adjoint_b=True)


@op_case(dtype="float32 complex64")
def of_tiny_matrices(tf, given, dtype):
    shape = [given.size(10, 20000), 3, 3]
    x, y = given.normal(shape, dtype), given.normal(shape, dtype)
    return tf.raw_ops.BatchMatMul(x=x, y=y)


@op_case(gradient=True)
def einsum(tf, given):
    shape = given.size([2, 5, 2, 4], [8, 100, 8, 40])
    return tf.einsum("bqhd,bkhd->bhqk", given.normal(shape), given.normal(shape))


@op_case(gradient=True)
def cross(tf, given):
    shape = [given.size(100, 200000), 3]
    return tf.cross(given.normal(shape), given.normal(shape))
