"""Math gradients against finite differences, and behaviour that TensorFlow cannot vouch for."""

import numpy as np
import pytest
from harness import check_gradients, sample

import suiro as tf

ANALYTIC = "negative square reciprocal exp expm1 log log1p sqrt rsqrt sin cos tan sinh cosh tanh"
ANALYTIC += " sigmoid asin acos atan asinh atanh abs"
BROADCASTS = [([2, 3], [2, 3]), ([2, 3], [3]), ([2, 1], [1, 3]), ([], [2]), ([3, 1], [2, 3, 2])]
AXES = [None, 0, -1, 1, [0, 2], [1, 2], []]


def run(fetches, feeds=None):
    with tf.Session() as session:
        return session.run(fetches, feeds)


@pytest.fixture(autouse=True)
def fresh_graph():
    with tf.Graph().as_default() as graph:
        yield graph


@pytest.mark.parametrize("name", (ANALYTIC + " erf erfc lgamma digamma log_sigmoid").split())
def test_unary_gradients(name):
    check_gradients(tf, getattr(tf.math, name), sample([4], low=0.2, high=0.8), order=3)


def test_acosh_gradients():
    check_gradients(tf, tf.acosh, sample([4], low=1.2, high=3), order=3)


@pytest.mark.parametrize("name", (ANALYTIC + " real imag angle conj").split())
def test_complex_unary_gradients(name):
    check_gradients(tf, getattr(tf.math, name), sample([4], "complex128", 0.2, 0.8), order=3)


@pytest.mark.parametrize(
    "name", ["relu", "relu6", "leaky_relu", "elu", "selu", "softplus", "softsign"]
)
def test_activation_gradients(name):
    check_gradients(tf, getattr(tf.nn, name), np.array([-3, -0.4, 0.3, 2, 7]), order=3)


@pytest.mark.parametrize("static", [True, False])
@pytest.mark.parametrize(
    "name",
    [
        "add",
        "subtract",
        "multiply",
        "divide",
        "floormod",
        "pow",
        "maximum",
        "minimum",
        "squared_difference",
        "atan2",
        "xlogy",
        "xdivy",
        "divide_no_nan",
        "multiply_no_nan",
    ],
)
def test_binary_gradients(name, static):
    for left, right in BROADCASTS:
        x, y = sample(left, low=0.5), sample(right, low=0.5, seed=1)
        check_gradients(tf, getattr(tf.math, name), x, y, static=static)


@pytest.mark.parametrize("name", ["add", "subtract", "multiply", "divide", "pow", "xlogy", "xdivy"])
def test_complex_binary_gradients(name):
    x, y = sample([2, 3], "complex128", 0.5), sample([3], "complex128", 0.5, seed=1)
    check_gradients(tf, getattr(tf.math, name), x, y)


def test_other_elementwise_gradients():
    x, y = sample([2, 3], low=0.5), sample([3], seed=1)
    check_gradients(tf, tf.complex, x, y)
    check_gradients(tf, lambda a, b: tf.where_v2([[True], [False]], a * a, b * b), x, y)
    check_gradients(tf, lambda a: tf.add_n([a, a * a, a]), x)
    check_gradients(tf, lambda a: tf.where([True, False], a * a, -a), x)
    check_gradients(tf, lambda a: tf.exp(tf.cast(a, tf.complex128) * 1j), x)
    check_gradients(tf, lambda a: tf.zeta(np.float64(2.5), a), x)
    check_gradients(tf, tf.nn.l2_loss, x)


def test_gradients_of_special_functions():
    a, x = sample([2, 1], low=0.5, high=4), sample([3], low=0.1, high=0.9, seed=1)
    for incomplete in (tf.igamma, tf.igammac):
        check_gradients(tf, incomplete, a, x, order=1)
    check_gradients(tf, lambda x: tf.betainc(np.float64(0.7), 3.0, x), x)
    check_gradients(tf, lambda x: tf.betainc(a, 3.0, x), np.float64(0.4))
    for bessel in (tf.math.bessel_i0e, tf.math.bessel_i1e):
        check_gradients(tf, bessel, 9 * x - 4)


def test_each_row_of_counts_is_drawn_with_its_own_total():
    with tf.Graph().as_default(), tf.Session() as session:
        p = tf.distributions.DirichletMultinomial([5.0, 2.0, 0.0], [1.0, 3.0])
        q = tf.distributions.Multinomial([5.0, 2.0, 0.0], probs=[0.25, 0.75])
        for draws in session.run([p.sample(2000, seed=1), q.sample(2000, seed=1)]):
            assert (draws.sum(-1) == [5, 2, 0]).all()
            np.testing.assert_allclose(draws[..., 0].mean(0), [1.25, 0.5, 0], atol=0.1)


