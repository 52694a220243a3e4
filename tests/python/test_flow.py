"""Control flow beyond the recorded cases: random programs, errors, limits and memory."""

import gc
import os
import random
import resource
import signal
import threading
import weakref

import numpy as np
import pytest
from harness import check_gradients, sample

import suiro as tf


@pytest.fixture(autouse=True)
def fresh_graph():
    with tf.Graph().as_default():
        yield


def random_program(rng, depth):
    """A list of statements over two values."""
    statements = []
    for _ in range(rng.randint(1, 3)):
        kind = rng.choice(["step", "cond", "loop", "loop", "fold"] if depth else ["step"])
        blocks = [random_program(rng, depth - 1) for _ in range(2 if depth else 0)]
        statements.append((kind, rng.randrange(6), *blocks))
    return statements


class Builder:
    """Builds a program with control flow or, given a Python count, unrolled."""

    def __init__(self, w, table):
        self.w, self.table = w, table

    def block(self, statements, count, state):
        for kind, choice, *blocks in statements:
            state = tuple(getattr(self, kind)(choice, count, state, *blocks))
        return state

    def step(self, choice, count, state, *_):
        a, b = state
        return [
            lambda: (tf.sin(a) * b, b),
            lambda: (b, a),
            lambda: (a, tf.tanh(b * self.w + a)),
            lambda: (a * tf.gather(self.table, count % 4), b),
            lambda: (tf.ones_like(a), tf.cos(b) + tf.reduce_mean(a)),
            lambda: (a + self.w, tf.identity(self.w)),
        ][choice]()

    def cond(self, choice, count, state, if_true, if_false):
        if isinstance(count, int):
            return self.block(if_true if (count + choice) % 2 < 1 else if_false, count, state)
        return tf.cond(
            (count + choice) % 2 < 1,
            lambda: self.block(if_true, count, state),
            lambda: self.block(if_false, count, state),
        )

    def loop(self, choice, count, state, body, _):
        trips = (count + choice) % 3
        if isinstance(count, int):
            for i in range(trips):
                state = self.block(body, count + i, state)
            return state
        return tf.while_loop(
            lambda i, _: i < trips, lambda i, s: (i + 1, self.block(body, count + i, s)), (0, state)
        )[1]

    def fold(self, choice, count, state, body, _):
        def advance(s, row):
            return self.block(body, count, (s[0] * row, s[1]))

        rows = tf.stack(state)
        if isinstance(count, int):
            return advance(advance(state, rows[0]), rows[1])
        if choice % 2:
            return tf.foldl(advance, rows, state)
        return [states[-1] for states in tf.scan(advance, rows, state)]


@pytest.mark.parametrize("seed", range(120))
def test_random_programs_agree_with_their_unrolled_form(seed):
    program = random_program(random.Random(seed), depth=3)
    x, count = tf.placeholder(tf.float64, [3]), tf.placeholder(tf.int32, [])
    w = tf.Variable(sample([3], "float64", seed=1), use_resource=seed % 2 == 0)
    table = tf.Variable(sample([4, 3], "float64", seed=2), use_resource=seed % 3 == 0)

    def results(count):
        ys = Builder(w, table).block(program, count, (x, tf.cos(x)))
        slopes = tf.gradients(ys, [x, w, table], unconnected_gradients="zero")
        return [*ys, *map(tf.convert_to_tensor, slopes)]

    rolled, session = results(count), tf.Session()
    session.run(tf.global_variables_initializer())
    for n in range(3):
        feeds = {x: sample([3], "float64", seed=n), count: n}
        for got, wanted in zip(session.run(rolled, feeds), session.run(results(n), feeds)):
            np.testing.assert_allclose(got, wanted, rtol=1e-9, atol=1e-12)


