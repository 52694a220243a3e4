"""Waiting, threads and exits: what recordings cannot show of queues and datasets."""

import gc
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import suiro as tf


@pytest.fixture
def sess():
    with tf.Graph().as_default(), tf.Session() as session:
        yield session


def endless_wait(kind):
    if kind == "filter":
        nothing = tf.data.Dataset.range(1).repeat().filter(lambda n: n < 0)
        return nothing.prefetch(1).make_one_shot_iterator().get_next()
    queue = tf.FIFOQueue(1, tf.string, [[]])
    if kind == "enqueue":
        return queue.enqueue_many([["a", "b"]])
    return queue.dequeue() if kind == "dequeue" else tf.WholeFileReader().read(queue)


WAITS = pytest.mark.parametrize("kind", ["enqueue", "dequeue", "read", "filter"])


@WAITS
def test_a_wait_ends_at_the_time_limit(sess, kind):
    with pytest.raises(tf.errors.DeadlineExceededError):
        sess.run(endless_wait(kind), options=tf.RunOptions(timeout_in_ms=1))


@WAITS
def test_a_wait_ends_when_the_session_closes(sess, kind):
    started = threading.Event()
    start = tf.py_func(started.set, [], [])
    with tf.control_dependencies([start]):
        wait = endless_wait(kind)
    with ThreadPoolExecutor() as pool:
        run = pool.submit(sess.run, wait)
        started.wait()
        sess.close()
        assert isinstance(run.exception(), tf.errors.CancelledError)


@WAITS
def test_a_wait_ends_at_ctrl_c(sess, kind):
    wait = endless_wait(kind)
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        signal.setitimer(signal.ITIMER_REAL, 0.02)
        sess.run(wait)
    signal.signal(signal.SIGALRM, previous)


def test_a_timeout_names_unstarted_runners_and_loses_nothing(sess):
    queue = tf.FIFOQueue(5, tf.int32, [[]])
    brief = tf.RunOptions(timeout_in_ms=1)
    with pytest.raises(tf.errors.DeadlineExceededError, match="start_queue_runners"):
        sess.run(queue.dequeue(), options=brief)
    sess.run(queue.enqueue_many([[1, 2]]))
    with pytest.raises(tf.errors.DeadlineExceededError):
        sess.run(queue.dequeue_many(3), options=brief)
    assert sess.run(queue.dequeue_many(2)).tolist() == [1, 2]


def test_fed_arrays_are_copied(sess):
    fed, values = tf.placeholder(tf.int64), np.arange(100)
    queue = tf.FIFOQueue(1, tf.int64)
    iterator = tf.data.Dataset.from_tensors(fed).make_initializable_iterator()
    sess.run([queue.enqueue(fed), iterator.initializer], {fed: values})
    values[:] = 0
    np.testing.assert_equal(sess.run([queue.dequeue(), iterator.get_next()]), [np.arange(100)] * 2)


@pytest.mark.parametrize("source", ["queue", "dataset"])
def test_threads_get_each_element_once(sess, source):
    if source == "queue":
        number = tf.train.range_input_producer(600, num_epochs=1).dequeue()
        batch = tf.train.shuffle_batch([number], 5, 4, 2, num_threads=3)
    else:
        batch = tf.data.Dataset.range(600).prefetch(3).batch(5).make_one_shot_iterator().get_next()
    sess.run(tf.local_variables_initializer())
    tf.train.start_queue_runners(sess)
    with ThreadPoolExecutor(3) as pool:
        batches = list(pool.map(sess.run, [batch] * 120))
    assert np.sort(batches, axis=None).tolist() == list(range(600))


def test_prefetching_runs_ahead_and_keeps_errors_in_order(sess):
    reached = threading.Event()

    def numbers():
        yield 1
        reached.set()
        raise KeyError("broken")

    dataset = tf.data.Dataset.from_generator(numbers, tf.int32).prefetch(2)
    element = dataset.make_one_shot_iterator().get_next()
    assert sess.run(element) == 1
    reached.wait()
    with pytest.raises(tf.errors.UnknownError, match="broken"):
        sess.run(element)


def test_a_failing_runner_without_a_coordinator_ends_the_wait(sess):
    names = tf.train.string_input_producer(["no such file"])
    batch = tf.train.batch([tf.WholeFileReader().read(names)[1]], 2)
    tf.train.start_queue_runners(sess)
    with pytest.raises(tf.errors.OutOfRangeError):
        sess.run(batch)


