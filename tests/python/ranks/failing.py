"""Trains with checkpoints in FOLDER. At step 7 the last rank fails in the way that HOW names."""

import os
import signal
import sys
import time

import horovod.tensorflow as hvd
import numpy as np
import tensorflow as tf

folder, how = sys.argv[1:]
hvd.init()


def fail(step):
    if step != 7 or hvd.rank() != hvd.size() - 1:
        return
    if how == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    if how == "raise":
        raise ZeroDivisionError("bad batch")


@tf.custom_gradient
def fragile(x):
    """Fails in the middle of the backward pass."""

    def gradient(by_output):
        with tf.control_dependencies([tf.py_func(fail, [step], [])]):
            return tf.identity(by_output)

    return tf.identity(x), gradient


tf.set_random_seed(hvd.rank())
step = tf.train.get_or_create_global_step()
x = tf.sin(tf.cast(step * 16 + hvd.rank(), tf.float32) * [[1.0, 2.0, 3.0]])
loss = tf.reduce_mean(tf.square(tf.layers.dense(fragile(tf.layers.dense(x, 1100)), 1000) - 1))
train = hvd.DistributedOptimizer(tf.train.AdamOptimizer()).minimize(loss, step)
variables = tf.global_variables()

with tf.train.MonitoredTrainingSession(
    checkpoint_dir=folder if hvd.rank() == 0 else None,
    save_checkpoint_steps=5,
    hooks=[hvd.BroadcastGlobalVariablesHook(0)],
) as session:
    first = session.run(step)
    for now in range(first, 10):
        if now == 7 and how == "leave" and hvd.rank() == 1:
            sys.exit()
        if now == 7 and how == "raise while others work":
            time.sleep(0 if hvd.rank() == 1 else 600)
            raise ZeroDivisionError("bad batch")
        session.run(train)
    np.savez(f"{folder}/rank{hvd.rank()}.npz", *session.run(variables), first=first)
