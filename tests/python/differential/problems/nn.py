import numpy as np

from .declare import problem


def _images(d, channels, sides=2):
    return d.x([d.size(1, 2), *(d.number(4, 6) for _ in range(sides)), channels])


def _padding(d):
    return d.pick("SAME", "VALID")


def _strides(d):
    return [1, d.number(1, 2), d.number(1, 2), 1]


@problem("nn.softmax nn.log_softmax", order=2)
def softmax(tf, d, f):
    shape = d.shape()
    return f(d.x(shape), d.axis(shape))


@problem()
def bias_add(tf, d):
    shape = d.shape(2, 4)
    # With fewer axes, TensorFlow's NCHW form fails, or leaves its gradient uninitialised.
    if len(shape) == 4 and d.flag():
        return tf.nn.bias_add(d.x(shape), d.weights(shape[1:2]), "NCHW")
    return tf.nn.bias_add(d.x(shape), d.weights(shape[-1:]))


@problem("identity nn.relu nn.relu6 tanh nn.crelu")
def dense(tf, d, f):
    inner, outer = d.size(1, 9), d.number(1, 9)
    return f(tf.nn.xw_plus_b(d.x([d.size(), inner]), d.weights([inner, outer]), d.weights([outer])))


@problem(order=2)
def conv2d(tf, d):
    channels = d.number(1, 3)
    weights = d.weights([d.number(1, 3), d.number(1, 3), channels, d.number(1, 3)])
    return tf.nn.conv2d(_images(d, channels), weights, _strides(d), _padding(d))


