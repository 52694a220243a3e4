"""Beginners' mistakes, and what their errors must tell: the node, the values and the cure."""

import numpy as np
import pytest

import suiro as tf

HERE = "(test_mistakes.py:"


def fed(*shape, dtype=tf.float32):
    return tf.placeholder(dtype, shape, name="x")


def run(fetches, feeds=None):
    return tf.Session().run(fetches, feeds)


def feed(shape, value):
    x = fed(*shape)
    run(x, {x: value})


def initialise_before_minimize():
    w, session = tf.Variable(1.0), tf.Session()
    session.run(tf.global_variables_initializer())
    session.run(tf.train.AdamOptimizer().minimize(w * w))


def run_after_the_block():
    with tf.Session() as session:
        y = tf.constant(1)
    session.run(y)


def reshape_when_fed():
    x = fed(None, 7, 7, 3)
    run(tf.reshape(x, [-1, 100]), {x: np.ones([2, 7, 7, 3])})


def minimize(loss):
    return tf.train.GradientDescentOptimizer(0.1).minimize(loss)


def sparse_loss(labels):
    return tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=tf.zeros([2, 10]))


def convolve(x, padding="SAME"):
    return tf.nn.conv2d(x, tf.zeros([5, 5, 2, 8]), [1, 1, 1, 1], padding)


MISTAKES = {
    "no_feed": (lambda: run(fed(None, 3) + 1), "'x'", HERE, "[?,3]", "add it to the feeds"),
    "no_initialiser": (lambda: run(tf.Variable(1, name="w")), "value w", "variables_initializer"),
    "early_initialiser": (initialise_before_minimize, HERE, "beta1_power", "an optimizer's too"),
    "no_batch": (lambda: feed([None, 4], np.ones(4)), "'x'", HERE, "[?,4]", "batch of one"),
    "images": (lambda: feed([None, 4], np.ones([5, 2, 2])), "[5,2,2]", "[?,4]", "reshape"),
    "class_numbers": (lambda: feed([None, 10], np.ones(32)), "[32]", "[?,10]", "one-hot"),
    "last_batch": (lambda: feed([8, 2], np.ones([3, 2])), "[3,2]", "[8,2]", "None allows"),
    "fed_tensor": (lambda: feed([2], tf.ones(2)), "'ones:0'", "'x:0'", "sess.run(tensor)"),
    "reused_key": (lambda: run(tf.constant(1), {3: 4}), "3 (int)", "reused for its data"),
    "reused_fetch": (lambda: run(run(tf.constant(1.0))), "float32", "reused for its value"),
    "no_session": (lambda: tf.constant(1).eval(), "'Const:0'", "session=sess"),
    "closed": (run_after_the_block, "closed", "inside its `with` block"),
    "matmul": (lambda: fed(None, 4) @ tf.ones([3, 4]), HERE, "[?,4] by [3,4]", "[m,k] by [k,n]"),
    "dtypes": (lambda: fed(3) * tf.constant(np.ones(3)), HERE, "float64", "float32", "cast"),
    "broadcast": (lambda: fed(None, 10) + tf.ones(5), HERE, "[?,10] with [5]", "equal or 1"),
    "reshape": (reshape_when_fed, HERE, "294 elements", "[-1,100]", "must multiply"),
    "none_in_shape": (lambda: tf.reshape(fed(None, 4), [None, 2, 2]), "None", "use -1"),
    "swapped": (lambda: tf.placeholder([None, 3], tf.float32), "tf.float32", "swapped"),
    "if": (lambda: bool(fed() > 0), "'Greater:0'", "tf.cond"),
    "for": (lambda: list(fed(None, 2)), "'x:0'", "tf.map_fn"),
    "item_assignment": (lambda: fed(3).__setitem__(0, 1), "'x:0'", "assign"),
    "eager": (lambda: fed(3).numpy(), "'x:0'", "sess.run(tensor)"),
    "no_variables": (lambda: minimize(fed()), "trainable Variable"),
    "no_gradient": (lambda: minimize(tf.round(tf.Variable(1.0, name="w"))), "(w)", "argmax"),
    "twice": (lambda: [tf.get_variable("w", [1]) for _ in "ab"], "w already", "reuse=True"),
    "label": (lambda: run(sparse_loss([1, 10])), HERE, "labels[1] = 10", "classes from 0"),
    "one_hot": (lambda: sparse_loss(fed(2, 10, dtype=tf.int32)), "[2,10]", "for one-hot labels"),
    "no_channels": (lambda: convolve(fed(None, 9, 9)), HERE, "[?,9,9]", "width, channels]"),
    "channels": (lambda: convolve(fed(None, 9, 9, 3)), HERE, "has 3 channels", "is for 2"),
    "padding": (lambda: convolve(fed(None, 9, 9, 2), "same"), HERE, "'same'", "'SAME'"),
    "typo": (lambda: tf.reduce_maen, "tf.reduce_maen", "reduce_mean"),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_the_error_is_one_line_that_helps(name):
    mistake, *phrases = MISTAKES[name]
    kinds = (tf.errors.OpError, ValueError, TypeError, RuntimeError, AttributeError)
    with tf.Graph().as_default(), pytest.raises(kinds) as caught:
        mistake()
    message = str(caught.value)
    assert [phrase for phrase in phrases if phrase not in message] == [], message
    assert "\n" not in message
