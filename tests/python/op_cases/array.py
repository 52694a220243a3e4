"""Moving data: joining, slicing, transposing, gathering and scattering."""

import numpy as np

from op_cases.declare import op_case


def matrix(given, dtype="float32"):
    return given.normal(given.size((30, 48), (1000, 1008)), dtype)


def images(given, dtype="float32"):
    return given.normal(given.size((2, 8, 8, 12), (16, 40, 40, 40)), dtype)


@op_case(gradient=True, op="concat stack", axis=[0, 1, -1], dtype="float32 uint8")
def join(tf, given, op, axis, dtype):
    shape = given.size((5, 10, 8), (50, 100, 52))
    return getattr(tf, op)([given.normal(shape, dtype) for _ in range(4)], axis)


@op_case(gradient=True, axis=[0, 1], sizes={"equal": 4, "given": [5, -1, 7]})
def split(tf, given, axis, sizes):
    return tf.split(given.normal(given.size((32, 48), (1000, 1008))), sizes, axis)


@op_case(gradient=True, axis=[0, 1, 2])
def unstack(tf, given, axis):
    shape = given.size([15, 20], [300, 700])
    shape.insert(axis, 5)
    return tf.unstack(given.normal(shape), axis=axis)


@op_case(
    gradient=True,
    index={
        "block": np.s_[3:-3, 5:-5],
        "steps": np.s_[::2, ::3],
        "backwards": np.s_[:, ::-1],
        "column": np.s_[:, 7],
    },
)
def strided_slice(tf, given, index):
    return matrix(given)[index]


@op_case(gradient=True)
def slice_(tf, given):
    return tf.slice(images(given), [0, 1, 2, 0], [-1, given.size(5, 36), given.size(5, 36), -1])


@op_case(dtype="float32 float64 float16 uint8 complex64")
def transpose_matrix(tf, given, dtype):
    return tf.transpose(matrix(given, dtype))


@op_case(gradient=True, order="0312 0231 0213 3210")
def transpose(tf, given, order):
    return tf.transpose(images(given), [int(axis) for axis in order])


@op_case(order="0312 0231", dtype="float32 uint8")
def transpose_colours(tf, given, order, dtype):
    shape = given.size([2, 16, 16], [8, 200, 210])
    shape.insert(3 if order == "0312" else 1, 3)
    return tf.transpose(given.normal(shape, dtype), [int(axis) for axis in order])


@op_case(gradient=True, axis=[0, 1, 2])
def tile(tf, given, axis):
    return tf.tile(
        given.normal(given.size((5, 10, 3), (100, 300, 3))),
        [10 if i == axis else 1 for i in range(3)],
    )


@op_case(gradient=True, axis=[0, 1])
def broadcast_to(tf, given, axis):
    shape = given.size([30, 50], [1000, 1003])
    return tf.broadcast_to(
        given.normal([1 if i == axis else n for i, n in enumerate(shape)]), shape
    )


@op_case(gradient=True, mode="CONSTANT REFLECT SYMMETRIC")
def pad(tf, given, mode):
    return tf.pad(images(given), [[0, 0], [2, 3], [3, 2], [0, 0]], mode)


@op_case(mode="CONSTANT REFLECT")
def pad_rows(tf, given, mode):
    return tf.pad(
        matrix(given), [[0, 0], [7, 9]], mode, constant_values=1 if mode == "CONSTANT" else 0
    )


@op_case(gradient=True, axis=[1, 2, 3], dtype="float32 uint8")
def reverse(tf, given, axis, dtype):
    return tf.reverse(given.normal(given.size((2, 16, 16, 3), (8, 200, 210, 3)), dtype), [axis])


@op_case(gradient=True, time_axis=[0, 1])
def reverse_sequence(tf, given, time_axis):
    size, width = given.size((10, 15), (100, 100))
    x, lengths = given.normal((size, size, width)), given.integers(size, size)
    return tf.reverse_sequence(x, lengths, time_axis, 1 - time_axis)


@op_case(gradient=True, axis=[0, 1])
def roll(tf, given, axis):
    return tf.roll(matrix(given), 11, axis)


@op_case(gradient=True, op="space_to_depth depth_to_space")
def depth_blocks(tf, given, op):
    return getattr(tf, op)(images(given), 2)


@op_case(gradient=True, op="space_to_batch_nd batch_to_space_nd")
def batch_blocks(tf, given, op):
    x = given.normal(given.size((4, 8, 8, 6), (16, 40, 40, 40)))
    return getattr(tf, op)(x, [2, 2], [[1, 1], [1, 1]])