@problem()
def wide_conv2d(tf, d):
    """Large enough for Winograd's method and the sparse filter gradient."""
    taps = d.pick(3, 5)
    weights = d.uniform([taps, taps, 32, 32], -0.1, 0.1)
    if d.flag():
        weights[taps // 2 + 1 :] = 0
    images = d.values([d.size(3, 3), 14, 15, 32])
    return tf.nn.conv2d(d.feed(images), d.feed(weights, False), [1, 1, 1, 1], "SAME")


@problem()
def conv2d_transpose(tf, d):
    batch, side, stride = d.size(1, 2), d.number(2, 3), d.number(1, 2)
    shape = [batch, side * stride, side * stride, 2]
    x, weights = d.x([batch, side, side, 3]), d.weights([3, d.number(1, 4), 2, 3])
    return tf.nn.conv2d_transpose(x, weights, shape, [1, stride, stride, 1])


@problem()
def atrous_conv2d(tf, d):
    return tf.nn.atrous_conv2d(_images(d, 2), d.weights([2, 2, 2, 2]), 2, _padding(d))


@problem()
def conv1d(tf, d):
    return tf.nn.conv1d(_images(d, 2, 1), d.weights([3, 2, 2]), d.number(1, 2), _padding(d))


@problem()
def conv3d(tf, d):
    return tf.nn.conv3d(_images(d, 1, 3), d.weights([2, 3, 2, 1, 2]), [1, 2, 1, 2, 1], _padding(d))


@problem()
def depthwise_conv2d(tf, d):
    stride, weights = d.number(1, 2), d.weights([3, d.number(2, 3), 2, d.number(1, 2)])
    return tf.nn.depthwise_conv2d(_images(d, 2), weights, [1, stride, stride, 1], _padding(d))


@problem()
def separable_conv2d(tf, d):
    weights = [d.weights([3, 3, 2, 1]), d.weights([1, 1, 2, 3])]
    return tf.nn.separable_conv2d(_images(d, 2), *weights, [1, 1, 1, 1], "VALID")


@problem("nn.max_pool nn.avg_pool", order=2)
@problem("nn.max_pool_with_argmax")
def pool(tf, d, f):
    window = [1, d.number(1, 3), d.number(2, 3), 1]
    return f(_images(d, d.number(1, 2)), window, _strides(d), _padding(d))


@problem("nn.max_pool3d nn.avg_pool3d")
def pool3d(tf, d, f):
    return f(_images(d, 1, 3), [1, 2, 2, 3, 1], [1, 2, d.number(1, 2), 2, 1], _padding(d))


@problem("nn.dilation2d nn.erosion2d")
def morphology(tf, d, f):
    return f(_images(d, 2), d.weights([2, 3, 2]), _strides(d), [1, 1, 1, 1], _padding(d))


@problem()
def lrn(tf, d):
    return tf.nn.lrn(d.x([d.size(1, 2), 1, 2, 5]), d.number(1, 2), 1.0, 0.3, d.pick(0.5, 0.75, 1.0))


def _statistics(d, channels):
    return [d.weights([channels]), d.weights([channels], 0, 2)]


@problem(order=2)
def batch_norm_training(tf, d):
    x = d.x([d.size(1, 3), d.number(1, 2), d.number(1, 2), 3])
    y, *moments = tf.nn.fused_batch_norm(x, d.weights([3]), d.weights([3]))
    return [y, *map(tf.stop_gradient, moments)]


@problem()
def batch_norm_inference(tf, d):
    x = d.x([d.size(1, 3), 1, 2, 3])
    given = [d.weights([3]), d.weights([3]), *_statistics(d, 3)]
    return tf.nn.fused_batch_norm(x, *given, is_training=False)[0]


@problem()
def batch_normalization(tf, d):
    x = d.x([d.size(), 3])
    moments = tf.nn.moments(x, [0]) if d.flag() else _statistics(d, 3)
    return tf.nn.batch_normalization(x, *moments, d.weights([3]), d.weights([3]), 1e-3)


@problem()
def dropout(tf, d):
    x = d.x()
    return tf.nn.dropout(x, rate=d.pick(0.0, tf.zeros([], d.dtype) * tf.cast(tf.rank(x), d.dtype)))


@problem()
def embedding_lookup(tf, d):
    ids = d.ids(d.shape(0, 2), 5)
    return tf.nn.embedding_lookup(d.x([5, 3]), ids, max_norm=d.pick(None, 1.0))


@problem()
def top_k(tf, d):
    shape = d.shape()
    return tf.nn.top_k(d.x(shape), d.number(0, shape[-1]))


@problem()
def in_top_k(tf, d):
    rows = d.size(1, 6)
    return tf.nn.in_top_k(tf.cast(d.x([rows, 4]), "float32"), d.ids([rows], 4), d.number(1, 3))


@problem()
def attention(tf, d):
    rows = d.size()
    scores = tf.matmul(d.x([rows, 3]), d.weights([4, 3]), transpose_b=True)
    hidden = tf.fill(tf.shape(scores), tf.constant(d.pick(-1e9, -np.inf), d.dtype))
    return tf.matmul(tf.nn.softmax(tf.where(d.mask([rows, 4]), scores, hidden)), d.weights([4, 2]))


@problem("nn.rnn_cell.BasicRNNCell nn.rnn_cell.GRUCell nn.rnn_cell.LSTMCell")
def rnn(tf, d, f):
    batch = d.size(1, 3)

    def initializer(shape, dtype, partition_info=None):
        return tf.constant(d.uniform([int(size) for size in shape], -1, 1), dtype)

    with tf.variable_scope("rnn", initializer=initializer):
        x = d.x([batch, 3, 2])
        return tf.nn.dynamic_rnn(f(2), x, d.feed(d.integers([batch], 0, 4)), dtype=d.dtype)


@problem(order=2)
def gradient_penalty(tf, d):
    """A critic whose slope is pulled towards 1. Dead units make some slopes zero."""
    x = d.x([d.size(), 2])
    scores = tf.nn.relu(x @ d.weights([2, 2])) @ d.weights([2, 1])
    slopes = tf.sqrt(tf.reduce_sum(tf.gradients(scores, x)[0] ** 2, 1))
    return tf.square(tf.maximum(slopes, 1) - 1)


@problem()
def pairwise_distances(tf, d):
    x = d.x([d.size(), 2])
    distances = tf.norm(x[:, None] - x[None], axis=-1)
    return tf.where(distances > 0, 1 / distances, tf.zeros_like(distances))


@problem("contrib.layers.layer_norm contrib.layers.instance_norm layers.batch_normalization")
def normalizing_layer(tf, d, f):
    x = tf.cast(d.x([d.size(1, 2), 2, 1, 3]), "float32")
    return f(x, training=True) if f is tf.layers.batch_normalization else f(x)


@problem()
def crf(tf, d):
    batch = d.size(1, 2)
    scores, transitions = (tf.cast(x, "float32") for x in (d.x([batch, 3, 2]), d.weights([2, 2])))
    tags, lengths = (d.feed(d.integers(*a)) for a in (([batch, 3], 0, 2), ([batch], 0, 4)))
    return tf.contrib.crf.crf_log_likelihood(scores, tags, lengths, transitions)[0]


@problem()
def sliced_gradients(tf, d):
    """The rows' gradients pass through a join and a product before they become dense."""
    table = tf.concat([d.x([2, 3]), d.x([d.size(), 3])], 0)
    return tf.gather(table, d.ids([d.size()], 2)) * tf.reduce_sum(tf.gather(table, [1]))
