"""Distribution strategies of one replica."""

import tempfile

from harness import case, each, sample


def _strategy(tf, kind):
    if kind == "default":
        return tf.distribute.get_strategy()
    if kind == "one":
        return tf.distribute.OneDeviceStrategy("/cpu:0")
    return tf.distribute.MirroredStrategy(["/cpu:0"])


def _context(tf):
    return tf.distribute.has_strategy(), tf.distribute.in_cross_replica_context()


@case(nodes=False, runs=1)
@each(kind=["default", "one", "mirrored"])
def training_loop(tf, kind):
    strategy, seen = _strategy(tf, kind), []

    def step(x):
        replica = tf.distribute.get_replica_context()
        seen.extend([_context(tf), replica.merge_call(lambda _: _context(tf))])
        losses = tf.square(x - weight)
        loss = tf.nn.compute_average_loss(losses, [1.0, 2.0], 4)
        loss += tf.nn.scale_regularization_loss(weight * weight)
        with tf.control_dependencies([optimizer.minimize(loss)]):
            return tf.identity(losses)

    with strategy.scope():
        weight, optimizer = tf.Variable(0.5), tf.train.GradientDescentOptimizer(0.1)
        batches = tf.data.Dataset.from_tensor_slices(sample([6])).batch(2, drop_remainder=True)
        iterator = strategy.make_dataset_iterator(batches)
        losses = strategy.experimental_run(step, iterator)
        mean = strategy.reduce(tf.distribute.ReduceOp.MEAN, losses, 0)
        seen += [_context(tf), strategy.num_replicas_in_sync]
    with tf.Session() as session:
        session.run([tf.global_variables_initializer(), iterator.initialize()])
        means = [session.run(mean) for _ in range(3)]
        return seen, _context(tf), means, session.run(weight)


@case(nodes=False, runs=1)
def estimator(tf):
    def input_fn():
        return tf.data.Dataset.from_tensors(({"x": sample([4, 1])}, sample([4], seed=1))).repeat()

    with tempfile.TemporaryDirectory() as folder:
        config = tf.estimator.RunConfig(folder, train_distribute=_strategy(tf, "one"))
        model = tf.estimator.BaselineRegressor(optimizer="SGD", config=config)
        return model.train(input_fn, steps=3).evaluate(input_fn, steps=1)


@case(nodes=False)
@each(shapes=[([3], []), ([3, 1], [3]), ([3], [3, 1]), ([3, 2], [3]), ([3, 2], [3, 2])])
def average_loss(tf, shapes):
    return tf.nn.compute_average_loss(sample(shapes[0]), sample(shapes[1], seed=1))
