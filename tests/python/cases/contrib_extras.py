"""Optimizers, distributions, layers and metrics that only contrib has; counts and checks."""

import tempfile

import numpy as np
from harness import case, each, sample


@case(nodes=False)
@each(kind=["Nadam", "LazyAdam", "AdaMax"], resource=[False, True])
def adam_variants(tf, kind, resource):
    table = tf.Variable(sample([4, 2]), name="table", use_resource=resource)
    weights = tf.Variable(sample([2], seed=1), name="weights", use_resource=resource)
    rows = tf.placeholder(tf.int32, [None])
    loss = tf.reduce_sum(tf.square(tf.gather(table, rows) * weights - 1))
    step = getattr(tf.contrib.opt, kind + "Optimizer")(0.1, 0.8, 0.9).minimize(loss)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for chosen in ([0, 2, 2], [1], [3, 0]):
            session.run(step, {rows: chosen})
        return session.run({each.name: each for each in tf.global_variables()})


@case(nodes=False)
def moving_average_optimizer(tf):
    weights = tf.Variable([1.0, 2.0], name="weights")
    inner = tf.train.GradientDescentOptimizer(0.1)
    optimizer = tf.contrib.opt.MovingAverageOptimizer(inner, 0.5)
    step = optimizer.minimize(tf.reduce_sum(weights**2))
    swapping, plain = optimizer.swapping_saver(), tf.train.Saver()
    with tf.Session() as session, tempfile.TemporaryDirectory() as folder:
        session.run(tf.global_variables_initializer())
        session.run(step)
        session.run(step)
        plain.restore(session, swapping.save(session, folder + "/model"))
        return session.run({each.name: each for each in tf.global_variables()})


def _gaussians(tf, seed=0):
    lower = sample([2, 3, 3], low=0.5, high=1.5, seed=seed)
    return tf.contrib.distributions.MultivariateNormalTriL(sample([3], seed=seed + 1), lower)


def _described(distribution, value, *statistics):
    return [
        distribution.log_prob(value) + 0,
        [getattr(distribution, name)() for name in statistics],
        [distribution.batch_shape, distribution.event_shape, distribution.sample([4, 1]).shape],
    ]


@case(nodes=False, shapes=False, tolerance=1e-4)
def multivariate_normals(tf):
    kinds, points = tf.contrib.distributions, sample([4, 1, 3], seed=5)
    a, b = _gaussians(tf), _gaussians(tf, 2)
    full = kinds.MultivariateNormalFullCovariance([1.0, 2.0], [[2.0, 0.5], [0.5, 1.0]])
    statistics = "mean", "entropy", "covariance", "stddev"
    return [
        _described(a, points, *statistics),
        _described(full, [0.0, 1.0], *statistics),
        kinds.kl_divergence(a, b),
        tf.reduce_all(tf.abs(tf.nn.moments(full.sample(20000, 1), 0)[1] - [2, 1]) < 0.1),
    ]


@case(nodes=False, shapes=False, tolerance=1e-4)
def one_hot_distributions(tf):
    kinds, logits = tf.contrib.distributions, sample([2, 3])
    hard = kinds.OneHotCategorical(logits)
    shares = np.float32([[0.2, 0.3, 0.5], [0.7, 0.1, 0.2]])
    soft = kinds.RelaxedOneHotCategorical(2.0, logits)
    return [
        _described(hard, [[0, 1, 0], [1, 0, 0]], "entropy", "mode"),
        kinds.kl_divergence(hard, kinds.OneHotCategorical(probs=shares)),
        _described(soft, shares),
        _described(kinds.ExpRelaxedOneHotCategorical(0.5, logits), np.log(shares)),
        tf.reduce_sum(soft.sample(2), -1),
    ]


@case(nodes=False, shapes=False, tolerance=1e-4)
def composed_distributions(tf):
    kinds = tf.contrib.distributions
    a, b = (kinds.Independent(kinds.Normal(sample([2, 3], seed=n), 1.0 + n), 1) for n in range(2))
    classes = kinds.Categorical(probs=[0.3, 0.7])
    vectors = kinds.MixtureSameFamily(classes, a)
    numbers = kinds.MixtureSameFamily(classes, kinds.Normal([-2.0, 3.0], [1.0, 0.5]))
    return [
        _described(a, sample([3]), "mean", "entropy", "variance"),
        kinds.kl_divergence(a, b),
        _described(vectors, sample([4, 3]), "mean", "variance"),
        _described(numbers, [0.0, 2.0], "mean", "variance"),
        tf.abs(tf.reduce_mean(numbers.sample(20000, 1)) - 1.5) < 0.1,
    ]


