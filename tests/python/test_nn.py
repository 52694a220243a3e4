"""Gradients of products and layers, and what TensorFlow cannot be asked on a CPU."""

import numpy as np
import pytest
from harness import check_gradients, sample

import suiro as tf

_PADS = [[0, 0], [2, 0], [1, 3], [0, 0]]
_IMAGES = [2, 5, 4, 2]


def _run(fetches, feeds=None):
    with tf.Session() as session:
        return session.run(fetches, feeds)


def _samples(*shapes, dtype="float64"):
    return [sample(shape, dtype, seed=i) for i, shape in enumerate(shapes)]


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize(("a_batch", "b_batch"), [([], []), ([2], []), ([], [2]), ([2, 1], [3])])
@pytest.mark.parametrize("flip_a", [False, True])
@pytest.mark.parametrize("flip_b", [False, True])
def test_matmul_gradients(dtype, a_batch, b_batch, flip_a, flip_b):
    shapes = a_batch + ([3, 2] if flip_a else [2, 3]), b_batch + ([4, 3] if flip_b else [3, 4])
    inputs = _samples(*shapes, dtype=dtype)
    check_gradients(tf, lambda a, b: tf.matmul(a, b, flip_a, flip_b), *inputs)


@pytest.mark.parametrize("data_format", ["NHWC", "NCHW"])
@pytest.mark.parametrize(("groups", "depth"), [(2, 3), (4, 1), (2, 32)])
@pytest.mark.parametrize(("taps", "stride"), [(3, 1), (2, 2), (1, 1)])
def test_a_grouped_convolution_is_one_for_each_group(data_format, groups, depth, taps, stride):
    axis = data_format.index("C")
    shape = [2, 9, 8]
    shape.insert(axis, groups * depth)
    filters = 2 * groups * depth
    values = _samples(shape, [taps, taps, depth, filters], [filters], dtype="float32")
    x, w, bias = inputs = [tf.placeholder(tf.float32, value.shape) for value in values]

    def convolve(x, w):
        return tf.nn.conv2d(x, w, stride, "SAME", data_format=data_format)

    def results(y):
        y = tf.nn.elu(tf.nn.bias_add(y, bias, data_format))
        feeds = dict(zip(inputs, values, strict=True))
        return [_run(y, feeds), *_run(tf.gradients(y * y, [x, w]), feeds)]

    parts = map(convolve, tf.split(x, groups, axis), tf.split(w, groups, 3))
    expected = results(tf.concat(list(parts), axis))
    for got, wanted in zip(results(convolve(x, w)), expected, strict=True):
        np.testing.assert_allclose(got, wanted, atol=1e-5 * np.abs(wanted).max())


def test_groups_must_divide_the_filters():
    with pytest.raises(ValueError, match="3 outputs cannot be split into 2 groups"):
        tf.nn.conv2d(sample([1, 4, 4, 6]), sample([2, 2, 3, 3]), 1, "SAME")


def _batch_norm(data_format, training):
    given = [] if training else [sample([2], "float64"), sample([2], "float64", low=1)]
    options = {"data_format": data_format, "is_training": training}
    return lambda x, scale, offset: tf.nn.fused_batch_norm(x, scale, offset, *given, **options)[0]


def _cross_entropy(labels, logits):
    return tf.nn.softmax_cross_entropy_with_logits_v2(tf.nn.softmax(labels), logits)


def _sparse_cross_entropy(logits):
    return tf.nn.sparse_softmax_cross_entropy_with_logits(labels=[2, 0], logits=logits)


def _sigmoid_cross_entropy(labels, logits):
    return tf.nn.sigmoid_cross_entropy_with_logits(labels=labels, logits=logits)


