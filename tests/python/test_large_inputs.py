"""Kernels that change their method with the size of their input, against NumPy and SciPy."""

import numpy as np
import pytest
import scipy.special

import suiro as tf

random = np.random.default_rng(1)


def run(fetches):
    with tf.Session(graph=tf.nest.flatten(fetches)[0].graph) as session:
        return session.run(fetches)


@pytest.fixture(autouse=True)
def graph():
    with tf.Graph().as_default():
        yield


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "int32", "int64"])
@pytest.mark.parametrize("columns, k", [(7, 7), (60, 60), (3000, 3000), (3000, 1), (3000, 200)])
def test_top_k_keeps_equal_elements_in_order(dtype, columns, k):
    x = np.stack([random.integers(-spread, spread, columns) for spread in (2, 50, 2000)])
    x = np.concatenate([x, np.sort(x)]).astype(dtype)
    np.testing.assert_array_equal(run(tf.math.top_k(x, k))[1], np.argsort(-x, kind="stable")[:, :k])


def test_top_k_puts_nan_first_in_a_long_row():
    x = random.standard_normal(1000)
    x[[500, 20, 900]] = np.nan
    assert list(run(tf.math.top_k(x, 4))[1]) == [20, 500, 900, np.nanargmax(x)]
    assert list(run(tf.math.top_k(x, 2))[1]) == [20, 500]


@pytest.mark.parametrize("distinct", [5, 600, 10**6])
def test_unique_numbers_elements_as_they_appear(distinct):
    x = random.integers(0, distinct, 5000).astype("float32")
    x[::700] = np.nan
    values, ids = run(tf.unique(x))
    np.testing.assert_array_equal(values, list(dict.fromkeys(x.tolist())))
    np.testing.assert_array_equal(values[ids], x)


@pytest.mark.parametrize("shape", [(3000, 3), (700, 64), (40, 1100), (3, 2000, 5)])
@pytest.mark.parametrize("dtype", ["float32", "int64"])
def test_argmax_over_columns_takes_the_first_tie(shape, dtype):
    x = random.integers(0, 300, shape).astype(dtype)
    found = run([tf.argmax(x, -2), tf.argmin(x, -2)])
    np.testing.assert_array_equal(found, [x.argmax(-2), x.argmin(-2)])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("start, delta", [(0, 0.1), (-300, 0.0173), (900, -0.03), (2**22, 0.75)])
def test_a_real_range_is_its_steps_added_up(dtype, start, delta):
    found = run(tf.range(start, start + 40000 * delta, delta, dtype))
    steps = np.array([start] + [delta] * (len(found) - 1), dtype)
    np.testing.assert_array_equal(found, np.cumsum(steps, dtype=dtype))


@pytest.mark.parametrize("width", [1, 3, 20])
def test_segments_with_gaps(width):
    ids = np.sort(random.integers(0, 4000, 9000))
    x = random.integers(-9, 9, (9000, width)).astype("float32")
    sums, maxima = np.zeros((2, ids[-1] + 1, width), "float32")
    maxima[ids] = x
    np.add.at(sums, ids, x)
    np.maximum.at(maxima, ids, x)
    means = sums / np.maximum(np.bincount(ids), 1).astype("float32")[:, None]
    order = random.permutation(len(ids))
    unsorted = tf.unsorted_segment_sum(x[order], ids[order], ids[-1] + 1)
    found = run([tf.segment_sum(x, ids), unsorted, tf.segment_max(x, ids), tf.segment_mean(x, ids)])
    np.testing.assert_array_equal(found, [sums, sums, maxima, means])


@pytest.mark.parametrize("axis", [None, 0, 1])
def test_reductions_of_other_types(axis):
    parts = random.integers(-9, 9, (2, 70, 1301))
    z, flags = (parts[0] + 1j * parts[1]).astype("complex64"), random.random((70, 1301)) < 0.002
    found = run([tf.reduce_sum(z, axis), tf.reduce_any(flags, axis), tf.reduce_all(~flags, axis)])
    for ours, theirs in zip(found, [z.sum(axis), flags.any(axis), (~flags).all(axis)]):
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("side", [100, 2**62])
def test_sparse_entries_are_ordered_in_any_dense_shape(side):
    indices = np.unique(random.integers(0, side, (600, 2)), axis=0)
    values = np.arange(len(indices), dtype="float32")
    order = random.permutation(len(indices))

    def part(rows):
        return tf.SparseTensor(indices[rows], values[rows], [side, side])

    ordered = run(
        tf.raw_ops.SparseReorder(
            input_indices=indices[order], input_values=values[order], input_shape=[side, side]
        )
    )
    np.testing.assert_array_equal(ordered[1], values)
    a, b = part(np.s_[:400]), part(np.s_[300:])
    total = tf.raw_ops.SparseAdd(
        a_indices=a.indices,
        a_values=a.values,
        a_shape=a.dense_shape,
        b_indices=b.indices,
        b_values=b.values,
        b_shape=b.dense_shape,
        thresh=0.0,
    )
    values[300:400] *= 2
    np.testing.assert_array_equal(run(total)[1], values)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "int32", "uint32", "int64", "uint64"])
