"""Models that one tf.keras saves and another opens.

`model_files.py save FOLDER` writes each model whole, and its weights as a checkpoint. `load FOLDER`
opens them. Both print what the models predict, also after more training. saved.tar.xz holds the
folder that TensorFlow 1.14 saved, with what it printed as expected.json.
"""

import json
import os
import sys

import numpy as np
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import layers, optimizers

RANDOM = np.random.RandomState(0)
IMAGES = RANDOM.uniform(-1, 1, (4, 6, 6, 1)).astype("float32")
VECTORS = RANDOM.uniform(-1, 1, (4, 4)).astype("float32")
WORDS = np.array([[1, 2, 0], [3, 0, 0], [4, 4, 1], [2, 1, 3]])
TARGETS = np.eye(3, dtype="float32")[[0, 1, 2, 1]]


def convolutional():
    model = keras.Sequential(
        [
            layers.Conv2D(2, 3, input_shape=(6, 6, 1), kernel_regularizer=keras.regularizers.l2()),
            layers.BatchNormalization(),
            layers.ReLU(6.0),
            layers.SeparableConv2D(2, 2),
            layers.UpSampling2D(),
            layers.DepthwiseConv2D(2),
            layers.MaxPool2D(),
            layers.GlobalAveragePooling2D(),
            layers.Dense(3, activation=tf.nn.softmax),
        ]
    )
    return model, IMAGES, optimizers.SGD(0.1)


def recurrent():
    model = keras.Sequential(
        [
            layers.Embedding(5, 3, input_length=3),
            layers.Bidirectional(layers.LSTM(2, return_sequences=True)),
            layers.TimeDistributed(layers.Dense(2)),
            layers.GRU(3),
        ]
    )
    return model, WORDS, optimizers.Adam(0.1)


def masked():
    words = keras.Input((3,), dtype="int32")
    embedded = layers.Embedding(5, 3, mask_zero=True)(words)
    steps = layers.Bidirectional(layers.GRU(2, return_sequences=True))(embedded)
    summed = layers.Dot(1)([steps, steps])
    model = keras.Model(words, layers.Dense(3)(layers.Reshape((16,))(summed)))
    return model, WORDS, optimizers.RMSprop(0.01)


def branching():
    x = keras.Input((4,))
    shared = layers.Dense(4, kernel_initializer="he_normal")
    other = layers.LeakyReLU()(layers.Dense(4, kernel_initializer="random_normal")(x))
    joined = layers.Concatenate()([layers.Add()([shared(x), other]), shared(other)])
    return keras.Model(x, layers.Dense(3)(joined)), VECTORS, optimizers.SGD(0.1, 0.9)


def nested():
    inner = keras.Input((4,))
    first = keras.Model(inner, layers.Dense(4, activation="tanh")(inner))
    second = keras.Sequential([layers.Dense(2, input_shape=(4,)), layers.Dense(3)])
    x = keras.Input((4,))
    return keras.Model(x, second(first(first(x)))), VECTORS, optimizers.Adadelta(1.0)


def without_input_shape():
    return keras.Sequential([layers.Flatten(), layers.Dense(3)]), IMAGES, optimizers.Adagrad(0.1)


def attending():
    words = keras.Input((3,), dtype="int32")
    x = layers.LayerNormalization()(layers.Embedding(5, 4)(words))
    x = layers.AdditiveAttention()([layers.Attention()([x, x]), x])
    return (
        keras.Model(words, layers.Dense(3)(layers.Flatten()(x))),
        WORDS,
        optimizers.Adam(0.1, amsgrad=True),
    )


def train(model, x):
    model.fit(x, TARGETS, batch_size=2, shuffle=False, verbose=0)
    return model.predict(x).tolist()


def save(make, path):
    model, x, optimizer = make()
    model.compile(optimizer, "mse", metrics=["accuracy"])
    saved = train(model, x)
    model.save(path + ".h5")
    model.save_weights(path)
    return {"whole": saved, "weights": saved, "resumed": train(model, x)}


def load(make, path):
    model, x, _ = make()
    model.load_weights(path)
    whole = keras.models.load_model(path + ".h5")
    found = {"whole": whole.predict(x).tolist(), "weights": model.predict(x).tolist()}
    return {**found, "resumed": train(whole, x)}


MODELS = [convolutional, recurrent, masked, branching, nested, without_input_shape, attending]

if __name__ == "__main__":
    step, folder = {"save": save, "load": load}[sys.argv[1]], sys.argv[2]
    printed = {}
    for make in MODELS:
        keras.backend.clear_session()
        printed[make.__name__] = step(make, os.path.join(folder, make.__name__))
    print(json.dumps(printed))
