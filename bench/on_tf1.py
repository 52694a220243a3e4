"""The standard workloads as TensorFlow 1 programs, for suiro and for TensorFlow 2."""

from collections.abc import Callable, Sequence

from problems import (
    BERT_HEADS,
    MOBILENET_BLOCKS,
    TRANSFORMER_HEADS,
    Arrays,
    Build,
    bottlenecks,
    main,
)
from tf1 import start_session, tf
from timing import Step

Weights = list[tf.Variable]
State = tuple[tf.Tensor, tf.Tensor]


def trained(optimizer: Callable, batch_axis: int = 0) -> Callable[[Callable], Build]:
    """Turns a function of (placeholders, variables) that gives a loss into a training step."""

    def wrap(model: Callable) -> Build:
        def build(inputs: Arrays, weights: Arrays) -> Step:
            with tf.Graph().as_default():
                axes = [batch_axis if a.ndim == 3 else 0 for a in inputs]
                shapes = [(*a.shape[:i], None, *a.shape[i + 1 :]) for a, i in zip(inputs, axes)]
                holders = [tf.placeholder(a.dtype, shape) for a, shape in zip(inputs, shapes)]
                loss = model(*holders, [tf.Variable(w) for w in weights])
                train = optimizer().minimize(loss)
                session = start_session()
            return lambda: session.run([loss, train], dict(zip(holders, inputs)))[0]

        return build

    return wrap


def sgd() -> tf.train.Optimizer:
    return tf.train.GradientDescentOptimizer(0.01)


def adam() -> tf.train.Optimizer:
    return tf.train.AdamOptimizer(1e-5)


def cross_entropy(logits: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
    return tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits(logits=logits, labels=labels))


def dense(x: tf.Tensor, w: Weights, activation: Callable = tf.nn.relu) -> tf.Tensor:
    for i in range(0, len(w) - 2, 2):
        x = activation(tf.matmul(x, w[i]) + w[i + 1])
    return tf.matmul(x, w[-2]) + w[-1]


def counter(inputs: Arrays, weights: Arrays) -> Step:
    with tf.Graph().as_default():
        state = tf.Variable(0, name="counter")
        update = tf.assign(state, tf.add(state, tf.constant(1)))
        session = start_session()
    return lambda: session.run(update)


def loop(inputs: Arrays, weights: Arrays) -> Step:
    with tf.Graph().as_default():
        n = tf.placeholder(tf.int32, [])
        _, x = tf.while_loop(lambda i, x: i < n, lambda i, x: (i + 1, tf.cos(x) * 0.9), (0, 1.0))
        session = start_session()
    return lambda: session.run(x, {n: 10000})


def stencil(inputs: Arrays, weights: Arrays) -> Step:
    with tf.Graph().as_default():
        u, v = [tf.Variable(w) for w in weights]
        p = tf.pad(u, [[1, 1], [1, 1]])
        laplace = p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:] - 4 * u
        new_v = v + 0.03 * (laplace - 0.04 * v)
        new_u = u + 0.03 * new_v
        energy = tf.reduce_mean(new_u * new_u)
        with tf.control_dependencies([energy]):
            step = tf.group(u.assign(new_u), v.assign(new_v))
        session = start_session()
    return lambda: session.run([energy, step])[0]


def classifier(x: tf.Tensor, y: tf.Tensor, w: Weights) -> tf.Tensor:
    return cross_entropy(dense(x, w), y)


def cnn(x: tf.Tensor, y: tf.Tensor, w: Weights) -> tf.Tensor:
    for i in (0, 2):
        x = tf.nn.relu(tf.nn.conv2d(x, w[i], [1, 1, 1, 1], "SAME") + w[i + 1])
        x = tf.nn.max_pool(x, [1, 2, 2, 1], [1, 2, 2, 1], "SAME")
    return classifier(tf.reshape(x, [-1, int(w[4].shape[0])]), y, w[4:])


