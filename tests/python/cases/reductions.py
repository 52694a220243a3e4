"""Reductions, scans, norms and ranges."""

import numpy as np
from harness import Fed, case, each, sample

REDUCTIONS = ["sum", "mean", "prod", "max", "min"]


def _reduce(tf, name):
    return getattr(tf.math, "reduce_" + name)


@each(axis=[None, 0, -1, 1, [0, 2], [2, 1], [], [1, 1]], keepdims=[False, True])
def over_axes(tf, axis, keepdims):
    x = tf.placeholder(tf.float32, [None, 3, 2])
    results = [_reduce(tf, name)(x, axis, keepdims) for name in REDUCTIONS]
    results += [tf.reduce_all(x > -1, axis, keepdims), tf.reduce_any(x > 1, axis, keepdims)]
    return Fed(results, {x: sample([2, 3, 2])})


@each(dtype=["float16", "float64", "int32", "int64", "int16", "complex64"])
def of_dtypes(tf, dtype):
    x = tf.constant(sample([3, 4], dtype, -3, 4))
    names = REDUCTIONS[:3] if dtype == "complex64" else REDUCTIONS
    return [_reduce(tf, name)(x, axis) for name in names for axis in (0, 1)]


@each(shape=[[3000, 3], [5, 2100], [40, 70, 19]])
def of_long_axes(tf, shape):
    x = tf.constant(sample(shape, "float64", 0, 1))
    return [f(x, axis) for f in (tf.reduce_sum, tf.reduce_min, tf.argmax) for axis in (0, 1)]


@each(dtype=["float32", "int32", "int8"])
def of_nothing(tf, dtype):
    x = tf.constant(np.zeros([0, 2], dtype))
    names = REDUCTIONS if dtype == "float32" else ["sum", "prod", "max", "min"]
    truth = tf.cast(x, tf.bool)
    results = [_reduce(tf, name)(x, axis) for name in names for axis in (0, 1)]
    return [results, tf.reduce_all(truth), tf.reduce_any(truth)]


def of_unknown_rank(tf):
    x, axis = tf.placeholder(tf.float32), tf.placeholder(tf.int32)
    results = [tf.reduce_sum(x), tf.reduce_mean(x, axis), tf.reduce_prod(x, axis, keepdims=True)]
    results += [tf.reduce_max(x, axis), tf.reduce_prod(x)]
    gradients = [tf.gradients(y * y, x) for y in results]
    return Fed([results, gradients], {x: sample([2, 3, 2]), axis: [-1, 0]})


def of_literals_and_scalars(tf):
    return [tf.reduce_sum([[1, 2], [3, 4]]), tf.reduce_mean([1.0, 2.0], 0), tf.reduce_max(3.0)]


def old_keywords(tf):
    x = tf.constant(sample([2, 3]))
    return [
        tf.reduce_sum(x, reduction_indices=[1], keep_dims=True),
        tf.argmax(x, dimension=1),
        tf.nn.l2_normalize(x, dim=0),
        tf.norm(x, axis=1, keep_dims=True),
        tf.count_nonzero(input=x, reduction_indices=0),
    ]


@each(axis=[None, 1, [0, 1]], keepdims=[False, True])
def composites(tf, axis, keepdims):
    x = tf.placeholder(tf.float32, [None, 3])
    names = ["logsumexp", "variance", "std", "euclidean_norm"]
    results = [_reduce(tf, name)(x, axis, keepdims) for name in names]
    results += [tf.count_nonzero(tf.floor(x), axis, keepdims), tf.math.l2_normalize(x, axis)]
    return Fed(results, {x: sample([2, 3])})


def logsumexp_of_extremes(tf):
    return tf.reduce_logsumexp([[1000.0, 1000.0], [-np.inf, -np.inf], [np.inf, 0.0]], 1)


def nonzero_of_other_types(tf):
    return [tf.count_nonzero(["", "a", " "]), tf.count_nonzero([True, False], dtype=tf.float32)]


@each(order=["euclidean", 1, 2, 3, 0.5, np.inf], axis=[None, -1])
def vector_norms(tf, order, axis):
    return tf.norm(tf.constant(sample([2, 3])), order, axis)


