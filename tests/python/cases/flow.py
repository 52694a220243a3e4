"""cond, case, while_loop, TensorArray and the loops over rows, with their gradients."""

import collections

from harness import Fed, case, each, sample

Pair = collections.namedtuple("Pair", "left right")
values = case(nodes=False)
failure = case(raises=True)


def _dense(tf, gradients):
    return [None if g is None else tf.convert_to_tensor(g) for g in gradients]


@values
@each(flag=[True, False])
def cond_gradients(tf, flag):
    pred, x = tf.placeholder(tf.bool, []), tf.placeholder(tf.float64, [None])
    w = tf.Variable(sample([3], "float64", seed=1))
    y = tf.cond(pred, lambda: tf.sin(x) * w, lambda: x * x * x)
    first = tf.gradients(y, [x, w])
    return Fed([y, first, tf.gradients(first[0], x)], {pred: flag, x: sample([3], "float64")})


@case(nodes=False, shapes=False)
@each(flag=[True, False], resource=[False, True])
def cond_sparse_gradient(tf, flag, resource):
    pred = tf.placeholder(tf.bool)
    table = tf.Variable(sample([5, 2]), use_resource=resource)
    y = tf.cond(pred, lambda: tf.gather(table, [1, 3, 1]) ** 2, lambda: tf.ones([3, 2]))
    return Fed([y, _dense(tf, tf.gradients(y, table))], {pred: flag})


@values
def cond_structures(tf):
    pred, x = tf.constant(True), tf.constant([1.0, 2.0])
    return [
        tf.cond(pred, lambda: [x], lambda: [-x]),
        tf.cond(pred, lambda: [x], lambda: [-x], strict=True),
        tf.cond(pred, lambda: {"a": Pair(x, 1)}, lambda: {"a": Pair(x[:1], 2)}),
        tf.cond(~pred, lambda: "yes", lambda: "no"),
        tf.cond(pred, tf.no_op, tf.no_op),
        tf.cond(pred, fn1=lambda: 1, fn2=lambda: 2),
    ]


@values
@each(x=[-1, 1, 5], default=[True, False])
def case_takes_the_first_true(tf, x, default):
    n = tf.placeholder(tf.int32, [])
    pairs = [(n > 3, lambda: n * 100), (n > 0, lambda: n * 10)]
    if not default:
        return Fed(tf.case([*pairs, (n < 9, lambda: n)]), {n: x})
    return Fed(tf.case(pairs, default=lambda: tf.constant(7)), {n: x})


@failure
def exclusive_case(tf):
    n = tf.placeholder(tf.int32, [])
    return Fed(tf.case([(n > limit, lambda: n) for limit in (3, 0, 9)], exclusive=True), {n: 5})


@values
@each(trips=[0, 1, 4], resource=[False, True])
def loop_gradients(tf, trips, resource):
    n, x = tf.placeholder(tf.int32, []), tf.placeholder(tf.float32, [None, 3])
    w = tf.Variable(sample([3], seed=1), use_resource=resource)
    _, y, z = tf.while_loop(
        lambda i, y, z: i < n,
        lambda i, y, z: (i + 1, tf.tanh(y * w + x), z + tf.reduce_sum(y)),
        (0, x, 0.5),
    )
    return Fed([y, z, tf.gradients([y, z], [x, w])], {n: trips, x: sample([2, 3])})


@values
def nested_loops_and_conds(tf):
    x = tf.constant(sample([3], "float64"))

    def inner(j, y):
        return j + 1, tf.cond(tf.equal(j % 2, 0), lambda: tf.sin(y) * x, lambda: y * y + x)

    def outer(i, y):
        return i + 1, 0.5 * tf.while_loop(lambda j, _: j < i, inner, (0, y))[1]

    y = tf.while_loop(lambda i, _: i < 4, outer, (0, x))[1]
    return y, tf.gradients(y, x)


@values
@each(flag=[True, False])
def loop_in_cond(tf, flag):
    pred, x = tf.placeholder(tf.bool, []), tf.constant(1.5)
    y = tf.cond(pred, lambda: tf.while_loop(lambda y: y < 20, lambda y: y * x, [x]), lambda: -x)
    return Fed([y, tf.gradients(y, x)], {pred: flag})


