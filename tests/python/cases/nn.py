"""Activations, softmax, losses, dropout, embeddings and normalisation."""

import numpy as np
from harness import Fed, case, each, sample

_INF = float("inf")
_FLOATS = ["float16", "float32", "float64"]


def _distributions(shape, dtype="float32", axis=-1):
    weights = sample(shape, "float64", low=0, seed=1)
    return (weights / weights.sum(axis, keepdims=True)).astype(dtype)


@each(
    function=[
        "relu",
        "relu6",
        "leaky_relu",
        "crelu",
        "elu",
        "selu",
        "softplus",
        "softsign",
        "sigmoid",
        "tanh",
        "l2_loss",
    ]
)
def activation(tf, function):
    return getattr(tf.nn, function)(sample([2, 4], low=-8, high=8))


def leaky_relu_of_integers(tf):
    return tf.nn.leaky_relu([-2, 3], alpha=0.5, name="leaky")


@each(function=["softmax", "log_softmax"], dtype=_FLOATS, shape=[[3], [2, 2, 19], [0, 3]])
def softmax(tf, function, dtype, shape):
    return getattr(tf.nn, function)(sample(shape, dtype))


@each(axis=[0, 1, 2, -2])
def softmax_axis(tf, axis):
    return tf.nn.softmax(sample([2, 3, 2]), axis, name="p")


@each(function=["softmax", "log_softmax"])
def softmax_extremes(tf, function):
    rows = [[1e4, 0, -1e4], [-_INF, 1, 2], [_INF, 1, 2], [np.nan, 1, 2], [-1e30, -1e30, -1e30]]
    return getattr(tf.nn, function)(np.float32(rows))


@case(raises=True)
@each(arguments=[([], -1), ([2, 3], 2)])
def softmax_misfit(tf, arguments):
    return tf.nn.softmax(sample(arguments[0]), arguments[1])


@each(suffix=["", "_v2"], dtype=_FLOATS, shape=[[4], [3, 4], [2, 2, 3]])
def cross_entropy(tf, suffix, dtype, shape):
    loss = getattr(tf.nn, "softmax_cross_entropy_with_logits" + suffix)
    return loss(labels=_distributions(shape, dtype), logits=sample(shape, dtype))


def cross_entropy_axis(tf):
    labels = _distributions([2, 3, 2], axis=1)
    return tf.nn.softmax_cross_entropy_with_logits_v2(labels, sample([2, 3, 2]), 1, name="loss")


@each(shape=[None, [None, 3]], rows=[0, 2])
def cross_entropy_fed(tf, shape, rows):
    x, y = tf.placeholder(tf.float32, shape), tf.placeholder(tf.int32, shape)
    loss = tf.nn.softmax_cross_entropy_with_logits(labels=y, logits=x)
    return Fed(loss, {x: sample([rows, 3]), y: np.eye(3)[:rows]})


@case(nodes=False)
@each(label_rows=[1, 3])
def cross_entropy_gradients(tf, label_rows):
    x, y = tf.constant(sample([3, 4])), tf.constant(sample([label_rows, 4]))
    loss = tf.nn.softmax_cross_entropy_with_logits_v2(y, x)
    return loss, tf.gradients(loss, [x, y], sample([3])) if label_rows == 3 else []


@case(raises=True)
def cross_entropy_by_position(tf):
    return tf.nn.softmax_cross_entropy_with_logits(sample([2, 3]), sample([2, 3]))


@case(raises=True)
def cross_entropy_misfit(tf):
    x = tf.placeholder(tf.float32)
    loss = tf.nn.softmax_cross_entropy_with_logits(labels=sample([2, 3]), logits=x)
    return Fed(loss, {x: sample([2, 4])})


@each(dtype=_FLOATS, labels=["int32", "int64"], shape=[[], [3], [2, 2]])
def sparse_cross_entropy(tf, dtype, labels, shape):
    return tf.nn.sparse_softmax_cross_entropy_with_logits(
        labels=sample(shape, labels, 0, 5), logits=sample(shape + [5], dtype)
    )


def sparse_cross_entropy_of_sequences(tf):
    x, y = tf.placeholder(tf.float32, [None, None, 4]), tf.placeholder(tf.int32, [None, None])
    loss = tf.nn.sparse_softmax_cross_entropy_with_logits(labels=y, logits=x)
    return Fed(loss, {x: sample([2, 3, 4]), y: sample([2, 3], "int32", 0, 4)})


@case(raises=True)
@each(labels=[[0, 3], [-1, 0], [0, 1, 2], [[0, 1, 0], [1, 0, 0]], [0.0, 1.0]])
def sparse_cross_entropy_misfit(tf, labels):
    return tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=sample([2, 3]))


@case(raises=True)
def sparse_cross_entropy_of_transposed_labels(tf):
    x, y = tf.placeholder(tf.float32, [None, None, 4]), tf.placeholder(tf.int32, [None, None])
    loss = tf.nn.sparse_softmax_cross_entropy_with_logits(labels=y, logits=x)
    return Fed(loss, {x: sample([2, 3, 4]), y: np.zeros([3, 2])})


def sigmoid_cross_entropy(tf):
    logits = [-200.0, -1.0, 0.0, 2.0, 200.0]
    return tf.nn.sigmoid_cross_entropy_with_logits(labels=sample([5], low=0, high=1), logits=logits)


