"""What recordings of layers and cells cannot show. TensorFlow's CPU kernels lack some of it."""

import inspect

import numpy as np
import pytest
from harness import check_gradients, sample

import suiro as tf

rnn = tf.nn.rnn_cell


@pytest.fixture(autouse=True)
def fresh_graph():
    with tf.Graph().as_default():
        yield


def run(fetches):
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        return session.run(fetches)


def seeded():
    return tf.random_normal_initializer(seed=1)


def normalize(x, data_format):
    axis = 1 if data_format == "channels_first" else -1
    return tf.layers.batch_normalization(x, axis, training=True)


@pytest.mark.parametrize(
    ("rank", "layer"),
    [
        (1, lambda x, f: tf.layers.conv1d(x, 3, 2, 1, "causal", f, 2, kernel_initializer=seeded())),
        (2, lambda x, f: tf.layers.conv2d(x, 3, 2, (1, 2), "same", f, kernel_initializer=seeded())),
        (2, lambda x, f: tf.layers.conv2d_transpose(x, 3, 3, 2, "valid", f, None, True, seeded())),
        (1, lambda x, f: tf.layers.max_pooling1d(x, 3, 2, "same", f)),
        (2, lambda x, f: tf.layers.average_pooling2d(x, (2, 3), 2, "valid", f)),
        (2, normalize),
    ],
)
def test_channels_first_is_channels_last_transposed(rank, layer):
    x = sample([2, *[5, 6][:rank], 4])
    last, first = run([layer(x, "channels_last"), layer(np.moveaxis(x, -1, 1), "channels_first")])
    np.testing.assert_allclose(np.moveaxis(first, 1, -1), last, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("looped", [False, True])
def test_recurrent_gradients_with_lengths(looped):
    def network(x):
        cell = rnn.MultiRNNCell([rnn.LSTMCell(3, use_peepholes=True, num_proj=2), rnn.GRUCell(2)])
        tf.set_random_seed(1)
        function, inputs = (tf.nn.dynamic_rnn, x) if looped else (tf.nn.static_rnn, tf.unstack(x))
        return tf.nest.flatten(function(cell, inputs, dtype=x.dtype, sequence_length=[3, 1, 0]))

    check_gradients(tf, network, sample([3, 3, 2]), order=1)


def test_a_state_filter_chooses_what_is_dropped():
    def only_memory(state):
        return rnn.LSTMStateTuple(True, False) if isinstance(state, rnn.LSTMStateTuple) else True

    cell = rnn.BasicLSTMCell(50)
    wrapper = rnn.DropoutWrapper(
        cell, state_keep_prob=0.5, seed=1, dropout_state_filter_visitor=only_memory
    )
    step = (tf.ones([1, 2]), cell.zero_state(1, tf.float32))
    whole, dropped = run([cell(*step)[1], wrapper(*step)[1]])
    np.testing.assert_array_equal(dropped.h, whole.h)
    assert set(np.round(dropped.c / whole.c, 4).ravel()) == {0, 2}


def test_functions_have_their_classes_parameters():
    names = list(inspect.signature(tf.layers.conv2d).parameters)
    assert names[:3] == ["inputs", "filters", "kernel_size"]
    assert names[6:8] == ["dilation_rate", "activation"]
    assert names[-3:] == ["trainable", "name", "reuse"]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (
            lambda x: tf.layers.conv2d(x, 1, 1, name="c"),
            r"'c' needs .* rank 4, but 'x:0' .*\(2, 3\)",
        ),
        (lambda x: tf.layers.batch_normalization(x, virtual_batch_size=0), "0, not positive"),
        (lambda x: rnn.LSTMCell(2)(x, x), "state_is_tuple=False"),
        (lambda x: rnn.GRUCell(2).zero_state(tf.Dimension(None), x.dtype), r"tf.shape\(x\)\[0\]"),
        (lambda x: rnn.ResidualWrapper(rnn.GRUCell(2))(x, x[:, :2]), r"\(2, 3\) to .* \(2, 2\)"),
    ],
)
def test_errors_name_the_fault(mistake, message):
    with pytest.raises((ValueError, TypeError, NotImplementedError), match=message):
        mistake(tf.ones([2, 3], name="x"))
