"""Optimizers' steps, slots and hooks."""

import numpy as np
from harness import Fed, case, each, sample

KINDS = {"ref": False, "resource": True}
PENALTIES = {"l1_regularization_strength": 0.3, "l2_regularization_strength": 0.2}

OPTIMIZERS = {
    "sgd": lambda train, step: train.GradientDescentOptimizer(0.1),
    "momentum": lambda train, step: train.MomentumOptimizer(0.1, 0.8),
    "nesterov": lambda train, step: train.MomentumOptimizer(0.1, 0.8, use_nesterov=True),
    "adam": lambda train, step: train.AdamOptimizer(0.1, 0.8, 0.9, 0.01),
    "rmsprop": lambda train, step: train.RMSPropOptimizer(0.1, 0.8, 0.5, 0.01),
    "centered": lambda train, step: train.RMSPropOptimizer(0.1, momentum=0.5, centered=True),
    "adagrad": lambda train, step: train.AdagradOptimizer(0.1, 0.3),
    "adagrad_da": lambda train, step: train.AdagradDAOptimizer(0.5, step),
    "adagrad_da_l1": lambda train, step: train.AdagradDAOptimizer(0.5, step, 0.2, **PENALTIES),
    "adadelta": lambda train, step: train.AdadeltaOptimizer(0.5, 0.8, 0.01),
    "ftrl": lambda train, step: train.FtrlOptimizer(0.5),
    "ftrl_power": lambda train, step: train.FtrlOptimizer(0.5, -0.7, 0.2, **PENALTIES),
    "ftrl_shrinkage": lambda train, step: train.FtrlOptimizer(
        0.5, accum_name="A", linear_name="L", l2_shrinkage_regularization_strength=0.1
    ),
    "proximal": lambda train, step: train.ProximalGradientDescentOptimizer(0.1, **PENALTIES),
    "proximal_adagrad": lambda train, step: train.ProximalAdagradOptimizer(0.1, 0.2, **PENALTIES),
}


def _train(tf, step, fetches, steps=4, feeds=None):
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for _ in range(steps):
            session.run(step, feeds)
        return session.run(fetches)


def _all_variables(tf):
    return {variable.op.name: variable for variable in tf.global_variables()}


def _loss(tf, x):
    return tf.reduce_sum(tf.square(x - 0.5))


@case(nodes=False)
@each(make=OPTIMIZERS, resource=KINDS)
def steps(tf, make, resource):
    """Dense, then sparse with a repeated row, then sparse with rows of one element."""
    dense = tf.Variable(sample([19]), name="dense", use_resource=resource)
    table = tf.Variable(sample([4, 3], seed=1), name="table", use_resource=resource)
    column = tf.Variable(sample([4], seed=2), name="column", use_resource=resource)
    count = tf.train.get_or_create_global_step()
    loss = _loss(tf, dense) + _loss(tf, tf.gather(table, [2, 0, 2]))
    loss += _loss(tf, tf.gather(column, np.array([3, 1])))
    optimizer = make(tf.train, count)
    step = optimizer.minimize(loss, count)
    slots = {name: optimizer.get_slot(table, name).name for name in optimizer.get_slot_names()}
    return {
        "values": _train(tf, step, _all_variables(tf)),
        "names": [step.name, step.type, optimizer.get_name(), slots],
        "order": " ".join(v.name for v in tf.global_variables()),
        "own": " ".join(v.name for v in optimizer.variables()),
    }


@case(nodes=False)
@each(name=["sgd", "adam", "rmsprop"], dtype=["float16", "float64"])
def other_dtypes(tf, name, dtype):
    w = tf.Variable(sample([5], dtype))
    return _train(tf, OPTIMIZERS[name](tf.train, None).minimize(_loss(tf, w)), w, steps=2)


@each(name=["sgd", "momentum", "adam", "rmsprop", "adadelta"])
def nodes_of_a_step(tf, name):
    w = tf.Variable([1.0, 2.0], name="w")
    optimizer = OPTIMIZERS[name](tf.train, None)
    step = optimizer.apply_gradients([(tf.constant([1.0, -1.0]), w)])
    return [_train(tf, step, w), [op.name for op in tf.get_collection(tf.GraphKeys.TRAIN_OP)]]


@case(nodes=False)
def slot_names_in_scopes(tf):
    with tf.variable_scope("net"):
        w = tf.get_variable("w", initializer=1.0)
        tf.train.AdamOptimizer().minimize(w * w)
    with tf.name_scope("again"):
        tf.train.AdamOptimizer().minimize(w * w)
    optimizer = tf.train.MomentumOptimizer(0.1, 0.9, name="Heavy")
    steps = [optimizer.minimize(w * w, name=name).name for name in (None, None, "step")]
    absent = [optimizer.get_slot(w, "m"), optimizer.get_slot(tf.Variable(0.0), "momentum")]
    return [[v.name for v in tf.global_variables()], steps, absent]


