"""Writes HDF5 files with standalone Keras 2 to FOLDER, as newer_files.py does with TensorFlow 2."""

import json
import os
import sys

import keras
import numpy as np
from keras import layers

RANDOM = np.random.RandomState(0)
TARGETS = np.eye(3)[[0, 1, 2, 1]]


def convolutional():
    stack = [
        layers.Conv2D(2, 3, input_shape=(5, 5, 1), kernel_regularizer="l2"),
        layers.PReLU(shared_axes=[1, 2]),
        layers.UpSampling2D(interpolation="bilinear"),
        layers.SeparableConv2D(2, 2, kernel_initializer="he_normal"),
        layers.Conv2DTranspose(2, 2),
        layers.Flatten(),
        layers.Dense(3),
    ]
    return keras.Sequential(stack), RANDOM.rand(4, 5, 5, 1), "rmsprop"


def recurrent():
    words = keras.Input((3,), dtype="int32")
    x = layers.Bidirectional(layers.LSTM(2, return_sequences=True))(layers.Embedding(5, 4)(words))
    x, state = layers.GRU(3, return_sequences=True, return_state=True)(x)
    model = keras.Model(words, layers.SimpleRNN(3)(x, initial_state=state))
    return model, np.array([[1, 2, 0], [3, 0, 0], [4, 4, 1], [2, 1, 3]]), "sgd"


def nested():
    inner = keras.Sequential([layers.Dense(4, input_dim=4), layers.Lambda(lambda x: 2 * x)])
    x = keras.Input((4,))
    model = keras.Model(x, layers.Dense(3)(layers.add([inner(inner(x)), x])))
    return model, RANDOM.rand(4, 4), keras.optimizers.SGD(0.1, 0.9)


def dense(optimizer):
    return keras.Sequential([layers.Dense(3, input_dim=4)]), RANDOM.rand(4, 4), optimizer


made = {make.__name__: make() for make in (convolutional, recurrent, nested)}
# Keras's Adam may read its count of steps before or after it adds to it, so it is left out.
made.update({name: dense(name) for name in ("adagrad", "adadelta")})
expected = {}
for name, (model, x, optimizer) in made.items():
    model.compile(optimizer, "mse", ["accuracy"])
    model.fit(x, TARGETS, epochs=2, verbose=0)
    model.save(os.path.join(sys.argv[1], f"{name}.h5"))
    expected[name] = {"x": x.tolist(), "saved": model.predict(x).tolist()}
    model.train_on_batch(x, TARGETS)
    expected[name]["resumed"] = model.predict(x).tolist()
with open(os.path.join(sys.argv[1], "expected.json"), "w") as file:
    json.dump(expected, file)
