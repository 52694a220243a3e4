"""Small models that any engine with TensorFlow 1's API can build. Each maps [4, 3, 2] to [4, 2]."""

import numpy as np


def weights(tf, name, shape, **options):
    values = np.random.RandomState(len(name) + sum(shape)).uniform(-0.7, 0.7, shape)
    return tf.Variable(values.astype(np.float32), name=name, **{"use_resource": False, **options})


def dense(tf, x, **options):
    hidden = tf.nn.relu(tf.matmul(tf.reshape(x, [-1, 6]), weights(tf, "w", [6, 5], **options)))
    return tf.nn.softmax(tf.matmul(hidden, weights(tf, "out", [5, 2], **options)))


def resource_variables(tf, x):
    return dense(tf, x, use_resource=True)


def convolution(tf, x):
    images = tf.nn.conv2d(x[..., None], weights(tf, "filter", [2, 2, 1, 2]), [1, 1, 1, 1], "SAME")
    scale, offset = weights(tf, "scale", [2]), weights(tf, "offset", [2])
    images = tf.nn.fused_batch_norm(images, scale, offset)[0]
    return tf.reduce_mean(tf.nn.max_pool(images, [1, 2, 2, 1], [1, 1, 1, 1], "VALID"), [1, 2])


def dilated_depthwise(tf, x):
    images, taps = tf.tile(x[..., None], [1, 2, 2, 1]), weights(tf, "filter", [2, 2, 1, 2])
    # TensorFlow's own op would ignore the attr.
    if hasattr(tf, "suiro_version"):
        images = tf.nn.depthwise_conv2d_native(images, taps, [1] * 4, "SAME", "NHWC", [1, 3, 2, 1])
    else:
        images = tf.nn.depthwise_conv2d(images, taps, [1] * 4, "SAME", [3, 2])
    return tf.reduce_mean(tf.tanh(images), [1, 2])


def embedding(tf, x):
    rows = tf.cast(tf.abs(x[:, :, 0]) * 4, tf.int32)
    return tf.reduce_sum(tf.gather(weights(tf, "table", [5, 2]), rows) * x, 1)


def branches(tf, x):
    w, last = weights(tf, "w", [2, 2]), x[:, -1]

    def inner():
        return tf.cond(x[0, 0, 0] > 0, lambda: tf.matmul(last, w), lambda: tf.sin(last) * w[0])

    return tf.cond(tf.reduce_sum(x * x) > 1, inner, lambda: last * w[1])


def recurrent(tf, x, **options):
    w = weights(tf, "w", [4, 2], **options)

    def step(state, item):
        return tf.tanh(tf.matmul(tf.concat([state, item], 1), w))

    return tf.reduce_mean(tf.scan(step, tf.transpose(x, [1, 0, 2]), tf.zeros_like(x[:, 0])), 0)


def recurrent_resource(tf, x):
    return recurrent(tf, x, use_resource=True)


def nested_loops(tf, x):
    w = weights(tf, "w", [2, 2])

    def inner(j, y):
        return j + 1, tf.cond(j % 2 > 0, lambda: tf.tanh(tf.matmul(y, w)), lambda: y * y + w[0])

    def outer(i, y):
        return i + 1, tf.while_loop(lambda j, _: j < i, inner, [0, tf.sin(y)])[1]

    return tf.while_loop(lambda i, _: i < 4, outer, [0, tf.reduce_mean(x, 1)])[1]


MODELS = {
    model.__name__: model
    for model in (
        dense,
        resource_variables,
        convolution,
        dilated_depthwise,
        embedding,
        branches,
        recurrent,
        recurrent_resource,
        nested_loops,
    )
}
