"""What Session does beyond the recorded cases: memory, threads, time limits and errors."""

import gc
import signal
import sys
import threading
import tracemalloc

import numpy as np
import pytest

import suiro as tf


@pytest.fixture(autouse=True)
def graph():
    with tf.Graph().as_default() as fresh:
        yield fresh


@pytest.fixture
def slow():
    """A tensor that takes far longer to compute than any test waits, and a feed for it."""
    x = y = tf.placeholder(tf.float64)
    for _ in range(5000):
        y = tf.raw_ops.Cumsum(tf.raw_ops.Sin(y), 0)
    return y, {x: np.ones(1 << 20)}


@pytest.mark.parametrize("size", [2, 10_000])
def test_results_are_the_callers_own(size):
    x, constant = tf.placeholder(tf.float32), tf.constant(np.ones(size, np.float32))
    fed = np.ones(size, np.float32)
    computed = tf.raw_ops.Abs(x)
    fetches = [constant, tf.identity(x), computed, computed]
    with tf.Session() as session:
        for _ in range(4):
            for result in session.run(fetches, {x: fed}):
                np.testing.assert_equal(result, 1)
                result[:] = 5
        kept = session.run(computed, {x: fed})
    del session
    gc.collect()
    np.testing.assert_array_equal([fed, kept], 1)


def test_numpy_copies_neither_a_feed_nor_a_result():
    x = tf.placeholder(tf.float32)
    y, session, fed = tf.raw_ops.Neg(x), tf.Session(), np.ones(1 << 18, np.float32)
    fed.flags.writeable = False
    tracemalloc.start()
    result = session.run(y, {x: fed})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < fed.nbytes / 10
    np.testing.assert_equal(result, -1)


def test_runs_leak_no_references():
    x, text = tf.placeholder(tf.float32), tf.constant(["a"])
    session, fed, key = tf.Session(), np.ones(3, np.float32), object()
    watched = [x, x.op, fed, key, x.graph, fed.dtype]
    gc.collect()
    before = [sys.getrefcount(item) for item in watched]
    for _ in range(50):
        session.run({key: [x, text, (x.name,)]}, {x: fed})
        session.run(x, {x.name: 1})
        with pytest.raises(TypeError):
            session.run([x, None], {x: fed})
    gc.collect()
    assert [sys.getrefcount(item) for item in watched] == before


def test_a_run_error_has_its_op():
    x = tf.placeholder(tf.float32)
    y = tf.raw_ops.Reshape(x, [3], name="three")
    with pytest.raises(tf.errors.InvalidArgumentError) as caught:
        tf.Session().run(y, {x: [1, 2]})
    error = caught.value
    assert (error.op, error.node_def.op, error.error_code) == (y.op, "Reshape", 3)
    assert "'three' (test_session.py:" in error.message


def test_a_bad_feed_names_its_tensor():
    x = tf.placeholder(tf.int8, name="x")
    for value, error in ([[1], [1, 2]], ValueError), (300, TypeError), ([x], TypeError):
        with pytest.raises(error, match="int8 tensor 'x:0'"):
            tf.Session().run(x, {x: value})


def test_timeouts(slow):
    with pytest.raises(tf.errors.DeadlineExceededError):
        tf.Session(config=tf.ConfigProto(operation_timeout_in_ms=20)).run(*slow)
    with pytest.raises(tf.errors.DeadlineExceededError):
        tf.Session().run(*slow, options=tf.RunOptions(timeout_in_ms=20))


def test_a_signal_stops_a_run_and_leaves_the_session_usable(slow):
    session = tf.Session()
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.1)
            session.run(*slow, options=tf.RunOptions(timeout_in_ms=10_000))
    finally:
        signal.signal(signal.SIGALRM, previous)
    assert session.run(tf.constant(1)) == 1


def test_another_thread_can_close_a_running_session(slow):
    session = tf.Session()
    closer = threading.Timer(0.2, session.close)
    closer.start()
    with pytest.raises(tf.errors.CancelledError):
        session.run(*slow)
    closer.join()


def test_interactive_sessions_close_in_any_order(graph):
    first, second = (tf.InteractiveSession(graph=tf.Graph()) for _ in range(2))
    first.close()
    assert (tf.get_default_session(), tf.get_default_graph()) == (second, second.graph)
    second.close()
    assert (tf.get_default_session(), tf.get_default_graph()) == (None, graph)


def test_what_is_not_supported_says_so(caplog, monkeypatch):
    monkeypatch.setattr("suiro._src.util.tf_logging._noticed", set())
    options = tf.RunOptions(output_partition_graphs=True)
    assert tf.Session().run(tf.constant(1), options=options, run_metadata=tf.RunMetadata()) == 1
    assert "does not support output_partition_graphs" in caplog.text
    with pytest.raises(NotImplementedError, match="target"):
        tf.Session("elsewhere")
    with pytest.raises(AttributeError, match="allow_grow"):
        tf.ConfigProto().gpu_options.allow_grow = True
    with pytest.raises(ValueError, match="threads"):
        tf.ConfigProto(threads=1)
