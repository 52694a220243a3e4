"""Shapes, slicing, joining, gathering and the other ops that move data."""

import numpy as np
from harness import Fed, case, each, sample

DTYPES = [
    "float16",
    "float32",
    "float64",
    "complex128",
    "uint8",
    "int32",
    "int64",
    "bool",
    "string",
]
KNOWLEDGE = ["known", "batch", "rank", "nothing"]


def _counting(*shape, dtype="float32"):
    values = np.arange(1, np.prod(shape, dtype=int) + 1).reshape(shape)
    if dtype == "string":
        return np.array([b"s%d" % i for i in values.flat], object).reshape(shape)
    return values % 3 == 0 if dtype == "bool" else values.astype(dtype)


def _placeholder(tf, value, knows):
    shape = {
        "known": value.shape,
        "batch": (None,) + value.shape[1:],
        "rank": (None,) * value.ndim,
        "nothing": None,
    }[knows]
    return tf.placeholder(value.dtype, shape)


# Each takes a tensor of shape [2, 3, 4], of any type.
MOVES = {
    "reshape": lambda tf, x: [tf.reshape(x, [4, -1]), tf.reshape(x, [-1]), tf.reshape(x, (6, 4))],
    "expand_squeeze": lambda tf, x: [
        tf.expand_dims(x, -1),
        tf.expand_dims(x, dim=1),
        tf.squeeze(tf.expand_dims(x, 0), 0),
        tf.squeeze(x[:1, :, :1], squeeze_dims=[-1]),
        tf.squeeze(x[:1, :1]),
    ],
    "transpose": lambda tf, x: [
        tf.transpose(x),
        tf.transpose(x, [1, 0, 2]),
        tf.transpose(x, perm=(0, 1, 2), name="same"),
    ],
    "concat": lambda tf, x: [
        tf.concat([x, x[:, :1], x[:, :0]], 1),
        tf.concat([x, x], -1),
        tf.concat([x], 0),
    ],
    "stack": lambda tf, x: [tf.stack([x, x[::-1]]), tf.stack([x, x], axis=-1), tf.stack([x], 2)],
    "unstack": lambda tf, x: [tf.unstack(x, 2), tf.unstack(x, num=4, axis=-1)],
    "split": lambda tf, x: [tf.split(x, 2), tf.split(x, 2, axis=-1), tf.split(x, [1, -1, 0], 1)],
    "slice": lambda tf, x: [tf.slice(x, [1, 0, 1], [1, -1, 2]), tf.slice(x, [0, 3, 0], [-1, 0, 4])],
    "subscript": lambda tf, x: [x[1], x[:, -1], x[..., ::-2], x[None, 1:, None, 2], x[1, 2, 3]],
    "tile": lambda tf, x: [tf.tile(x, [2, 1, 2]), tf.tile(x, [1, 0, 1])],
    "reverse": lambda tf, x: [tf.reverse(x, [0, -1]), tf.reverse(x, [1])],
    "gather": lambda tf, x: [
        tf.gather(x, [1, 1, 0]),
        tf.gather(x, 2, axis=1),
        tf.gather(x, [[3, 0], [1, 1]], axis=-1),
    ],
    "gather_nd": lambda tf, x: [tf.gather_nd(x, [[1, 2], [0, 0]]), tf.gather_nd(x, [1, 0, 3])],
    "zeros_like": lambda tf, x: [tf.zeros_like(x), tf.zeros_like(x, tf.int16)],
}


@each(move=MOVES, knows=KNOWLEDGE)
@case(runs=1)
def partly_known(tf, move, knows):
    value = _counting(2, 3, 4)
    x = _placeholder(tf, value, knows)
    return Fed(move(tf, x), {x: value})


@each(dtype=DTYPES)
@case(runs=1, nodes=False)
def of_every_type(tf, dtype):
    x = tf.constant(_counting(2, 3, 4, dtype=dtype))
    return [
        tf.transpose(x[:, 1:, ::2]),
        tf.concat(tf.split(x, 2, 2)[::-1], 1),
        tf.stack(tf.unstack(x[0]), 1),
        tf.tile(x[0, :2, :1], [2, 5]),
        tf.reverse(x[1], [1]),
        tf.gather(x[0], [3, 0], axis=1),
        tf.gather_nd(x, [[1, 2]]),
        tf.fill([2, 5], x[1, 1, 1]),
        tf.zeros_like(x[0, 0], optimize=False),
        tf.pad(x[0, :2], [[1, 0], [0, 2]], constant_values=x[1, 0, 2]),
        tf.broadcast_to(x[0, :, :1], [2, 3, 2]),
        tf.dynamic_stitch([[2, 0], 1], [x[0, :2], x[1, 0]]),
        tf.dynamic_partition(x[0], [1, 0, 1], 2),
    ]


