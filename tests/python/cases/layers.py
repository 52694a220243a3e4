"""tf.layers. Only the graph is seeded, so initial values also depend on every earlier node."""

import copy

import numpy as np
from harness import Fed, case, each, sample


def _input(tf, shape, dtype="float32"):
    tf.set_random_seed(7)
    x = tf.placeholder(dtype, [None, *shape[1:]])
    return x, {x: sample(shape, dtype)}


def _names(variables):
    return " ".join(variable.name for variable in variables)


def _report(tf, y, x, feeds):
    """The output, the variables' names, and the gradients of a loss that is not symmetric."""
    gradients = tf.gradients(tf.sin(y), [x, *tf.trainable_variables()])
    return Fed({"y": y, "gradients": gradients, "names": _names(tf.global_variables())}, feeds)


@case(tolerance=1e-4)
@each(shape=[[2, 3], [2, 2, 3]], dtype=["float32", "float64"])
def dense(tf, shape, dtype):
    x, feeds = _input(tf, shape, dtype)
    hidden = tf.layers.dense(x, 4, tf.nn.relu)
    y = tf.layers.dense(hidden, 2, "tanh", use_bias=False, name="out")
    return _report(tf, y, x, feeds)


@each(
    name=[
        "glorot_normal",
        "he_normal",
        "he_uniform",
        "lecun_normal",
        "lecun_uniform",
        "ones",
        "random_normal",
        "random_uniform",
        "truncated_normal",
    ]
)
def named_initializer(tf, name):
    x, _ = _input(tf, [1, 3])
    layer = tf.layers.Dense(2, kernel_initializer=name)
    layer(x)
    return layer.kernel


def scopes_and_reuse(tf):
    x, feeds = _input(tf, [2, 3])
    shared = tf.layers.Dense(2, name="shared")
    with tf.variable_scope("net", initializer=tf.ones_initializer()):
        ys = [tf.layers.dense(x, 2), tf.layers.dense(x, 2), shared(x)]
    with tf.variable_scope("net", reuse=True):
        ys += [tf.layers.dense(x, 2), tf.layers.dense(x, 2)]
    with tf.name_scope("ops"):
        ys += [shared.apply(x), tf.layers.Dense(2, name="shared")(x)]
        ys += [tf.layers.dense(x, 2, name="auto", reuse=tf.AUTO_REUSE) for _ in range(2)]
    ys += [tf.layers.dense(x, 2, trainable=False), tf.layers.dense(x, 2, reuse=True)]
    names = [shared.name, shared.scope_name, tf.layers.Dense(1).name, shared.count_params()]
    return Fed([ys, names, _names(tf.global_variables()), _names(tf.trainable_variables())], feeds)


def regularizers(tf):
    x, feeds = _input(tf, [2, 3])
    options = {key + "_regularizer": tf.nn.l2_loss for key in ("kernel", "bias", "activity")}
    tf.layers.dense(x, 2, name="a", **options)
    tf.layers.dense(x, 2, name="a", reuse=True, **options)
    return Fed(tf.get_collection(tf.GraphKeys.REGULARIZATION_LOSSES), feeds)


def own_layer(tf):
    class ScaleAndShift2D(tf.layers.Layer):
        def build(self, shape):
            self.scale = self.add_variable("scale", shape[-1:])
            self.calls = self.add_weight("calls", [], tf.int32, trainable=False)

        def call(self, inputs, shift=0.0):
            self.add_update(tf.assign_add(self.calls, 1))
            return inputs * self.scale + shift

    tf.set_random_seed(7)
    layer = ScaleAndShift2D()
    twin = copy.deepcopy(layer)
    x = sample([2, 3])
    ys = [layer(x), layer(x, shift=1.0), twin(x)]
    updates = tf.get_collection(tf.GraphKeys.UPDATE_OPS)
    names = [_names(v) for v in (layer.trainable_variables, layer.variables, twin.weights, updates)]
    return [ys, updates, layer.calls, names, layer.dtype]


@case(tolerance=1e-4)
@each(layer=["conv2d", "conv2d_transpose"], strides=[1, (2, 3)], padding=["valid", "SAME"])
def convolution(tf, layer, strides, padding):
    x, feeds = _input(tf, [2, 5, 6, 2])
    y = getattr(tf.layers, layer)(x, 3, (3, 2), strides, padding, activation=tf.tanh)
    return _report(tf, tf.layers.flatten(y), x, feeds)


