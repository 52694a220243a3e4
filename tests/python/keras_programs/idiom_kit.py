"""The data and small models that the idioms share, and the list of the idioms."""

import numpy as np
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import layers

X = np.random.RandomState(0).uniform(-1, 1, (12, 4)).astype("float32")
Y = X.sum(1, keepdims=True)
CLASSES = X[:, :3].argmax(1)
IDIOMS = []


def idiom(function):
    IDIOMS.append(function)
    return function


def dense(units, **options):
    def ramp(shape, dtype=None, partition_info=None):
        sizes = [int(size) for size in shape]
        return tf.constant(np.sin(np.arange(np.prod(sizes))).reshape(sizes) / 2, tf.float32)

    return layers.Dense(units, kernel_initializer=ramp, **options)


def trained(model, y=Y, loss="mse", **options):
    model.compile(keras.optimizers.SGD(learning_rate=0.1), loss, **options)
    history = model.fit(X, y, batch_size=4, epochs=2, shuffle=False, verbose=0).history
    return [history[key] for key in sorted(history)] + [model.predict(X[:2])]


def line():
    model = keras.Sequential([dense(1, input_shape=(4,))])
    model.compile(tf.train.GradientDescentOptimizer(0.1), "mse")
    return model
