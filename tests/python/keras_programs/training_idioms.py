"""Idioms of weighting losses, averaging results and following tf.keras's training."""

import numpy as np
import tensorflow as tf
from idiom_kit import CLASSES, X, Y, dense, idiom, line, trained
from tensorflow import keras
from tensorflow.keras import layers

WEIGHTS = np.arange(12, dtype="float32") % 4


def history_of(model, *data, **options):
    history = model.fit(*data, **{"epochs": 2, "shuffle": False, "verbose": 0, **options}).history
    return [list(" ".join(sorted(history)).encode())] + [history[key] for key in sorted(history)]


def classifier(**options):
    model = keras.Sequential([dense(3, activation="softmax", input_shape=(4,))])
    model.compile(keras.optimizers.SGD(0.1), "sparse_categorical_crossentropy", **options)
    return model


class Slices(keras.utils.Sequence):
    def __len__(self):
        return 3

    def __getitem__(self, index):
        return X[5 * index :][:5], CLASSES[5 * index :][:5]


class Diary(keras.callbacks.Callback):
    def __init__(self):
        super().__init__()
        self.events, self.values = [], []


def _record(event):
    def method(self, *args):
        logs = args[-1] or {}
        self.events.append(" ".join([event, *map(str, args[:-1]), *sorted(logs)]))
        self.values += [logs[key] for key in sorted(logs) if key != "outputs"]

    setattr(Diary, event, method)


for _kind in ("train", "test", "predict", "train_batch", "test_batch", "predict_batch", "epoch"):
    _record(f"on_{_kind}_begin")
    _record(f"on_{_kind}_end")


@idiom
def samples_and_classes_are_weighted():
    model = classifier(metrics=["acc"], weighted_metrics=["acc", "ce"])
    by_sample = history_of(model, X, CLASSES, 5, sample_weight=WEIGHTS, validation_split=0.25)
    by_class = history_of(model, X, CLASSES, 5, class_weight={0: 0.0, 1: 2.0, 2: 0.5})
    return by_sample + by_class + model.evaluate(X, CLASSES, 5, 0, WEIGHTS)


@idiom
def metric_objects_are_weighted():
    model = keras.Sequential([dense(1, activation="sigmoid")])
    kinds = keras.metrics.Precision, keras.metrics.AUC, keras.metrics.MeanAbsoluteError
    metrics = [kind(name=kind.__name__) for kind in kinds]
    model.compile("sgd", "binary_crossentropy", weighted_metrics=metrics)
    return history_of(model, X, (Y > 0) * 1, 5, sample_weight=WEIGHTS)


@idiom
def masked_steps_count_in_the_loss_but_not_in_metrics():
    words = np.array([[1, 2, 0], [3, 0, 0], [2, 2, 1], [1, 3, 0], [3, 0, 0]])
    table = layers.Embedding(4, 4, weights=[X[:4]], mask_zero=True, input_length=3)
    model = keras.Sequential([table, dense(4, activation="softmax")])
    loss, tags = "sparse_categorical_crossentropy", words[::-1, :, None]
    model.compile(keras.optimizers.SGD(0.5), loss, ["acc"])
    results = history_of(model, words, tags, 2)
    model.compile("sgd", loss, sample_weight_mode="temporal", weighted_metrics=["acc"])
    return results + model.evaluate(words, tags, 2, 0, words[::-1] / 2)


@idiom
def each_of_several_outputs_has_its_loss():
    x = keras.Input((4,))
    model = keras.Model(x, [dense(1, name="a")(x), dense(4, name="b")(x)])
    model.compile("sgd", ["mse", "mae"], {"b": "mse"}, loss_weights=[2, 0.5])
    return history_of(model, X, [Y, X], 5) + [model.predict(X, 5)[1]]


@idiom
def activity_is_penalized_per_sample():
    first = dense(3, activity_regularizer=keras.regularizers.l2(0.1), input_shape=(4,))
    model = keras.Sequential([first, layers.ActivityRegularization(l1=0.1), dense(1)])
    saved = first.get_config()["activity_regularizer"]
    return trained(model) + [saved["class_name"] == "L1L2", saved["config"]["l2"]]


@idiom
def saturated_outputs_keep_their_gradients():
    results = []
    for activation, loss, y in (
        ("sigmoid", "binary_crossentropy", X[:, :3] > 0),
        ("softmax", "categorical_crossentropy", np.eye(3)[CLASSES]),
        ("softmax", keras.losses.SparseCategoricalCrossentropy(), CLASSES),
    ):
        model = keras.Sequential([dense(3, activation=activation, input_shape=(4,))])
        model.compile(keras.optimizers.SGD(0.001), loss)
        results += history_of(model, X * 100, y)
    direct = keras.backend.binary_crossentropy(tf.zeros([2]), tf.sigmoid([40.0, 1.0]))
    return results + [keras.backend.get_session().run(direct)]