@case(tolerance=1e-4)
@each(strides=[1, 2], padding=["valid", "same", "causal"])
def conv1d(tf, strides, padding):
    x, feeds = _input(tf, [2, 6, 2])
    return _report(tf, tf.layers.conv1d(x, 2, 3, strides, padding), x, feeds)


@case(tolerance=1e-4)
@each(rank=[1, 2], padding=["valid", "same"])
def dilation(tf, rank, padding):
    x, feeds = _input(tf, [1] + [6] * rank + [2])
    layer = getattr(tf.layers, f"Conv{rank}D")(2, 3, padding=padding, dilation_rate=2)
    y = layer(x)
    assert layer.compute_output_shape(x.shape).as_list() == y.shape.as_list()
    return _report(tf, y, x, feeds)


@each(kind=["max", "average"], rank=[1, 2], padding=["valid", "same"])
def pooling(tf, kind, rank, padding):
    x, feeds = _input(tf, [2] + [5] * rank + [2])
    y = getattr(tf.layers, f"{kind}_pooling{rank}d")(x, 3, 2, padding)
    return _report(tf, y, x, feeds)


@each(shape=[[2], [2, 3], [2, 3, 1, 2]], data_format=["channels_last", "channels_first"])
def flatten(tf, shape, data_format):
    x, feeds = _input(tf, shape)
    return Fed([tf.layers.flatten(y, None, data_format) for y in (x, feeds[x])], feeds)


def _training_flag(tf, training, feeds):
    if isinstance(training, bool):
        return training
    flag = tf.placeholder_with_default(False, [])
    feeds[flag] = training == "fed_true"
    return flag


@case(nodes="count")
@each(training=[True, False, "fed_true", "fed_false"])
def dropout(tf, training):
    x, feeds = _input(tf, [3, 4])
    flag = _training_flag(tf, training, feeds)
    y = tf.layers.dropout(x, 0.25, training=flag)
    return Fed([y, tf.layers.Dropout(noise_shape=[1, 4], seed=3)(x, training=flag)], feeds)


@case(tolerance=2e-4, nodes="count")
@each(
    training=[True, False, "fed_true", "fed_false"],
    options={
        "matrix": ([4, 3], {}),
        "images": ([2, 2, 2, 3], {}),
        "bare": ([2, 2, 2, 3], {"center": False, "scale": False}),
        "unfused": ([2, 2, 2, 3], {"fused": False, "trainable": False}),
        "middle": ([3, 2, 2], {"axis": 1, "scale": False}),
        "two_axes": ([4, 2, 2], {"axis": [1, -1]}),
    },
)
def batch_normalization(tf, training, options):
    x, feeds = _input(tf, options[0])
    flag = _training_flag(tf, training, feeds)
    y = tf.layers.batch_normalization(x, momentum=0.8, training=flag, **options[1])
    report = _report(tf, y, x, feeds).fetches
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for _ in range(2):
            session.run(tf.get_collection(tf.GraphKeys.UPDATE_OPS), feeds)
        return session.run([y, report["gradients"], tf.global_variables()], feeds), report["names"]


@case(raises=True)
@each(
    mistake={
        "rank": lambda tf, x: tf.layers.conv2d(x, 1, 1),
        "unknown_depth": lambda tf, x: tf.layers.dense(tf.placeholder("float32", [2, None]), 1),
        "unknown_rank": lambda tf, x: tf.layers.dense(tf.placeholder("float32"), 1),
        "integers": lambda tf, x: tf.layers.dense(np.ones([2, 2], "int32"), 1),
        "same_name": lambda tf, x: [tf.layers.dense(x, 1, name="a") for _ in range(2)],
        "nothing_to_reuse": lambda tf, x: tf.layers.dense(x, 1, reuse=True),
        "new_depth": lambda tf, x: list(map(tf.layers.Dense(1), [x, x[:, :1]])),
        "padding": lambda tf, x: tf.layers.Conv2D(1, 1, padding="full"),
        "kernel_size": lambda tf, x: tf.layers.Conv2D(1, [1, 1, 1]),
        "strides": lambda tf, x: tf.layers.MaxPooling2D(2, None),
        "activation": lambda tf, x: tf.layers.dense(x, 1, "nonesuch"),
        "keyword": lambda tf, x: tf.layers.dense(x, 1, nonesuch=1),
        "axis": lambda tf, x: tf.layers.batch_normalization(x, axis=2),
        "training": lambda tf, x: tf.layers.dropout(x, training="yes"),
    }
)
def misuse(tf, mistake):
    mistake(tf, tf.ones([2, 3]))