@each(order=["fro", 1, np.inf], axis=[(0, 1), [-1, 0]])
def matrix_norms(tf, order, axis):
    return tf.norm(tf.constant(sample([2, 3, 2])), order, axis)


@each(dtype=["float32", "int32", "uint8", "float16"])
def positions(tf, dtype):
    x = tf.constant([[1, 5, 5, 0], [7, 0, 7, 0], [1, 5, 9, 2]], dtype)
    return [tf.argmax(x), tf.argmax(x, 1), tf.argmin(x, -1, output_type=tf.int32), tf.argmin(x, 0)]


def positions_pass_over_nan(tf):
    x = tf.constant([[1.0, np.nan, 3.0] * 20, [np.nan, 2.0, 1.0] * 20])
    return [tf.argmax(x, 1), tf.argmin(x, 1)]


def tied_extremes_share_the_gradient(tf):
    x = tf.constant([[1.0, 3.0, 3.0], [2.0, 2.0, 2.0]])
    return [tf.gradients(tf.reduce_max(x, 1), x), tf.gradients(tf.reduce_min(x), x)]


def product_gradient_at_zeros(tf):
    x = tf.constant([[0.0, 2.0, 3.0], [0.0, 0.0, 5.0]])
    return [tf.gradients(tf.reduce_prod(x, axis), x) for axis in (0, 1, None)]


@each(exclusive=[False, True], reverse=[False, True])
def scans(tf, exclusive, reverse):
    x, n = tf.constant(sample([2, 3, 2])), tf.constant([1, 2, 3, 4])
    return [
        [scan(x, axis, exclusive, reverse) for axis in (0, 1, -1)]
        + [scan(n, 0, exclusive, reverse)]
        for scan in (tf.cumsum, tf.cumprod)
    ] + [tf.cumsum([1.0, 2.0])]


def ranges(tf):
    whole = [
        tf.range(4),
        tf.range(2, 9, 3),
        tf.range(5, -3, -2),
        tf.range(0),
        tf.range(2**33, 2**33 + 2),
    ]
    real = [
        tf.range(0, 1, 0.1),
        tf.range(3.0),
        tf.range(3, dtype=tf.float64),
        tf.range(0, 200, 0.01),
    ]
    limit = tf.placeholder_with_default(3, [])
    return [whole, real, tf.range(limit), tf.range(limit, name="named")]


def linear_spaces(tf):
    count = tf.placeholder_with_default(3, [])
    wide = tf.linspace(np.float64(-1), np.float64(0.3), 7)
    return [tf.linspace(0.0, 1.0, 5), tf.lin_space(2.0, 9.0, 1), tf.linspace(1.0, 0.0, count), wide]


def _hidden(tf, value):
    return tf.placeholder_with_default(value, None)


@case(raises=True)
@each(
    build={
        "axis": lambda tf: tf.reduce_sum(tf.ones([2]), 1),
        "fed_axis": lambda tf: tf.reduce_sum(tf.ones([2, 3]), _hidden(tf, 2)) + 1,
        "matrix_of_axes": lambda tf: tf.reduce_sum(tf.ones([2]), [[0]]),
        "both_spellings": lambda tf: tf.reduce_sum(tf.ones([2]), 0, reduction_indices=0),
        "sum_of_bool": lambda tf: tf.reduce_sum([True]),
        "argmax_axis": lambda tf: tf.argmax(tf.ones([2, 2]), 2),
        "argmax_of_nothing": lambda tf: tf.argmax(tf.ones([2, 0]), 1),
        "scan_axis": lambda tf: tf.cumsum(_hidden(tf, [1.0]), 1),
        "norm_order": lambda tf: tf.norm(tf.ones([2]), -1),
        "norm_axes": lambda tf: tf.norm(tf.ones([2, 2]), axis=[0, 0]),
        "zero_step": lambda tf: tf.range(0, 3, 0),
        "backward_range": lambda tf: tf.range(3, 0),
        "fed_backward_range": lambda tf: tf.range(_hidden(tf, -1)),
        "no_points": lambda tf: tf.linspace(0.0, 1.0, 0),
    }
)
def mistakes(tf, build):
    return build(tf)
