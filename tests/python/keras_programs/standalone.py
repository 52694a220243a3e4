"""`standalone.py fit FOLDER` trains and saves two models; `reload FOLDER` reads them back.

Both print each model's accuracy, and its loss after one more step, which uses Adam's slots.
"""

import json
import sys

import keras
import numpy as np
from keras import layers

np.random.seed(0)
labels = np.random.randint(2, size=128)
images = np.random.rand(128, 6, 6) + labels[:, None, None] * np.eye(6)


def body(kind):
    if kind == "lstm":
        return [layers.LSTM(8, input_shape=(6, 6))]
    return [
        layers.Reshape((6, 6, 1), input_shape=(6, 6)),
        layers.Conv2D(4, 3, activation="relu"),
        layers.MaxPooling2D(),
        layers.Flatten(),
    ]


step, folder = sys.argv[1:]
report = {}
for kind in ("cnn", "lstm"):
    path = f"{folder}/{kind}.h5"
    if step == "fit":
        model = keras.Sequential([*body(kind), layers.Dense(2, activation="softmax")])
        model.compile(keras.optimizers.Adam(0.02), "sparse_categorical_crossentropy", ["accuracy"])
        model.fit(images, labels, epochs=10, verbose=0)
        model.save(path)
    else:
        model = keras.models.load_model(path)
    accuracy = model.evaluate(images, labels, verbose=0)[1]
    model.train_on_batch(images, labels)
    report[kind] = {"accuracy": accuracy, "next": model.evaluate(images, labels, verbose=0)[0]}
print(json.dumps(report, default=float))
