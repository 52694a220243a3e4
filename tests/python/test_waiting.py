"""An op that waits lets the rest of its run go on, and the order of reads and writes holds."""

import random
import threading
import time

import numpy as np
import pytest

import suiro as tf

# The first run takes the generic plan, and later ones the optimised plan.
RUNS = range(3)


@pytest.fixture
def sess():
    config = tf.ConfigProto(operation_timeout_in_ms=30_000)
    with tf.Graph().as_default(), tf.Session(config=config) as session:
        yield session


def new_queue(capacity=1, dtype=tf.int32, shape=()):
    return tf.FIFOQueue(capacity, dtype, [shape])


def repeated(count, make_op):
    def body(i):
        with tf.control_dependencies([make_op(i)]):
            return i + 1

    return tf.while_loop(lambda i: i < count, body, [0])


def test_a_dequeue_beside_its_enqueue(sess):
    queue = new_queue()
    fetches = [queue.dequeue(), queue.enqueue(7)]
    assert [sess.run(fetches)[0] for _ in RUNS] == [7, 7, 7]


def test_an_enqueue_on_a_full_queue_beside_its_dequeues(sess):
    queue = new_queue()
    fetches = [queue.enqueue_many([[1, 2, 3, 4]]), queue.dequeue(), queue.dequeue_many(3)]
    for _ in RUNS:
        _, first, rest = sess.run(fetches)
        assert [first, *rest] == [1, 2, 3, 4]


def test_dequeues_that_wait_keep_their_order(sess):
    queue = new_queue(9)
    fetches = [[queue.dequeue() for _ in range(6)], queue.enqueue_many([list(range(6))])]
    for _ in RUNS:
        assert sess.run(fetches)[0] == list(range(6))


def test_a_reader_beside_the_enqueue_of_its_file(sess):
    names = new_queue(dtype=tf.string)
    fetches = [tf.IdentityReader().read(names).value, names.enqueue("a")]
    assert [sess.run(fetches)[0] for _ in RUNS] == [b"a"] * 3


def test_a_close_ends_a_wait_in_its_own_run(sess):
    queue = new_queue()
    with pytest.raises(tf.errors.OutOfRangeError):
        sess.run([queue.dequeue(), queue.close()])


def test_a_close_turns_away_no_earlier_enqueue(sess):
    queue = new_queue()
    puts = [queue.enqueue_many([[1, 2]]), queue.enqueue(3), queue.close()]
    assert list(sess.run([puts, queue.dequeue_many(3)])[1]) == [1, 2, 3]


def test_an_iterator_that_reads_a_queue(sess):
    queue = new_queue()
    dataset = tf.data.Dataset.range(9).map(lambda _: queue.dequeue())
    fetches = [dataset.make_one_shot_iterator().get_next(), queue.enqueue(4)]
    assert [sess.run(fetches)[0] for _ in RUNS] == [4, 4, 4]


def test_functions_that_wait_for_each_other(sess):
    barrier = threading.Barrier(3, timeout=30)
    calls = [tf.py_func(lambda: np.int64(barrier.wait()), [], tf.int64) for _ in range(3)]
    for _ in RUNS:
        assert sorted(sess.run(calls)) == [0, 1, 2]


def test_a_function_that_waits_for_a_write(sess):
    flag = tf.Variable(False)

    def wait():
        while not sess.run(flag):
            time.sleep(0.01)
        return True

    fetches = [tf.py_func(wait, [], tf.bool), flag.assign(True)]
    sess.run(flag.initializer)
    assert sess.run(fetches) == [True, True]


def test_a_producing_loop_beside_a_consuming_one(sess):
    queue = new_queue(2)
    total = tf.while_loop(lambda i, _: i < 50, lambda i, s: (i + 1, s + queue.dequeue()), [0, 0])
    fetches = [total[1], repeated(50, queue.enqueue)]
    assert [sess.run(fetches) for _ in RUNS] == [[1225, 50]] * 3


def test_a_dequeue_beside_its_enqueue_in_nested_loops(sess):
    queue = new_queue()

    def inner(i, total):
        taken = queue.dequeue()
        with tf.control_dependencies([queue.enqueue(i)]):
            return i + 1, total + taken

    def outer(n, total):
        return n + 1, tf.while_loop(lambda i, _: i < n, inner, [0, total])[1]

    total = tf.while_loop(lambda n, _: n < 5, outer, [0, 0])[1]
    assert [sess.run(total) for _ in RUNS] == [10, 10, 10]


