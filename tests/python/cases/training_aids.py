"""Learning-rate schedules, clipping and moving averages."""

from importlib import import_module

import numpy as np
from harness import Fed, case, each, sample

KINDS = {"ref": False, "resource": True}

SCHEDULES = {
    "exponential": lambda train, step: train.exponential_decay(0.1, step, 4, 0.5),
    "staircase": lambda train, step: train.exponential_decay(0.1, step, 4, 0.5, True, "rate"),
    "double": lambda train, step: train.exponential_decay(np.float64(0.1), step, 4.0, 0.9),
    "natural_exp": lambda train, step: train.natural_exp_decay(0.1, step, 4, 0.5, True),
    "inverse_time": lambda train, step: train.inverse_time_decay(0.1, step, 4, 0.5),
    "polynomial": lambda train, step: train.polynomial_decay(0.1, step, 10, 0.01, 2.0),
    "cosine": lambda train, step: train.cosine_decay(0.1, step, 10, 0.2),
    "linear_cosine": lambda train, step: train.linear_cosine_decay(0.1, step, 10, 1.5, 0.1),
    "noisy": lambda train, step: train.noisy_linear_cosine_decay(0.1, step, 10),
}
REPEATING_SCHEDULES = {
    "cycle": lambda train, step: train.polynomial_decay(0.1, step, 4, cycle=True),
    "restarts": lambda train, step: train.cosine_decay_restarts(0.1, step, 3, m_mul=0.5, alpha=0.1),
    "equal_restarts": lambda train, step: train.cosine_decay_restarts(0.1, step, 5, 1.0),
}


def _node_count(tf):
    """Where the nodes of a cond are in another order, their number still decides later seeds."""
    return len(tf.get_default_graph().get_operations())


def _over_steps(tf, rate, step):
    with tf.Session() as session:
        return np.array([session.run(rate, {step: n}) for n in (0, 1, 2, 4, 5, 8, 10, 13)])


@each(make=SCHEDULES)
def schedules(tf, make):
    tf.set_random_seed(1)
    step = tf.placeholder(tf.int64, [])
    return _over_steps(tf, make(tf.train, step), step)


@case(nodes=False)
@each(make=REPEATING_SCHEDULES)
def repeating_schedules(tf, make):
    step = tf.placeholder(tf.int32, [])
    return [_over_steps(tf, make(tf.train, step), step), _node_count(tf)]


@case(nodes=False)
@each(dtype=["int32", "int64", "float32"])
def piecewise_constant(tf, dtype):
    step = tf.placeholder(dtype, [])
    boundaries = [1.0, 5.0, 9.0] if dtype == "float32" else [1, 5, 9]
    return _over_steps(
        tf, tf.train.piecewise_constant(step, boundaries, [1.0, 0.5, 0.2, 0.1]), step
    )


CLIPS = {
    "value": lambda tf, x: tf.clip_by_value(x, -1, 0.5),
    "value_by_column": lambda tf, x: tf.clip_by_value(x, [-1.0, 0.0, 1.0], 1.5, name="kept"),
    "norm": lambda tf, x: tf.clip_by_norm(x, 1.0),
    "loose_norm": lambda tf, x: tf.clip_by_norm(x, 100),
    "norm_by_row": lambda tf, x: tf.clip_by_norm(x, 1.0, axes=[1]),
    "norm_of_zeros": lambda tf, x: tf.clip_by_norm(x * 0, 1.0),
    "average_norm": lambda tf, x: tf.clip_by_average_norm(x, 0.1),
    "global_norm": lambda tf, x: tf.clip_by_global_norm([x, [3.0]], 2.0)[0][0],
}


@each(make=CLIPS)
def clipping(tf, make):
    x = tf.placeholder(tf.float32, [None, 3])
    clipped = make(tf, x)
    return Fed([clipped, tf.gradients(clipped, x)], {x: sample([2, 3])})


def clipping_rows(tf):
    rows = tf.IndexedSlices(tf.constant(sample([2, 3])), tf.constant([1, 1]), tf.constant([4, 3]))
    (by_global, absent, _), norm = tf.clip_by_global_norm((rows, None, tf.Variable(2.0)), 1.0)
    clipped = [tf.clip_by_value(rows, 0, 1), tf.clip_by_norm(rows, 1.0), by_global]
    return [[(c.values, c.indices, c.dense_shape) for c in clipped], absent, norm]


