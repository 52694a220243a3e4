"""Array ops against NumPy on random problems, their gradients, and their guards."""

import numpy as np
import pytest
from harness import check_gradients, sample

import suiro as tf

DTYPES = ["uint8", "float16", "float32", "int64", "complex128", "object"]
# Small sizes, sizes about the kernel's vectors and short runs, and sizes beyond one tile.
SIZES = [0, 1, 1, 2, 2, 3, 3, 4, 5, 7, 16, 33, 130, 700]


def random_array(random, dtype):
    limit = 300 if dtype == "object" else 150_000
    shape = [limit, 2]
    while np.prod(shape) > limit:
        shape = random.choice(SIZES, random.integers(1, 8))
    numbers = random.integers(0, 251, shape)
    return numbers.astype("S").astype(object) if dtype == "object" else numbers.astype(dtype)


def subscript(random, x):
    def bound(size):
        return None if random.random() < 0.4 else int(random.integers(-size - 2, size + 3))

    def entry(size):
        if size > 0 and random.random() < 0.2:
            return int(random.integers(-size, size))
        return slice(bound(size), bound(size), [None, 1, 1, 2, 3, -1, -2][random.integers(7)])

    key = [entry(size) for size in x.shape]
    first, last = sorted(random.integers(0, x.ndim + 1, 2))
    key[first:last] = [...]
    key.insert(random.integers(len(key) + 1), None)
    return lambda t: t[tuple(key)], x[tuple(key)]


def transpose(random, x):
    perm = random.permutation(x.ndim)
    return lambda t: tf.transpose(t, perm), x.transpose(perm)


def pad(random, x):
    mode = random.choice(["constant", "reflect", "symmetric"])
    most = [3 if mode == "constant" else max(min(size - 1, 3), 0) for size in x.shape]
    widths = [random.integers(0, limit + 1, 2) * (random.random() < 0.5) for limit in most]
    value = b"pad" if x.dtype == object else x.dtype.type(random.integers(2))
    expected = np.pad(x, widths, mode, **({"constant_values": value} if mode == "constant" else {}))
    return lambda t: tf.pad(t, np.array(widths), mode, constant_values=value), expected


def tile(random, x):
    multiples = np.ones(x.ndim, int)
    multiples[random.integers(x.ndim, size=2)] = random.choice([1, 2, 5], 2)
    return lambda t: tf.tile(t, multiples), np.tile(x, multiples)


def broadcast(random, x):
    shape = [2] + [int(random.choice([3, 9])) if size == 1 else size for size in x.shape]
    return lambda t: tf.broadcast_to(t, shape), np.broadcast_to(x, shape)


def reverse(random, x):
    axes = np.flatnonzero(random.random(x.ndim) < 0.5)
    return lambda t: tf.reverse(t, axes), np.flip(x, tuple(axes))


def roll(random, x):
    axis, shift = int(random.integers(x.ndim)), int(random.integers(-9, 9))
    return lambda t: tf.roll(t, shift, axis), np.roll(x, shift, axis)


def split_and_concat(random, x):
    axis = int(random.integers(-x.ndim, x.ndim))
    cuts = np.sort(random.integers(0, x.shape[axis] + 1, random.choice([1, 2, 11])))
    sizes = np.diff([0, *cuts, x.shape[axis]])
    expected = np.concatenate(np.split(x, cuts, axis)[::-1], axis)
    return lambda t: tf.concat(tf.split(t, sizes, axis)[::-1], axis), expected


def stack(random, x):
    axis = int(random.integers(-x.ndim - 1, x.ndim + 1))
    return lambda t: tf.stack([t, t[::-1], t], axis), np.stack([x, x[::-1], x], axis)


def gather(random, x):
    axis = int(random.integers(x.ndim))
    size = x.shape[axis]
    indices = random.integers(0, max(size, 1), (2, random.integers(size + 1)))
    return lambda t: tf.gather(t, indices, axis=axis), np.take(x, indices, axis)


