"""Convolution and pooling, and their gradient ops."""

import numpy as np
from harness import Fed, case, each, sample

_PADS = [[0, 0], [2, 0], [1, 3], [0, 0]]


def _with_gradients(tf, y, xs):
    return [y] + tf.gradients(y, xs, sample(y.shape.as_list(), y.dtype.name, seed=2))


@case(nodes=False)
@each(strides=[1, 2, [1, 3, 2, 1]], padding=["SAME", "VALID"], taps=[[1, 1], [2, 3]])
def conv2d_and_gradients(tf, strides, padding, taps):
    x, w = tf.constant(sample([2, 5, 4, 2])), tf.constant(sample(taps + [2, 3], seed=1))
    return _with_gradients(tf, tf.nn.conv2d(x, w, strides, padding), [x, w])


@each(dtype=["float16", "float32", "float64"])
def conv2d_types(tf, dtype):
    x = sample([1, 4, 4, 2], dtype, low=0)
    return tf.nn.conv2d(x, sample([3, 3, 2, 2], dtype, low=0), [1, 1, 1, 1], "SAME")


@each(padding={"same": "SAME", "valid": "VALID", "explicit": _PADS}, dilations=[1, [2, 1]])
def conv2d_paddings(tf, padding, dilations):
    return tf.nn.conv2d(sample([1, 6, 5, 2]), sample([3, 2, 2, 2]), 1, padding, dilations=dilations)


@each(shape=[None, [None, 5, None, 2], [None, None, None, None]], batch=[0, 2])
def conv2d_fed(tf, shape, batch):
    x = tf.placeholder(tf.float32, shape)
    return Fed(tf.nn.conv2d(x, sample([2, 2, 2, 1]), 2, "SAME"), {x: sample([batch, 5, 3, 2])})


@case(raises=True)
@each(
    change={
        "rank": {"input": sample([4, 4, 2])},
        "channels": {"filter": sample([2, 2, 3, 1])},
        "large_filter": {"filter": sample([5, 5, 2, 1])},
        "stride_count": {"strides": [1, 1, 1]},
        "zero_stride": {"strides": 0},
        "padding": {"padding": "same"},
        "negative_padding": {"padding": [[0, 0], [-1, 0], [0, 0], [0, 0]]},
        "two_filters": {"filters": sample([2, 2, 2, 1])},
    }
)
def conv2d_misfit(tf, change):
    usual = {"input": sample([1, 4, 4, 2]), "filter": sample([2, 2, 2, 1]), "strides": 1}
    return tf.nn.conv2d(**{**usual, "padding": "VALID", **change})


@each(padding=["SAME", "VALID"], side=[6, 5])
def conv2d_transpose(tf, padding, side):
    x = sample([1, 3, 3, 2] if padding == "SAME" else [1, 2, 2, 2])
    return tf.nn.conv2d_transpose(x, sample([3, 3, 1, 2]), [1, side, side, 1], 2, padding)


def conv2d_transpose_with_unknown_batch(tf):
    x = tf.placeholder(tf.float32, [None, 2, 2, 2])
    y = tf.nn.conv2d_transpose(x, sample([3, 3, 1, 2]), [tf.shape(x)[0], 4, 4, 1], [1, 2, 2, 1])
    return Fed(y, {x: sample([2, 2, 2, 2])})


@case(raises=True)
def conv2d_transpose_misfit(tf):
    x = tf.placeholder(tf.float32)
    y = tf.nn.conv2d_transpose(x, sample([3, 3, 1, 2]), [1, 9, 9, 1], 2)
    return Fed(y, {x: sample([1, 2, 2, 2])})


@each(stride=[1, 2, [1, 2, 1]], padding=["SAME", "VALID"])
def conv1d(tf, stride, padding):
    return tf.nn.conv1d(sample([2, 6, 2]), sample([3, 2, 2]), stride, padding)


@each(padding=["SAME", "VALID"], shape=[[1, 6, 7, 2], [None, None, None, 2]])
def dilated_fed(tf, padding, shape):
    x, w = tf.placeholder(tf.float32, shape), tf.constant(sample([2, 3, 2, 2]))
    results = [
        tf.nn.convolution(x, w, padding, dilation_rate=[3, 2]),
        tf.nn.depthwise_conv2d(x, w, [1, 1, 1, 1], padding, rate=[3, 2]),
        tf.nn.separable_conv2d(x, w, sample([1, 1, 4, 3]), [1, 1, 1, 1], padding, rate=[2, 2]),
    ]
    return Fed(results, {x: sample([1, 6, 7, 2])})


@case(nodes=False)
@each(padding=["SAME", "VALID"])
def dilated(tf, padding):
    x, w = sample([1, 6, 7, 2]), sample([2, 3, 2, 2])
    depthwise = tf.nn.depthwise_conv2d(x, w, [1, 1, 1, 1], padding, rate=[3, 2])
    return tf.nn.atrous_conv2d(x, w, 2, padding), depthwise


@case(nodes=False)
@each(stride=[1, 2], padding=["SAME", "VALID"], multiplier=[1, 2])
def depthwise_and_gradients(tf, stride, padding, multiplier):
    x, w = tf.constant(sample([2, 4, 5, 2])), tf.constant(sample([3, 3, 2, multiplier], seed=1))
    y = tf.nn.depthwise_conv2d(x, w, [1, stride, stride, 1], padding)
    return _with_gradients(tf, y, [x, w])


def depthwise_and_separable(tf):
    x, w = sample([1, 4, 4, 2]), sample([3, 3, 2, 2])
    depthwise = tf.nn.depthwise_conv2d(x, w, [1, 1, 1, 1], "SAME")
    return depthwise, tf.nn.separable_conv2d(x, w, sample([1, 1, 4, 1]), [1, 2, 2, 1], "SAME")


@case(nodes=False)
@each(
    pool=["max_pool", "avg_pool"],
    window=[(2, 2), (3, 2), ([2, 3], 1), (1, 3)],
    padding=["SAME", "VALID"],
)
def pooling_and_gradients(tf, pool, window, padding):
    # Whole numbers, so that many windows have a tie.
    x = tf.constant(np.floor(sample([1, 5, 4, 2])))
    return _with_gradients(tf, getattr(tf.nn, pool)(x, *window, padding), [x])


@each(pool=["max_pool", "avg_pool", "max_pool2d", "avg_pool2d"], dtype=["float16", "float64"])
def pooling_types(tf, pool, dtype):
    return getattr(tf.nn, pool)(sample([1, 3, 3, 2], dtype, low=0), 2, 2, "SAME")


def max_pool_of_integers(tf):
    return tf.nn.max_pool(sample([1, 3, 3, 2], "int32", -(2**31), 2**31), 2, 2, "SAME")


def max_pool_across_channels(tf):
    return tf.nn.max_pool(sample([1, 2, 2, 6]), [1, 1, 1, 3], [1, 1, 1, 3], "VALID")


@case(nodes=False)
def max_pool_second_gradient(tf):
    x, grad = tf.constant(np.floor(sample([1, 4, 4, 2]))), tf.constant(sample([1, 2, 2, 2]))
    (first,) = tf.gradients(tf.nn.max_pool(x, 3, 2, "SAME"), x, grad)
    return tf.gradients(first, [x, grad], sample([1, 4, 4, 2], seed=1))


@case(raises=True)
@each(arguments=[([4, 4, 1], 2, 2), ([1, 4, 4, 1], 5, 1), ([1, 4, 4, 1], 2, 0)])
def pooling_misfit(tf, arguments):
    return tf.nn.max_pool(sample(arguments[0]), *arguments[1:], "VALID")