_DIFFERENTIABLE = {
    "batch_matmul": (tf.matmul, [1, 2, 3], [2, 3, 2]),
    "einsum": (lambda a, b: tf.einsum("bij,jk->kbi", a, b), [2, 3, 4], [4, 2]),
    "tensordot": (lambda a, b: tf.tensordot(a, b, [1, 0]), [2, 3, 4], [3, 2]),
    "conv2d": (lambda x, w: tf.nn.conv2d(x, w, 2, "SAME"), _IMAGES, [3, 2, 2, 3]),
    "dilated": (lambda x, w: tf.nn.conv2d(x, w, 2, _PADS, dilations=3), _IMAGES, [2, 2, 2, 1]),
    "nchw": (lambda x, w: tf.nn.conv2d(x, w, 1, "SAME", True, "NCHW"), _IMAGES, [2, 2, 5, 3]),
    "conv1d": (lambda x, w: tf.nn.conv1d(x, w, 2, "VALID"), [2, 6, 2], [3, 2, 2]),
    "transpose": (
        lambda x, w: tf.nn.conv2d_transpose(x, w, _IMAGES, 2),
        [2, 3, 2, 3],
        [3, 3, 2, 3],
    ),
    "depthwise": (lambda x, w: tf.nn.depthwise_conv2d(x, w, 2, "SAME"), _IMAGES, [3, 3, 2, 2]),
    "max_pool": (lambda x: tf.nn.max_pool(x, 3, 2, "SAME") ** 2, _IMAGES),
    "max_pool_nchw": (lambda x: tf.nn.max_pool(x, 2, 1, "VALID", "NCHW") ** 2, _IMAGES),
    "avg_pool": (lambda x: tf.nn.avg_pool(x, 3, 2, "SAME") ** 2, _IMAGES),
    "bias_add": (lambda x, b: tf.nn.bias_add(x, b) ** 2, [2, 3], [3]),
    "bias_add_nchw": (lambda x, b: tf.nn.bias_add(x, b, "NCHW") ** 2, _IMAGES, [5]),
    "softmax": (tf.nn.softmax, [2, 2, 3]),
    "log_softmax": (lambda x: tf.nn.log_softmax(x, 0), [2, 3]),
    "cross_entropy": (_cross_entropy, [2, 3], [2, 3]),
    "cross_entropy_broadcast": (_cross_entropy, [1, 3], [2, 3]),
    "sparse_cross_entropy": (_sparse_cross_entropy, [2, 3]),
    "sigmoid_cross_entropy": (_sigmoid_cross_entropy, [4], [4]),
    "embedding": (lambda a, b: tf.nn.embedding_lookup([a, b], [3, 0, 3]) ** 2, [2, 3], [2, 3]),
    "batch_norm": (_batch_norm("NHWC", True), _IMAGES, [2], [2]),
    "batch_norm_nchw": (_batch_norm("NCHW", True), [3, 2, 2, 4], [2], [2]),
    "batch_norm_inference": (_batch_norm("NHWC", False), _IMAGES, [2], [2]),
}


@pytest.mark.parametrize("name", _DIFFERENTIABLE)
@pytest.mark.parametrize("static", [True, False])
def test_gradients(name, static):
    function, *shapes = _DIFFERENTIABLE[name]
    check_gradients(tf, function, *_samples(*shapes), order=3, static=static)


def test_sigmoid_cross_entropy_has_its_slope_at_zero():
    logits = tf.zeros([2])
    (slopes,) = _run(tf.gradients(_sigmoid_cross_entropy([0.0, 1.0], logits), logits))
    np.testing.assert_array_equal(slopes, [0.5, -0.5])


@pytest.mark.parametrize(
    "layer",
    [
        lambda x, f: tf.nn.conv2d(x, sample([2, 3, 2, 4]), [2, 1], "SAME", data_format=f),
        lambda x, f: tf.nn.depthwise_conv2d(x, sample([2, 3, 2, 2]), 1, "VALID", data_format=f),
        lambda x, f: tf.nn.avg_pool(x, [2, 3], [1, 2], "SAME", f),
        lambda x, f: tf.nn.max_pool(x, [2, 3], [1, 2], "SAME", f),
        lambda x, f: tf.nn.fused_batch_norm(x, [1.0, 2.0], [3.0, 4.0], data_format=f)[0],
    ],
)
def test_channels_first_is_channels_last_transposed(layer):
    x = sample(_IMAGES)
    last, first = _run([layer(x, "NHWC"), layer(x.transpose(0, 3, 1, 2), "NCHW")])
    np.testing.assert_array_equal(first.transpose(0, 2, 3, 1), last)


def test_softmax_takes_any_kind_of_axis():
    x = sample([2, 3])
    axes = [np.int64(0), np.int32(-2), tf.constant(0), tf.placeholder_with_default(-2, [])]
    for result in _run([tf.nn.softmax(x, axis) for axis in axes]):
        np.testing.assert_allclose(result, np.exp(x) / np.exp(x).sum(0), rtol=1e-6)


def test_max_pool_keeps_nan():
    x = np.float32([[np.nan, 1, 2], [1, np.nan, 2], [1, 2, np.nan]]).reshape(3, 1, 3, 1)
    assert np.isnan(_run(tf.nn.max_pool(x, [1, 3], 1, "VALID"))).all()


def test_batch_norm_variance_survives_a_large_mean():
    x = sample([8, 16, 16, 3]) + np.float32(1e4)
    _, _, variance = _run(tf.nn.fused_batch_norm(x, tf.ones([3]), tf.zeros([3])))
    np.testing.assert_allclose(variance, np.float64(x).var((0, 1, 2), ddof=1), rtol=1e-4)


