"""Gradients through unusual mixes of branches, loops, variables and TensorArrays."""

from inspect import isfunction

from harness import Fed, case, each, sample


def _loop(tf, count, step, start):
    return tf.while_loop(lambda i, _: i < count, lambda i, y: (i + 1, step(i, y)), [0, start])[1]


def _branch_in_a_condition(tf, x, v):
    def proceed(i, y):
        return tf.cond(i < 3, lambda: tf.reduce_sum(y * v) < 100, lambda: tf.constant(False))

    return tf.while_loop(proceed, lambda i, y: (i + 1, y * x + v), [0, x])[1]


def _value_from_the_condition(tf, x, v):
    seen = []

    def proceed(i, y):
        seen.append(y * v)
        return i < 3

    return tf.while_loop(proceed, lambda i, y: (i + 1, tf.sin(seen[0]) + y), [0, x])[1]


def _swapped_variables(tf, x, v):
    return tf.while_loop(
        lambda i, *_: i < 4,
        lambda i, a, b, c: (i + 1, b, c * a, x),
        [0, x, v * 1, x * x],
        [tf.TensorShape([]), *[tf.TensorShape([None])] * 3],
    )[1]


def _no_iterations(tf, x, v):
    return _loop(tf, 2, lambda i, y: _loop(tf, i, lambda _, z: z * v, y * x), x)


def _loop_in_an_untaken_branch(tf, x, v):
    return tf.cond(x[0] > 100, lambda: _loop(tf, 3, lambda _, y: y * v, x), lambda: x * x)


def _rows_of_a_variable(tf, x, v):
    def step(i, y):
        return tf.cond(i > 0, lambda: y * tf.gather(v, i), lambda: y + tf.gather(v, [2, 2, 0]))

    return _loop(tf, 3, step, x)


def _array_written_in_branches(tf, x, v):
    def step(i, array):
        return tf.cond(i < 1, lambda: array.write(i, x * v), lambda: array.write(i, tf.sin(x)))

    return _loop(tf, 3, step, tf.TensorArray(x.dtype, 0, dynamic_size=True)).stack()


def _array_that_reads_itself(tf, x, v):
    array = tf.TensorArray(x.dtype, 5, clear_after_read=False).write(0, x).write(1, v * 1)
    return _loop(tf, 3, lambda i, a: a.write(i + 2, a.read(i) * a.read(i + 1)), array).read(4)


def _array_read_in_two_loops(tf, x, v):
    array = tf.TensorArray(x.dtype, 3, clear_after_read=False).unstack(x * v)
    first = _loop(tf, 2, lambda i, y: y * array.read(i), x)
    return _loop(tf, 3, lambda i, y: y + array.read(2 - i) * first, first)


def _maps_in_a_scan(tf, x, v):
    return tf.scan(lambda state, row: tf.map_fn(lambda e: e * row + v[1], state), x, v * x)


def _growing_variable(tf, x, v):
    return tf.while_loop(
        lambda i, _: i < 2,
        lambda i, y: (i + 1, tf.concat([y * y[0], x * v], 0)),
        [0, x],
        [tf.TensorShape([]), tf.TensorShape([None])],
    )[1]


def _gradient_inside_a_loop(tf, x, v):
    def step(_, y):
        return y - 0.1 * tf.gradients(tf.sin(y * v), y)[0]

    return _loop(tf, 3, step, x)


def _gradient_inside_a_branch(tf, x, v):
    y = tf.sin(x * v)
    return tf.cond(x[0] < 100, lambda: tf.gradients(y * y, x)[0], lambda: x)


def _stopped_inside(tf, x, v):
    return _loop(tf, 3, lambda _, y: tf.stop_gradient(y) * x + y * v, x)


def _cases_in_a_loop(tf, x, v):
    def step(i, y):
        return tf.case([(i < 1, lambda: y * v), (i < 2, lambda: x)], lambda: y * y * v)

    return _loop(tf, 3, step, x)


MIXES = {name[1:]: mix for name, mix in globals().items() if isfunction(mix) and "_" in name[1:]}
# TensorFlow cannot differentiate these, or not by a resource variable.
_UNRECORDED = {"value_from_the_condition"}
_REF_ONLY = {
    "loop_in_an_untaken_branch",
    "rows_of_a_variable",
    "array_written_in_branches",
    "cases_in_a_loop",
}


@each(
    setting={
        f"{name}-{resource}": (mix, resource)
        for name, mix in MIXES.items()
        for resource in (False, True)
        if name not in _UNRECORDED and not (resource and name in _REF_ONLY)
    }
)
@case(nodes=False, shapes=False)
def gradients(tf, setting):
    mix, resource = setting
    x = tf.placeholder(tf.float64, [None])
    v = tf.Variable(sample([3], "float64", seed=1), use_resource=resource)
    y = mix(tf, x, v)
    slopes = [tf.convert_to_tensor(g) for g in tf.gradients(y, [x, v])]
    return Fed([y, slopes], {x: sample([3], "float64")})
