"""The promises of docs/guarantees.md that TensorFlow does not make, so that no recording can."""

import mmap
import os
from pathlib import Path

import numpy as np
import pytest

import suiro as tf

both_kinds = pytest.mark.parametrize("resource", [False, True])


@pytest.fixture(autouse=True)
def graph():
    with tf.Graph().as_default() as fresh:
        yield fresh


def from_the_start(fetches, then=()):
    """What `fetches` and afterwards `then` give, the same under the generic and optimised plans."""
    session, initialise = tf.Session(), tf.global_variables_initializer()
    results = []
    for _ in range(3):
        session.run(initialise)
        results.append([*session.run(fetches), *session.run(then)])
    assert results[0] == results[1] == results[2]
    return results[0]


@both_kinds
def test_fetches_that_need_no_write_come_first(resource):
    v = tf.Variable(1, use_resource=resource)
    write = v.assign(5).op
    assert from_the_start([write, v + 1, v]) == [None, 2, 5]


@both_kinds
def test_writes_happen_in_the_order_that_they_were_made(resource):
    v = tf.Variable(1, use_resource=resource)
    writes = [v.assign_add(1).op, v.assign(v * 10).op, v.assign_add(1).op, v.assign_add(1).op]
    assert from_the_start(writes[::-1], [v])[-1] == 22


@both_kinds
@pytest.mark.parametrize("flow", ["plain", "cond", "loop"])
def test_a_gradient_reads_what_its_forward_node_read(resource, flow):
    a, b = tf.Variable(2.0, use_resource=resource), tf.Variable(3.0, use_resource=resource)
    loss = {
        "plain": lambda: a * b,
        "cond": lambda: tf.cond(a > 0, lambda: a * b, lambda: a + b),
        "loop": lambda: tf.while_loop(lambda x: x < 2, lambda x: x * a * b, [1.0]),
    }[flow]()
    descend = tf.train.GradientDescentOptimizer(1.0).minimize
    steps = [descend(loss, var_list=[a]), descend(loss, var_list=[b])]
    assert from_the_start(steps, [a, b])[2:] == [-1, 1]
    assert from_the_start([loss, *steps], [a, b])[3:] == [-1, 1]
    assert from_the_start([steps[0], descend(a * b, var_list=[b])], [a, b])[2:] == [-1, 4]


@pytest.mark.parametrize(("resource", "expected"), [(False, 5), (True, 1)])
def test_only_a_ref_variables_identity_is_an_alias(resource, expected):
    v = tf.Variable(1, use_resource=resource)
    assert from_the_start([tf.identity(v), v * 1, v.assign(5).op]) == [expected, 1, None]


def test_a_failed_run_keeps_its_earlier_writes_and_an_unfed_one_makes_none():
    v, x, session = tf.Variable(0), tf.placeholder(tf.int32), tf.Session()
    quotient = v.assign_add(1) // x
    session.run(v.initializer)
    for feeds in ({}, {x: 0}):
        with pytest.raises(tf.errors.InvalidArgumentError):
            session.run(quotient, feeds)
        assert session.run(v) == len(feeds)


def test_training_gives_the_same_bits_on_any_number_of_threads():
    tf.set_random_seed(1)
    hidden = tf.layers.conv2d(tf.random_normal([16, 12, 12, 8]), 16, 3, activation=tf.nn.relu)
    logits = tf.layers.dense(tf.nn.dropout(tf.layers.flatten(hidden), rate=0.5), 50)
    step = tf.train.AdamOptimizer().minimize(tf.reduce_mean(tf.nn.log_softmax(logits)))
    outcomes = set()
    for threads in (1, 2, 7):
        with tf.Session(config=tf.ConfigProto(intra_op_parallelism_threads=threads)) as session:
            session.run(tf.global_variables_initializer())
            for _ in range(3):
                session.run(step)
            outcomes.add(b"".join(w.tobytes() for w in session.run(tf.trainable_variables())))
    assert len(outcomes) == 1


def test_integer_overflow_in_division_wraps():
    x, lowest = tf.placeholder(tf.int32), np.iinfo(np.int32).min
    assert tf.Session().run([x // -1, x % -1], {x: lowest}) == [lowest, 0]


def test_denormals_are_zero_only_inside_a_run():
    x, tiny = tf.placeholder(tf.float32), np.float32(1e-38)
    assert tf.Session().run(x * 0.25, {x: tiny}) == 0
    assert tiny * np.float32(0.25) > 0


def test_an_impossible_allocation_is_refused():
    size, session = tf.placeholder(tf.int64), tf.Session()
    zeros = tf.fill([size, size], 0.0)
    with pytest.raises(tf.errors.ResourceExhaustedError, match="shape"):
        session.run(zeros, {size: 1 << 25})
    assert session.run(zeros, {size: 1}) == [[0]]


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE


def test_memory_is_flat_over_200_000_runs():
    x, w = tf.placeholder(tf.float32, [None, 3]), tf.Variable(tf.ones([3, 2]))
    loss = tf.reduce_mean(tf.tanh(tf.matmul(x, w)))
    fetches = {"step": tf.train.AdamOptimizer().minimize(loss), "text": tf.as_string(loss)}
    session, batches = tf.Session(), [np.ones([rows, 3]) for rows in range(1, 8)]
    session.run(tf.global_variables_initializer())
    for step in range(205_000):
        if step == 5000:
            warm = resident_bytes()
        session.run(fetches, {x: batches[step // 100 % 7]})
    assert resident_bytes() - warm < 1e6


@pytest.mark.skipif(os.sysconf("SC_PHYS_PAGES") * mmap.PAGESIZE < 8e9, reason="needs 8 GB")
def test_a_tensor_may_have_more_than_2_to_the_31_elements():
    values, x = np.zeros(2**31 + 1024, np.uint8), tf.placeholder(tf.uint8, [None])
    values[-1] = 7
    doubled = tf.reshape(x, [-1, 1024]) * np.full(1024, 2, np.uint8)
    fetches = [tf.size(x, out_type=tf.int64), tf.gather(x, np.int64(2**31 + 1023)), doubled[-1, -1]]
    with tf.Session() as session:
        assert session.run(fetches, {x: values}) == [len(values), 7, 14]
        with pytest.raises(tf.errors.InvalidArgumentError, match="int64"):
            session.run(tf.shape(x), {x: values})


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.float16])
@pytest.mark.parametrize(
    "shapes",
    [([40_000], []), ([1, 3, 20_000], [3, 1]), ([300, 1], [200]), ([2, 1, 9000], [1, 5, 9000])],
)
def test_large_narrow_operands_broadcast_like_small_ones(dtype, shapes):
    x, y = (np.random.default_rng(i).integers(0, 99, shapes[i]).astype(dtype) for i in (0, 1))
    sums, less = tf.Session().run([tf.add(x, y), tf.less(y, x)])
    np.testing.assert_array_equal(sums, x + y)
    np.testing.assert_array_equal(less, y < x)


def test_closing_a_session_returns_its_memory():
    variables, session = [tf.Variable(tf.ones([25_000])) for _ in range(1000)], tf.Session()
    session.run(tf.variables_initializer(variables))
    held = resident_bytes()
    session.close()
    assert held - resident_bytes() > 80e6


def test_a_graph_may_be_100_000_nodes_deep():
    x = y = tf.placeholder(tf.float32, [])
    for _ in range(100_000):
        y = tf.identity(y)
    fetches, session = [y, *tf.gradients(y, x)], tf.Session()
    assert [session.run(fetches, {x: 2}) for _ in range(2)] == [[2, 1], [2, 1]]
