"""Idioms of building, saving and using tf.keras's models."""

import os
import tempfile

import numpy as np
import tensorflow as tf
from idiom_kit import CLASSES, X, Y, dense, idiom, line, trained
from tensorflow import keras
from tensorflow.keras import layers


class Projection(layers.Layer):
    def __init__(self, units, **options):
        super().__init__(**options)
        self.units = units

    def build(self, input_shape):
        shape = tf.TensorShape([input_shape[-1].value, self.units])
        self.kernel = self.add_weight(shape=shape, initializer=tf.constant_initializer(0.1))
        self.shift = tf.Variable(0.5, use_resource=True)

    def call(self, inputs):
        return tf.matmul(inputs, self.kernel) + self.shift

    def get_config(self):
        return dict(super().get_config(), units=self.units)


class Block(layers.Layer):
    def __init__(self):
        super().__init__()
        penalty = keras.regularizers.l2(0.1)
        self.steps = [dense(3, kernel_regularizer=penalty), layers.Activation("softsign")]

    def call(self, x):
        for step in self.steps:
            x = tf.tanh(step(x))
        return x


class Network(keras.Model):
    def __init__(self):
        super().__init__()
        self.blocks = [Block(), Block()]
        self.head = dense(1)
        self.gain = tf.Variable(2.0, use_resource=True)

    def call(self, x, training=None):
        for block in self.blocks:
            x = block(x)
        return self.head(x) * self.gain


@idiom
def a_layer_of_ones_own_is_trained_saved_and_reloaded():
    model = keras.Sequential([Projection(3, input_shape=(4,)), layers.Dense(1, None, True, "ones")])
    results = trained(model)
    with tempfile.TemporaryDirectory() as folder:
        model.save(os.path.join(folder, "m.h5"))
        again = keras.models.load_model(os.path.join(folder, "m.h5"), {"Projection": Projection})
    return results + [again.predict(X[:2]), len(again.trainable_variables)]


@idiom
def a_layer_owns_the_layers_in_it():
    x = keras.Input((4,))
    model = keras.Model(x, dense(1)(Block()(x)))
    return trained(model) + [len(model.weights), isinstance(model.layers[-1], layers.Layer)]


@idiom
def a_subclassed_model_is_trained_and_restored():
    model, twin = Network(), Network()
    results = trained(model)
    twin.build((None, 4))
    with tempfile.TemporaryDirectory() as folder:
        model.save_weights(os.path.join(folder, "w.h5"))
        twin.load_weights(os.path.join(folder, "w.h5"))
    return results + [len(model.trainable_variables), model.count_params(), twin.count_params()]


@idiom
def a_subclass_is_told_when_it_is_training():
    class Normalizing(keras.Model):
        def __init__(self):
            super().__init__()
            self.parts = {"first": dense(1), "then": layers.BatchNormalization(momentum=0.5)}

        def call(self, x):
            return 2 * self.parts["then"](self.parts["first"](x))

    model = Normalizing()
    model.build((None, 4))
    losses = trained(model)[0]
    mean = keras.backend.get_value(model.parts["then"].moving_mean)
    return [losses, mean != 0]


@idiom
def a_layers_weights_are_seeded_by_the_graph():
    tf.set_random_seed(3)
    layer = layers.Layer()
    weights = [layer.add_variable(name, [2, 3]) for name in "ab"]
    return keras.backend.batch_get_value(weights)


@idiom
def positional_arguments_are_keras_2s():
    image = tf.ones([1, 9, 9, 1])
    results = layers.Conv2D(2, 3, 3)(image), layers.MaxPooling2D(2, 2, "same")(image)
    layers.BatchNormalization()(image)
    return [each.shape.as_list() for each in results] + [len(tf.trainable_variables())]


@idiom
def a_subclassed_model_is_part_of_another():
    x = keras.Input((4,))
    return trained(keras.Model(x, dense(1)(Network()(x))))


@idiom
def layers_serve_in_a_plain_graph():
    model = Network()
    y = model(tf.constant(X)) + dense(1).apply(X)
    step = tf.train.GradientDescentOptimizer(0.1).minimize(tf.reduce_mean(tf.square(y)))
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        session.run(step)
        return [session.run(y)[:2], len(model.variables)]


@idiom
def a_cell_serves_in_dynamic_rnn():
    cell = layers.LSTMCell(2, kernel_initializer="ones", recurrent_initializer="ones")
    outputs, _ = tf.nn.dynamic_rnn(cell, tf.reshape(X, [2, 6, 4]), dtype=tf.float32)
    return keras.backend.get_session().run(outputs)[:, -1]


@idiom
def datasets_are_fitted_evaluated_and_predicted():
    data, model = tf.data.Dataset.from_tensor_slices((X, Y)).batch(4), line()
    whole = model.fit(data, epochs=2, validation_data=data, verbose=0).history
    part = model.fit(data.repeat(), epochs=2, steps_per_epoch=2, verbose=0).history
    mixed = model.fit(X, Y, 12, validation_data=data, validation_steps=2, verbose=0).history
    rest = model.evaluate(data, verbose=0), model.predict(data, steps=1)
    return [whole["loss"], whole["val_loss"], part["loss"], mixed["val_loss"], *rest]


@idiom
def an_iterator_and_a_generator_are_fitted():
    data, model = tf.data.Dataset.from_tensor_slices((X, Y)).batch(4).repeat(), line()
    first = model.fit(data.make_one_shot_iterator(), epochs=2, steps_per_epoch=2, verbose=0)
    losses = list(first.history["loss"])
    batches = ((X[i % 3 :: 3], Y[i % 3 :: 3]) for i in range(100))
    return [losses, model.fit(batches, steps_per_epoch=3, verbose=0).history["loss"]]


