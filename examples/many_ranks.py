"""Learns two spirals on any number of ranks: `mpirun -np 2 suiro run examples/many_ranks.py`.

This is a plain Horovod program. Run again, it resumes from its checkpoint.
"""

import horovod.tensorflow as hvd
import numpy as np
import tensorflow as tf

hvd.init()
random = np.random.RandomState(hvd.rank())  # Each rank sees different data.


def spirals(count):
    arms, radii = random.randint(2, size=count), random.uniform(0.2, 2, count)
    angles = 3 * radii + np.pi * arms
    return {points: (radii * [np.cos(angles), np.sin(angles)]).T, labels: arms}


points, labels = tf.placeholder(tf.float32, [None, 2]), tf.placeholder(tf.int64, [None])
logits = tf.layers.dense(tf.layers.dense(points, 64, tf.nn.relu), 2)
loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
is_right = tf.cast(tf.equal(tf.argmax(logits, 1), labels), tf.float32)
accuracy = hvd.allreduce(tf.reduce_mean(is_right))
step = tf.train.get_or_create_global_step()
train = hvd.DistributedOptimizer(tf.train.AdamOptimizer(0.02)).minimize(loss, step)

with tf.train.MonitoredTrainingSession(
    checkpoint_dir="checkpoints" if hvd.rank() == 0 else None,
    hooks=[hvd.BroadcastGlobalVariablesHook(0)],
) as session:
    for _ in range(600):
        session.run(train, spirals(64))
    steps, share = session.run([step, accuracy], spirals(1000))
    if hvd.rank() == 0:
        print(f"{hvd.size()} ranks, step {steps}: accuracy {share:.1%}")