SUBSCRIPTS = {
    "past_the_end": np.s_[5:99, -99:2],
    "backward": np.s_[::-1, 2:0:-1, -1:-99:-3],
    "empty_backward": np.s_[0:2:-1],
    "wide_step": np.s_[::7, ::-7],
    "ellipsis_between": np.s_[0, ..., 1],
    "ellipsis_of_nothing": np.s_[0, 1, ..., 2],
    "new_axes": np.s_[None, ..., None],
    "last": np.s_[-1, -1],
    "nothing": (),
    "list": [1, 2],
    "int64": np.s_[np.int64(1) : np.int64(2)],
    "huge": np.s_[-(2**40) : 2**40],
}


@each(subscript=SUBSCRIPTS)
@case(runs=1)
def subscripts(tf, subscript):
    return tf.constant(_counting(2, 3, 4))[subscript]


@each(dtype=["int32", "int64"])
@case(runs=1, shapes=False)
def subscripts_by_tensors(tf, dtype):
    x = tf.constant(_counting(4, 5))
    i = tf.placeholder(dtype, [])
    return Fed([x[i], x[:, i:], x[:i, ::i], x[i - 3, i]], {i: 2})


@case(runs=1)
def strided_slice_masks(tf):
    x = tf.constant(_counting(2, 3, 4))
    return [
        tf.strided_slice(x, [0, 1], [2, 3]),
        tf.strided_slice(x, [1, 1, 1], [0, 0, 0], [1, 1, -1], begin_mask=5, end_mask=2),
        tf.strided_slice(x, [0, 2], [0, 3], [1, 1], ellipsis_mask=1, shrink_axis_mask=2),
        tf.strided_slice(x, [0, 1], [0, 2], [1, 1], new_axis_mask=1, shrink_axis_mask=1),
    ]


@each(knows=KNOWLEDGE)
@case(runs=1)
def shape_queries(tf, knows):
    value = _counting(2, 3, 4)
    x = _placeholder(tf, value, knows)
    results = [tf.shape(x), tf.shape(x, out_type=tf.int64), tf.size(x), tf.rank(x)]
    return Fed(
        results + [tf.shape_n([x, x[0]]), tf.ones_like(x), tf.matrix_transpose(x)], {x: value}
    )


@case(runs=1)
def shapes_flow_through_vectors(tf):
    value = _counting(2, 3, 4)
    x = _placeholder(tf, value, "batch")
    dims = tf.shape(x)
    return Fed(
        [
            tf.reshape(x, [dims[0], 12]),
            tf.reshape(x, tf.concat([dims[:1], [4, 3]], 0)),
            tf.zeros(tf.stack([dims[0], 5])),
            tf.zeros([dims[0], 2, 3], tf.int32),
            tf.ones([2, 3, dims[0]]),
            tf.ones([dims[0]]),
            tf.fill(dims[1:], 7),
            tf.tile([[1.0]], [dims[0], 2]),
        ],
        {x: value},
    )


@case(runs=1)
def zeros_and_ones(tf):
    large = tf.zeros([40, 25], name="large")
    return [
        tf.zeros([]),
        tf.zeros([2, 0]),
        tf.zeros(3, tf.int64),
        tf.zeros((2,), tf.string),
        tf.ones(np.array([1, 2]), tf.bool),
        tf.ones(tf.TensorShape([2]), tf.complex64),
        tf.ones([2.0, 1]),
        tf.ones(tf.constant(2)),
        large[-1],
        tf.ones_like(large, tf.uint8)[0],
        tf.zeros_like([[1, 2]]),
        tf.fill([], "word"),
    ]


@case(runs=1)
def empty_tensors(tf):
    x = tf.zeros([0, 3])
    none = tf.zeros([0], tf.int32)
    return [
        tf.reshape(x, [3, -1]),
        tf.transpose(x),
        tf.concat([x, tf.ones([1, 3])], 0),
        tf.stack([x, x], 1),
        tf.split(x, 3, 1),
        tf.pad(x, [[1, 0], [0, 1]]),
        tf.gather(tf.ones([2, 3]), none),
        tf.one_hot(none, 2),
        tf.unique(none),
        tf.where(x > 0),
        tf.unsorted_segment_sum(x, none, 2),
        tf.segment_sum(x, none),
        tf.scatter_nd(tf.zeros([0, 1], tf.int32), x, [2, 3]),
        tf.nn.top_k(x, 2),
        tf.nn.top_k([1.0, 2.0], 0),
        tf.matrix_diag(x),
    ]