def test_the_process_exits_quietly_with_threads_at_work():
    program = """
import itertools, suiro as tf
batch = tf.train.batch([tf.py_func(lambda: 1.0, [], tf.float64)], 2, 2, 10**9, shapes=[[]])
names = tf.train.string_input_producer(["a"]).dequeue()
counts = tf.data.Dataset.from_generator(itertools.count, tf.int64).prefetch(10**9)
counts = counts.map(lambda i: tf.py_func(abs, [i], tf.int64), 3).prefetch(10**9)
sess = tf.Session()
tf.train.start_queue_runners(sess, tf.train.Coordinator())
sess.run([batch, names, counts.make_one_shot_iterator().get_next()])
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, b"")


def test_clusters_are_refused_by_name():
    tf.Session(tf.train.Server.create_local_server().target).close()
    with pytest.raises(NotImplementedError, match="cluster"):
        tf.train.Server({"ps": ["a:1"], "worker": ["b:1"]}, "worker", 0)
    with pytest.raises(NotImplementedError, match="cluster"):
        tf.train.MonitoredTrainingSession(is_chief=False)


def test_an_imported_dataset_calls_its_own_function():
    def first_element(factor):
        dataset = tf.data.Dataset.range(1, 3).map(lambda x: x * factor)
        return dataset.make_one_shot_iterator().get_next()

    with tf.Graph().as_default() as other:
        name = first_element(10).name
    with tf.Graph().as_default():
        own = first_element(7)
        (imported,) = tf.import_graph_def(other.as_graph_def(), return_elements=[name])
        assert tf.Session().run([own, imported]) == [7, 10]


def test_a_choice_of_a_dataset_that_does_not_exist(sess):
    choices = tf.data.Dataset.range(2, 3)
    chosen = tf.data.experimental.choose_from_datasets([tf.data.Dataset.range(3)] * 2, choices)
    with pytest.raises(tf.errors.InvalidArgumentError, match="no dataset 2 among 2"):
        sess.run(chosen.make_one_shot_iterator().get_next())


def test_reducing_an_endless_dataset_stops_at_the_time_limit(sess):
    total = tf.data.Dataset.range(3).repeat().reduce(np.int64(0), tf.add)
    with pytest.raises(tf.errors.DeadlineExceededError):
        sess.run(total, options=tf.RunOptions(timeout_in_ms=20))


def test_windows_must_be_flattened_before_they_are_read(sess):
    with pytest.raises(TypeError, match="flat_map"):
        tf.data.Dataset.range(4).window(2).make_one_shot_iterator().get_next()


def test_sampling_ends_though_a_weight_is_zero(sess):
    sources = [tf.data.Dataset.range(3), tf.data.Dataset.range(9)]
    mixed = tf.data.experimental.sample_from_datasets(sources, [1.0, 0.0]).batch(20)
    assert list(sess.run(mixed.make_one_shot_iterator().get_next())) == [0, 1, 2]
    with pytest.raises(ValueError, match="at least one dataset"):
        tf.data.experimental.sample_from_datasets(sources, [0.0, 0.0])


@pytest.mark.parametrize("is_listed", [True, False])
def test_join_waits_for_a_thread_that_starts_late(is_listed):
    coord, ended = tf.train.Coordinator(), []
    late = threading.Thread(target=lambda: ended.append(time.sleep(0.2)))

    def start_late():
        time.sleep(0.1)
        if not is_listed:
            coord.register_thread(late)
        late.start()

    first, never = threading.Thread(target=start_late), threading.Thread()
    first.start()
    coord.join([first, late, never] if is_listed else [first])
    assert ended


def test_prefetching_keeps_its_buffer_full(sess):
    made = threading.Semaphore(0)
    numbers = tf.data.Dataset.from_generator(lambda: iter(lambda: made.release() or 1, 0), tf.int32)
    element = numbers.prefetch(8).make_one_shot_iterator().get_next()
    for wanted in (9, 1, 1, 1):
        sess.run(element)
        assert all(made.acquire(timeout=30) for _ in range(wanted))
        assert not made.acquire(timeout=0.02)


def test_a_cache_of_other_elements_is_refused(sess, tmp_path):
    def first_of(dataset):
        return dataset.cache(tmp_path / "kept").batch(9).make_one_shot_iterator().get_next()

    numbers = tf.data.Dataset.range(4)
    sess.run(first_of(numbers.map(lambda i: (i, i))))
    for other in (numbers, numbers.map(lambda i: (i, 1.0)), numbers.map(lambda i: (i, i, i))):
        with pytest.raises(tf.errors.InvalidArgumentError, match="delete it"):
            sess.run(first_of(other))


def test_an_unfinished_cache_leaves_nothing_at_exit(tmp_path):
    program = """
import suiro as tf
sess = tf.Session()
sess.run(tf.data.Dataset.range(10**9).cache("kept").prefetch(9).make_one_shot_iterator().get_next())
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, timeout=120, check=True)
    assert not list(tmp_path.iterdir())


def test_a_function_does_not_initialize_its_own_variables(sess):
    def count(_):
        return tf.Variable(0, use_resource=True).assign_add(1)

    iterator = tf.data.Dataset.range(3).map(count).batch(3).make_initializable_iterator()
    sess.run([iterator.initializer, tf.global_variables_initializer()])
    assert list(sess.run(iterator.get_next())) == [1, 2, 3]


def test_a_servers_variable_outlives_its_graph():
    target = tf.train.Server.create_local_server().target
    for expected in (1, 2):
        with tf.Graph().as_default(), tf.Session(target) as session:
            v = tf.Variable(0, name="v")
            if expected == 1:
                session.run(v.initializer)
            assert session.run(v.assign_add(1)) == expected
        del v, session
        gc.collect()


def test_a_cache_holds_sparse_tensors(sess, tmp_path):
    def first_batch(count):
        rows = tf.data.Dataset.range(count).map(lambda i: tf.SparseTensor([[i]], [i + 5], [4]))
        return rows.cache(f"file://{tmp_path}/a").batch(9).make_one_shot_iterator().get_next()

    for count in (2, 0):
        expected = [[0, 0], [1, 1]], [5, 6], [2, 4]
        np.testing.assert_equal(tuple(sess.run(first_batch(count))), expected)
