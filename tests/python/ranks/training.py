"""Trains on a share of each batch, and compares the weights with one process's on all of it."""

import os

import horovod.tensorflow as hvd
import numpy as np
import tensorflow as tf

STEPS, BATCH, WORDS = 6, 12, 20
hvd.init()
RANK, SIZE = hvd.rank(), hvd.size()


def model(words, labels, resource):
    """It has sparse gradients, a loop, a convolution and a variable with no gradient."""
    with tf.variable_scope("model", use_resource=resource):
        tf.get_variable("unused", [2])
        x = tf.nn.embedding_lookup(tf.get_variable("embedding", [WORDS, 8]), words)
        x = tf.layers.conv1d(x, 8, 3, activation=tf.tanh)
        _, state = tf.nn.dynamic_rnn(tf.nn.rnn_cell.GRUCell(16), x, dtype=tf.float32)
        return tf.losses.sparse_softmax_cross_entropy(labels, tf.layers.dense(state, 3))


def train(optimizer, share, seed, hooks, resource):
    with tf.Graph().as_default():
        tf.set_random_seed(seed)
        words, labels = tf.placeholder(tf.int32, [None, 5]), tf.placeholder(tf.int32, [None])
        loss = model(words, labels, resource)
        pairs = [pair for pair in optimizer.compute_gradients(loss) if pair[0] is not None]
        clipped, _ = tf.clip_by_global_norm([gradient for gradient, _ in pairs], 0.2)
        step = optimizer.apply_gradients(
            zip(clipped, [variable for _, variable in pairs]), tf.train.get_or_create_global_step()
        )
        # One rank also reports on the gradient that is ready last.
        fetches = [step, tf.norm(pairs[1][0]), loss] if RANK == 0 else [step]
        variables = tf.global_variables()
        random = np.random.RandomState(0)
        with tf.train.MonitoredTrainingSession(hooks=hooks) as session:
            for _ in range(STEPS):
                batch = random.randint(WORDS, size=[BATCH, 5])[share]
                session.run(fetches, {words: batch, labels: batch[:, 0] % 3})
            return session.run(variables)


def compare(make, tolerance=2e-6, resource=False, **options):
    alone = train(make(), slice(None), 0, [], resource)
    optimizer = hvd.DistributedOptimizer(make(), **options)
    hooks = [hvd.BroadcastGlobalVariablesHook(0)]
    together = train(optimizer, slice(RANK, None, SIZE), RANK, hooks, resource)
    assert len(together) == len(alone)
    for ours, expected in zip(together, alone):
        np.testing.assert_allclose(ours, expected, rtol=0, atol=tolerance)
    bits = b"".join(value.tobytes() for value in together)
    assert hvd.allgather_object(bits) == [bits] * SIZE
    return bits


def momentum():
    return tf.train.MomentumOptimizer(0.5, 0.9)


# Clipping takes the norm of IndexedSlices' rows as they stand, which is the same for any split.
compare(lambda: tf.train.GradientDescentOptimizer(0.5))
compare(lambda: tf.train.AdamOptimizer(0.01, epsilon=1e-3), resource=True)
fused = compare(momentum)
assert compare(momentum, 2e-3, compression=hvd.Compression.fp16) != fused
for threshold in ("0", "1000"):
    os.environ["HOROVOD_FUSION_THRESHOLD"] = threshold
    assert compare(momentum) == fused

table = tf.Variable(tf.zeros([SIZE, 2]))
optimizer = hvd.DistributedOptimizer(momentum(), sparse_as_dense=True, op=hvd.Sum)
((gradient, _),) = optimizer.compute_gradients(tf.gather(table, [RANK]))
with tf.Session() as session:
    session.run(table.initializer)
    np.testing.assert_array_equal(session.run(gradient), np.ones([SIZE, 2]))

# The last layer's gradient is on its way while the first layer's is computed.
os.environ["HOROVOD_FUSION_THRESHOLD"] = "0"
x = tf.placeholder(tf.float32, [1, 4, 4, 1])
loss = tf.layers.dense(tf.layers.conv2d(x, 2, 3, use_bias=False), 2, use_bias=False)
step = hvd.DistributedOptimizer(momentum()).minimize(loss)
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for _ in range(2):
        plan = session.describe_plan(step, {x: np.ones(x.shape)})
        places = [plan.index(op) for op in ("StartAll", "BackpropFilter", "FinishCollective")]
        assert places == sorted(places), plan
if RANK == 0:
    print("trained")
