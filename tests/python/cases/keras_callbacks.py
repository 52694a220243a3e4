"""tf.keras.callbacks, in a small fit."""

import contextlib
import glob
import io
import os
import re
import tempfile

import numpy as np
from harness import case, each, sample

X, Y = sample([12, 3]), sample([12, 1], seed=1)


def _fit(tf, callbacks, rate=0.1, epochs=6, **options):
    layer = tf.keras.layers.Dense(1, input_shape=[3], kernel_initializer="ones")
    model = tf.keras.Sequential([layer])
    model.compile(tf.keras.optimizers.SGD(rate), "mse", ["mae"])
    options = {"verbose": 0, "validation_data": (X, -Y), "shuffle": False, **options}
    history = model.fit(X, Y, 5, epochs, callbacks=callbacks, **options).history
    return {
        name: np.array(values, "float32") for name, values in history.items()
    }, model.get_weights()


@case(nodes=False, tolerance=1e-4)
@each(
    kind={
        "stop": ("EarlyStopping", {"min_delta": 0.5, "patience": 2, "restore_best_weights": True}),
        "baseline": ("EarlyStopping", {"monitor": "loss", "baseline": 0.0, "patience": 3}),
        "plateau": (
            "ReduceLROnPlateau",
            {"patience": 1, "cooldown": 2, "min_delta": 1, "min_lr": 0.002},
        ),
        "schedule": ("LearningRateScheduler", {"schedule": lambda epoch, rate: rate / (1 + epoch)}),
        "old_schedule": ("LearningRateScheduler", {"schedule": lambda epoch: 0.01 * epoch}),
    }
)
def monitors(tf, kind):
    return _fit(tf, [getattr(tf.keras.callbacks, kind[0])(**kind[1])])


@case(nodes=False)
def order_of_hooks(tf):
    calls, recorder = [], tf.keras.callbacks.Callback()

    def hook(name):
        return lambda *args, **kwargs: calls.append(name)

    for name in dir(recorder):
        if name.startswith("on_") and "train_batch" not in name:
            setattr(recorder, name, hook(name))
    _fit(tf, [recorder], epochs=2)
    return " ".join(calls), recorder.params


@case(nodes=False)
@each(
    options={
        "all": {},
        "best": {"save_best_only": True, "mode": "max"},
        "period": {"period": 2},
        "samples": {"save_freq": 30},
    }
)
def checkpoints(tf, options):
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "{epoch}-{loss:.1f}")
        _fit(tf, [tf.keras.callbacks.ModelCheckpoint(path, save_weights_only=True, **options)])
        return sorted(os.path.basename(each) for each in glob.glob(folder + "/*.index"))


@case(nodes=False, tolerance=1e-4)
def logs_in_a_table(tf):
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(2):
            _fit(tf, [tf.keras.callbacks.CSVLogger(folder + "/log", ";", append=True)], epochs=2)
        with open(folder + "/log") as file:
            return file.readline(), np.loadtxt(file, "float32", delimiter=";")


@case(nodes=False)
@each(
    options={
        "plain": {},
        "batches": {"update_freq": 10},
        "histograms": {"histogram_freq": 2, "write_grads": True, "write_images": True},
    }
)
def tensorboard(tf, options):
    with tempfile.TemporaryDirectory() as folder:
        _fit(tf, [tf.keras.callbacks.TensorBoard(folder, profile_batch=0, **options)], epochs=3)
        (path,) = glob.glob(folder + "/events*")
        events = tf.train.summary_iterator(path)
        return " ".join(
            sorted(f"{value.tag}@{event.step}" for event in events for value in event.summary.value)
        )


@case(nodes=False)
@each(verbose=[1, 2])
def progress_bar(tf, verbose):
    with contextlib.redirect_stdout(io.StringIO()) as shown:
        bar = tf.keras.utils.Progbar(12, 10, verbose, interval=0, stateful_metrics=["last"])
        for count in (5, 4, 3):
            bar.add(count, [("mean", count), ("last", count * 1e-5)])
    lines = shown.getvalue().replace("\b", "").split("\r")
    return [re.sub(r"\d+[mu]?s\b", "", line).strip() for line in lines]