@pytest.mark.parametrize(
    "problem",
    [subscript, transpose, pad, tile, broadcast, reverse, roll, split_and_concat, stack, gather],
)
def test_agrees_with_numpy(problem):
    random = np.random.default_rng(0)
    for trial in range(150):
        x = random_array(random, DTYPES[trial % len(DTYPES)])
        build, expected = problem(random, x)
        with tf.Graph().as_default(), tf.Session() as session:
            known, unknown = tf.placeholder(x.dtype, x.shape), tf.placeholder(x.dtype)
            results = [build(known), build(unknown)]
            assert results[0].shape.as_list() == list(expected.shape)
            for actual in session.run(results, {known: x, unknown: x}):
                assert actual.shape == expected.shape
                assert np.array_equal(actual, expected), f"trial {trial}, shape {x.shape}"


def test_large_segment_sums_add_rows_in_order():
    rows = sample([4000, 67])
    ids = np.random.default_rng(0).integers(0, 50, len(rows))
    expected = np.zeros([50, 67], np.float32)
    np.add.at(expected, ids, rows)
    with tf.Graph().as_default(), tf.Session() as session:
        assert np.array_equal(session.run(tf.unsorted_segment_sum(rows, ids, 50)), expected)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int32", "int64", "float64"])
def test_sorts_the_whole_range_of_a_type(dtype):
    limits = np.finfo(dtype) if dtype == "float64" else np.iinfo(dtype)
    x = np.array([[3, limits.max, 0, limits.min, 3, 1]] * 2, dtype)
    with tf.Graph().as_default(), tf.Session() as session:
        values, positions = session.run([tf.sort(x), tf.argsort(x)])
    assert np.array_equal(values, np.sort(x))
    assert np.array_equal(positions, np.argsort(x, kind="stable"))


def test_top_k_ranks_nan_above_everything():
    x = np.array([1.0, np.nan, np.inf] + [0.0] * 40 + [np.nan, 2.0])
    with tf.Graph().as_default(), tf.Session() as session:
        assert list(session.run(tf.nn.top_k(x, 4).indices)) == [1, 43, 2, 44]