@op_case(op="SpaceToBatch BatchToSpace")
def square_batch_blocks(tf, given, op):
    x = given.normal(given.size((4, 8, 8, 6), (16, 40, 40, 40)))
    edges = {"paddings" if op == "SpaceToBatch" else "crops": [[1, 1], [1, 1]]}
    return getattr(tf.raw_ops, op)(input=x, block_size=2, **edges)


@op_case(gradient=True, axis=[0, 1], dtype="float32 int64")
def gather(tf, given, axis, dtype):
    x = matrix(given, dtype)
    return tf.gather(x, given.integers(int(x.shape[axis]), int(x.shape[axis])), axis=axis)


@op_case()
def gather_elements(tf, given):
    count = given.size(1500, 1000003)
    return tf.gather(given.normal(count // 10), given.integers(count, count // 10))


@op_case()
def gather_batched(tf, given):
    rows, length = given.size((5, 30), (100, 1000))
    return tf.gather(
        given.normal((rows, length, 8)), given.integers((rows, length), length), batch_dims=1
    )


@op_case(resource=[False, True])
def embedding_lookup(tf, given, resource):
    words, width = given.size((100, 16), (20000, 128))
    table = tf.Variable(given.normal((words, width)), use_resource=resource)
    return tf.nn.embedding_lookup(table, given.integers(given.size((5, 20), (64, 100)), words))


@op_case(gradient=True, width=[1, 40])
def gather_nd(tf, given, width):
    side, count = given.size((10, 1500), (200, 1000000))
    x = given.normal((side, side, width) if width > 1 else (side, side))
    return tf.gather_nd(x, given.integers((count // width, 2), side))


@op_case(gradient=True, width=[1, 40])
def scatter_nd(tf, given, width):
    side, count = given.size((10, 1500), (200, 1000000))
    tail = [width] if width > 1 else []
    indices = given.integers((count // width, 2), side)
    return tf.scatter_nd(indices, given.normal([count // width, *tail]), [side, side, *tail])


@op_case(gradient=True, width=[1, 40])
def boolean_mask(tf, given, width):
    rows = given.size(1500, 1000000) // width
    return tf.boolean_mask(given.normal((rows, width)), given.normal(rows, "bool"))


@op_case(gradient=True, width=[1, 40])
def dynamic_partition(tf, given, width):
    rows = given.size(1500, 500000) // width
    return tf.dynamic_partition(given.normal((rows, width)), given.integers(rows, 4), 4)


@op_case(gradient=True, op="dynamic_stitch ParallelDynamicStitch", width=[1, 40])
def stitch(tf, given, op, width):
    rows = given.size(1600, 480000) // width
    indices = [
        given.fed(part) for part in np.split(given.random.permutation(rows).astype("int32"), 4)
    ]
    data = [given.normal((rows // 4, width)) for _ in indices]
    return (getattr(tf, op, None) or getattr(tf.raw_ops, op))(indices=indices, data=data)


@op_case(depth=[10, 1000], axis=[-1, 0])
def one_hot(tf, given, depth, axis):
    return tf.one_hot(given.integers(given.size(2000, 1000000) // depth, depth), depth, axis=axis)


@op_case(op="zeros_like ones_like")
def fill_like(tf, given, op):
    x = tf.placeholder_with_default(matrix(given), [None, None])
    return getattr(tf, op)(x, optimize=False)


@op_case()
def fill(tf, given):
    return tf.fill(given.size([30, 50], [1000, 1003]), given.normal(()))


@op_case(dtype="int32 float32")
def range_(tf, given, dtype):
    return tf.range(given.fed(np.array(given.size(1500, 1000003), dtype)))


@op_case()
def linspace(tf, given):
    return tf.raw_ops.LinSpace(start=given.normal(()), stop=9.0, num=given.size(1500, 1000003))


@op_case()
def invert_permutation(tf, given):
    order = given.random.permutation(given.size(1500, 300000)).astype("int32")
    return tf.math.invert_permutation(given.fed(order))


@op_case(gradient=True, op="diag diag_part set_diag band_part")
def batched_diagonals(tf, given, op):
    batch, side = given.size((4, 20), (64, 125))
    if op == "diag":
        return tf.linalg.diag(given.normal((batch, side)))
    more = {"set_diag": lambda: [given.normal((batch, side))], "band_part": lambda: [-1, 0]}
    return getattr(tf.linalg, op)(given.normal((batch, side, side)), *more.get(op, list)())


@op_case(gradient=True, op="diag diag_part")
def diagonal(tf, given, op):
    side = given.size(40, 1000)
    return getattr(tf, op)(given.normal((side,) if op == "diag" else (side, side)))


@op_case()
def bitcast(tf, given):
    return tf.bitcast(matrix(given), "uint8")


@op_case()
def ones_like(tf, given):
    return tf.raw_ops.OnesLike(x=tf.placeholder_with_default(matrix(given), [None, None]))