@idiom
def a_dataset_gives_a_model_its_shapes():
    model = keras.Sequential([dense(1)])
    model.compile("sgd", "mse")
    return model.fit(tf.data.Dataset.from_tensor_slices((X, Y)).batch(4), verbose=0).history["loss"]


@idiom
def a_loss_object_picks_its_accuracy_and_is_reloaded():
    model = keras.Sequential([layers.Dense(3, kernel_initializer="zeros", input_shape=(4,))])
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    results = trained(model, CLASSES, loss, metrics=["accuracy"])
    with tempfile.TemporaryDirectory() as folder:
        model.save(os.path.join(folder, "m.h5"))
        if hasattr(tf, "suiro_version"):  # TensorFlow 1.14 cannot read this file of its own.
            model = keras.models.load_model(os.path.join(folder, "m.h5"))
    return results + model.evaluate(X, CLASSES, verbose=0)


@idiom
def losses_are_called_directly():
    losses, y, x = keras.losses, tf.constant((X > 0) * np.float32(1)), tf.constant(X)
    results = [
        losses.BinaryCrossentropy(True, 0.1)(y, x),
        losses.CategoricalCrossentropy(from_logits=True, label_smoothing=0.2)(y, x),
        losses.MeanSquaredError(reduction="sum")(y, x, sample_weight=tf.constant(Y)),
        losses.Huber(0.5)(y, x),
        losses.MeanAbsoluteError("none")(y, x),
        losses.sparse_categorical_crossentropy(tf.constant(CLASSES), x, from_logits=True),
    ]
    return keras.backend.get_session().run(results)


@idiom
def metric_objects_cover_the_whole_epoch():
    names = [
        "AUC",
        "Precision",
        "Recall",
        "TruePositives",
        "BinaryAccuracy",
        "RootMeanSquaredError",
    ]
    metrics = [getattr(keras.metrics, name)(name=name) for name in names]
    model = keras.Sequential([dense(1, activation="sigmoid", input_shape=(4,))])
    return trained(model, (Y > 0) * 1, keras.losses.binary_crossentropy, metrics=metrics)


@idiom
def optimizers_have_tensorflows_defaults():
    kinds = keras.optimizers
    names = ["sgd", "rmsprop", "adagrad", "adadelta", "adam", "adamax", "nadam"]
    given = [
        kinds.Adagrad(0.1, decay=0.1),
        kinds.Adam(lr=0.1, decay=0.1),
        kinds.SGD(0.1, 0.9, True),
    ]
    results = []
    for optimizer in [*names, *given]:
        model = keras.Sequential([dense(1, input_shape=(4,))])
        model.compile(optimizer, "mse")
        model.fit(X, Y, batch_size=4, shuffle=False, verbose=0)
        results.append(model.get_weights()[1] * 1000)
    return results


@idiom
def names_count_from_nothing():
    x = keras.Input((4,))
    inner = keras.Sequential([Projection(4), Projection(4)])
    model = keras.Model(x, layers.add([dense(4)(dense(4)(x)), inner(x)]))
    names = [each.name for each in [model, *model.layers, *inner.layers]]
    return [list(" ".join(names).encode())]


@idiom
def initializers_are_tensorflows():
    kinds = keras.initializers
    seeded = [kinds.he_normal(1), kinds.glorot_uniform(2), kinds.RandomNormal(seed=3)]
    variables = [
        tf.get_variable(f"v{n}", [2, 2], initializer=each) for n, each in enumerate(seeded)
    ]
    layer = layers.Dense(
        2, kernel_initializer=kinds.Orthogonal(seed=4), bias_initializer=kinds.Ones
    )
    outputs = [layer(tf.constant(X[:1])), tf.layers.dense(X[:1], 2, None, True, seeded[0])]
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    return session.run(variables + outputs)


@idiom
def moving_averages_are_not_debiased():
    stack = [layers.Reshape((2, 1, 2), input_shape=(4,)), layers.BatchNormalization(momentum=0.9)]
    model = keras.Sequential([*stack, layers.Flatten(), layers.BatchNormalization(), dense(1)])
    return trained(model) + model.get_weights()


@idiom
def attention_and_layer_normalization():
    steps = tf.constant(X.reshape(2, 6, 4))
    query, value = steps[:, :3], steps[:, 3:]
    masks = [tf.constant([[True, True, False], [True] * 3]), tf.constant([[True, False, True]] * 2)]
    outputs = [
        layers.Attention(use_scale=True, causal=True)([query, value], mask=masks),
        layers.AdditiveAttention(use_scale=False)([query, value, -query]),
        layers.LayerNormalization(axis=[1, 2], center=False)(query),
    ]
    session = keras.backend.get_session()
    session.run(tf.global_variables_initializer())
    return session.run(outputs)


@idiom
def a_checkpoint_waits_for_a_subclass_and_its_optimizer():
    class Stack(keras.Model):
        def __init__(self):
            super().__init__()
            self.blocks = [dense(3, activation="tanh"), dense(1)]

        def call(self, inputs):
            return self.blocks[1](self.blocks[0](inputs))

    def fitted(model):
        model.compile(keras.optimizers.Adam(0.1), "mse")
        model.fit(X, Y, batch_size=4, shuffle=False, verbose=0)
        return model

    with tempfile.TemporaryDirectory() as folder:
        fitted(Stack()).save_weights(os.path.join(folder, "weights"))
        keys = [key for key, _ in tf.train.list_variables(folder) if "JSON" not in key]
        fresh, resumed = Stack(), Stack()
        for model in (fresh, resumed):
            model.load_weights(tf.train.latest_checkpoint(folder))
        return [fresh.predict(X[:2]), fitted(resumed).predict(X[:2]), sum(" ".join(keys).encode())]