@values
def growing_shape(tf):
    x = tf.constant(sample([1, 2]))
    _, y = tf.while_loop(
        lambda i, _: i < 3,
        lambda i, y: (i + 1, tf.concat([y, y * x], 0)),
        (0, x),
        shape_invariants=(tf.TensorShape([]), tf.TensorShape([None, 2])),
    )
    return y, tf.gradients(y * y, x)


@case(nodes=False, shapes=False)
@each(resource=[False, True])
def sparse_lookup_in_loop(tf, resource):
    table = tf.Variable(sample([6, 2]), use_resource=resource)
    _, y = tf.while_loop(
        lambda i, _: i < 3,
        lambda i, y: (i + 1, y * tf.gather(table, [i, 2 * i])),
        (0, tf.ones([2, 2])),
    )
    gradient = tf.gradients(y, table)[0]
    return y, isinstance(gradient, tf.IndexedSlices), _dense(tf, [gradient])


@values
def loop_structures(tf):
    x = tf.constant(1.0)
    return [
        tf.while_loop(lambda i: i < 3, lambda i: i + 1, [0]),
        tf.while_loop(lambda i: i < 3, lambda i: [i + 1], [0], return_same_structure=True),
        tf.while_loop(lambda i: i < 30, lambda i: i + 1, [0], maximum_iterations=4),
        tf.while_loop(lambda a, b: True, lambda a, b: (b, a), (x, 2.0), maximum_iterations=3),
        tf.while_loop(
            lambda i, p: i < 3,
            lambda i, p: (i + 1, Pair(p.left + p.right["k"], {"k": p.left})),
            (0, Pair(x, {"k": x})),
        ),
    ]


@values
def no_back_prop(tf):
    x = tf.constant(2.0)
    y = tf.while_loop(lambda y: y < 9, lambda y: y * x, [x], back_prop=False)
    return y, tf.gradients(y + x, x)


@values
@each(resource=[False, True])
def writes_in_a_loop(tf, resource):
    v = tf.Variable(1.0, use_resource=resource)

    def body(i, total):
        with tf.control_dependencies([v.assign_add(1.0)]):
            total += v.read_value()
        with tf.control_dependencies([total]):
            return i + 1, total

    return tf.while_loop(lambda i, _: i < 4, body, (0, 0.0), parallel_iterations=1)


@values
def gradients_inside_a_loop(tf):
    scale = tf.constant([1.0, 3.0])

    def descend(i, x):
        return i + 1, x - 0.1 * tf.gradients(tf.reduce_sum(scale * x * x), x)[0]

    y = tf.while_loop(lambda i, _: i < 5, descend, (0, tf.constant([1.0, -2.0])))[1]
    return y, tf.gradients(y, scale)


@values
def two_gradients_of_one_loop(tf):
    x = tf.constant(sample([4, 2]))
    y = tf.scan(lambda a, b: a * b, x)
    return tf.gradients(y, x), tf.gradients(y * y, x)


@values
@each(function=["foldl", "foldr", "scan"], initial=[True, False])
def accumulations(tf, function, initial):
    x, start = tf.placeholder(tf.float32, [None, 2]), tf.constant([0.5, 2.0])
    y = getattr(tf, function)(lambda a, b: tf.sin(a) + b * a, x, start if initial else None)
    return Fed([y, tf.gradients(y, [x, start] if initial else x)], {x: sample([4, 2])})


@values
def scan_nested_and_reversed(tf):
    x = tf.constant(sample([4, 2]))
    y = tf.scan(lambda s, r: (s[1] + r[0], s[0] * r[1]), (x, -x), (x[0], x[1]), reverse=True)
    return y, tf.gradients(y, x)


@values
def map_fns(tf):
    x = tf.placeholder(tf.float32, [None, 2, 3])
    y = tf.map_fn(lambda m: tf.map_fn(lambda row: tf.reduce_sum(row * m), m), x)
    other = tf.map_fn(lambda m: {"a": tf.size(m), "b": m[0]}, x, {"a": tf.int32, "b": tf.float32})
    empty = tf.map_fn(tf.square, tf.zeros([0, 2]))
    return Fed([y, other, empty, tf.gradients(y, x)], {x: sample([3, 2, 3])})


