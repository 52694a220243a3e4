"""What variables and optimizers do beyond TensorFlow's recorded behaviour."""

import copy
import gc
import pickle
import weakref

import numpy as np
import pytest
from harness import check_gradients, sample

import suiro as tf

both_kinds = pytest.mark.parametrize("resource", [False, True], ids=["ref", "resource"])


@pytest.fixture(autouse=True)
def fresh_graph():
    with tf.Graph().as_default():
        yield


def started():
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    return session


def rows_step(optimizer):
    return lambda v, i, x: optimizer.apply_gradients([(tf.IndexedSlices(x, i), v)])


@both_kinds
@pytest.mark.parametrize("bad", [3, -1, 2**40, -(2**63)])
@pytest.mark.parametrize(
    "write",
    [
        tf.scatter_update,
        tf.scatter_mul,
        lambda v, i, x: tf.scatter_nd_add(v, i[:, None], x),
        rows_step(tf.train.GradientDescentOptimizer(0.1)),
        rows_step(tf.train.AdagradOptimizer(0.1)),
        rows_step(tf.train.AdamOptimizer(0.1)),
    ],
)
def test_a_bad_index_changes_nothing(resource, bad, write):
    v = tf.Variable(sample([3, 2]), use_resource=resource)
    indices = tf.placeholder(tf.int64, [None])
    step = write(v, indices, tf.fill([2, 2], 5.0))
    session = started()
    before = session.run(tf.global_variables())
    with pytest.raises(tf.errors.InvalidArgumentError, match=str(bad)):
        session.run(step, {indices: [0, bad]})
    np.testing.assert_equal(session.run(tf.global_variables()), before)


def test_integer_division_is_checked_and_wraps():
    v, divisors = tf.Variable([-(2**31), 7]), tf.placeholder(tf.int32)
    divided, session = tf.scatter_div(v, [0, 1], divisors), started()
    with pytest.raises(tf.errors.InvalidArgumentError, match="division by zero"):
        session.run(divided, {divisors: [2, 0]})
    assert session.run(divided, {divisors: [-1, -2]}).tolist() == [-(2**31), -3]


@both_kinds
def test_a_variable_can_be_its_own_operand(resource):
    v = tf.Variable([1.0, 2.0, 3.0], use_resource=resource)
    session = started()
    for wanted in ([3, 2, 1], [1, 2, 3], [3, 2, 1]):
        assert session.run(v[::-1].assign(v)).tolist() == wanted
    summed = tf.scatter_add(v, [1, 2, 0], v)
    for wanted in ([4, 5, 3], [7, 9, 8], [15, 16, 17]):
        assert session.run(summed).tolist() == wanted


@both_kinds
@pytest.mark.parametrize("shape", [[0, 2], [2, 0]])
def test_empty_variables_train(resource, shape):
    v = tf.get_variable("v", shape, use_resource=resource)
    rows = tf.gather(v, np.zeros(shape[0], "int32"))
    optimizers = tf.train.AdamOptimizer(), tf.train.MomentumOptimizer(0.1, 0.9)
    steps = [each.minimize(tf.reduce_sum(x)) for each in optimizers for x in (v, rows)]
    assert started().run([v, steps])[0].shape == tuple(shape)


def test_a_resource_variable_keeps_its_declared_shape():
    v, x = tf.Variable([1.0], use_resource=True), tf.placeholder(tf.float32)
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"\[1\].*\[2\]"):
        started().run(v.assign(x), {x: [1, 2]})


def test_a_write_to_a_resource_write_runs_both():
    v = tf.Variable(1, use_resource=True)
    assert started().run(v.assign(5).assign_add(2)) == 7


@pytest.mark.parametrize("read", ["value", "initialized_value"])
def test_a_long_chain_of_initial_values_stays_small(read):
    v = tf.Variable(0)
    for _ in range(40):
        v = tf.Variable(getattr(v, read)() + 1)
    assert len(v.graph.get_operations()) < 40 * 60
    session = tf.Session()
    session.run(v.initializer)
    assert session.run(v) == 40


def test_an_initial_value_may_come_from_a_loop_or_a_deep_graph():
    a = tf.Variable(1.0)
    deep = a
    for _ in range(20000):
        deep = tf.identity(deep)
    looped = tf.while_loop(lambda x: x < 5, lambda x: x + a, [0.0])
    made = [tf.Variable(deep), tf.Variable(looped)]
    assert started().run(made) == [1, 5]


def test_only_variables_can_be_written_to():
    v = tf.Variable(1.0)
    with pytest.raises(TypeError, match="'add:0' is not a variable"):
        tf.assign(v + 1, 2.0)


def test_a_variable_def_must_be_one():
    with pytest.raises(TypeError, match="variable_def must be a VariableDef"):
        tf.Variable(variable_def=object())


def test_boundaries_must_rise():
    with pytest.raises(ValueError, match="2 follows 5"):
        tf.train.piecewise_constant(0, [5, 2], [1.0, 2.0, 3.0])


def test_a_trained_graph_is_freed():
    with tf.Graph().as_default() as graph, tf.variable_scope("net"):
        w = tf.get_variable("w", [2], constraint=tf.abs)
        tf.train.AdamOptimizer().minimize(tf.reduce_sum(w[:1]))
        tf.train.ExponentialMovingAverage(0.9).apply()
    watched = weakref.ref(graph)
    del graph, w
    gc.collect()
    assert watched() is None


def test_an_unused_optimizer_can_be_copied():
    original = tf.train.MomentumOptimizer(0.25, 0.9)
    for optimizer in (copy.deepcopy(original), pickle.loads(pickle.dumps(original))):
        w = tf.Variable(1.0)
        step = optimizer.minimize(w * w)
        assert started().run([w, step])[0] == 0.5


@pytest.mark.parametrize("shape", [[5, 3], [3, 5], [2, 70, 70], [3, 0]])
@pytest.mark.parametrize("full", [False, True])
def test_qr_factors(shape, full):
    matrix = sample(shape, "float64")
    q, r = tf.Session().run(tf.raw_ops.Qr(input=matrix, full_matrices=full))
    np.testing.assert_allclose(q @ r, matrix, atol=1e-12)
    np.testing.assert_allclose(q.swapaxes(-1, -2) @ q - np.eye(q.shape[-1]), 0, atol=1e-12)
    np.testing.assert_array_equal(r, np.triu(r))


@pytest.mark.parametrize(
    "clip",
    [
        lambda x: tf.clip_by_value(x, -1, 1),
        lambda x: tf.clip_by_norm(x, 1, [1]),
        lambda x: tf.clip_by_average_norm(x, 0.1),
        lambda x: tf.clip_by_global_norm([x, x * x], 1)[0][1],
    ],
)
def test_clipping_gradients(clip):
    check_gradients(tf, clip, sample([2, 3]))