@each(value=[0.0, 5.0, float("inf")])
def global_norm(tf, value):
    tensors = [tf.constant([value, 0.0]), tf.constant(value)]
    given = tf.clip_by_global_norm(tensors, 1.0, use_norm=tf.constant(4.0), name="given")
    return [tf.global_norm(tensors), tf.clip_by_global_norm(tensors, 1.0), given]


def _averaged(tf, updates, fetches):
    with tf.Session() as session:
        for variable in tf.global_variables():
            session.run(variable.initializer)
        for _ in range(3):
            for update in updates:
                session.run(update)
        return session.run(fetches)


@case(nodes=False)
@each(resource=KINDS, counted=[False, True], zero_debias=[False, True])
def moving_averages(tf, resource, counted, zero_debias):
    v = tf.Variable([1.0, 2.0], name="v", use_resource=resource)
    tensor, count = v * 3, tf.Variable(2, trainable=False) if counted else None
    averages = tf.train.ExponentialMovingAverage(0.9, count, zero_debias)
    update = averages.apply([v, tensor])
    every = {variable.op.name: variable for variable in tf.global_variables()}
    return [
        _averaged(tf, [v.assign(v * 2), update], every),
        [averages.average(v).name, averages.average_name(tensor), averages.average(count)],
        [variable.name for variable in tf.moving_average_variables()],
        _node_count(tf),
    ]


@case(nodes=False)
def moving_average_names(tf):
    with tf.variable_scope("net"):
        v = tf.get_variable("v", initializer=1.0)
        tf.get_variable("fixed", initializer=1.0, trainable=False)
    averages = tf.train.ExponentialMovingAverage(0.9, name="Slow")

    def restored():
        return {key: variable.name for key, variable in averages.variables_to_restore().items()}

    before = restored()
    with tf.variable_scope("late"):
        steps = [averages.apply().name, averages.apply([v]).name]
    return [before, restored(), steps, averages.name]


@case(nodes=False)
def batch_statistics(tf):
    mean = tf.reduce_mean(tf.constant(sample([4, 2])), 0)
    averages = tf.train.ExponentialMovingAverage(0.5)

    def updated():
        with tf.control_dependencies([averages.apply([mean])]):
            return tf.identity(mean)

    training = tf.placeholder_with_default(True, [])
    used = tf.cond(training, updated, lambda: averages.average(mean))
    return [_averaged(tf, [used], averages.average(mean)), _node_count(tf)]


@case(nodes=False)
@each(resource=KINDS, zero_debias=[False, True])
def assign_moving_average(tf, resource, zero_debias):
    module = import_module(tf.__name__ + ".python.training.moving_averages")
    v = tf.Variable([0.0, 1.0], name="v", use_resource=resource)
    updates = [module.assign_moving_average(v, [2.0, 4.0], 0.9, zero_debias) for _ in range(2)]
    every = {variable.op.name: variable for variable in tf.global_variables()}
    return [_averaged(tf, updates, every), _node_count(tf)]


MISTAKES = {
    "no_step": lambda tf: tf.train.exponential_decay(0.1, None, 1, 0.5),
    "value_count": lambda tf: tf.train.piecewise_constant(0, [1, 2], [1.0, 2.0]),
    "boundary_type": lambda tf: tf.train.piecewise_constant(0, [1.5], [1.0, 2.0]),
    "value_types": lambda tf: tf.train.piecewise_constant(0, [1], [1.0, 2]),
    "bound_shape": lambda tf: tf.clip_by_value([1.0, 2.0], [[0.0], [1.0]], 3.0),
    "limit_shape": lambda tf: tf.clip_by_norm([1.0, 2.0], [[1.0], [2.0]]),
    "not_a_list": lambda tf: tf.clip_by_global_norm(tf.ones([2]), 1.0),
    "integer_average": lambda tf: tf.train.ExponentialMovingAverage(0.9).apply([tf.Variable(1)]),
}


@case(raises=True)
@each(make=MISTAKES)
def mistakes(tf, make):
    return make(tf)
