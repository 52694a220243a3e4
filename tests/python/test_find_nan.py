"""find_nan blames the op that made a NaN or an infinity, and lets intended ones pass."""

import numpy as np
import pytest

import suiro as tf

both_modes = pytest.mark.parametrize("harmful_only", [False, True])


@pytest.fixture
def x():
    with tf.Graph().as_default():
        yield tf.placeholder(tf.float32, None, "x")


def run(fetches, feeds=None, harmful_only=False):
    """The last of three runs, after two with no finder have had the plan optimised."""
    session = tf.Session()
    for _ in range(2):
        session.run(tf.global_variables_initializer())
        session.run(fetches, feeds)
    session.run(tf.global_variables_initializer())
    with tf.debugging.find_nan(harmful_only):
        return session.run(fetches, feeds)


def report(fetches, feeds=None, harmful_only=False):
    """The error's text. It must quote the line of this file that is marked."""
    with pytest.raises(tf.errors.InvalidArgumentError) as caught:
        run(fetches, feeds, harmful_only)
    headline, place, line = caught.value.message.splitlines()[:3]
    assert __file__ in place and line.endswith("# Here."), caught.value.message
    assert f"'{caught.value.op.name}'" in headline
    return caught.value.message


@both_modes
def test_log_of_zero_in_a_cross_entropy(x, harmful_only):
    probabilities = tf.nn.softmax(x * tf.Variable(1.0))
    logs = tf.log(probabilities)  # Here.
    loss = -tf.reduce_sum([[0.0, 1.0], [0.0, 1.0]] * logs)
    train = tf.train.AdamOptimizer().minimize(loss)
    text = report([train, loss], {x: [[0, 0], [-500, 500]]}, harmful_only)
    # The first value to reach a variable is the gradient's.
    assert "gradient of 'Log'" in text if harmful_only else "at [1,0]: Log(0) = -inf" in text
    assert "'Softmax': float32[2,2], from 0 to 1, 1 is 0" in text
    assert "softmax_cross_entropy_with_logits" in text


@both_modes
def test_the_slope_of_sqrt_at_zero_names_the_forward_line(x, harmful_only):
    distance = tf.sqrt(tf.reduce_sum(x * x))  # Here.
    assert run(distance, {x: [0, 0]}, harmful_only) == 0
    text = report(tf.gradients(distance, x), {x: [0, 0]}, harmful_only)
    assert "gradient of 'Sqrt'" in text and "SqrtGrad(0, 1) = inf" in text


@both_modes
@pytest.mark.parametrize("function", [tf.log, tf.lgamma])
def test_the_unselected_side_of_where(x, function, harmful_only):
    side = function(x)  # Here.
    y = tf.where(x > 0, 2 * side, tf.zeros_like(x))
    assert "one side of Select" in report(tf.gradients(y, x), {x: [4, 0]}, harmful_only)
    safe = tf.where(x > 0, function(tf.where(x > 0, x, tf.ones_like(x))), tf.zeros_like(x))
    assert run(tf.gradients(safe, x)[0], {x: [4, 0, -1]})[1:].tolist() == [0, 0]


@pytest.mark.parametrize("root", [tf.sqrt, tf.rsqrt])
def test_a_root_passes_on_a_zero_gradient_as_tensorflow_does(x, root):
    y = tf.where(x > 0, root(x), tf.zeros_like(x))
    assert run(tf.gradients(y, x)[0], {x: [4, 0, -1]}, harmful_only=True)[1:].tolist() == [0, 0]


def test_harmful_only_passes_over_what_is_discarded(x):
    harmless = tf.log(x)
    harmful = tf.sqrt(x - 2)  # Here.
    y = tf.where(x > 0, harmless, tf.zeros_like(x))
    assert run(y, {x: [1, -1]}, harmful_only=True).tolist() == [0, 0]
    assert "reached the result" in report(y + harmful, {x: [1, -1]}, harmful_only=True)
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"Log\(-1\) = NaN"):
        run(y + harmful, {x: [1, -1]})


@both_modes
def test_loops_branches_and_tensor_arrays(x, harmful_only):
    def step(total, value):
        root = lambda: tf.sqrt(total - value)  # noqa: E731  # Here.
        return tf.cond(value > 0, root, lambda: total)

    x.set_shape([None])
    roots = tf.scan(step, x, 4.0)
    assert "in pass 3 of its loop" in report(roots, {x: [0, 3, 5, 1]}, harmful_only)
    assert "gradient of" in report(tf.gradients(roots, x), {x: [3, 1]}, harmful_only)


