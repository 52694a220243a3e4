"""Fits a Keras model on two ranks, and compares it with one process's on the whole batch."""

import horovod.keras
import horovod.tensorflow.keras as hvd
import numpy as np
from horovod.keras.callbacks import MetricAverageCallback
from numpy.testing import assert_allclose, assert_raises_regex
from tensorflow import keras

assert horovod.keras is hvd and hvd.callbacks.MetricAverageCallback is MetricAverageCallback
hvd.init()
x = np.random.RandomState(0).randn(16, 3)
y = x.sum(1)
share = slice(hvd.rank(), None, 2)


def compiled(optimizer, seed):
    start = keras.initializers.RandomNormal(seed=seed)
    model = keras.Sequential([keras.layers.Dense(1, input_shape=(3,), kernel_initializer=start)])
    model.compile(optimizer, "mse")
    return model


def fit(model, rows, epochs=3, callbacks=None):
    size = len(x[rows]) // 2
    return model.fit(x[rows], y[rows], size, epochs, 0, callbacks, shuffle=False).history


alone = compiled(keras.optimizers.Adam(0.1), 1)
together = compiled(hvd.DistributedOptimizer(keras.optimizers.Adam(0.1)), 1 + hvd.rank())
callbacks = [hvd.callbacks.BroadcastGlobalVariablesCallback(0), MetricAverageCallback()]
assert_allclose(fit(together, share, 3, callbacks)["loss"], fit(alone, slice(None))["loss"], 1e-5)

together.save(f"model{hvd.rank()}.h5")
reloaded = hvd.load_model(f"model{hvd.rank()}.h5")
fit(reloaded, share)
fit(alone, slice(None))
assert_allclose(reloaded.get_weights()[0], alone.get_weights()[0], 1e-5)

model = compiled(hvd.DistributedOptimizer(keras.optimizers.SGD(0.08, 0.5)), 1)
momenta = []
callbacks = [
    hvd.callbacks.LearningRateWarmupCallback(2),
    hvd.callbacks.LearningRateScheduleCallback(0.25, start_epoch=3),
    keras.callbacks.LambdaCallback(
        on_batch_begin=lambda *_: momenta.append(keras.backend.get_value(model.optimizer.momentum))
    ),
]
assert_allclose(fit(model, share, 4, callbacks)["lr"], [0.06, 0.08, 0.08, 0.02], 1e-6)
assert_allclose(np.array(momenta) * 2, [5 / 8, 6 / 5, 7 / 6, 8 / 7, 1, 1, 1 / 4, 1], 1e-6)

Warmup = hvd.callbacks.LearningRateWarmupCallback
Schedule = hvd.callbacks.LearningRateScheduleCallback
callbacks = [Warmup(0.04, 2), Schedule(0.04, 0.25, 3), Schedule(0.04, lambda epoch: 2, 2, 3)]
assert_allclose(fit(model, share, 4, callbacks)["lr"], [0.03, 0.04, 0.08, 0.01], 1e-6)
assert (Warmup(0.04).initial_lr, Warmup(4.0, warmup_epochs=3).initial_lr) == (0.04, 4.0)
assert (Schedule(0.5, multiplier=1).initial_lr, Schedule(abs, 2).start_epoch) == (0.5, 2)
for doubtful in (lambda: Warmup(4.0), lambda: Schedule(0.1, 2)):
    assert_raises_regex(TypeError, "give them by name", doubtful)

assert hvd.allreduce(float(hvd.rank())) == 0.5
assert hvd.allgather([hvd.rank()]).tolist() == [0, 1]
assert hvd.broadcast(hvd.rank(), 1, name="epoch") == 1
if hvd.rank() == 0:
    print("trained")
