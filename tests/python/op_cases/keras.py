"""tf.keras's fit and predict, on a small network of dense layers and a large convolutional one."""

import numpy as np

from op_cases.declare import TF1, TF2_EAGER, task


def _model_and_data(tf, given):
    layers, random = tf.keras.layers, np.random.RandomState(0)
    if given.large:
        shape, count = (28, 28, 1), 256
        hidden = [
            layers.Conv2D(32, 3, activation="relu"),
            layers.Conv2D(64, 3, activation="relu"),
            layers.MaxPooling2D(),
            layers.Flatten(),
            layers.Dense(128, activation="relu"),
        ]
    else:
        shape, count = (20,), 1024
        hidden = [layers.Dense(64, activation="relu"), layers.Dense(64, activation="relu")]
    stack = [tf.keras.Input(shape), *hidden, layers.Dropout(0.5), layers.Dense(10, "softmax")]
    model = tf.keras.Sequential(stack)
    model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
    return model, random.rand(count, *shape).astype("float32"), random.randint(0, 10, count)


@task(tolerance=None, peers=(TF1, TF2_EAGER))
def fit(tf, given):
    model, x, y = _model_and_data(tf, given)
    return lambda: model.fit(x, y, batch_size=32, verbose=0).history["loss"]


@task(peers=(TF1, TF2_EAGER))
def predict(tf, given):
    model, x, _ = _model_and_data(tf, given)
    return lambda: model.predict(x, batch_size=32, verbose=0)