IDS = [2, 0, -1, 2]
# Each takes a tensor of shape [4, 2, 3].
DIFFERENTIABLE = {
    "reshape": lambda x: tf.squeeze(tf.expand_dims(tf.reshape(x, [6, -1]), 1), 1),
    "fill": lambda x: tf.fill([2, 2], x[1, 1, 1]),
    "stack": lambda x: tf.stack(tf.unstack(x, 3, -1)[1:], 1),
    "concat": lambda x: [
        tf.concat([x, x[:, :1], 2 * x], -2),
        tf.concat([tf.ones([1, 2, 3], x.dtype), x], 0),
    ],
    "concat_along_a_tensor": lambda x: tf.concat([x, 2 * x], tf.placeholder_with_default(-1, [])),
    "split": lambda x: [tf.split(x, 2)[1], tf.split(x, [1, -1], 2)[0]],
    "slice": lambda x: tf.slice(x, np.array([1, 0, 1]), np.array([2, -1, 1])),
    "subscript": lambda x: [x[::-2, None, 1], x[..., 1:], x[:]],
    "pad": lambda x: tf.pad(x, [[1, 0], [0, 0], [2, 1]], constant_values=3.0),
    "reflect": lambda x: tf.pad(x, [[3, 2], [1, 1], [0, 2]], "REFLECT"),
    "symmetric": lambda x: tf.pad(x, [[4, 1], [0, 2], [3, 3]], "SYMMETRIC"),
    "tile": lambda x: [tf.tile(x, [2, 1, 3]), tf.tile(x[0, 0, 0], np.zeros(0, np.int32))],
    "broadcast_to": lambda x: tf.broadcast_to(x[:, :1], [2, 4, 5, 3]),
    "transpose": lambda x: tf.transpose(x, [2, 0, 1]),
    "reverse": lambda x: [tf.reverse(x, [0, 2]), tf.reverse_sequence(x, [3, 2], 0, 1)],
    "roll": lambda x: tf.roll(x, [1, -1], [0, 2]),
    "gather_rows": lambda x: [tf.gather(x, [3, 3, 0]), tf.gather(x, [[1], [2]]), tf.gather(x, 1)],
    "gather_columns": lambda x: [tf.gather(x, [[1, 1]], axis=1), tf.gather(x, 2, axis=-1)],
    "gather_nothing": lambda x: tf.gather(x, np.zeros(0, np.int64), axis=1),
    "gather_batches": lambda x: tf.gather(
        x, [[0, 2], [1, 1], [2, 0], [0, 0]], axis=2, batch_dims=1
    ),
    "gather_from_concat": lambda x: [
        tf.gather(tf.concat([x, 2 * x], axis), [3, 1, 3]) for axis in (0, -1)
    ],
    "gather_nd": lambda x: [tf.gather_nd(x, [[3, 1], [3, 1]]), tf.gather_nd(x, [[2], [0]])],
    "scatter_nd": lambda x: tf.scatter_nd([[1], [0], [1], [4]], x, [5, 2, 3]),
    "boolean_mask": lambda x: tf.boolean_mask(x, [True, False, True], axis=2),
    "partition": lambda x: tf.dynamic_partition(x, [[0, 2], [2, 2], [0, 0], [2, 0]], 3),
    "stitch": lambda x: tf.dynamic_stitch([[4, 0, 1, 3], 2], [x, 2 * x[0]]),
    "segment_sum": lambda x: [tf.segment_sum(x, [0, 0, 2, 2]), tf.unsorted_segment_sum(x, IDS, 4)],
    "segment_mean": lambda x: [
        tf.segment_mean(x, [0, 2, 2, 2]),
        tf.unsorted_segment_mean(x, IDS, 4),
    ],
    "segment_prod": lambda x: [
        tf.segment_prod(x, [0, 2, 2, 2]),
        tf.unsorted_segment_prod(x, IDS, 3),
    ],
    "segment_max": lambda x: [
        tf.segment_max(x, [0, 0, 2, 2]),
        tf.unsorted_segment_min(x, [1, 0, -1, 1], 2),
    ],
    "diag": lambda x: [tf.diag(x[0]), tf.diag_part(x[:2, :, 0])],
    "matrix_diag": lambda x: [tf.matrix_diag(x), tf.matrix_diag_part(x)],
    "set_diag": lambda x: tf.matrix_set_diag(x, 2 * x[..., 2]),
    "band_part": lambda x: tf.matrix_band_part(x, 0, 1),
    "top_k": lambda x: [tf.nn.top_k(x, 2).values, tf.sort(x, 0), tf.sort(x[0, 0])],
}


@pytest.mark.parametrize("static", [True, False])
@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_gradients(name, static):
    check_gradients(tf, DIFFERENTIABLE[name], sample([4, 2, 3], "float64"), static=static)


LEAST, MOST = -(2**63), 2**63 - 1
# Each takes a matrix and an int64 scalar, and can do nothing sensible with an extreme one.
GUARDED = {
    "reshape": lambda x, n: tf.reshape(x, [n, n]),
    "fill": lambda x, n: tf.fill([n, n], 1.0),
    "expand_dims": lambda x, n: tf.expand_dims(x, n),
    "concat": lambda x, n: tf.concat([x, x], n),
    "split": lambda x, n: tf.split(x, [n, n, 4])[0],
    "slice": lambda x, n: tf.slice(x, [n, 0], [n, 1]),
    "index": lambda x, n: x[n],
    "pad": lambda x, n: tf.pad(x, [[n, n], [0, 0]]),
    "reflect": lambda x, n: tf.pad(x, [[n, 0], [0, 0]], "REFLECT"),
    "tile": lambda x, n: tf.tile(x, [n, n]),
    "broadcast_to": lambda x, n: tf.broadcast_to(x, [n, 2, 3]),
    "transpose": lambda x, n: tf.transpose(x, [n, 0]),
    "reverse": lambda x, n: tf.reverse(x, [n]),
    "reverse_sequence": lambda x, n: tf.reverse_sequence(x, [n, 0], 1),
    "gather": lambda x, n: tf.gather(x, n),
    "gather_axis": lambda x, n: tf.gather(x, 0, axis=n),
    "gather_nd": lambda x, n: tf.gather_nd(x, [0, n]),
    "scatter_nd": lambda x, n: tf.scatter_nd([[n], [0]], x, np.array([2, 3])),
    "segments": lambda x, n: tf.unsorted_segment_sum(x, [0, 1], n),
    "segment_ids": lambda x, n: tf.segment_sum(x, [0, n]),
    "random": lambda x, n: tf.random_normal([n]),
}