@case(nodes=False)
def one_optimizer_in_two_graphs(tf):
    optimizer, results = tf.train.AdamOptimizer(0.1), []
    for _ in range(2):
        with tf.Graph().as_default():
            w = tf.Variable(1.0)
            results += [_train(tf, optimizer.minimize(w * w), w), len(optimizer.variables())]
    return results


@case(nodes=False)
@each(kind=["callable", "integer", "variable", "placeholder", "schedule", "replaced"])
def learning_rates(tf, kind):
    w, count = tf.Variable([1.0, 2.0]), tf.Variable(0, trainable=False)
    fed = tf.placeholder(tf.float64, [])
    rates = {
        "callable": lambda: 0.1,
        "integer": 1,
        "variable": tf.Variable(0.2, trainable=False),
        "placeholder": fed,
        "schedule": tf.train.exponential_decay(0.3, count, 1, 0.5),
        "replaced": 9.0,
    }
    optimizer = tf.train.GradientDescentOptimizer(rates[kind])
    if kind == "replaced":
        optimizer._learning_rate = 0.05
    return _train(tf, optimizer.minimize(_loss(tf, w), count), [w, count], 3, {fed: 0.25})


@case(nodes=False)
def choosing_variables_and_gradients(tf):
    a, b, unused = tf.Variable(1.0), tf.Variable(2.0), tf.Variable(3.0)
    x = tf.constant(4.0)
    optimizer = tf.train.GradientDescentOptimizer(0.1)
    pairs = optimizer.compute_gradients(a * b, grad_loss=tf.constant(2.0))
    step = optimizer.apply_gradients(iter([(np.float32(3), unused), *pairs]))
    only_b = optimizer.minimize(a * b, var_list={"b": [b]}, gate_gradients=optimizer.GATE_GRAPH)
    by_tensor = optimizer.compute_gradients(a * x, [x])
    return [
        [gradient is None for gradient, _ in pairs],
        _train(tf, step, [a, b, unused]),
        _train(tf, only_b, [a, b, by_tensor[0][0]]),
    ]


@case(nodes=False)
@each(resource=KINDS)
def constraints(tf, resource):
    with tf.variable_scope("net", use_resource=resource):
        w = tf.get_variable("w", initializer=[1.0, 3.0], constraint=lambda v: tf.maximum(v, 0.9))
    return _train(tf, tf.train.AdagradOptimizer(0.5).minimize(_loss(tf, w)), w)


@case(nodes=False)
@each(name=["adam", "rmsprop", "adagrad"])
def variable_of_unknown_shape(tf, name):
    w = tf.Variable(tf.placeholder_with_default([1.0, 2.0], [None]), validate_shape=False)
    return _train(tf, OPTIMIZERS[name](tf.train, None).minimize(_loss(tf, w)), w)


@case(nodes=False)
@each(resource=KINDS)
def step_in_a_branch(tf, resource):
    w = tf.Variable([2.0, 1.0], use_resource=resource)
    count = tf.get_variable("count", [], initializer=tf.zeros_initializer(), trainable=False)
    pairs = [(tf.constant([1.0, -1.0]), w)]
    optimizer = tf.train.AdamOptimizer(0.1)
    step = tf.cond(count < 2, lambda: tf.group(optimizer.apply_gradients(pairs, count)), tf.no_op)
    return _train(tf, step, _all_variables(tf))


@case(nodes=False)
def gradients_come_from_the_old_weights(tf):
    a, b, c = tf.Variable(1.0), tf.Variable(2.0), tf.Variable([3.0])
    loss = a * b + tf.nn.l2_loss(c) * a
    return _train(tf, tf.train.GradientDescentOptimizer(0.25).minimize(loss), [a, b, c])


@case(nodes=False)
def step_in_a_loop(tf):
    w = tf.Variable(2.0, use_resource=True)
    optimizer = tf.train.AdamOptimizer(0.1)

    def body(i):
        with tf.control_dependencies([i]):
            step = optimizer.minimize(w * w)
        with tf.control_dependencies([step]):
            return i + 1

    return _train(tf, tf.while_loop(lambda i: i < 3, body, [0], parallel_iterations=1), w, 1)


