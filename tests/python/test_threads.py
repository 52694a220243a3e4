"""Sessions under threads, forks, callbacks and the interpreter's exit."""

import os
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import suiro as tf

PRELUDE = """
import os, signal, threading, time, warnings
import numpy as np
import suiro as tf

warnings.simplefilter("ignore", DeprecationWarning)

def keep_calling(function):
    started = threading.Event()
    def loop():
        while True:
            function()
            started.set()
    threading.Thread(target=loop, daemon=True).start()
    assert started.wait(20)
"""


@pytest.fixture(autouse=True)
def graph():
    with tf.Graph().as_default() as fresh:
        yield fresh


def ends_cleanly(program):
    folder = os.path.dirname(os.path.dirname(tf.__file__))
    done = subprocess.run(
        [sys.executable, "-c", PRELUDE + textwrap.dedent(program)],
        env={**os.environ, "PYTHONPATH": folder},
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )
    assert (done.returncode, done.stderr) == (0, "")


def test_threads_share_a_session_while_one_extends_the_graph(graph):
    x, count = tf.placeholder(tf.float32, [None]), tf.Variable(0)
    power = tf.while_loop(lambda i, _: i < 3, lambda i, y: (i + 1, y * x), [0, x])[1]
    step, session = count.assign_add(1), tf.Session()
    session.run(count.initializer)

    def run(size):
        for i in range(300):
            fed = np.full(size + i % 12, 2, np.float32)
            assert np.all(session.run([power, step.op], {x: fed})[0] == 16)

    def extend():
        with graph.as_default():
            for _ in range(40):  # Each call edits the loop that the others are running.
                assert session.run(tf.gradients(power, x), {x: [2]}) == [32]

    with ThreadPoolExecutor(5) as pool:
        for work in [pool.submit(extend), *(pool.submit(run, 3000 * i + 1) for i in range(4))]:
            work.result()
    assert session.run(count) == 1200


@pytest.mark.parametrize("resource", [False, True])
def test_a_read_never_sees_half_of_a_write(resource):
    v = tf.Variable(tf.zeros([100_000]), use_resource=resource)
    step, session = v.assign_add(tf.ones_like(v)).op, tf.Session()
    session.run(v.initializer)

    def run(_):
        for _ in range(100):
            session.run(step)
            assert np.ptp(session.run(v)) == 0

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run, range(4)))
    assert session.run(v)[0] == 400


def test_closing_ends_every_thread_with_an_error():
    v = tf.Variable(tf.zeros([1000]))
    step = v.assign_add(tf.ones([1000]))

    def run(session, running):
        with pytest.raises((RuntimeError, tf.errors.CancelledError), match="closed"):
            while True:
                session.run(step)
                running.set()

    with ThreadPoolExecutor(4) as pool:
        for _ in range(20):
            session, running = tf.Session(), threading.Event()
            session.run(v.initializer)
            runs = [pool.submit(run, session, running) for _ in range(4)]
            assert running.wait(20)
            session.close()
            for work in runs:
                work.result()


def test_a_callback_may_extend_the_graph_or_close_the_session(graph):
    session = tf.Session()

    def extend():
        with graph.as_default():
            return session.run(tf.constant(2.0) * 3)

    y = tf.py_func(extend, [], tf.float32) + 1
    assert [session.run(y) for _ in range(3)] == [7, 7, 7]
    assert session.run(tf.py_func(lambda: session.close() or np.int32(4), [], tf.int32)) == 4
    with pytest.raises(RuntimeError, match="closed"):
        session.run(y)


def test_a_read_after_a_callback_sees_what_that_wrote():
    v, session = tf.Variable(0, use_resource=True), tf.Session()
    step, before = v.assign_add(1), v.read_value()
    with tf.control_dependencies([tf.py_func(lambda _: session.run(step), [before], tf.int32)]):
        change = v.read_value() - before
    session.run(v.initializer)
    assert [session.run(change) for _ in range(3)] == [1, 1, 1]


@pytest.mark.parametrize("error", [KeyboardInterrupt, SystemExit, ZeroDivisionError, StopIteration])
def test_a_session_outlives_whatever_a_callback_raises(error):
    def check(x):
        if x == 2:
            raise error
        return x

    x, session = tf.placeholder(tf.int32, [None]), tf.Session()
    y = tf.map_fn(lambda row: tf.py_func(check, [row], tf.int32), x)
    for _ in range(3):
        with pytest.raises((error, tf.errors.OpError)):
            session.run(y, {x: [1, 2]})
        assert list(session.run(y, {x: [1, 3]})) == [1, 3]


def test_a_child_forked_during_updates_can_use_the_session():
    ends_cleanly("""
        v, session = tf.Variable(tf.zeros([1 << 20])), tf.Session()
        step = tf.while_loop(
            lambda i: i < 20,
            lambda i: tf.tuple([i + 1], control_inputs=[v.assign_add(tf.ones([1 << 20]))]),
            [0],
        )
        session.run(v.initializer)
        keep_calling(lambda: session.run(step))
        for _ in range(5):
            if os.fork() == 0:
                signal.alarm(10)
                session.run(step)
                os._exit(int(np.ptp(session.run(v))))
            assert os.wait()[1] == 0
    """)


@pytest.mark.parametrize(
    "work",
    [
        "session.run(tf.while_loop(lambda i: i < 1000, lambda i: i + 1, [0]))",
        "session.run(y, {x: np.ones(1 << 20, np.int16)})",
        "session.run(called)",
        "tf.cond(x > 0, lambda: time.sleep(0.001) or x, lambda: x)",
    ],
)
def test_the_interpreter_exits_while_threads_are_inside_the_engine(work):
    ends_cleanly(f"""
        x, session = tf.placeholder(tf.float32), tf.Session()
        y = tf.size(x)
        called = tf.py_func(lambda: time.sleep(0.001) or 1.0, [], tf.float64)
        for _ in range(3):
            keep_calling(lambda: {work})

        class SlowToGo:
            def __del__(self, sleep=time.sleep):
                sleep(0.1)

        os.slow = SlowToGo()
    """)
