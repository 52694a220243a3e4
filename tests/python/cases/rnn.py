"""Recurrent cells and networks. Only the graph is seeded, as in most programs."""

import copy

from harness import Fed, case, each, sample

BATCH, TIME, DEPTH = 3, 3, 2
LENGTHS = [2, 0, 3]


def _own_call(tf):
    class Leaky(tf.nn.rnn_cell.RNNCell):
        state_size = output_size = 2

        def call(self, inputs, state):
            state = tf.get_variable("leak", [2]) * state + tf.layers.dense(inputs, 2)
            return state, state

    return Leaky()


def _own_dunder_call(tf):
    """The oldest style, which skips the base constructor. Its output is nested."""

    class Summing(tf.contrib.rnn.RNNCell):
        state_size = tf.TensorShape([2])
        output_size = (2, tf.TensorShape([2, 1]))

        def __init__(self):
            pass

        def __call__(self, inputs, state, scope=None):
            with tf.variable_scope(scope or "summing"):
                state += tf.matmul(inputs, tf.get_variable("w", [DEPTH, 2]))
            return (state, tf.expand_dims(inputs, 2)), state

    return Summing()


CELLS = {
    "basic": lambda tf, r: r.BasicRNNCell(2, tf.nn.relu),
    "gru": lambda tf, r: r.GRUCell(2),
    "gru_options": lambda tf, r: r.GRUCell(2, "sigmoid", None, "ones", tf.ones_initializer(), "g"),
    "basic_lstm": lambda tf, r: r.BasicLSTMCell(2, forget_bias=0.5),
    "basic_lstm_joined": lambda tf, r: r.BasicLSTMCell(2, state_is_tuple=False),
    "lstm": lambda tf, r: r.LSTMCell(2),
    "lstm_options": lambda tf, r: r.LSTMCell(3, True, 0.3, None, 2, 0.1, state_is_tuple=False),
    "multi": lambda tf, r: r.MultiRNNCell([r.LSTMCell(2), r.GRUCell(1)]),
    "multi_shared": lambda tf, r: r.MultiRNNCell([r.BasicRNNCell(2)] * 2, state_is_tuple=False),
    "residual": lambda tf, r: r.ResidualWrapper(r.DeviceWrapper(r.GRUCell(2), "/cpu:0")),
    "projections": lambda tf, r: r.OutputProjectionWrapper(
        r.InputProjectionWrapper(r.BasicRNNCell(2), 3, tf.tanh), 1
    ),
    "dropout": lambda tf, r: r.DropoutWrapper(r.BasicLSTMCell(2), 0.9, 0.8, 0.7, seed=1),
    "variational": lambda tf, r: r.DropoutWrapper(
        r.MultiRNNCell([r.BasicLSTMCell(2)]), 0.9, 0.8, 0.7, True, DEPTH, tf.float32, seed=1
    ),
    "own_call": lambda tf, r: _own_call(tf),
    "own_dunder_call": lambda tf, r: _own_dunder_call(tf),
}


def _input(tf, shape=(None, TIME, DEPTH), dtype="float32"):
    tf.set_random_seed(7)
    x = tf.placeholder(dtype, shape)
    return x, {x: sample([BATCH, TIME, DEPTH], dtype)}


def _lengths(tf, given, feeds):
    if given is None:
        return None
    lengths = tf.placeholder(tf.int64, [None])
    feeds[lengths] = given
    return lengths


def _report(tf, results, x, feeds):
    names = " ".join(variable.name for variable in tf.global_variables())
    losses = [tf.sin(part) for part in tf.nest.flatten(results)]
    gradients = [tf.convert_to_tensor(g) for g in tf.gradients(losses, x + tf.global_variables())]
    return Fed({"results": results, "gradients": gradients, "names": names}, feeds)


@case(tolerance=1e-4)
@each(cell=CELLS)
def unrolled(tf, cell):
    x, feeds = _input(tf)
    inputs = tf.unstack(x, axis=1)[:2]
    results = tf.nn.static_rnn(cell(tf, tf.contrib.rnn), inputs, dtype=tf.float32)
    return _report(tf, results, [x], feeds)


@case(tolerance=1e-4, nodes="count")
@each(cell=CELLS)
def looped(tf, cell):
    x, feeds = _input(tf, [None, None, DEPTH])
    lengths = _lengths(tf, LENGTHS, feeds)
    # TensorFlow's parallel iterations would draw dropout masks in no set order.
    cell = cell(tf, tf.contrib.rnn)
    results = tf.nn.dynamic_rnn(cell, x, lengths, dtype=tf.float32, parallel_iterations=1)
    return _report(tf, results, [x], feeds)


@case(tolerance=1e-4, nodes="count")
@each(time_major=[False, True], lengths=[None, [1, 2, 1], [0, 0, 0], [9, 1, 1]])
def looped_from_a_state(tf, time_major, lengths):
    x, feeds = _input(tf, [BATCH, TIME, DEPTH], "float64")
    state = tf.nn.rnn_cell.LSTMStateTuple(*tf.unstack(sample([2, BATCH, 2], "float64", seed=1)))
    cell = tf.nn.rnn_cell.BasicLSTMCell(2)
    results = tf.nn.dynamic_rnn(cell, x, lengths, state, time_major=time_major, scope="s")
    return _report(tf, results, [x, *state], feeds)


