import numpy as np

from .declare import problem


def _options(tf, d, kind):
    train = tf.train
    penalties = {
        "l1_regularization_strength": d.pick(0.0, 0.1),
        "l2_regularization_strength": d.pick(0.0, 0.2),
    }
    return {
        train.MomentumOptimizer: {"momentum": 0.9, "use_nesterov": d.flag()},
        train.RMSPropOptimizer: {"momentum": d.pick(0.0, 0.5), "centered": d.flag()},
        train.AdamOptimizer: {"epsilon": d.pick(1e-8, 0.0, 0.1)},
        train.FtrlOptimizer: {
            "learning_rate_power": d.pick(-0.5, -0.3, 0.0),
            "initial_accumulator_value": d.pick(0.1, 0.0),
            "l2_shrinkage_regularization_strength": d.pick(0.0, 0.1),
            **penalties,
        },
        train.ProximalAdagradOptimizer: penalties,
        train.ProximalGradientDescentOptimizer: penalties,
        train.AdagradDAOptimizer: {"global_step": tf.constant(2, "int64"), **penalties},
    }.get(kind, {})


def _after_steps(tf, d, kind, gradient):
    variable = tf.Variable(d.weights([4, 3]), use_resource=d.flag())
    optimizer = kind(0.1, **_options(tf, d, kind))
    step = tf.no_op()
    for _ in range(2):
        with tf.control_dependencies([step]):
            step = optimizer.apply_gradients([(gradient(), variable)])
    slots = [optimizer.get_slot(variable, name) for name in sorted(optimizer.get_slot_names())]
    with tf.control_dependencies([step]):
        return [each.read_value() for each in [variable, *slots]]


_KINDS = (
    "train.GradientDescentOptimizer train.MomentumOptimizer train.AdagradOptimizer",
    "train.AdadeltaOptimizer train.RMSPropOptimizer train.AdamOptimizer train.FtrlOptimizer",
    "train.ProximalAdagradOptimizer train.ProximalGradientDescentOptimizer",
    "train.AdagradDAOptimizer",
)


@problem(*_KINDS, order=0)
def dense_update(tf, d, kind):
    return _after_steps(tf, d, kind, lambda: d.x([4, 3]))


@problem(*_KINDS, order=0)
def sparse_update(tf, d, kind):
    def gradient():
        count = d.size()
        return tf.IndexedSlices(d.x([count, 3]), d.ids([count], 4), tf.constant([4, 3]))

    return _after_steps(tf, d, kind, gradient)


@problem(order=0)
def schedules(tf, d):
    step = tf.cast(d.hidden(d.pick(0, 1, 9, 10, 11, 20, 1000, 2**31 - 1)), "int64")
    step.set_shape([])
    rate, train = tf.constant(0.1, d.dtype), tf.train
    return [
        train.exponential_decay(rate, step, 10, d.pick(0.5, 0.0, 1.0), d.flag()),
        train.natural_exp_decay(rate, step, 10, 0.5, d.flag()),
        train.inverse_time_decay(rate, step, 10, 0.5, d.flag()),
        train.polynomial_decay(rate, step, 10, 0.0, d.pick(0.5, 1.0), d.flag()),
        train.cosine_decay(rate, step, 10),
        train.piecewise_constant(step, [np.int64(1), np.int64(10)], [rate, rate / 2, rate / 4]),
    ]


@problem(order=0)
def moving_average(tf, d):
    value = d.weights([3]) * 1
    averages = tf.train.ExponentialMovingAverage(d.pick(0.0, 0.9), zero_debias=d.flag())
    with tf.control_dependencies([averages.apply([value])]):
        return averages.average(value).read_value()