@each(mode=["CONSTANT", "REFLECT", "symmetric"], knows=["known", "batch"])
@case(runs=1)
def pad(tf, mode, knows):
    value = _counting(3, 4)
    x = _placeholder(tf, value, knows)
    padded = [
        tf.pad(x, [[1, 2], [3, 0]], mode),
        tf.pad(x, [[0, 0], [0, 1]], mode, constant_values=9),
    ]
    return Fed([padded, tf.gradients(padded[0] ** 2, x)], {x: value})


@case(runs=1)
def rearrangements(tf):
    x = tf.constant(_counting(3, 4, 2))
    return [
        tf.reverse_sequence(x, [4, 0, 2], seq_axis=1),
        tf.reverse_sequence(x, [3, 2], seq_dim=0, batch_dim=2),
        tf.roll(x, [1, -5], [0, 1]),
        tf.roll(x, 3, -1),
        tf.invert_permutation([2, 0, 1]),
        tf.broadcast_dynamic_shape([3, 1], [2, 1, 4]),
        tf.broadcast_static_shape(tf.TensorShape([None, 1, 3]), tf.TensorShape([5, 1])),
        tf.ensure_shape(x, [None, 4, 2]),
    ]


@case(runs=1, nodes=False)
def conjugate_transpose(tf):
    x = tf.constant(sample([2, 3], "complex64"))
    return [tf.transpose(x, conjugate=True), tf.linalg.transpose(x, conjugate=True)]


@case(runs=1)
def one_hot(tf):
    indices = [[0, 2], [-1, 5]]
    return [
        tf.one_hot(indices, 3),
        tf.one_hot(indices, 3, 5.0, -1.0, axis=0),
        tf.one_hot(indices, 3, axis=1, dtype=tf.int64),
        tf.one_hot(np.uint8([1]), 2, True, False),
        tf.one_hot(1, 2, "on", "off"),
        tf.one_hot(tf.constant([1]), 2, on_value=3),
    ]


@case(runs=1)
def masks(tf):
    x = tf.constant(_counting(2, 3, 2))
    grid = np.array([[True, False, True], [False, False, True]])
    return [
        tf.boolean_mask(x, [False, True]),
        tf.boolean_mask(x, grid),
        tf.boolean_mask(x, grid[0], axis=1),
        x[x > 9],
        tf.where(grid),
        tf.where(tf.constant([0.0, -0.0, np.nan, 2.0])),
        tf.where(grid, x[..., 0], x[..., 1]),
        tf.where_v2([True, False], x, 0.0),
        tf.sequence_mask([1, 3, 0]),
        tf.sequence_mask([[1], [4]], 3, tf.float32),
    ]


@case(runs=1)
def grids(tf):
    rows = tf.placeholder_with_default(2, [])
    return [
        tf.meshgrid([1, 2, 3], [4, 5]),
        tf.meshgrid(tf.range(2.0), [1.0], [2.0, 3.0], indexing="ij"),
        tf.eye(2),
        tf.eye(2, 3, [2], tf.int32),
        tf.eye(rows),
        tf.eye(rows, 3, [1]),
    ]


@case(runs=1)
def diagonals(tf):
    x = tf.constant(_counting(2, 3, 4))
    return [
        tf.diag([1, 2]),
        tf.diag_part(tf.diag(x[0, :2, :2])),
        tf.matrix_diag(x[0]),
        tf.matrix_diag_part(x),
        tf.matrix_set_diag(x, -x[:, 0, 1:]),
        [tf.matrix_band_part(x, *band) for band in [(0, 0), (-1, 0), (1, -1), (3, 4)]],
        tf.linalg.band_part(tf.transpose(x), 0, 1),
    ]


@case(runs=1)
def distinct_values(tf):
    return [
        tf.unique([3, 1, 3, -2, 1]),
        tf.unique([0.0, -0.0, np.nan, np.nan, 1.0], tf.int64),
        tf.unique_with_counts(["b", "", "b", "a"]),
        tf.unique(np.arange(300) * 1024 % 77824).idx,
        tf.setdiff1d([1, 2, 2, 5, 3], [3, 3, 1, 9]),
        tf.setdiff1d(["a", "b"], ["b"], tf.int64),
    ]


@each(dtype=["float16", "float32", "int32", "int64"])
@case(runs=1)
def top_k(tf, dtype):
    x = tf.constant(np.array([[1, 3, -2, 3, 0] * 6, [-4, -4, -4, 7, -1] * 6], dtype))
    return [tf.nn.top_k(x), tf.nn.top_k(x, 3), tf.math.top_k(x, 30)]