def _start(shape, dtype=None, partition_info=None):
    return sample(shape)


@case(nodes=False)
def volume_layers(tf):
    layers, x = tf.contrib.layers, sample([1, 4, 4, 4, 2])
    grown = tf.contrib.slim.conv3d_transpose(x, 1, 3, 2, weights_initializer=_start)
    pooled = layers.max_pool3d(x, 2), layers.avg_pool3d(x, [1, 2, 3], 1, "SAME")
    return grown, pooled, [each.name for each in tf.global_variables()]


@case(nodes=False, shapes=False)
@each(layout=["NHWC", "NCHW"])
def spatial_softmax(tf, layout):
    x = tf.constant(sample([2, 3, 4, 5]))
    y = tf.contrib.layers.spatial_softmax(x, 0.5, data_format=layout)
    return y, y.shape[1:], [each.name for each in tf.trainable_variables()]


@case(nodes=False, tolerance=1e-4)
def dense_image_warp(tf):
    image = tf.constant(sample([2, 4, 5, 2]))
    flow = tf.constant(sample([2, 4, 5, 2], low=-2, high=2, seed=1))
    y = tf.contrib.image.dense_image_warp(image, flow)
    return y, [tf.convert_to_tensor(each) for each in tf.gradients(y * y, [image, flow])]


@case(nodes=False, shapes=False)
def metrics(tf):
    scores, labels = tf.constant(sample([40], low=0, high=1)), sample([40], seed=1) > 0
    logits, classes, old = (
        sample([5, 4]),
        tf.constant([0, 3, 1, 1, 2], tf.int64),
        tf.contrib.metrics,
    )
    guesses, numbers = scores > 0.5, labels.astype("float32")
    _, updates = old.aggregate_metrics(
        tf.metrics.sensitivity_at_specificity(labels, scores, 0.6),
        tf.metrics.specificity_at_sensitivity(labels, scores, 0.6, num_thresholds=30),
        old.streaming_sensitivity_at_specificity(scores, labels, 0.3),
        old.streaming_root_mean_squared_error(scores, numbers),
        old.streaming_mean_relative_error(scores, numbers, scores + 1),
        old.streaming_precision_at_thresholds(scores, labels, [0.2, 0.7]),
        old.streaming_false_positives(guesses, labels),
        old.streaming_recall_at_k(logits, classes, 2),
        old.streaming_sparse_recall_at_k(logits, classes, 2),
        old.streaming_percentage_less(scores, 0.4),
    )
    batch = old.accuracy(guesses, tf.constant(labels), scores), old.confusion_matrix([0, 1], [1, 1])
    with tf.Session() as session:
        session.run(tf.local_variables_initializer())
        return session.run([updates, batch])


@case(nodes=False)
@each(batch=[2, None], cmd=["op", "scope"])
def counts(tf, batch, cmd):
    x = tf.layers.conv2d(tf.placeholder(tf.float32, [batch, 8, 8, 3]), 4, 3, 2, "SAME")
    x = tf.layers.max_pooling2d(tf.layers.separable_conv2d(x, 5, 2), 2, 1)
    tf.reduce_mean(tf.nn.softmax(tf.layers.dense(tf.layers.flatten(x), 7)))
    builder = tf.profiler.ProfileOptionBuilder
    quiet = builder(builder.float_operation()).with_empty_output().build()
    arithmetic = tf.profiler.profile(tf.get_default_graph(), cmd=cmd, options=quiet)
    parameters = tf.profiler.profile(options=builder.trainable_variables_parameter())
    return arithmetic.total_float_ops, parameters.total_parameters


@case(nodes=False, tolerance=1e-6)
def gradient_checker(tf):
    x, z = tf.constant(sample([3, 2], "float64")), tf.constant(sample([2], "float64"))
    y, starts = tf.gather(tf.sin(x), [2, 2]) * z, [sample([3, 2], "float64"), np.ones(2)]
    with tf.Session():
        both = tf.test.compute_gradient([x, z], [[3, 2], [2]], y, [2, 2], starts)
        right = tf.test.compute_gradient_error(x, [3, 2], y, [2, 2])
        wrong = tf.test.compute_gradient_error(z, [2], tf.stop_gradient(z) + z, [2])
    return both, bool(right < 1e-5), float(wrong)