@pytest.mark.parametrize("shape", [[0, 4, 4, 2], [1, 0, 4, 2], [1, 4, 4, 0]])
def test_empty_images(shape):
    x, w = tf.ones(shape), tf.ones([3, 3, shape[3], 2])
    channels = tf.ones(shape[3:])
    ys = [
        tf.nn.conv2d(x, w, 1, "SAME"),
        tf.nn.depthwise_conv2d(x, w, 2, "SAME"),
        tf.nn.max_pool(x, 2, 2, "SAME"),
        tf.nn.avg_pool(x, 2, 2, "SAME"),
        tf.nn.fused_batch_norm(x, channels, channels)[0],
    ]
    results = _run(ys + tf.gradients(ys, [x, w]))
    assert results[0].shape == (*shape[:3], 2)
    assert not any(result.any() for result in results)


def test_windows_far_larger_than_the_image():
    x, huge = sample([1, 3, 3, 2]), 2**31 - 1
    pooled = tf.nn.max_pool(x, huge, huge, "SAME")
    strided = tf.nn.conv2d(x, np.eye(2, dtype="float32")[None, None], huge, "VALID")
    np.testing.assert_array_equal(_run(pooled), x.max((1, 2), keepdims=True))
    np.testing.assert_array_equal(_run(strided), x[:, :1, :1])
    with pytest.raises(tf.errors.ResourceExhaustedError):
        _run(tf.nn.conv2d(x, sample([3, 3, 2, 32]), 1, "SAME", dilations=huge))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda x: tf.matmul(x[0, 0], x[0, 0]), r"cannot multiply \[4,2\] by \[4,2\]"),
        (lambda x: tf.tensordot(x, sample([2, 4]), 2), r"sizes \[4,2\].*sizes \[2,4\]"),
        (lambda x: tf.einsum("abij,ij", x, sample([2, 4])), "'i' has size 4 in one operand and 2"),
        (lambda x: tf.nn.embedding_lookup([x, x[0]], [0]), r"rows of shape \[5,4,2\]"),
        (lambda x: tf.nn.conv2d(x, sample([1, 1, 3, 1]), 1, "SAME"), "2 channels.*is for 3"),
        (lambda x: tf.nn.conv2d(x, sample([1, 1, 2, 1]), [2, 1, 1, 1], "SAME"), "for the batch"),
        (lambda x: tf.nn.conv2d(x, sample([0, 1, 2, 1]), 1, "SAME"), "height is 0"),
        (lambda x: tf.nn.max_pool(x, 5, 1, "VALID"), "width 5 does not fit.*'SAME'"),
        (lambda x: tf.nn.max_pool(x, [1, 2, 2, 2], 1, "VALID"), "across channels"),
        (lambda x: tf.nn.fused_batch_norm(x, [1.0], [1.0]), r"scale must have shape \[2\]"),
        (lambda x: tf.nn.conv2d_transpose(x, sample([1, 1, 2, 2]), [2, -1, 4, 2], 1), "-1"),
    ],
)
def test_errors_give_the_values(build, message):
    with pytest.raises(ValueError, match=message):
        build(tf.constant(sample(_IMAGES)))


@pytest.mark.parametrize("beta", [0.5, 0.75, 0.3])
@pytest.mark.parametrize(("depth", "radius"), [(1, 2), (5, 0), (5, 9), (37, 4)])
def test_local_response_matches_its_formula(depth, radius, beta):
    images = np.random.RandomState(depth).normal(size=(2, 9, 11, depth)).astype(np.float32)
    channels = np.arange(depth)
    near = (abs(channels - channels[:, None]) <= radius).astype(np.float32)
    with tf.Graph().as_default():
        x = tf.constant(images)
        forms = [
            tf.nn.lrn(x, radius, 2.0, 0.1, beta),
            x / (2 + 0.1 * tf.tensordot(x * x, near, 1)) ** beta,
        ]
        got, wanted = tf.Session().run([[y, *tf.gradients(y, x, tf.cos(x))] for y in forms])
    np.testing.assert_allclose(got, wanted, atol=1e-5)


@pytest.mark.parametrize("kind", ["max", "avg"])
def test_pooling_of_sequences_is_that_of_pool(kind):
    # TensorFlow 1.14 pools these along the wrong axis, so there is no recording.
    with tf.Graph().as_default(), tf.Session() as session:
        x = tf.constant(np.random.RandomState(0).rand(2, 7, 3), tf.float32)
        found = getattr(tf.nn, f"{kind}_pool1d")(x, 3, 2, "SAME")
        expected = tf.nn.pool(x, [3], kind.upper(), "SAME", strides=[2])
        np.testing.assert_array_equal(*session.run([found, expected]))


@pytest.mark.parametrize("op", [tf.nn.dilation2d, tf.nn.erosion2d])
def test_morphology_gradients(op):
    def function(x, kernel):
        return op(x, kernel, [1, 2, 1, 1], [1, 1, 2, 1], "SAME")

    check_gradients(tf, function, *_samples(_IMAGES, [3, 2, 2]), order=1)