def test_a_loop_over_scalars_is_watched_though_it_would_be_compiled(x):
    x.set_shape([])
    grown = tf.while_loop(lambda i, v: i < 99, lambda i, v: (i + 1, v * v), (0, x))  # Here.
    assert "in pass 7 of its loop" in report(grown, {x: 2})


@both_modes
@pytest.mark.parametrize("use_resource", [False, True])
def test_updates_in_place(x, use_resource, harmful_only):
    w = tf.Variable([[3e38], [1.0]], name="w", use_resource=use_resource)
    dense = tf.assign_add(w, x)  # Here.
    sparse = tf.scatter_add(w, [0, 1], x)  # Here.
    rule = tf.train.GradientDescentOptimizer(-1.0).apply_gradients([(x, w)])  # Here.
    for update in (dense, sparse, rule):
        text = report(tf.group(update), {x: [[2e38], [1]]}, harmful_only)
        assert "from 1 to 3e+38" in text and "'w' afterwards" in text


def test_an_input_that_could_be_overwritten_is_shown_as_it_was(x):
    y = tf.exp(x + 1)  # Here.
    assert "from 1 to 100" in report(y, {x: np.arange(100)})


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex64", "complex128"])
@pytest.mark.parametrize("place", [0, 63, 64, 129])
def test_every_type_and_place(x, dtype, place):
    values = np.ones(130, dtype)
    y = tf.reciprocal(values)  # Here.
    assert (run(y) == 1).all()
    values[place] = 0
    assert f"at [{place}]" in report(y, {y.op.inputs[0]: values})


@both_modes
def test_masks_and_other_intended_infinities_pass(x, harmful_only):
    mask = tf.placeholder(tf.float32, [3])
    best = tf.Variable(np.inf)
    hidden = tf.where([True, True, False], x, tf.fill([3], -np.inf))
    attention = [tf.nn.softmax(hidden), tf.nn.softmax(x + mask), tf.exp(hidden)]
    fetches = [attention, tf.gradients(attention, x), -hidden, tf.nn.log_softmax(hidden)]
    fetches += [best.assign(tf.minimum(best, np.inf)), tf.where(x > 1, x, x + np.nan)]
    feeds = {x: [1, 2, 3], mask: [0, -np.inf, 0]}
    session = tf.Session()
    session.run(best.initializer)
    np.testing.assert_equal(run(fetches, feeds, harmful_only), session.run(fetches, feeds))


@both_modes
def test_a_mask_hides_no_fault(x, harmful_only):
    masked = x + tf.constant([0, -np.inf], name="mask")
    entropy = tf.exp(masked) * masked  # Here.
    assert "came from Const 'mask'" in report(entropy, {x: [1, 1]}, harmful_only)
    overflow = masked * 1e30  # Here.
    assert "at [0]: Mul(1e+30, 1e+30) = inf" in report(overflow, {x: [1e30, 1]}, harmful_only)


def test_a_nan_in_the_data_is_reported_unless_it_is_dealt_with(x):
    fed = tf.placeholder(tf.float32)  # Here.
    parsed = tf.string_to_number(["1", "nan"])  # Here.
    written = tf.constant([1, np.nan])  # Here.
    called = tf.py_func(lambda: np.float32([1, np.nan]), [], tf.float32)  # Here.
    w = tf.Variable([0.0, 0.0], name="w")
    for data in (fed, parsed, written, called):
        feeds = {fed: [1, np.nan]}
        assert "reached the variable 'w'" in report(w.assign_add(2 * data).op, feeds)
        assert run(tf.where(tf.is_nan(data), w, data), feeds).tolist() == [1, 0]


def test_a_datasets_function_is_watched(x):
    data = tf.data.Dataset.from_tensor_slices([1.0, 0.0]).map(lambda v: 1 / v).prefetch(1)
    element, session = data.make_one_shot_iterator().get_next(), tf.Session()
    with tf.debugging.find_nan():
        assert session.run(element) == 1
        with pytest.raises(tf.errors.InvalidArgumentError, match=r"(?s)1 / v.*RealDiv\(1, 0\)"):
            session.run(element)


def test_nothing_is_checked_after_the_scope(x):
    y, session = tf.log(x), tf.Session()
    with pytest.raises(tf.errors.InvalidArgumentError) as kept, tf.debugging.find_nan():
        session.run(y, {x: 0})
    assert session.run(y, {x: 0}) == -np.inf and kept.value.op is y.op
