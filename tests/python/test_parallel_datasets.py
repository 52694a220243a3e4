"""Parallel maps and interleaves give what sequential ones give, and really overlap."""

import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import suiro as tf

Dataset, AUTOTUNE = tf.data.Dataset, tf.data.experimental.AUTOTUNE


def session_of(threads=4):
    return tf.Session(config=tf.ConfigProto(intra_op_parallelism_threads=threads))


@pytest.fixture
def sess():
    with tf.Graph().as_default(), session_of() as session:
        yield session


def drained(sess, dataset):
    """Each element, or the class of its error."""
    iterator = dataset.make_initializable_iterator()
    element, found = iterator.get_next(), []
    sess.run([iterator.initializer, tf.tables_initializer(), tf.global_variables_initializer()])
    while True:
        try:
            found.append(sess.run(element))
        except tf.errors.OutOfRangeError:
            return found
        except tf.errors.OpError as error:
            found.append(type(error))


def slowly(i):
    """`i`, after work that is worth a thread and differs from one element to the next."""
    count = tf.to_float(i * 7 % 5 + 1) * 10000
    return i + tf.to_int64(tf.reduce_max(tf.sin(tf.range(count))) > 2)


def noisy(i):
    return tf.to_float(slowly(i)) + tf.random_uniform([], seed=1)


def uneven_draws(i):
    i = slowly(i)
    some = tf.reduce_sum(tf.random_normal([i % 4], seed=2))
    return some + tf.cond(i % 3 > 0, lambda: tf.random_uniform([], seed=3), lambda: 0.0)


def seldom_uneven(i):
    with tf.control_dependencies([tf.Assert(slowly(i) % 10 < 9, [i])]):
        count = 1 + tf.to_int32(tf.equal(i, 55))
    return tf.random_uniform([count], seed=5)[0]


def draws_in_a_loop(i):
    def step(k, total):
        return slowly(k) + 1, total + tf.random_uniform([], seed=4)

    return tf.while_loop(lambda k, _: k < i % 3, step, [tf.zeros_like(i), 0.0])[1]


def failing(i):
    with tf.control_dependencies([tf.Assert(slowly(i) % 4 > 0, [i])]):
        return noisy(i)


def counting(i):
    with tf.init_scope():
        total = tf.Variable(0, dtype=tf.int64, use_resource=True)
    return total.assign_add(slowly(i))


def looking_up(i):
    with tf.init_scope():
        pairs = tf.lookup.KeyValueTensorInitializer(np.int64([1, 2]), ["a", "b"])
        table = tf.lookup.StaticHashTable(pairs, "?")
    return table.lookup(slowly(i))


def run_of(i):
    return Dataset.range(10 * i, 10 * i + i % 5)


PIPELINES = {
    "draws": lambda n: Dataset.range(40).map(noisy, n),
    "uneven draws": lambda n: Dataset.range(40).map(uneven_draws, n),
    "draws that are seldom uneven": lambda n: Dataset.range(90).map(seldom_uneven, n),
    "draws in a loop": lambda n: Dataset.range(30).map(draws_in_a_loop, n),
    "unread draws": lambda n: (
        Dataset.range(99).map(uneven_draws, n).map(noisy_twin, n).take(3).repeat(6)
    ),
    "unread prefetched draws": lambda n: (
        Dataset.range(99).map(noisy).prefetch(5 if n else 0).take(3).repeat(6)
    ),
    "errors": lambda n: Dataset.range(30).map(failing, n),
    "errors of the input": lambda n: Dataset.range(30).map(failing).map(noisy_twin, n),
    "variables": lambda n: Dataset.range(30).map(counting, n).take(4).repeat(3),
    "tables": lambda n: Dataset.range(9).map(looking_up, n),
    "quick": lambda n: Dataset.range(30000).map(lambda i: i * 3, n).batch(5000),
    "quick and slow": lambda n: (
        Dataset.range(6000)
        .map(lambda i: tf.cond(i % 2000 < 20, lambda: noisy(i), lambda: 0.0), n)
        .batch(500)
    ),
    "interleave": lambda n: Dataset.range(20).interleave(lambda i: run_of(i).map(slowly), 3, 2, n),
    "wide interleave": lambda n: Dataset.range(300).interleave(run_of, 200, 1, n).batch(50),
    "interleaved draws": lambda n: Dataset.range(20).interleave(
        lambda i: run_of(i).map(noisy, n).prefetch(2 if n else 0), 3, 1, n
    ),
    "interleaved errors": lambda n: (
        Dataset.range(20)
        .map(lambda i: tf.to_int64(failing(i)))
        .interleave(lambda i: run_of(i).map(lambda k: tf.gather(tf.range(90), slowly(k))), 3, 1, n)
    ),
    "maps in an interleave": lambda n: (
        Dataset.range(12).interleave(lambda i: run_of(i).map(slowly, n), 3, 1, n).map(noisy, n)
    ),
}