@case(runs=1)
def sorting(tf):
    x = tf.constant([[2.0, -1.0, 2.0], [0.0, 5.0, -np.inf]])
    return [tf.sort(x), tf.sort(x, 0, "DESCENDING"), tf.argsort(x), tf.argsort(x, axis=-2)]


@case(runs=1, nodes=False, shapes=False)
def sorting_integers_of_unknown_rank(tf):
    x = tf.placeholder(tf.int32)
    return Fed(
        [tf.sort(x), tf.sort(x, tf.constant(0)), tf.argsort(x, -2)], {x: [[2, -1, 2], [0, 5, -7]]}
    )


@case(runs=1)
def in_top_k(tf):
    scores = [[0.1, 0.5, 0.5], [0.9, 0.2, 0.3], [np.nan, 1.0, 0.0], [np.inf, 0.0, 0.0]]
    return [
        tf.nn.in_top_k(scores, ids, k) for k in (0, 1, 2) for ids in ([2, 2, 1, 0], [3, -1, 0, 1])
    ]


@each(reduction=["sum", "prod", "max", "min"], dtype=["float32", "int32", "uint8"])
@case(runs=1)
def segments(tf, reduction, dtype):
    x = tf.constant(sample([5, 2], dtype, -9, 9))
    return [
        getattr(tf, "segment_" + reduction)(x, [0, 0, 2, 2, 3]),
        getattr(tf, "unsorted_segment_" + reduction)(x, [2, 0, -1, 2, 0], 4),
        getattr(tf.math, "unsorted_segment_" + reduction)(x, [[0, 1]] * 5, 2),
    ]


@case(runs=1)
def segment_averages(tf):
    x = tf.constant(sample([4, 2]))
    return [
        tf.segment_mean(x, [1, 1, 1, 3]),
        tf.segment_mean([7, -2, -9], [0, 1, 1]),
        tf.unsorted_segment_mean(x, [2, 0, 2, 2], 4),
        tf.unsorted_segment_sqrt_n(x, [2, 0, 2, 2], 3),
        tf.scatter_nd([[1], [1], [0]], x[:3], [3, 2]),
        tf.scatter_nd([[[0, 1]], [[1, 0]]], [[5], [6]], [2, 2]),
    ]


@case(runs=1, nodes=False)
def tied_extremes_share_a_gradient(tf):
    x = tf.constant([3.0, 3.0, 1.0, 0.0, 0.0, 2.0, 0.0])
    ids = [0, 0, 0, 1, 1, 2, 2]
    results = [
        tf.segment_max(x, ids),
        tf.unsorted_segment_min(x, ids, 4),
        tf.unsorted_segment_prod(x, ids, 3),
    ]
    return [tf.gradients(y, x) for y in results]


@case(runs=1, nodes=False, shapes=False)
def batched_gathers(tf):
    x = tf.constant(_counting(2, 3, 4))
    return [
        tf.batch_gather(x, [[2, 0], [1, 1]]),
        tf.gather(x, [[3], [0]], axis=2, batch_dims=1),
        tf.gather(x, [[[3], [0], [1]]] * 2, batch_dims=-1),
        tf.gather_nd(x, [[[2, 3]], [[0, 1]]], batch_dims=1),
    ]


@each(use_resource=[False, True])
@case(runs=1)
def gather_gradients_are_sparse(tf, use_resource):
    a = tf.Variable(_counting(3, 2), use_resource=use_resource)
    b = tf.Variable(_counting(2, 2), use_resource=use_resource)
    direct = tf.gather(a, [[2, 0], [2, 2]])
    below = tf.gather(tf.concat([a, b], 0), [4, 0, 3])
    beside = tf.gather(tf.concat([a, a * 2], 1), [1, 1])
    gradients = tf.gradients(direct**2, a) + tf.gradients(below**2, [a, b])
    return [
        [(g.values, g.indices, g.dense_shape) for g in gradients],
        tf.convert_to_tensor(tf.gradients(beside**2, a)[0]),
    ]