@case(nodes=False, shapes=False)
def array_reads_and_writes(tf):
    x = tf.constant(sample([3, 2]))
    array = tf.TensorArray(tf.float32, 4, clear_after_read=False).scatter([2, 0, 1], x)
    array = array.write(3, x[0] * x[1])
    results = [array.read(2), array.read(2) ** 2, array.gather([3, 3, 1]), array.stack()]
    return results, array.size(), array.concat(), tf.gradients(results, x)


@case(nodes=False, shapes=False)
def array_split_and_concat(tf):
    x = tf.constant(sample([5, 2]))
    array = tf.TensorArray(tf.float32, 3, infer_shape=False).split(x, [1, 0, 4])
    joined = tf.TensorArray(tf.float32, 2, infer_shape=False)
    joined = joined.write(0, array.read(2) ** 2).write(1, array.read(0)).concat()
    return joined, tf.gradients(joined * x, x)


@values
def dynamic_array(tf):
    x = tf.constant([1.0, 2.0])
    _, array = tf.while_loop(
        lambda i, _: i < 3,
        lambda i, a: (i + 1, a.write(i, x ** tf.cast(i, tf.float32))),
        (0, tf.TensorArray(tf.float32, 0, dynamic_size=True)),
    )
    y = array.stack()
    return y, array.size(), tf.gradients(y, x)


@case(nodes=False, shapes=False)
def unwritten_elements_are_zeros(tf):
    return tf.TensorArray(tf.int32, 3, element_shape=[2]).write(1, [4, 5]).stack()


@failure
@each(
    misuse={
        "written_twice": lambda a: a.write(0, 1.0).write(0, 2.0).flow,
        "read_twice": lambda a: (lambda b: b.read(0) + b.gather([0, 0]))(a.write(0, 1.0)),
        "never_written": lambda a: a.read(1),
        "past_the_end": lambda a: a.write(2, 1.0).flow,
        "negative": lambda a: a.write(0, 1.0).read(-1),
        "other_shape": lambda a: a.write(0, 1.0).write(1, [1.0, 2.0]).flow,
    }
)
def array_misuse(tf, misuse):
    return misuse(tf.TensorArray(tf.float32, 2))


@failure
@each(
    build={
        "bool_pred": lambda tf: tf.cond(True, lambda: 1, lambda: 2),
        "vector_pred": lambda tf: tf.cond(tf.constant([True, False]), lambda: 1, lambda: 2),
        "no_function": lambda tf: tf.cond(tf.constant(True), tf.constant(1), lambda: 2),
        "no_result": lambda tf: tf.cond(tf.constant(True), lambda: None, lambda: None),
        "other_types": lambda tf: tf.cond(tf.constant(True), lambda: 1, lambda: 2.0),
        "other_count": lambda tf: tf.cond(tf.constant(True), lambda: (1, 2), lambda: (1, 2, 3)),
        "grows": lambda tf: tf.while_loop(
            lambda x: True, lambda x: tf.concat([x, x], 0), [tf.ones([1])]
        ),
        "drops_one": lambda tf: tf.while_loop(lambda a, b: a < b, lambda a, b: a, [0, 1]),
        "no_variables": lambda tf: tf.while_loop(lambda: True, list, []),
        "scalar_map": lambda tf: tf.map_fn(tf.square, tf.constant(1.0)),
        "second_order": lambda tf: (
            lambda x: tf.gradients(tf.gradients(tf.scan(tf.multiply, x), x), x)
        )(tf.ones([3])),
    }
)
def misbuilt(tf, build):
    return build(tf)


@failure
@each(inside=["cond", "loop"], use=["fetched", "computed_with"])
def inner_tensor_escapes(tf, inside, use):
    inner = []

    def build(x=1.0):
        inner.append(tf.sin(x))
        return inner[-1]

    if inside == "cond":
        tf.cond(tf.placeholder_with_default(False, []), build, lambda: 2.0)
    else:
        tf.while_loop(lambda x: x > 0.5, build, [1.0])
    return inner[0] if use == "fetched" else inner[0] + 1