@pytest.mark.parametrize("static", [True, False])
@pytest.mark.parametrize(
    "name", ["sum", "mean", "prod", "max", "min", "logsumexp", "variance", "euclidean_norm"]
)
def test_reduction_gradients(name, static):
    reduce = getattr(tf.math, "reduce_" + name)

    def reductions(x):
        return [reduce(x, axis, keepdims) for axis in AXES for keepdims in (False, True)]

    check_gradients(tf, reductions, sample([2, 3, 2], low=0.5), static=static)


@pytest.mark.parametrize("name", ["cumsum", "cumprod"])
def test_scan_gradients(name):
    def scans(x):
        flags = (False, True)
        return [getattr(tf, name)(x, 1, exclusive, back) for exclusive in flags for back in flags]

    check_gradients(tf, scans, sample([2, 3, 2], low=0.5))


def test_static_shapes_spare_the_gradient_a_search_for_axes(fresh_graph):
    x, bias = tf.placeholder(tf.float32, [None, 3]), tf.placeholder(tf.float32, [3])
    y, seed = x * 2 + bias, tf.placeholder(tf.float32, [None, 3])
    tf.gradients(y, [x, bias], seed)
    types = [op.type for op in fresh_graph.get_operations()]
    assert types.count("Sum") == 1
    assert not {"Reshape", "BroadcastGradientArgs"} & set(types)


def test_an_unknown_size_may_turn_out_to_be_stretched():
    x, y = tf.placeholder(tf.float32, [None, 2]), tf.placeholder(tf.float32, [None, 2])
    (gradient,) = run(tf.gradients(x + y, x), {x: np.ones([1, 2]), y: np.ones([5, 2])})
    assert gradient.tolist() == [[5, 5]]


def test_gradients_of_empty_reductions():
    x = tf.placeholder(tf.float32, [None, 2])
    for reduce in (tf.reduce_sum, tf.reduce_mean, tf.reduce_prod, tf.reduce_max):
        for axis in (None, 0, 1):
            (gradient,) = run(tf.gradients(reduce(x, axis), x), {x: np.ones([0, 2])})
            assert gradient.shape == (0, 2)


def test_long_mean_is_accurate():
    x = tf.placeholder(tf.float32)
    mean = run(tf.reduce_mean(x), {x: np.full(50_000_000, 0.1, np.float32)})
    assert mean == pytest.approx(0.1, rel=1e-6)


@pytest.mark.parametrize("dtype", ["uint8", "int8", "int16", "int32", "uint32", "float16"])
def test_mean_does_not_overflow(dtype):
    greatest = tf.as_dtype(dtype).max
    assert run(tf.reduce_mean(np.full(1000, greatest, dtype))) == greatest


def test_nan_propagates():
    x = tf.constant([1.0, np.nan])
    results = [tf.reduce_max(x), tf.reduce_min(x), tf.maximum(x, 0)[1], tf.minimum(2.0, x)[1]]
    assert np.isnan(run(results + [tf.nn.relu(x)[1], tf.sign(x)[1]])).all()


@pytest.mark.parametrize("target", ["int32", "int64", "uint8", "uint32", "uint64"])
def test_saturating_casts_never_wrap(target):
    low, high = run(tf.saturate_cast([-np.inf, np.inf], target)).tolist()
    assert low == np.iinfo(target).min
    assert high == pytest.approx(np.iinfo(target).max, rel=1e-7)


@pytest.mark.parametrize("dtype", ["uint16", "uint32", "uint64"])
def test_unsigned_arithmetic_wraps(dtype):
    x, y = np.array([np.iinfo(dtype).max, 5], dtype), np.array([3, 7], dtype)
    a, b = tf.constant(x), tf.constant(y)
    results = run([a + b, a - b, a * b, a // b, a % b, a > b, tf.reduce_max(a)])
    for actual, expected in zip(results, [x + y, x - y, x * y, x // y, x % y, x > y, x.max()]):
        np.testing.assert_array_equal(actual, expected)


def test_operands_survive_work_in_place():
    x = tf.placeholder(tf.float32, [5000])
    doubled = x * 2
    fed = np.ones(5000, np.float32)
    total = tf.add_n([doubled, x, doubled])
    with tf.Session() as session:
        for _ in range(3):
            assert (session.run(total, {x: fed}) == 5).all()
    assert (fed == 1).all()


def test_ranges_at_the_limits():
    least, greatest = -(2**31), 2**31 - 1
    assert run(tf.range(least, greatest, greatest)).tolist() == [least, -1, greatest - 1]
    assert run(tf.range(2.0**24, 2.0**24 + 6))[-2] == 2**24 + 4
    for limit in (np.inf, np.nan, 1e30):
        with pytest.raises(ValueError, match="count"):
            tf.range(limit)
    size = tf.placeholder(tf.int64, [])
    with pytest.raises(tf.errors.ResourceExhaustedError):
        run(tf.range(size), {size: 2**60})
