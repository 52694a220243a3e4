"""Partitioned variables."""

import tempfile

from harness import case, each, sample


def _described(variables):
    return [(each.name, each.shape) for each in variables]


@each(
    partitioner={
        "fixed": lambda tf: tf.fixed_size_partitioner(3),
        "columns": lambda tf: tf.fixed_size_partitioner(9, axis=1),
        "min_max": lambda tf: tf.min_max_variable_partitioner(4, min_slice_size=60),
        "axis_size": lambda tf: tf.variable_axis_size_partitioner(40),
    },
    start={
        "default": lambda tf: None,
        "unit": lambda tf: tf.uniform_unit_scaling_initializer(),
        "fan_in": lambda tf: tf.variance_scaling_initializer(),
    },
)
@case(nodes="count")
def parts(tf, partitioner, start):
    tf.set_random_seed(1)
    whole = tf.get_variable("w", [7, 4], initializer=start(tf), partitioner=partitioner(tf))
    return tf.convert_to_tensor(whole), _described(whole), whole.name


@case(nodes=False)
def layers_slots_and_checkpoints(tf):
    with tf.variable_scope("m", partitioner=tf.fixed_size_partitioner(2), reuse=tf.AUTO_REUSE):
        table = tf.get_variable("table", initializer=tf.constant(sample([5, 3])))
        assert tf.get_variable("table", [5, 3]) is table
        rows = tf.nn.embedding_lookup(table, [4, 0, 2], "div")
        out = tf.layers.dense(
            rows, 2, kernel_initializer=tf.ones_initializer(), kernel_regularizer=tf.nn.l2_loss
        )
    loss = tf.reduce_sum(out**2) + tf.losses.get_regularization_loss()
    step = tf.train.AdamOptimizer(0.1).minimize(loss)
    with tempfile.TemporaryDirectory() as folder, tf.Session() as session:
        session.run(tf.global_variables_initializer())
        session.run(step)
        session.run(table.assign_add(tf.ones([5, 3])))
        reader = tf.train.load_checkpoint(tf.train.Saver().save(session, folder + "/a"))
        saved = {name: reader.get_tensor(name) for name in reader.get_variable_to_shape_map()}
        return saved, _described(tf.global_variables())


@case(nodes=False)
def created_as_a_list(tf):
    made = tf.create_partitioned_variables([2, 5], [1, 2], tf.constant(sample([2, 5])))
    return made, _described(made)


@case(raises=True)
@each(shape={"two_axes": [4, 4], "unknown": [None, 4]})
def mistakes(tf, shape):
    tf.get_variable("w", shape, partitioner=lambda **_: [2, 2])