@case(tolerance=1e-4, nodes="count")
@each(lengths=[LENGTHS, [1, 2, 1]])
def unrolled_with_lengths(tf, lengths):
    x, feeds = _input(tf)
    cell, inputs = tf.nn.rnn_cell.BasicLSTMCell(2), tf.unstack(x, axis=1)
    results = tf.nn.static_rnn(cell, inputs, None, tf.float32, _lengths(tf, lengths, feeds))
    return _report(tf, results, [x], feeds)


@case(tolerance=1e-4, nodes="count")
@each(looped=[False, True], stacked=[False, True], lengths=[None, LENGTHS])
def bidirectional(tf, looped, stacked, lengths):
    x, feeds = _input(tf)
    rnn = tf.contrib.rnn
    cells = [[rnn.BasicRNNCell(size), rnn.BasicRNNCell(1)] for size in (2, 1)]
    if stacked:
        network = rnn.stack_bidirectional_dynamic_rnn if looped else rnn.stack_bidirectional_rnn
    else:
        network = tf.nn.bidirectional_dynamic_rnn if looped else tf.nn.static_bidirectional_rnn
        cells = cells[0]
    inputs = x if looped else tf.unstack(x, axis=1)
    lengths = _lengths(tf, lengths, feeds)
    return _report(
        tf, network(*cells, inputs, dtype="float32", sequence_length=lengths), [x], feeds
    )


@case(tolerance=1e-4)
def embedding(tf):
    tf.set_random_seed(7)
    cell = tf.contrib.rnn.EmbeddingWrapper(tf.contrib.rnn.GRUCell(2), 4, 3)
    inputs = tf.unstack([[0, 3], [3, 1]])
    return _report(tf, tf.contrib.rnn.static_rnn(cell, inputs, dtype=tf.float32), [], None)


def stepped_by_hand(tf):
    x, feeds = _input(tf)
    rnn = tf.nn.rnn_cell
    keep = tf.placeholder_with_default(0.5, [])
    inner = rnn.BasicLSTMCell(2)
    cell = rnn.MultiRNNCell([rnn.DropoutWrapper(inner, output_keep_prob=keep), _own_call(tf)])
    twin = copy.deepcopy(cell)
    state = cell.zero_state(tf.shape(x)[0], tf.float32)
    with tf.variable_scope("RNN"):
        for time in range(2):
            output, state = cell(x[:, time], state)
            tf.get_variable_scope().reuse_variables()
    other = twin(x[:, 0], twin.get_initial_state(x[:, 0]), "twin")
    names = [[v.name for v in vs] for vs in (tf.global_variables(), cell.variables, inner.weights)]
    return Fed([output, state, other, names, str(cell.state_size), state[0].dtype], feeds)


@case(nodes="count")
def shared_between_networks(tf):
    x, feeds = _input(tf)
    results = []
    for reuse in (None, True):
        with tf.variable_scope("model", reuse=reuse, initializer=tf.random_normal_initializer()):
            cell = tf.nn.rnn_cell.MultiRNNCell([tf.nn.rnn_cell.GRUCell(2)])
            results.append(tf.nn.dynamic_rnn(cell, x, dtype=tf.float32)[1])
    results.append(tf.nn.dynamic_rnn(cell, x, dtype=tf.float32)[1])
    return Fed([results, [variable.name for variable in tf.global_variables()]], feeds)


def _wrong_number_of_lengths(tf, cell, x):
    lengths = tf.placeholder(tf.int32, [None])
    return Fed(tf.nn.dynamic_rnn(cell, x, lengths, dtype=tf.float32), {lengths: [1]})


@case(raises=True)
@each(
    mistake={
        "no_dtype": lambda tf, c, x: tf.nn.dynamic_rnn(c, x),
        "not_a_cell": lambda tf, c, x: tf.nn.dynamic_rnn([c], x, dtype=tf.float32),
        "rank": lambda tf, c, x: tf.nn.dynamic_rnn(c, x[0], dtype=tf.float32),
        "integers": lambda tf, c, x: tf.nn.dynamic_rnn(c, tf.cast(x, "int32"), dtype=tf.int32),
        "scalar_length": lambda tf, c, x: tf.nn.dynamic_rnn(c, x, 2, dtype=tf.float32),
        "few_lengths": _wrong_number_of_lengths,
        "not_a_list": lambda tf, c, x: tf.nn.static_rnn(c, x, dtype=tf.float32),
        "no_steps": lambda tf, c, x: tf.nn.static_rnn(c, [], dtype=tf.float32),
        "joined_state": lambda tf, c, x: c(x[0], tf.zeros([TIME, 4])),
        "unknown_batch": lambda tf, c, x: c.zero_state(None, tf.float32),
        "no_cells": lambda tf, c, x: tf.nn.rnn_cell.MultiRNNCell([]),
        "one_cell_two_depths": lambda tf, c, x: tf.nn.dynamic_rnn(
            tf.nn.rnn_cell.MultiRNNCell([c, c]), x, dtype=tf.float32
        ),
        "keep_prob": lambda tf, c, x: tf.nn.rnn_cell.DropoutWrapper(c, 1.5),
        "uneven_stack": lambda tf, c, x: tf.contrib.rnn.stack_bidirectional_rnn([c], [c, c], [x]),
    }
)
def misuse(tf, mistake):
    return mistake(tf, tf.nn.rnn_cell.BasicLSTMCell(3), tf.ones([BATCH, TIME, DEPTH]))
