"""tf.gradients' options, gradients of the user's own, and the ops that call or check."""

import numpy as np
from harness import Fed, case, each, sample

values = case(nodes=False)
failure = case(raises=True)


@values
def options(tf):
    a, unused = tf.constant([1.0, 2.0]), tf.constant([[3.0]])
    b = 2 * a
    return [
        tf.gradients([a * b, b], [a, b], grad_ys=[tf.constant([2.0, 3.0]), None]),
        tf.gradients(a * b, [a, b], stop_gradients=[b]),
        tf.gradients(a * tf.stop_gradient(b), a),
        tf.gradients(b, unused),
        tf.gradients(b, unused, unconnected_gradients="zero"),
        tf.gradients(tf.cast(tf.argmax(a), tf.float32), a),
        tf.gradients(a, a),
    ]


@values
def sparse_terms_stay_sparse(tf):
    table = tf.Variable(sample([5, 2]))
    both = tf.gradients([tf.gather(table, [1, 1]), 2 * tf.gather(table, [4])], table)[0]
    mixed = tf.gradients([tf.gather(table, [1, 1]), table * table], table)[0]
    return type(both).__name__, tf.convert_to_tensor(both), tf.convert_to_tensor(mixed)


@case(nodes=False, shapes=False)
@each(shape=[(3,), (2, 2)])
def hessians(tf, shape):
    x = tf.placeholder(tf.float64, shape)
    y = tf.reduce_sum(tf.sin(x)) * tf.reduce_sum(x * x)
    return Fed(tf.hessians(y, x), {x: sample(shape, "float64")})


@values
def custom_gradient(tf):
    @tf.custom_gradient
    def scaled(x, y):
        return (x * y, x + y), lambda dp, ds: (10 * dp * y + ds, dp * x - ds)

    x, y = tf.constant([1.0, 2.0]), tf.constant([3.0, 5.0])
    product, total = scaled(x, y)
    looped = tf.while_loop(lambda z: z[0] < 9, lambda z: scaled(z, y)[0], [x])
    return product, tf.gradients(product + 2 * total, [x, y]), tf.gradients(looped, [x, y])


@values
def custom_gradient_with_variables(tf):
    w = tf.Variable(3.0, use_resource=True)

    @tf.custom_gradient
    def times_w(x):
        return x * w, lambda dy, variables: (7 * dy, [dy * x * variables[0]])

    x = tf.constant(2.0)
    return tf.gradients(times_w(x), [x, w])


@values
def override_map(tf):
    name = f"Reversed{np.random.RandomState().randint(2**31)}"
    tf.RegisterGradient(name)(lambda op, grad: -grad * op.inputs[0])
    x = tf.constant([0.3, 2.0])
    with tf.get_default_graph().gradient_override_map({"Identity": name, "Floor": "Identity"}):
        y = tf.identity(x) + 10 * tf.floor(x)
    return y, tf.gradients(y + tf.identity(x), x)


@values
def py_func(tf):
    x = tf.constant([1.0, 2.0])
    return [
        tf.py_func(lambda a: np.sinh(a), [x], tf.float32),
        tf.py_func(lambda a, b: (a * b, len(a)), [x, 2.0], [tf.float32, tf.int64]),
        tf.py_func(lambda s: s + b"!", ["hi"], tf.string, stateful=False),
        tf.py_func(lambda: None, [], []),
        tf.map_fn(lambda v: tf.py_func(lambda a: a * a, [v], tf.float32), x),
        tf.gradients(tf.py_func(lambda a: np.sinh(a), [x], tf.float32), x),
    ]


@failure
@each(error={e.__name__: e for e in (ValueError, KeyError, StopIteration, NotImplementedError)})
def py_func_raises(tf, error):
    def fail():
        raise error("on purpose")

    return tf.py_func(fail, [], tf.float32)


@failure
@each(
    build={
        "wrong_type": lambda tf: tf.py_func(lambda: 1.0, [], tf.float32),
        "wrong_count": lambda tf: tf.py_func(lambda: (1.0, 2.0), [], tf.float64),
        "false_assert": lambda tf: tf.Assert(tf.constant(1) > 2, ["too small", 1]),
        "infinity": lambda tf: tf.check_numerics(1 / tf.zeros([2]), "ratio"),
        "unknown_rule": lambda tf: _differentiate_by(tf, "NeverRegistered"),
        "too_few_grad_ys": lambda tf: tf.gradients([tf.ones([])] * 2, tf.ones([]), [1.0]),
    }
)
def fails(tf, build):
    return build(tf)


def _differentiate_by(tf, rule):
    x = tf.constant(1.0)
    with tf.get_default_graph().gradient_override_map({"Sin": rule}):
        y = tf.sin(x)
    return tf.gradients(y, x)