def test_cond_has_second_derivatives():
    def nested(x, y):
        inner = lambda: tf.cond(y[0] > 9, lambda: x, lambda: tf.sin(x * y))  # noqa: E731
        return tf.cond(tf.size(x) > 1, inner, lambda: y) * x

    check_gradients(tf, nested, sample([3]), sample([3], seed=1), static=False)


def test_loop_gradients_match_finite_differences():
    def recur(x, w):
        return tf.scan(lambda h, row: tf.tanh(tf.matmul(h + row, w)), x, tf.zeros_like(x[0]))

    check_gradients(tf, recur, sample([4, 2, 3]), sample([3, 3], seed=1), order=1, static=False)


def test_a_branch_may_change_the_variable_that_chose_it():
    flag, runs = tf.Variable(True), tf.Variable(0)

    def once():
        with tf.control_dependencies([flag.assign(False)]):
            return runs.assign_add(1)

    result, session = tf.cond(flag, once, lambda: -runs), tf.Session()
    session.run(tf.global_variables_initializer())
    assert [session.run(result) for _ in range(3)] == [1, -1, -1]


def test_training_inside_a_loop():
    w = tf.Variable(5.0)

    def body(i):
        with tf.control_dependencies([tf.train.GradientDescentOptimizer(0.25).minimize(w * w)]):
            return i + 1

    steps, session = tf.while_loop(lambda i: i < 3, body, [0]), tf.Session()
    session.run(w.initializer)
    assert session.run([steps, w]) == [3, 5 / 8]


def test_a_loop_waits_for_control_dependencies_from_outside():
    v = tf.Variable(0)
    first, second = v.assign_add(1), v.assign_add(10)

    def body(i):
        with tf.control_dependencies([second]):
            return i + 1

    with tf.control_dependencies([first]):
        loop = tf.while_loop(lambda i: i < 3, body, [0])
    session = tf.Session()
    session.run(v.initializer)
    assert session.run([loop, v]) == [3, 11]


def test_sparse_gradients_pass_through_branches_and_loops():
    rows = tf.IndexedSlices(tf.constant([[1.0]]), tf.constant([2]), tf.constant([3, 1]))
    rows = tf.cond(tf.constant(True), lambda: -rows, lambda: rows)
    _, rows = tf.while_loop(lambda i, _: i < 1, lambda i, r: (i + 1, -r), (0, rows))
    assert tf.Session().run(tf.convert_to_tensor(rows)).tolist() == [[0], [0], [1]]


@pytest.mark.parametrize(
    ("body", "kind", "words"),
    [
        (lambda i, x: (i + 1, tf.cast(x, tf.int32)), ValueError, "starts as float32 but is int32"),
        (lambda i, x: (i + 1, tf.stack([x, x])), ValueError, "shape_invariants"),
        (lambda i, x: (i + 1, (x, x)), ValueError, "nested differently"),
        (lambda i, x: (i + 1, tf.TensorArray(x.dtype, 1)), ValueError, "meets a TensorArray"),
    ],
)
def test_a_changing_loop_variable_is_explained(body, kind, words):
    with pytest.raises(kind, match=words):
        tf.while_loop(lambda i, x: i < 2, body, (0, 1.0))
    assert tf.Session().run(tf.constant(1) + 1) == 2  # The loop's context was left.


def test_fetching_from_inside_is_explained():
    inner = []

    def keep(x):
        inner.append(tf.sin(x, name="kept"))
        return inner[-1]

    tf.cond(tf.constant(True), lambda: keep(1.0), lambda: 2.0)
    tf.while_loop(lambda x: x > 0.5, keep, [1.0])
    for tensor, place in zip(inner, ["branch of a cond", "while_loop"]):
        with pytest.raises(ValueError, match=rf"kept' \(test_flow.py:\d+\).*inside a {place}"):
            tf.Session().run(tensor)


def test_a_fed_predicate_must_be_one_bool():
    pred = tf.placeholder(tf.bool)
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"one bool, but has shape \[2\]"):
        tf.Session().run(tf.cond(pred, lambda: 1, lambda: 2), {pred: [True, False]})