def recur(x: tf.Tensor, w: Weights) -> tf.Tensor:
    """An LSTM layer's outputs, with time first."""

    def cell(state: State, x_t: tf.Tensor) -> State:
        c, h = state
        i, j, f, o = tf.split(dense(tf.concat([x_t, h], 1), w), 4, 1)
        c = c * tf.sigmoid(f + 1) + tf.sigmoid(i) * tf.tanh(j)
        return c, tf.tanh(c) * tf.sigmoid(o)

    zeros = tf.zeros([tf.shape(x)[1], int(w[1].shape[0]) // 4])
    return tf.scan(cell, x, (zeros, zeros))[1]


@trained(adam, batch_axis=1)
def lstm(x: tf.Tensor, y: tf.Tensor, w: Weights) -> tf.Tensor:
    return classifier(recur(x, w[:2])[-1], y, w[2:])


@trained(sgd)
def ptb(words: tf.Tensor, following: tf.Tensor, w: Weights) -> tf.Tensor:
    x = recur(recur(tf.nn.embedding_lookup(w[0], tf.transpose(words)), w[1:3]), w[3:5])
    logits = dense(tf.reshape(x, [-1, int(w[5].shape[0])]), w[5:])
    labels = tf.reshape(tf.transpose(following), [-1])
    return tf.reduce_mean(
        tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits)
    )


@trained(adam)
def pinn(x: tf.Tensor, t: tf.Tensor, w: Weights) -> tf.Tensor:
    u = dense(tf.concat([x, t], 1), w, tf.tanh)
    u_x, u_t = tf.gradients(u, [x, t])
    u_xx = tf.gradients(u_x, x)[0]
    return tf.reduce_mean(tf.square(u_t + u * u_x - 0.003 * u_xx)) + tf.reduce_mean(
        tf.square(u - tf.sin(x))
    )


@trained(sgd)
def word2vec(centre: tf.Tensor, context: tf.Tensor, noise: tf.Tensor, w: Weights) -> tf.Tensor:
    e = tf.nn.embedding_lookup(w[0], centre)
    true = tf.reduce_sum(e * tf.nn.embedding_lookup(w[1], context), 1)
    false = tf.matmul(e, tf.nn.embedding_lookup(w[1], noise), transpose_b=True)
    return tf.reduce_mean(tf.nn.softplus(-true) + tf.reduce_sum(tf.nn.softplus(false), 1))


def attend(parts: list[tf.Tensor], length: int, heads: int) -> tf.Tensor:
    """Attention over queries, keys and values that have a row for each position."""
    depth = int(parts[0].shape[1]) // heads
    q, k, v = [tf.transpose(tf.reshape(p, [-1, length, heads, depth]), [0, 2, 1, 3]) for p in parts]
    mixed = tf.matmul(tf.nn.softmax(tf.matmul(q, k, transpose_b=True) / depth**0.5), v)
    return tf.reshape(tf.transpose(mixed, [0, 2, 1, 3]), [-1, heads * depth])


@trained(adam)
def transformer(x: tf.Tensor, y: tf.Tensor, w: Weights) -> tf.Tensor:
    def norm(x: tf.Tensor) -> tf.Tensor:
        mean, variance = tf.nn.moments(x, [1], keep_dims=True)
        return (x - mean) * tf.rsqrt(variance + 1e-5)

    _, length, width = x.shape.as_list()
    x = tf.reshape(x, [-1, width])
    for i in (0, 8):
        parts = tf.split(dense(norm(x), w[i : i + 2]), 3, 1)
        x += dense(attend(parts, length, TRANSFORMER_HEADS), w[i + 2 : i + 4])
        x += dense(norm(x), w[i + 4 : i + 8])
    return classifier(tf.reduce_mean(tf.reshape(x, [-1, length, width]), 1), y, w[16:])


@trained(adam)
def bert(words: tf.Tensor, y: tf.Tensor, w: Weights) -> tf.Tensor:
    def norm(x: tf.Tensor, w: Weights) -> tf.Tensor:
        mean, variance = tf.nn.moments(x, [1], keep_dims=True)
        return tf.nn.batch_normalization(x, mean, variance, w[1], w[0], 1e-12)

    def gelu(x: tf.Tensor) -> tf.Tensor:
        return x * (0.5 * (1 + tf.tanh(0.7978845608 * (x + 0.044715 * tf.pow(x, 3)))))

    length, width = w[1].shape.as_list()
    x = tf.reshape(tf.gather(w[0], words) + w[1], [-1, width])
    for i in range(2, len(w) - 2, 16):
        mixed = attend([dense(x, w[j : j + 2]) for j in (i, i + 2, i + 4)], length, BERT_HEADS)
        x = norm(x + dense(mixed, w[i + 6 : i + 8]), w[i + 8 : i + 10])
        x = norm(x + dense(x, w[i + 10 : i + 14], gelu), w[i + 14 : i + 16])
    return classifier(tf.reshape(x, [-1, length, width])[:, 0], y, w[-2:])


@trained(adam)
def resnet50(x: tf.Tensor, y: tf.Tensor, w: Weights) -> tf.Tensor:
    def normed(x: tf.Tensor, w: Sequence[tf.Variable], stride: int = 1) -> tf.Tensor:
        if stride > 1:
            edge = int(w[0].shape[0]) // 2
            x = tf.pad(x, [[0, 0], [edge, edge], [edge, edge], [0, 0]])
        x = tf.nn.conv2d(x, w[0], [1, stride, stride, 1], "VALID" if stride > 1 else "SAME")
        return tf.nn.fused_batch_norm(x, w[1], w[2], epsilon=1e-3)[0]

    x = tf.nn.max_pool(tf.nn.relu(normed(x, w, 2)), [1, 3, 3, 1], [1, 2, 2, 1], "SAME")
    for block, stride in bottlenecks(w):
        branch = tf.nn.relu(normed(tf.nn.relu(normed(x, block)), block[3:], stride))
        shortcut = normed(x, block[9:], stride) if block[9:] else x
        x = tf.nn.relu(normed(branch, block[6:]) + shortcut)
    return classifier(tf.reduce_mean(x, [1, 2]), y, w[-2:])


def mobilenet(inputs: Arrays, w: Arrays) -> Step:
    with tf.Graph().as_default():
        image = tf.placeholder(tf.float32, [None, *inputs[0].shape[1:]])
        x = tf.nn.relu6(tf.nn.bias_add(tf.nn.conv2d(image, w[0], [1, 2, 2, 1], "SAME"), w[1]))
        for i, (_, s) in enumerate(MOBILENET_BLOCKS):
            depth, depth_bias, point, point_bias = w[2 + 4 * i : 6 + 4 * i]
            x = tf.nn.relu6(
                tf.nn.bias_add(tf.nn.depthwise_conv2d(x, depth, [1, s, s, 1], "SAME"), depth_bias)
            )
            x = tf.nn.relu6(
                tf.nn.bias_add(tf.nn.conv2d(x, point, [1, 1, 1, 1], "SAME"), point_bias)
            )
        logits = dense(tf.reduce_mean(x, [1, 2]), w[-2:])
        session = start_session()
    return lambda: session.run(logits, {image: inputs[0]})


WORKLOADS: dict[str, Build] = {
    "counter": counter,
    "loop": loop,
    "stencil": stencil,
    "softmax": trained(sgd)(classifier),
    "word2vec": word2vec,
    "mlp": trained(adam)(classifier),
    "pinn": pinn,
    "lstm": lstm,
    "transformer": transformer,
    "cnn": trained(adam)(cnn),
    "mobilenet": mobilenet,
    "ptb": ptb,
    "resnet50": resnet50,
    "bert": bert,
}

if __name__ == "__main__":
    main(WORKLOADS)
