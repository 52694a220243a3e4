"""The less common recurrent cells, and raw_rnn."""

from harness import case, each, sample


def _start(shape, dtype=None, partition_info=None):
    return sample(shape, low=-1, high=1, seed=len(shape))


def _with_gradients(tf, outputs, state):
    weights = sorted(tf.trainable_variables(), key=lambda each: each.name)
    gradients = tf.gradients(tf.reduce_sum(outputs**2), weights)
    return (
        outputs,
        tf.nest.flatten(state),
        gradients,
        [each.name for each in tf.trainable_variables()],
    )


@case(nodes=False, tolerance=1e-4, runs=2)
@each(
    make={
        "nas": lambda rnn: rnn.NASCell(3),
        "nas_projected": lambda rnn: rnn.NASCell(3, 2, use_bias=True),
        "attention": lambda rnn: rnn.AttentionCellWrapper(rnn.BasicLSTMCell(2), 2, 3, 4),
        "flat_attention": lambda rnn: rnn.AttentionCellWrapper(
            rnn.GRUCell(2), 2, state_is_tuple=False
        ),
        "highway": lambda rnn: rnn.HighwayWrapper(rnn.GRUCell(3), False),
        "block_lstm": lambda rnn: rnn.LSTMBlockCell(2, 0.5, None, True),
        "block_gru": lambda rnn: rnn.GRUBlockCell(2),
        "block_gru_v2": lambda rnn: rnn.GRUBlockCellV2(2),
        "sru": lambda rnn: rnn.SRUCell(2),
        "update_gate": lambda rnn: rnn.UGRNNCell(2, forget_bias=0.5),
    }
)
def cells(tf, make):
    with tf.variable_scope("m", initializer=_start):
        x = tf.constant(sample([2, 4, 3]))
        return _with_gradients(
            tf, *tf.nn.dynamic_rnn(make(tf.contrib.rnn), x, [4, 2], dtype=tf.float32)
        )


@case(nodes=False, tolerance=1e-4, runs=2)
@each(kind=["IndRNNCell", "IndyGRUCell", "IndyLSTMCell"])
def independent_cells(tf, kind):
    def fixed(getter, name, *args, **kwargs):
        if name.endswith("_u"):
            kwargs["initializer"] = _start
        return getter(name, *args, **kwargs)

    with tf.variable_scope("m", initializer=_start, custom_getter=fixed):
        cell, x = getattr(tf.contrib.rnn, kind)(2), tf.constant(sample([2, 4, 3]))
        return _with_gradients(tf, *tf.nn.dynamic_rnn(cell, x, dtype=tf.float32))


@case(nodes=False, tolerance=1e-4, runs=2)
def convolutional(tf):
    cell = tf.contrib.rnn.Conv2DLSTMCell(
        input_shape=[3, 3, 2], output_channels=1, kernel_shape=[2, 2]
    )
    with tf.variable_scope("m", initializer=_start):
        return _with_gradients(
            tf, *tf.nn.dynamic_rnn(cell, tf.constant(sample([1, 2, 3, 3, 2])), dtype=tf.float32)
        )


@case(nodes=False, tolerance=1e-4, runs=2)
@each(is_reversed=[False, True])
def fused(tf, is_reversed):
    cell = tf.contrib.rnn.LSTMBlockFusedCell(2)
    cell = tf.contrib.rnn.TimeReversedFusedRNN(cell) if is_reversed else cell
    with tf.variable_scope("m", initializer=_start):
        x = tf.constant(sample([4, 2, 3]))
        return _with_gradients(tf, *cell(x, dtype=tf.float32, sequence_length=[4, 2]))


@case(nodes=False, tolerance=1e-4, runs=2)
def raw_rnn(tf):
    cell, lengths = tf.nn.rnn_cell.LSTMCell(3), tf.constant([3, 1])

    def loop_fn(time, output, state, count):
        if output is None:
            return time >= lengths, tf.ones([2, 3]), cell.zero_state(2, tf.float32), None, 0
        return time >= lengths, output, state, output * 2, count + 1

    with tf.variable_scope("m", initializer=_start):
        emitted, state, count = tf.nn.raw_rnn(cell, loop_fn)
    return _with_gradients(tf, emitted.stack(), state), count