@idiom
def each_gradient_is_clipped_by_itself():
    results = []
    for limit in ({"clipnorm": 0.1}, {"clipvalue": 0.1}):
        table = layers.Embedding(3, 4, weights=[X[:3]], input_length=1)
        model = keras.Sequential([table, layers.Flatten(), dense(1)])
        model.compile(keras.optimizers.SGD(0.5, **limit), "mse")
        results += history_of(model, np.arange(3), Y[:3]) + model.get_weights()
    return results


@idiom
def constraints_bind_the_optimizers_of_tf_train():
    bounded = dense(1, kernel_constraint=keras.constraints.MaxNorm(0.5), input_shape=(4,))
    model = keras.Sequential([bounded])
    model.compile(tf.train.GradientDescentOptimizer(0.1), "mse")
    return history_of(model, X, Y) + model.get_weights()


@idiom
def callbacks_hear_of_every_batch():
    model, diary = classifier(metrics=["acc"]), Diary()
    checks = {"validation_data": (X[:7], CLASSES[:7]), "validation_freq": 2}
    history_of(model, X, CLASSES, 5, callbacks=[diary], **checks)
    model.evaluate(X, CLASSES, 8, 0, callbacks=[diary])
    model.predict(X, 8, callbacks=[diary])
    return [sum(" ".join(diary.events).encode()), len(diary.events), diary.values]


@idiom
def a_callback_stops_training_within_an_epoch():
    def stop(batch, logs):
        model.stop_training = batch == 1

    model = line()
    stopper = keras.callbacks.LambdaCallback(on_batch_end=stop)
    model.fit(X, Y, 4, 3, 0, [stopper], shuffle=False)
    return model.get_weights() + [model.history.epoch]


@idiom
def uneven_batches_of_a_sequence_or_dataset_are_averaged():
    model = classifier(metrics=["acc"])
    data = tf.data.Dataset.from_tensor_slices((X, CLASSES)).batch(5)
    results = history_of(model, Slices(), validation_data=Slices())
    results += history_of(model, data, validation_data=data)
    history = model.fit_generator(Slices(), verbose=0, workers=0).history
    rest = model.evaluate_generator(Slices()), model.predict_generator(Slices(), 2)
    return results + [history["loss"], *rest]


@idiom
def metrics_run_on_over_single_batches_if_asked():
    model = classifier(metrics=["acc"])
    results = [
        model.train_on_batch(X[start::3], CLASSES[start::3], reset_metrics=resets)
        for start, resets in ((0, True), (1, False), (2, False), (0, True), (1, True))
    ]
    return results + [model.test_on_batch(X, CLASSES, WEIGHTS)]


@idiom
def numpys_seed_decides_the_shuffle():
    return history_of(line(), X, Y, 5, shuffle=True, validation_split=0.25)


@idiom
def tensors_are_computed_for_each_step():
    data = tf.data.Dataset.from_tensor_slices((X, Y)).batch(4).repeat()
    model, (x, y) = line(), data.make_one_shot_iterator().get_next()
    checks = {"validation_data": (tf.constant(X), tf.constant(Y)), "validation_steps": 1}
    results = history_of(model, x, y, steps_per_epoch=2, **checks)
    return results + [model.predict(x, steps=2), len(model.predict(X[:0]))]


@idiom
def training_stops_where_the_data_ends():
    batches = ((X[i::3], Y[i::3]) for i in range(3))
    return history_of(line(), batches, epochs=3, steps_per_epoch=2)


@idiom
def a_session_is_set_after_compiling():
    model = classifier(metrics=["acc"])
    keras.backend.set_session(tf.Session())
    return model.train_on_batch(X, CLASSES)


@idiom
def validation_steps_repeat_whole_arrays():
    model = keras.Sequential([dense(1, activation="sigmoid", input_shape=(4,))])
    model.compile("sgd", "binary_crossentropy", [keras.metrics.TruePositives(name="hits")])
    y = (Y > -1) * 1
    return history_of(model, X, y, steps_per_epoch=1, validation_data=(X, y), validation_steps=3)


@idiom
def validation_arrays_are_cut_as_a_generators_batches():
    model, batches = classifier(metrics=["acc"]), (Slices()[step % 2] for step in range(100))
    checks = {"validation_data": (X, CLASSES), "validation_steps": 1}
    return history_of(model, batches, steps_per_epoch=2, **checks)