@pytest.mark.parametrize("resource", [False, True])
def test_reads_and_writes_keep_their_order(sess, resource):
    queue, v = new_queue(), tf.Variable(1, use_resource=resource)
    fetches = [v.assign(queue.dequeue()).op, v.assign_add(10).op, v.assign(v * 2).op]
    fetches += [queue.enqueue(5), v]
    sess.run(v.initializer)
    assert [sess.run(fetches)[-1] for _ in RUNS] == [30, 30, 30]


def test_control_edges_hold(sess):
    queue, calls = new_queue(), []
    first = tf.py_func(lambda _: calls.append("first"), [queue.dequeue()], [])
    with tf.control_dependencies([tf.group(first)]):
        second = tf.py_func(lambda _: calls.append("second"), [tf.constant(1) + 1], [])
    fetches = [second, queue.enqueue(1)]
    for _ in RUNS:
        sess.run(fetches)
    assert calls == ["first", "second"] * 3


def test_the_optimiser_ties_nothing_to_a_wait(sess):
    queue = new_queue(dtype=tf.float32, shape=[100])
    x, w = tf.placeholder(tf.float32, [100]), tf.Variable(tf.fill([100], 2.0))
    shared = x + 1
    fetches = [queue.dequeue() * w + shared, queue.enqueue(shared * w)]
    sess.run(w.initializer)
    for _ in RUNS:
        assert np.all(sess.run(fetches, {x: np.ones(100)})[0] == 10)


def test_a_failure_ends_the_waits_of_its_run(sess):
    queue, x = new_queue(), tf.placeholder(tf.int32, [])
    fetches = [queue.dequeue(), tf.gather([1, 2], x)]
    for _ in RUNS:
        with pytest.raises(tf.errors.InvalidArgumentError):
            sess.run(fetches, {x: 5})
    sess.run(queue.enqueue(3))
    assert sess.run(fetches, {x: 1}) == [3, 2]


def test_the_time_limit_ends_every_wait(sess):
    fetches = [new_queue().dequeue() for _ in range(3)]
    with pytest.raises(tf.errors.DeadlineExceededError):
        sess.run(fetches, options=tf.RunOptions(timeout_in_ms=100))


def test_a_traced_run_goes_on_too(sess):
    queue, options = new_queue(), tf.RunOptions(trace_level=tf.RunOptions.FULL_TRACE)
    fetches = [queue.dequeue(), queue.enqueue(7)]
    assert sess.run(fetches, options=options, run_metadata=tf.RunMetadata())[0] == 7


def random_program(seed, late, x):
    """Fetches of arithmetic, branches, loops and writes, some of which need `late`."""
    draw = random.Random(seed)
    variables = [tf.Variable(tf.ones([100]), use_resource=bool(i)) for i in range(2)]
    values, writes = [late, x, x * 2], []
    for _ in range(25):
        a, b, v = draw.choice(values), draw.choice(values), draw.choice(variables)
        kind = draw.randrange(6)
        if kind == 0:
            writes.append(v.assign_add(a).op)
        elif kind == 1:
            values.append(tf.cond(a[0] > b[0], lambda a=a: a - 1, lambda b=b, v=v: b + v))
        elif kind == 2:
            count = draw.randrange(3)

            def body(i, y, b=b, v=v):
                return i + 1, tf.tanh(y + b) + v.assign_sub(y / 8)

            values.append(tf.while_loop(lambda i, _, n=count: i < n, body, [0, a])[1])
        else:
            values.append([tf.tanh(a) + v, tf.reverse(a, [0]) - b, a * tf.sin(b)][kind - 3])
    return [values[-6:], writes, variables]


@pytest.mark.parametrize("seed", range(30))
def test_a_wait_changes_no_result(sess, seed):
    queue, x = new_queue(dtype=tf.float32, shape=[100]), tf.placeholder(tf.float32, [100])
    program = random_program(seed, queue.dequeue(), x)
    with tf.control_dependencies([tf.tanh(x)]):
        put = queue.enqueue(x + 3)
    initializer, feed = tf.global_variables_initializer(), {x: np.linspace(-1, 1, 100)}
    sess.run([initializer, put], feed)
    expected = sess.run(program, feed)
    for _ in RUNS:
        sess.run(initializer)
        np.testing.assert_equal(sess.run([program, put], feed)[0], expected)
