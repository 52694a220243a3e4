"""Run by plain Python: Keras gets what its libraries have dropped, and nothing else does."""

import suiro

suiro.replace_tensorflow()

import h5py  # noqa: E402
import keras  # noqa: E402
import numpy as np  # noqa: E402
import tensorflow as tf  # noqa: E402

tf.keras.layers.Dense(1)
layers = [keras.layers.BatchNormalization(input_shape=(2,)), keras.layers.Activation("relu")]
model = keras.models.model_from_yaml(keras.Sequential(layers).to_yaml())
assert len(tf.trainable_variables()) == 8  # tf.keras would leave the moving averages out.

model.save("model.h5")
keras.models.load_model("model.h5")
with h5py.File("model.h5") as file:
    keras.engine.saving.load_weights_from_hdf5_group(file["model_weights"], model.layers)
    assert type(file.attrs["backend"]) is str

x = keras.backend.placeholder((2,))
double = keras.backend.function([x], [2 * x], options=tf.RunOptions())
assert double([tf.ones(2)])[0].tolist() == [2, 2]

texts = np.array([[1], [2, 3]], object)
np.savez("imdb.npz", x_train=texts, y_train=[0, 1], x_test=texts, y_test=[0, 1])
keras.datasets.imdb.get_file = lambda path, **_: path
assert sorted(keras.datasets.imdb.load_data(num_words=9)[0][0]) == [[1, 4], [1, 5, 6]]