# Each takes a tensor of shape [2, 3], and is wrong whether or not that is known while building.
MISTAKES = {
    "reshape_size": lambda tf, x: tf.reshape(x, [4, 2]),
    "reshape_remainder": lambda tf, x: tf.reshape(x, [4, -1]),
    "reshape_negative": lambda tf, x: tf.reshape(x, [-2, 3]),
    "expand_axis": lambda tf, x: tf.expand_dims(x, 3),
    "squeeze_size": lambda tf, x: tf.squeeze(x, [1]),
    "transpose_rank": lambda tf, x: tf.transpose(x, [0, 2, 1]),
    "concat_sizes": lambda tf, x: tf.concat([x, tf.ones([2, 2])], 0),
    "concat_axis": lambda tf, x: tf.concat([x, x], 2),
    "concat_types": lambda tf, x: tf.concat([x, tf.ones([2, 3], tf.int32)], 0),
    "stack_shapes": lambda tf, x: tf.stack([x, tf.ones([3, 2])], 1),
    "unstack_count": lambda tf, x: tf.unstack(x, 3),
    "split_uneven": lambda tf, x: tf.split(x, 2, 1),
    "split_sizes": lambda tf, x: tf.split(x, [1, 1], 1),
    "index": lambda tf, x: x[2],
    "negative_index": lambda tf, x: x[:, -4],
    "too_many_indices": lambda tf, x: x[0, 0, 0],
    "zero_step": lambda tf, x: x[::0],
    "two_ellipses": lambda tf, x: x[..., ...],
    "float_index": lambda tf, x: x[1.0],
    "array_index": lambda tf, x: x[np.array([0, 1])],
    "tile_rank": lambda tf, x: tf.tile(x, [2]),
    "broadcast": lambda tf, x: tf.broadcast_to(x, [2, 4]),
    "pad_negative": lambda tf, x: tf.pad(x, [[0, -1], [0, 0]]),
    "pad_mode": lambda tf, x: tf.pad(x, [[0, 1], [0, 0]], "WRAP"),
    "reverse_twice": lambda tf, x: tf.reverse(x, [1, -1]),
    "sequence_length": lambda tf, x: tf.reverse_sequence(x, [4, 0], 1),
    "gather_index": lambda tf, x: tf.gather(x, [0, 2]),
    "gather_negative": lambda tf, x: tf.gather(x, -1),
    "gather_axis": lambda tf, x: tf.gather(x, 0, axis=2),
    "gather_floats": lambda tf, x: tf.gather(x, [0.0]),
    "gather_nd_index": lambda tf, x: tf.gather_nd(x, [[1, 3]]),
    "gather_nd_depth": lambda tf, x: tf.gather_nd(x, [[0, 0, 0]]),
    "scatter_index": lambda tf, x: tf.scatter_nd([[0], [2]], x, [2, 3]),
    "segment_id": lambda tf, x: tf.unsorted_segment_sum(x, [0, 2], 2),
    "segments_unsorted": lambda tf, x: tf.segment_sum(x, [1, 0]),
    "partition": lambda tf, x: tf.dynamic_partition(x, [0, 2], 2),
    "mask_shape": lambda tf, x: tf.boolean_mask(tf.ensure_shape(x, [2, 3]), [True]),
    "top_k": lambda tf, x: tf.nn.top_k(x, 4),
    "unique_matrix": lambda tf, x: tf.unique(x),
    "diag_part": lambda tf, x: tf.diag_part(x),
    "band": lambda tf, x: tf.matrix_band_part(x, 3, 0),
    "ensure_shape": lambda tf, x: tf.ensure_shape(x, [3, None]),
    "where_without_y": lambda tf, x: tf.where(x > 0, x),
}


@each(mistake=MISTAKES, knows=["known", "nothing"])
@case(raises=True)
def mistakes(tf, mistake, knows):
    value = _counting(2, 3)
    x = _placeholder(tf, value, knows)
    return Fed(mistake(tf, x), {x: value})


@each(
    mistake={
        "zeros_negative": lambda tf: tf.zeros([-1, 2]),
        "zeros_none": lambda tf: tf.zeros([None, 2]),
        "fill_vector": lambda tf: tf.fill([2], [1, 2]),
        "one_hot_types": lambda tf: tf.one_hot([0], 2, 1, 0.0),
        "one_hot_depth": lambda tf: tf.one_hot([0], -1),
        "unstack_unknown": lambda tf: tf.unstack(tf.placeholder(tf.int32, [None])),
        "split_by_tensor": lambda tf: tf.split([1, 2], tf.constant(2)),
        "concat_scalars": lambda tf: tf.concat([1, 2], 0),
        "permutation": lambda tf: tf.invert_permutation([0, 0]),
        "sort_direction": lambda tf: tf.sort([1.0], direction="UP"),
        "meshgrid_indexing": lambda tf: tf.meshgrid([1], indexing="yx"),
        "eye_float": lambda tf: tf.eye(2.0),
    }
)
@case(raises=True)
def bad_arguments(tf, mistake):
    return mistake(tf)