def counting_loop():
    n = tf.placeholder(tf.int64, [])
    start = (np.int64(0), tf.zeros([100]))
    return n, tf.while_loop(lambda i, x: i < n, lambda i, x: (i + 1, tf.cos(x)), start)[0]


def test_a_timeout_stops_a_loop():
    (n, loop), session = counting_loop(), tf.Session()
    with pytest.raises(tf.errors.DeadlineExceededError):
        session.run(loop, {n: 10**15}, options=tf.RunOptions(timeout_in_ms=20))
    assert session.run(loop, {n: 3}) == 3


def test_ctrl_c_stops_a_loop():
    (n, loop), session = counting_loop(), tf.Session()
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
            session.run(loop, {n: 10**15})
    finally:
        signal.signal(signal.SIGINT, before)
    assert session.run(loop, {n: 3}) == 3


def test_closing_the_session_stops_a_loop():
    session = tf.Session()
    closing = tf.py_func(lambda: threading.Thread(target=session.close).start(), [], [])
    with tf.control_dependencies([closing]):
        forever = tf.while_loop(lambda i: i > -1, lambda i: i * 1, [0])
    with pytest.raises(tf.errors.CancelledError):
        session.run(forever)


def test_memory_is_flat_over_a_million_iterations():
    def resident_bytes():
        with open("/proc/self/statm") as file:
            return np.int64(int(file.read().split()[1]) * resource.getpagesize())

    def body(i, x, peak):
        measured = lambda: tf.py_func(resident_bytes, [], tf.int64)  # noqa: E731
        now = tf.cond(tf.equal(i % 100_000, 0), lambda: tf.reshape(measured(), []), lambda: peak)
        return i + 1, tf.cos(x), tf.maximum(peak, now)

    peak = tf.while_loop(lambda i, *_: i <= 10**6, body, (0, tf.zeros([100]), np.int64(0)))[2]
    before = resident_bytes()
    assert tf.Session().run(peak) - before < 2e6


def test_print_writes_its_first_calls(capfd):
    shown, session = tf.Print(1, [[1.5, 2, 3, 4], "a"], "seen: ", first_n=2), tf.Session()
    assert [session.run(shown) for _ in range(3)] == [1, 1, 1]
    assert capfd.readouterr().err == "seen: [1.5 2 3...][a]\n" * 2


def test_assert_shows_its_data():
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"failed: \[low:\] \[1 2\]"):
        tf.Session().run(tf.Assert(False, ["low:", [1, 2]]))


def test_numerics_are_checked_in_nested_control_flow():
    x = tf.placeholder(tf.float32, [])

    def body(i, y):
        return i + 1, tf.cond(i > 0, lambda: tf.sqrt(y - 2, name="culprit"), lambda: y)

    tf.while_loop(
        lambda i, _: i < 1, lambda i, y: tf.while_loop(lambda j, _: j < 2, body, (0, y)), (0, x)
    )
    check, session = tf.add_check_numerics_ops(), tf.Session()
    session.run(check, {x: 3})
    with pytest.raises(tf.errors.InvalidArgumentError, match="culprit.*NaN"):
        session.run(check, {x: 1})


def test_py_func_may_run_the_session_and_cannot_change_its_inputs():
    v, session = tf.Variable([1.0, 2.0]), tf.Session()

    def meddle(array):
        array[:] = 0
        return session.run(v)

    session.run(v.initializer)
    assert session.run(tf.py_func(meddle, [v], tf.float32)).tolist() == [1, 2]


def test_a_graph_with_callbacks_can_be_freed():
    with tf.Graph().as_default() as graph:
        x = tf.constant(1.0)
        tf.py_func(lambda x=x: x.name, [], tf.string)
        tf.custom_gradient(lambda y: (y, lambda grad: grad * y))(x)
    alive = weakref.ref(graph)
    del graph, x
    gc.collect()
    assert alive() is None