@pytest.mark.parametrize("number", [LEAST, 2**58, MOST])
@pytest.mark.parametrize("name", GUARDED)
def test_extreme_sizes_and_indices_raise(name, number):
    failures = (tf.errors.InvalidArgumentError, tf.errors.ResourceExhaustedError)
    with tf.Graph().as_default(), tf.Session() as session:
        x, n = tf.constant(sample([2, 3])), tf.placeholder(tf.int64, [])
        with pytest.raises(failures):
            session.run(GUARDED[name](x, n), {n: number})
        with pytest.raises((ValueError, *failures)):
            session.run(GUARDED[name](x, tf.constant(number, tf.int64)))


def test_extreme_slice_bounds_are_clamped():
    x = np.arange(5)
    keys = [
        slice(a, b, c) for a in (LEAST, MOST) for b in (LEAST, MOST) for c in (LEAST, -1, 1, MOST)
    ]
    with tf.Graph().as_default(), tf.Session() as session:
        results = session.run([tf.constant(x)[key] for key in keys])
    assert [list(result) for result in results] == [list(range(5))[key] for key in keys]


def test_errors_give_the_index_and_its_place():
    with tf.Graph().as_default(), tf.Session() as session:
        with pytest.raises(tf.errors.InvalidArgumentError, match=r"indices\[1,0\] = 7 is not in"):
            session.run(tf.gather([1.0, 2.0], [[0], [7]]))


def draws(threads, seed):
    config = tf.ConfigProto(intra_op_parallelism_threads=threads)
    with tf.Graph().as_default(), tf.Session(config=config) as session:
        kinds = [tf.random_uniform, tf.random_normal, tf.truncated_normal]
        return np.stack(session.run([draw([100_003], seed=seed) for draw in kinds]))


def test_random_values_do_not_depend_on_threads():
    assert np.array_equal(draws(1, seed=5), draws(0, seed=5))


def test_unseeded_streams_differ():
    assert (draws(0, seed=None) != draws(0, seed=None)).mean() > 0.99


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("draw", ["random_normal", "truncated_normal"])
def test_a_long_normal_draw_starts_as_a_short_one_does(draw, dtype):
    def values(count, threads=0):
        with tf.Graph().as_default():
            config = tf.ConfigProto(intra_op_parallelism_threads=threads)
            return tf.Session(config=config).run(getattr(tf, draw)([count], dtype=dtype, seed=3))

    long = values(50001)
    np.testing.assert_allclose(long[:2001], values(2001), rtol=4 * np.finfo(dtype).eps)
    np.testing.assert_array_equal(long, values(50001, threads=1))


@pytest.mark.parametrize(
    ("indices", "values", "expected"),
    [([1, 2], 3.0, 6), (1, 3.0, 2), ([[1], [2]], [3.0, 4.0], [2, 4]), ([0, 2], [3.0, 4.0], [1, 4])],
)
def test_sparse_to_dense_has_a_gradient_whatever_its_ranks(indices, values, expected):
    with tf.Graph().as_default():
        i, v = tf.placeholder(tf.int32), tf.placeholder(tf.float32)
        [slope] = tf.gradients(tf.sparse_to_dense(i, [4], v) * [1.0, 2.0, 4.0, 8.0], v)
        assert tf.Session().run(slope, {i: indices, v: values}).tolist() == expected
