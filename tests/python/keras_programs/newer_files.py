"""Writes HDF5 files with TensorFlow 2: `newer_files.py keras|tf_keras FOLDER`.

expected.json gets each model's input and predictions, before and after one more step.
saved_by_newer.tar.xz holds the folders that tf_keras 2 and Keras 3.16 wrote.
"""

import importlib
import json
import os
import sys

import numpy as np
import tensorflow as tf

keras = importlib.import_module(sys.argv[1])
layers = keras.layers
RANDOM = np.random.RandomState(0)
TARGETS = np.eye(3)[[0, 1, 2, 1]]


def convolutional():
    stack = [
        keras.Input((8, 8, 3)),
        layers.Rescaling(0.5, 1),
        layers.Conv2D(4, 3, activation="gelu", kernel_initializer="he_normal"),
        layers.BatchNormalization(gamma_regularizer="l2"),
        layers.LeakyReLU(0.1),
        layers.UpSampling2D(interpolation="bilinear"),
        layers.DepthwiseConv2D(2),
        layers.SeparableConv2D(3, 2, activation="swish"),
        layers.Conv2DTranspose(2, 2, 2, activation="hard_sigmoid"),
        layers.MaxPooling2D(),
        layers.Dropout(0.0),
        layers.GlobalAveragePooling2D(),
        layers.LayerNormalization(),
        layers.Dense(3, activation="softmax"),
    ]
    return keras.Sequential(stack), RANDOM.rand(4, 8, 8, 3), "adam"


def recurrent():
    words = keras.Input((3,), dtype="int32")
    x = layers.Embedding(5, 4, mask_zero=True)(words)
    x = layers.Bidirectional(layers.LSTM(2, return_sequences=True))(x)
    x = layers.TimeDistributed(layers.Dense(3))(x)
    x, state = layers.GRU(3, return_sequences=True, return_state=True)(x)
    model = keras.Model(words, layers.SimpleRNN(3)(x, initial_state=[state]))
    return model, np.array([[1, 2, 0], [3, 0, 0], [4, 4, 1], [2, 1, 3]]), "sgd"


def nested():
    stack = keras.Sequential([layers.Dense(4), layers.BatchNormalization(), layers.Dense(4)])
    inner = keras.Input((4,))
    twice = keras.Model(inner, layers.Dense(4, activation="tanh")(inner))
    x = keras.Input((4,))
    model = keras.Model(x, layers.Dense(3)(layers.Concatenate()([stack(x), twice(twice(x))])))
    return model, RANDOM.rand(4, 4), keras.optimizers.SGD(0.1, momentum=0.9)


def with_ops():
    x = keras.Input((2, 4))
    y = 1 - layers.Dense(4)(x) * 2 + x
    if sys.argv[1] == "tf_keras":
        y = tf.concat([y[:, :1, ::2], tf.reduce_mean(y, axis=1, keepdims=True)], axis=-1)
        y = tf.reshape(tf.nn.relu(y), [tf.shape(y)[0], 6])
    return keras.Model(x, layers.Dense(3)(layers.Flatten()(y))), RANDOM.rand(4, 2, 4), "sgd"


def attending():
    x = keras.Input((3, 4))
    y = layers.Attention()([layers.MultiHeadAttention(2, 3)(x, x), x])
    y = layers.GlobalMaxPooling1D()(layers.Conv1D(2, 2, padding="causal")(y))
    return keras.Model(x, layers.Dense(3)(y)), RANDOM.rand(4, 3, 4), "adamax"


os.makedirs(sys.argv[2])
expected = {}
for make in (convolutional, recurrent, nested, with_ops, attending):
    model, x, optimizer = make()
    loss = keras.losses.CategoricalCrossentropy() if make is convolutional else "mse"
    model.compile(optimizer, loss, metrics=["accuracy", keras.metrics.MeanAbsoluteError()])
    model.fit(x, TARGETS, epochs=2, verbose=0)
    model.save(os.path.join(sys.argv[2], f"{make.__name__}.h5"))
    expected[make.__name__] = {"x": x.tolist(), "saved": model.predict(x, verbose=0).tolist()}
    model.train_on_batch(x, TARGETS)
    expected[make.__name__]["resumed"] = model.predict(x, verbose=0).tolist()
with open(os.path.join(sys.argv[2], "expected.json"), "w") as file:
    json.dump(expected, file)
