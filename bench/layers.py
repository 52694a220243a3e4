"""The nodes of tf.layers and of its RNN cells, which TensorFlow 2 with Keras 3 no longer has.

Weights come from NumPy, so that every engine starts from the same ones.
"""

import zlib

import numpy as np
from tf1 import tf

State = tuple[tf.Tensor, tf.Tensor]


def weight(name: str, *shape: int, fan_in: int = 0) -> tf.Variable:
    scope = tf.get_variable_scope().name
    numbers = np.random.default_rng(zlib.crc32(f"{scope}/{name}".encode()))
    scale = np.float32((fan_in or np.prod(shape[:-1])) ** -0.5)
    value = (2 * numbers.random(shape, np.float32) - 1) * scale
    return tf.get_variable(name, shape, initializer=tf.constant_initializer(value))


def filled(name: str, size: int, value: float, trainable: bool = True) -> tf.Variable:
    initializer = tf.constant_initializer(value)
    return tf.get_variable(name, [size], initializer=initializer, trainable=trainable)


def channels(x: tf.Tensor) -> int:
    return int(x.shape[-1])


def dense(x: tf.Tensor, units: int, name: str) -> tf.Tensor:
    with tf.variable_scope(name, reuse=tf.AUTO_REUSE):
        product = tf.matmul(x, weight("kernel", channels(x), units))
        return tf.nn.bias_add(product, filled("bias", units, 0))


def conv(x: tf.Tensor, filters: int, size: int, stride: int, name: str) -> tf.Tensor:
    with tf.variable_scope(name, reuse=tf.AUTO_REUSE):
        kernel = weight("kernel", size, size, channels(x), filters)
        return tf.nn.conv2d(x, kernel, [1, stride, stride, 1], "SAME")


def depthwise(x: tf.Tensor, stride: int, name: str) -> tf.Tensor:
    with tf.variable_scope(name, reuse=tf.AUTO_REUSE):
        kernel = weight("kernel", 3, 3, channels(x), 1, fan_in=9)
        return tf.nn.depthwise_conv2d(x, kernel, [1, stride, stride, 1], "SAME")


def conv_transpose(x: tf.Tensor, filters: int, name: str) -> tf.Tensor:
    """Doubles the height and width."""
    with tf.variable_scope(name, reuse=tf.AUTO_REUSE):
        kernel = weight("kernel", 5, 5, filters, channels(x))
        image = [2 * int(x.shape[1]), 2 * int(x.shape[2]), filters]
        y = tf.nn.conv2d_transpose(x, kernel, tf.stack([tf.shape(x)[0], *image]), [1, 2, 2, 1])
        y.set_shape([None, *image])
        return tf.nn.bias_add(y, filled("bias", filters, 0))


def batch_norm(x: tf.Tensor, training: "bool | tf.Tensor", name: str) -> tf.Tensor:
    with tf.variable_scope(name, reuse=tf.AUTO_REUSE):
        scale, offset = filled("gamma", channels(x), 1), filled("beta", channels(x), 0)
        moving = [
            filled("moving_mean", channels(x), 0, trainable=False),
            filled("moving_variance", channels(x), 1, trainable=False),
        ]

    def train() -> list[tf.Tensor]:
        return list(tf.nn.fused_batch_norm(x, scale, offset))

    def infer() -> list[tf.Tensor]:
        y = tf.nn.fused_batch_norm(x, scale, offset, *moving, is_training=False)[0]
        return [y, *map(tf.identity, moving)]

    if isinstance(training, bool):
        y, *moments = train() if training else infer()
    else:
        y, *moments = tf.cond(training, train, infer)
    if training is not False:
        for average, moment in zip(moving, moments):
            update = tf.assign_sub(average, (average - moment) * 0.01)
            tf.add_to_collection(tf.GraphKeys.UPDATE_OPS, update)
    return y


class LSTMCell:
    def __init__(self, units: int) -> None:
        self.output_size = units
        self.state_size = (units, units)

    def zero_state(self, batch_size: tf.Tensor, dtype: tf.DType) -> State:
        shape = [batch_size, self.output_size]
        return tf.zeros(shape, dtype), tf.zeros(shape, dtype)

    def __call__(self, x: tf.Tensor, state: State) -> tuple[tf.Tensor, State]:
        c, h = state
        gates = dense(tf.concat([x, h], 1), 4 * self.output_size, "lstm")
        i, j, f, o = tf.split(gates, 4, 1)
        c = c * tf.sigmoid(f + 1) + tf.sigmoid(i) * tf.tanh(j)
        h = tf.tanh(c) * tf.sigmoid(o)
        return h, (c, h)