@each(weight=["number", "array", "tensor"])
def weighted_cross_entropy(tf, weight):
    weight = {"number": 3, "array": sample([3]), "tensor": tf.constant(0.5)}[weight]
    labels = sample([2, 3], low=0, high=1)
    return tf.nn.weighted_cross_entropy_with_logits(labels, sample([2, 3], seed=1), weight)


@case(raises=True)
def sigmoid_cross_entropy_misfit(tf):
    return tf.nn.sigmoid_cross_entropy_with_logits(labels=sample([3]), logits=sample([3, 1]))


@each(dtype=_FLOATS + ["int32"], shape=[[2, 3], [2, 2, 1, 3]])
def bias_add(tf, dtype, shape):
    return tf.nn.bias_add(sample(shape, dtype), [1, 2, 3])


@case(nodes=False)
@each(data_format=["NHWC", "NCHW"], batch=[0, 2])
def bias_add_gradients(tf, data_format, batch):
    x, b = tf.constant(sample([batch, 3, 2, 3])), tf.constant(sample([3]))
    y = tf.nn.bias_add(x, b, data_format)
    return y, tf.gradients(y, [x, b], sample([batch, 3, 2, 3], seed=1))


@case(raises=True)
@each(shapes=[([3], [3]), ([2, 3], [2]), ([2, 3], [1, 3])])
def bias_add_misfit(tf, shapes):
    return tf.nn.bias_add(sample(shapes[0]), sample(shapes[1]))


@each(function=["xw_plus_b", "relu_layer"])
def dense(tf, function):
    return getattr(tf.nn, function)(sample([2, 3]), sample([3, 2]), sample([2]))


@each(
    arguments={
        "keep": {"keep_prob": 0.7},
        "rate": {"rate": 0.4, "name": "drop"},
        "all": {"keep_prob": 1},
        "noise": {"rate": 0.5, "noise_shape": [None, 1]},
        "seed": {"rate": 0.5, "seed": 3},
    }
)
def dropout(tf, arguments):
    tf.set_random_seed(1)
    return tf.nn.dropout(sample([4, 3]), **arguments)


@each(keep=[0.5, 1.0])
def dropout_fed(tf, keep):
    tf.set_random_seed(1)
    x, keep_prob = tf.placeholder(tf.float32, [None, 3]), tf.placeholder(tf.float32)
    return Fed(tf.nn.dropout(x, keep_prob), {x: sample([4, 3]), keep_prob: keep})


@case(raises=True)
@each(arguments=[{}, {"keep_prob": 0}, {"rate": -0.1}, {"keep_prob": 0.5, "rate": 0.5}])
def dropout_misfit(tf, arguments):
    return tf.nn.dropout(sample([3]), **arguments)


@each(resource=[False, True], max_norm=[None, 1.5], ids=[2, [[0, 3], [3, 1]]])
def embedding_lookup(tf, resource, max_norm, ids):
    table = tf.Variable(sample([4, 3]), use_resource=resource)
    return tf.nn.embedding_lookup(table, ids, max_norm=max_norm)


@each(strategy=["mod", "div"])
def embedding_lookup_in_shards(tf, strategy):
    shards = [tf.constant(sample([rows, 2], seed=i)) for i, rows in enumerate([3, 2, 2])]
    return tf.nn.embedding_lookup(shards, [[6, 0, 3], [2, 4, 5]], strategy)


@case(raises=True)
def embedding_lookup_out_of_range(tf):
    return tf.nn.embedding_lookup(tf.constant(sample([4, 3])), [4])


@each(dtype=["float16", "float32"], axes=[[0], [0, 2]], keep_dims=[False, True])
def moments(tf, dtype, axes, keep_dims):
    return tf.nn.moments(tf.constant(sample([3, 2, 2], dtype)), axes, keep_dims=keep_dims)


@each(affine=[False, True])
def batch_normalization(tf, affine):
    x, mean, variance = (tf.constant(sample(s, low=0)) for s in ([2, 3], [3], [1, 3]))
    offset, scale = (tf.Variable(sample([3], seed=i)) if affine else None for i in (1, 2))
    return tf.nn.batch_normalization(x, mean, variance, offset, scale, 1e-3)


def _fused(tf, training, dtype="float32"):
    x = tf.constant(sample([2, 2, 2, 3], dtype))
    scale, offset = tf.constant(sample([3], seed=1)), tf.constant(sample([3], seed=2))
    given = [] if training else [sample([3], seed=3), sample([3], low=0)]
    results = tf.nn.fused_batch_norm(x, scale, offset, *given, is_training=training)
    return results if training else results[:1], [x, scale, offset]


@each(training=[True, False], dtype=["float16", "float32"])
def fused_batch_norm(tf, training, dtype):
    return _fused(tf, training, dtype)[0]


@case(nodes=False)
@each(training=[True, False])
def fused_batch_norm_gradients(tf, training):
    results, inputs = _fused(tf, training)
    return tf.gradients(results[0], inputs, sample([2, 2, 2, 3], seed=4))


@case(nodes=False)
@each(values=[[0.0, 1.0, -0.0, np.nan], [0, 2, 3], []])
def zero_fraction(tf, values):
    return tf.nn.zero_fraction(values)
