"""Loss scales, and the optimizer that uses them."""

import os
import tempfile

import numpy as np
from harness import case, each, sample

SCALES = {
    "number": lambda api: 128,
    "fixed": lambda api: api.FixedLossScale(3.0),
    "default": lambda api: "dynamic",
    "quick": lambda api: api.DynamicLossScale(4, increment_period=2, multiplier=3),
    "at_the_floor": lambda api: api.DynamicLossScale(1.5, increment_period=3),
}
OPTIMIZERS = {
    "sgd": lambda train: train.GradientDescentOptimizer(0.1),
    "adam": lambda train: train.AdamOptimizer(0.1),
}


def _all_variables(tf):
    return {variable.op.name: variable for variable in tf.global_variables()}


def _model(tf, resource=False):
    factor = tf.placeholder_with_default(1.0, [])
    dense = tf.Variable(sample([3]), name="dense", use_resource=resource)
    table = tf.Variable(sample([4, 2], seed=1), name="table", use_resource=resource)
    tf.Variable(1.0, name="unused", use_resource=resource)
    rows = tf.reduce_sum(tf.square(tf.gather(table, [0, 2, 0])))
    return factor, tf.reduce_sum(tf.square(dense)) + factor * rows


@case(nodes=False, runs=1)
@each(scale=SCALES, make=OPTIMIZERS, resource=[False, True])
def steps(tf, scale, make, resource):
    """A dynamic scale skips the steps whose sparse gradient is not finite."""
    api = tf.train.experimental
    factor, loss = _model(tf, resource)
    optimizer = api.MixedPrecisionLossScaleOptimizer(make(tf.train), scale(api))
    step = optimizer.minimize(loss, tf.train.get_or_create_global_step())
    variables = _all_variables(tf)
    is_dynamic = "good_steps" in variables
    history = []
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for value in [1, np.inf, 1, 1, 1, np.nan, np.nan, 1] if is_dynamic else [1, 2, 1]:
            session.run(step, {factor: value})
            history.append(session.run([v for v in variables.values() if v.shape.ndims == 0]))
        return step.name, list(variables), history, session.run(variables)


@case(nodes=False)
def gradients_are_unscaled(tf):
    _, loss = _model(tf)
    sgd = tf.train.GradientDescentOptimizer(0.1)
    optimizer = tf.train.experimental.MixedPrecisionLossScaleOptimizer(sgd, "dynamic")
    dense, sparse, unused = [g for g, _ in optimizer.compute_gradients(loss)]
    return dense, sparse.values, sparse.indices, unused is None


@case(nodes=False, runs=1)
@each(start=[2.0, 2.0**126])
def growth_stops_short_of_infinity(tf, start):
    scale = tf.train.experimental.DynamicLossScale(start, increment_period=1)
    update, is_good = scale.update([tf.ones([2]), None])
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        return [(session.run([update, is_good])[1], session.run(scale())) for _ in range(3)]


@case(nodes=False, runs=1)
def names_in_scopes(tf):
    _, loss = _model(tf)
    for scope in ("first", "second"):
        with tf.variable_scope(scope):
            adam = tf.train.AdamOptimizer()
            tf.train.experimental.MixedPrecisionLossScaleOptimizer(adam, "dynamic").minimize(loss)
    return [(v.name, v.dtype.base_dtype, v.trainable) for v in tf.global_variables()]


@case(nodes=False, runs=1)
def keys_of_an_object_checkpoint(tf):
    x = tf.Variable([1.0, 2.0], use_resource=True)
    adam = tf.train.AdamOptimizer()
    optimizer = tf.train.experimental.MixedPrecisionLossScaleOptimizer(adam, "dynamic")
    optimizer.minimize(tf.reduce_sum(x * x))
    checkpoint = tf.train.Checkpoint(x=x, optimizer=optimizer)
    with tf.Session() as session, tempfile.TemporaryDirectory() as folder:
        session.run(tf.global_variables_initializer())
        path = checkpoint.save(os.path.join(folder, "model"))
        return [name for name, _ in tf.train.list_variables(path)]


@case(nodes=False, runs=1)
def the_rewrite_wraps_the_optimizer(tf):
    api = tf.train.experimental
    optimizer = api.enable_mixed_precision_graph_rewrite(tf.train.AdamOptimizer())
    api.disable_mixed_precision_graph_rewrite()
    return type(optimizer).__name__, optimizer.get_name(), _all_variables(tf)


@case(nodes=False, runs=1)
def settings(tf):
    api = tf.train.experimental
    scales = [api.FixedLossScale(8), api.DynamicLossScale(16, 5, 4)]
    return [(repr(s), s.get_config(), s.from_config(s.get_config())()) for s in scales]


def _wrapped(api, sgd):
    return api.MixedPrecisionLossScaleOptimizer(sgd, 2)


@case(raises=True)
@each(
    mistake={
        "small": lambda api, sgd: api.FixedLossScale(0.5),
        "text": lambda api, sgd: api.FixedLossScale("8"),
        "unknown": lambda api, sgd: api.MixedPrecisionLossScaleOptimizer(sgd, "static"),
        "no_optimizer": lambda api, sgd: api.enable_mixed_precision_graph_rewrite("adam"),
        "twice": lambda api, sgd: api.enable_mixed_precision_graph_rewrite(_wrapped(api, sgd)),
    }
)
def mistakes(tf, mistake):
    mistake(tf.train.experimental, tf.train.GradientDescentOptimizer(0.1))