def test_bits_of_every_width(dtype):
    x, y = np.frombuffer(random.bytes(2 * 1001 * np.dtype(dtype).itemsize), dtype).reshape(2, -1)
    by = np.clip(y, 0, 8 * x.itemsize - 1)
    ops = tf.bitwise
    found = run([ops.bitwise_xor(x, y), ops.invert(x), ops.left_shift(x, y), ops.right_shift(x, y)])
    np.testing.assert_array_equal(found, [x ^ y, ~x, x << by, x >> by])


@pytest.mark.parametrize("dtype, tolerance", [("float32", 3e-7), ("float64", 2e-13)])
def test_special_functions(dtype, tolerance):
    def uniform(low, high):
        return random.uniform(low, high, 3000).astype(dtype)

    x, s, share = np.exp(uniform(-6, 12)), uniform(1.01, 12), uniform(0, 1)
    order, a, b = np.floor(uniform(1, 12)), np.exp(uniform(-3, 5)), np.exp(uniform(-3, 5))
    cases = {
        "digamma": [x + 2],
        "zeta": [s, x],
        "polygamma": [order, x + 1],
        "betainc": [a, b, share],
    }
    for name, arguments in cases.items():
        exact = getattr(scipy.special, name)(*(given.astype("float64") for given in arguments))
        found = run(getattr(tf.math, name)(*arguments))
        allowed = max(tolerance, 1e-12) if name == "betainc" else tolerance
        np.testing.assert_allclose(found, exact, allowed, np.finfo(dtype).tiny * 1e3, err_msg=name)


def test_incomplete_gamma_of_floats_agrees_with_that_of_doubles():
    a = np.exp(random.uniform(-8, 7.5, 6000)).astype("float32")
    x = np.abs(a + np.sqrt(a + 1) * random.normal(0, 4, 6000)).astype("float32")
    x[::5] = np.exp(random.uniform(-20, 5, 1200))
    raw = tf.raw_ops
    for op in (raw.Igamma, raw.Igammac, raw.IgammaGradA, raw.RandomGammaGrad):
        found, exact = run([op(a, x), op(a.astype("float64"), x.astype("float64"))])
        # For doubles, a draw's derivative is 0 where its density underflows.
        known = (exact != 0) | (op is not raw.RandomGammaGrad)
        np.testing.assert_allclose(found[known], exact[known], 3e-7, 1e-35)


def test_reals_become_int64_whatever_their_size():
    x = (random.uniform(-1, 1, 3000) * np.repeat([9, 2**31, 2**33, 2**62, 9], 600)).astype(
        "float32"
    )
    np.testing.assert_array_equal(run(tf.cast(x, "int64")), x.astype("int64"))


@pytest.mark.parametrize("channels", [1, 3, 301])
def test_fake_quantization_of_many_rows(channels):
    x = random.integers(-300, 300, (200, channels)).astype("float32") / 4
    low, high = (
        -random.integers(1, 60, channels).astype("float32"),
        np.full(channels, 15, "float32"),
    )
    inputs = [tf.constant(given) for given in (x, low, low + high * 4)]
    y = tf.quantization.fake_quant_with_min_max_vars_per_channel(*inputs, num_bits=4)
    found, (by_x, by_low, by_high) = run([y, tf.gradients(y, inputs)])
    low = -np.floor(0.5 - low / 4) * 4
    np.testing.assert_array_equal(
        found, np.floor((np.clip(x, low, low + 60) - low) / 4 + 0.5) * 4 + low
    )
    np.testing.assert_array_equal(by_x, (x >= low) & (x <= low + 60))
    np.testing.assert_array_equal([by_low, by_high], [(x < low).sum(0), (x > low + 60).sum(0)])