def noisy_twin(x):
    return x + noisy(tf.to_int64(x))


@pytest.mark.parametrize("name", PIPELINES)
def test_the_elements_are_those_of_a_sequential_pass(name):
    def elements(calls, threads):
        with tf.Graph().as_default(), session_of(threads) as sess:
            return drained(sess, PIPELINES[name](calls))

    expected = elements(None, 1)
    assert len(expected) > 5
    for calls, threads in [(AUTOTUNE, 1), (AUTOTUNE, 2), (3, 4), (64, 8)]:
        np.testing.assert_equal(elements(calls, threads), expected)


@pytest.mark.parametrize("way", ["map", "map_and_batch", "interleave", "parallel_interleave"])
def test_calls_overlap(sess, way):
    barrier, more = threading.Barrier(3, timeout=60), tf.data.experimental

    def meet(i):
        return tf.py_func(lambda i: (barrier.wait(), i)[1], [i], tf.int64)

    def one(i):
        return Dataset.from_tensors(i).map(meet)

    numbers = Dataset.range(3)
    dataset = {
        "map": lambda: numbers.map(meet, 3),
        "map_and_batch": lambda: numbers.apply(more.map_and_batch(meet, 3)),
        "interleave": lambda: numbers.interleave(one, 3, 1, 3),
        "parallel_interleave": lambda: numbers.apply(more.parallel_interleave(one, 3)),
    }[way]()
    assert np.ravel(drained(sess, dataset)).tolist() == [0, 1, 2]


def test_no_more_python_calls_overlap_than_were_asked_for(sess):
    room = threading.BoundedSemaphore(2)

    def visit():
        had_room = room.acquire(blocking=False)
        time.sleep(0.001)
        room.release()
        return had_room

    visits = Dataset.range(30).map(lambda _: tf.py_func(visit, [], tf.bool), 2)
    assert drained(sess, visits) == [True] * 30


def test_an_element_does_not_wait_for_later_input(sess):
    answered = threading.Semaphore(0)

    def questions():
        for i in range(5):
            yield i
            assert answered.acquire(timeout=60)

    dataset = Dataset.from_generator(questions, tf.int64, []).map(slowly, 4)
    element = dataset.make_one_shot_iterator().get_next()
    for i in range(5):
        assert sess.run(element) == i
        answered.release()


@pytest.mark.parametrize("stop", ["time limit", "ctrl-c"])
def test_a_stopped_wait_loses_no_element(sess, stop):
    gate = threading.Event()
    held = Dataset.range(6).map(lambda i: tf.py_func(lambda i: gate.wait(60) * i, [i], i.dtype), 2)
    element = held.make_one_shot_iterator().get_next()
    if stop == "time limit":
        with pytest.raises(tf.errors.DeadlineExceededError):
            sess.run(element, options=tf.RunOptions(timeout_in_ms=20))
    else:
        previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.05)
            sess.run(element)
        signal.signal(signal.SIGALRM, previous)
    gate.set()
    assert [sess.run(element) for _ in range(6)] == list(range(6))


def test_closing_the_session_ends_the_wait(sess):
    started, gate = threading.Event(), threading.Event()

    def held(i):
        return tf.py_func(lambda: started.set() or gate.wait(60), [], tf.bool)

    element = Dataset.range(10**9).map(held, 2).make_one_shot_iterator().get_next()
    with ThreadPoolExecutor() as pool:
        run = pool.submit(sess.run, element)
        started.wait()
        sess.close()
        assert isinstance(run.exception(), tf.errors.CancelledError)
    gate.set()


def test_batches_of_large_elements(sess):
    rows = Dataset.range(11).map(lambda i: (i, tf.fill([9000 + tf.to_int32(i < 1)], i)), 2)
    mismatch, whole, rest = drained(sess, rows.batch(4))
    assert mismatch is tf.errors.InvalidArgumentError
    for (numbers, large), expected in [(whole, [4, 5, 6, 7]), (rest, [8, 9, 10])]:
        assert numbers.tolist() == expected
        np.testing.assert_equal(large, np.repeat(numbers[:, None], 9000, 1))


def test_a_count_of_calls_may_be_fed_but_not_be_zero(sess):
    calls = tf.placeholder(tf.int32, [])
    iterator = Dataset.range(3).map(slowly, calls).batch(3).make_initializable_iterator()
    sess.run(iterator.initializer, {calls: 2})
    assert sess.run(iterator.get_next()).tolist() == [0, 1, 2]
    with pytest.raises(tf.errors.InvalidArgumentError, match="num_parallel_calls"):
        sess.run(iterator.initializer, {calls: 0})
