"""Op nodes, sessions and variables, as a first program meets them."""

from harness import Fed, case, each, sample


def constants(tf):
    return {"sum": tf.constant(3.0) + 4, "text": tf.constant([b"a\0", b"\xff"]), "op": tf.no_op()}


@each(dtype=["float16", "float32", "float64", "complex64", "int32"], rows=[2, 100])
def feeding(tf, dtype, rows):
    x = tf.placeholder(dtype, [None, 3])
    return Fed(x * x, {x: sample([rows, 3], dtype)})


def counter(tf):
    count = tf.Variable(0, name="count")
    return tf.assign_add(count, 1)


def each_session_has_its_own_state(tf):
    count = tf.Variable(0)
    step = tf.assign_add(count, 1)
    seen = []
    for _ in range(2):
        with tf.Session() as session:
            session.run(count.initializer)
            seen.append([session.run(step), session.run(step)])
    return seen


@case(raises=True)
def missing_feed(tf):
    return tf.placeholder(tf.float32, [2]) + 1
