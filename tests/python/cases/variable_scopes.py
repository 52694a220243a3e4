"""get_variable and variable_scope."""

import numpy as np
from harness import case, each


def _names(variables):
    return [variable.name for variable in variables]


def nesting(tf):
    with tf.variable_scope("outer") as outer, tf.name_scope("ops"):
        with tf.variable_scope("inner") as inner:
            v = tf.get_variable("v", [], initializer=tf.ones_initializer())
            total = v + tf.Variable(2.0, name="plain")
    with tf.variable_scope("other"), tf.variable_scope(inner, reuse=True) as again:
        same = tf.get_variable("v") is v
        product = v * 2
    with tf.variable_scope(inner, auxiliary_name_scope=False):
        negated = -v
    with tf.variable_scope(""):
        root = tf.get_variable("root", initializer=1)
    scopes = [[s.name, s.original_name_scope, s.reuse] for s in (outer, inner, again)]
    return [total, product, negated, root, same, scopes, _names(outer.global_variables())]


def default_names(tf):
    def layer():
        with tf.variable_scope(None, "layer"):
            return tf.get_variable("w", initializer=0.0).name

    names = [layer(), layer()]
    with tf.variable_scope("net") as net:
        names += [layer(), layer()]
    with tf.variable_scope("net", reuse=True):
        names += [layer(), layer()]
    with tf.variable_scope(net, reuse=True):
        names += [layer()]
    with tf.variable_op_scope([], None, "layer"):
        names += [tf.get_variable("w", initializer=0.0).name]
    return names


def reuse(tf):
    def get():
        return tf.get_variable("w", [1], tf.int32)

    with tf.variable_scope("a", reuse=tf.AUTO_REUSE):
        seen = [get() is get()]
    with tf.variable_scope("b") as scope:
        first = get()
        seen.append(scope.reuse)
        scope.reuse_variables()
        seen.append(get() is first)
        with tf.variable_scope("c", reuse=False) as inner:
            seen.append(inner.reuse)
    return [seen, tf.get_variable_scope().reuse, tf.get_variable_scope().name]


def entered_twice(tf):
    scope = tf.variable_scope("twice", reuse=tf.AUTO_REUSE)
    results = []
    for _ in range(2):
        with scope:
            results.append(tf.get_variable("w", initializer=1.0) + 1)
    return results


def name_taken_by_a_node(tf):
    tf.constant(0, name="w")
    return tf.get_variable("w", initializer=np.ones(2)).name


def inherited_settings(tf):
    def penalty(v):
        return tf.reduce_sum(v) * 0.5

    settings = {"initializer": tf.constant_initializer(3), "regularizer": penalty}
    with tf.variable_scope(
        "outer", dtype=tf.float64, use_resource=True, **settings
    ), tf.variable_scope("inner"):
        a = tf.get_variable("a", [2])
        b = tf.get_variable("b", 1, tf.float32, regularizer=tf.no_regularizer, use_resource=False)
        c = tf.Variable(1.0)
        local = tf.get_local_variable("local", [], regularizer=tf.no_regularizer)
    losses = tf.get_collection(tf.GraphKeys.REGULARIZATION_LOSSES)
    kinds = [v.op.type for v in (a, b, c, local)]
    return [a, b, local, losses, kinds, _names(tf.trainable_variables() + tf.local_variables())]


def setters(tf):
    scope = tf.get_variable_scope()
    scope.set_initializer(tf.ones_initializer())
    scope.set_dtype(tf.int64)
    scope.set_use_resource(True)
    scope.set_caching_device(lambda op: op.device)
    v = tf.get_variable("v", [2])
    return [v + v, v.op.type]


def custom_getters(tf):
    seen = []

    def doubled(getter, name, *args, **kwargs):
        seen.append([name, sorted(kwargs)])
        return getter(name, *args, **kwargs) * 2

    def frozen(getter, *args, **kwargs):
        return getter(*args, **{**kwargs, "trainable": False}) + 1

    with tf.variable_scope("a", custom_getter=doubled):
        with tf.variable_scope("b", custom_getter=frozen):
            both = tf.get_variable("w", initializer=1.0)
        one = tf.get_variable("w", initializer=1.0)
    return [both, one, seen, _names(tf.trainable_variables())]


def initial_tensors(tf):
    first = tf.get_variable("first", initializer=tf.range(3))
    second = tf.get_variable("second", initializer=lambda: tf.ones([2]))
    text = tf.get_variable("text", [1], tf.string)
    return [first, second, text, tf.get_variable("flag", [], tf.bool)]


@case(nodes=False)
def made_in_a_loop(tf):
    def body(total):
        return total + tf.get_variable("step", [], initializer=tf.ones_initializer())

    return tf.while_loop(lambda total: total < 3, body, [0.0])


def graphs_are_separate(tf):
    with tf.variable_scope("here"):
        tf.get_variable("w", initializer=0)
        with tf.Graph().as_default():
            return tf.get_variable("w", initializer=0).name


def _in_scope(tf, make, **settings):
    tf.get_variable("s/w", [2])
    with tf.variable_scope("s", **settings):
        return make()


MISTAKES = {
    "exists": lambda tf: _in_scope(tf, lambda: tf.get_variable("w", [2])),
    "absent": lambda tf: _in_scope(tf, lambda: tf.get_variable("u", [2]), reuse=True),
    "other_shape": lambda tf: _in_scope(tf, lambda: tf.get_variable("w", [3]), reuse=True),
    "other_dtype": lambda tf: _in_scope(tf, lambda: tf.get_variable("w", 2, "int32"), reuse=True),
    "no_shape": lambda tf: tf.get_variable("w"),
    "partial_shape": lambda tf: tf.get_variable("w", [None, 2]),
    "shape_and_value": lambda tf: tf.get_variable("w", [1], initializer=[1.0]),
    "dtype_and_value": lambda tf: tf.get_variable("w", dtype=tf.int32, initializer=[1.0]),
    "no_default": lambda tf: tf.get_variable("w", [1], tf.complex64),
    "getter": lambda tf: tf.get_variable("w", [1], custom_getter=1),
    "no_name": lambda tf: tf.variable_scope(None),
    "number_as_name": lambda tf: tf.variable_scope(1).__enter__(),
    "bad_reuse": lambda tf: tf.variable_scope("s", reuse="yes"),
    "reuse_default_name": lambda tf: tf.variable_scope(None, "s", reuse=True).__enter__(),
}


@case(raises=True)
@each(make=MISTAKES)
def mistakes(tf, make):
    return make(tf)