@case(nodes=False)
def new_optimizer(tf):
    class Signs(tf.train.Optimizer):
        def __init__(self):
            super().__init__(False, "Signs")

        def _create_slots(self, var_list):
            self._create_non_slot_variable(0.0, "steps", var_list[0])
            for var in var_list:
                self._zeros_slot(var, "sum", self._name)
                self._get_or_make_slot(var, tf.constant(0.5), "rate", "rate")
                self._get_or_make_slot_with_initializer(
                    var, tf.ones_initializer(), var.shape, var.dtype, "one", self._name
                )

        def _prepare(self):
            self._scale = tf.constant(0.1)

        def _apply_dense(self, grad, var):
            total = self.get_slot(var, "sum").assign_add(grad)
            return tf.assign_sub(var, tf.sign(total) * self._scale * self.get_slot(var, "rate"))

        def _apply_sparse(self, grad, var):
            return tf.group(tf.scatter_sub(var, grad.indices, tf.square(grad.values) * self._scale))

        def _finish(self, update_ops, name_scope):
            steps = self._get_non_slot_variable("steps", tf.get_default_graph())
            return tf.group(steps.assign_add(1), *update_ops, name=name_scope)

    w, table = tf.Variable([1.0, -2.0]), tf.Variable(sample([3, 2]))
    step = Signs().minimize(_loss(tf, w) + _loss(tf, tf.gather(table, [1, 1])))
    return _train(tf, step, _all_variables(tf), 2)


@case(nodes=False)
def changed_optimizer(tf):
    class Decaying(tf.train.AdamOptimizer):
        def _prepare(self):
            super()._prepare()
            self._lr_t *= 2

        def _apply_dense(self, grad, var):
            power, _ = self._get_beta_accumulators()
            return super()._apply_dense(grad + var * power * self._beta2_t, var)

        def apply_gradients(self, grads_and_vars, global_step=None, name=None):
            halved = [(grad / 2, var) for grad, var in grads_and_vars]
            return super().apply_gradients(halved, global_step, name)

    w = tf.Variable([1.0, -2.0])
    return _train(tf, Decaying(0.1).minimize(_loss(tf, w)), _all_variables(tf))


def _apply(tf, gradient, optimizer=None, **options):
    optimizer = optimizer or tf.train.MomentumOptimizer(0.1, 0.9)
    return optimizer.apply_gradients([(gradient, tf.Variable(sample([3, 2]), **options))])


def _rows(tf, indices):
    return tf.IndexedSlices(tf.ones([len(indices), 2]), tf.constant(indices), tf.constant([3, 2]))


def _under_reuse(tf):
    w = tf.get_variable("w", initializer=1.0)
    tf.get_variable_scope().reuse_variables()
    return tf.train.AdamOptimizer().minimize(w * w)


MISTAKES = {
    "no_variables": lambda tf: tf.train.AdamOptimizer().minimize(tf.constant(1.0)),
    "no_gradients": lambda tf: tf.train.AdamOptimizer().minimize(
        tf.sign(1.0), None, [tf.Variable(1.0)]
    ),
    "nothing_to_apply": lambda tf: tf.train.AdamOptimizer().apply_gradients([]),
    "integer_loss": lambda tf: tf.train.AdamOptimizer().minimize(tf.Variable(1) * 2),
    "gate": lambda tf: tf.train.AdamOptimizer().minimize(tf.Variable(1.0) * 2, gate_gradients=7),
    "tensor": lambda tf: tf.train.AdamOptimizer().apply_gradients([(tf.ones([]), tf.ones([]))]),
    "gradient_shape": lambda tf: _apply(tf, tf.ones([2])),
    "gradient_dtype": lambda tf: _apply(tf, tf.ones([3, 2], tf.float64)),
    "gradient_kind": lambda tf: _apply(tf, object()),
    "vector_rate": lambda tf: _apply(tf, tf.ones([3, 2]), tf.train.AdamOptimizer([0.1, 0.2])),
    "no_rate": lambda tf: _apply(tf, tf.ones([3, 2]), tf.train.AdagradOptimizer(None)),
    "row": lambda tf: _apply(tf, _rows(tf, [3])),
    "negative_row": lambda tf: _apply(tf, _rows(tf, [-1]), tf.train.AdamOptimizer()),
    "sparse_constraint": lambda tf: _apply(tf, _rows(tf, [0]), constraint=tf.abs),
    "abstract": lambda tf: _apply(tf, tf.ones([3, 2]), tf.train.Optimizer(False, "Abstract")),
    "no_name": lambda tf: tf.train.AdamOptimizer(name=""),
    "accumulator": lambda tf: tf.train.AdagradOptimizer(0.1, 0.0),
    "power": lambda tf: tf.train.FtrlOptimizer(0.1, 0.5),
    "strength": lambda tf: tf.train.FtrlOptimizer(0.1, l1_regularization_strength=-1.0),
    "ftrl_rate": lambda tf: _apply(tf, tf.ones([3, 2]), tf.train.FtrlOptimizer(-0.1)),
    "under_reuse": _under_reuse,
}


@case(raises=True)
@each(make=MISTAKES)
def mistakes(tf, make):
    return make(tf)


@case(raises=True)
@each(sparse=[False, True])
def fed_gradient_of_the_wrong_shape(tf, sparse):
    fed = tf.placeholder(tf.float32)
    gradient = tf.IndexedSlices(fed, tf.constant([0, 1])) if sparse else fed
    return Fed(_apply(tf, gradient), {fed: np.ones([2, 3])})
