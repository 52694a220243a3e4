import numpy as np

from .declare import problem


def _single(tf, x):
    return tf.cast(x, "float32")


def _reduced(tf, d, shape):
    """Options for tf.losses, with weights that mask some or all of the terms."""
    names = ["NONE", "SUM", "MEAN", "SUM_OVER_BATCH_SIZE", "SUM_BY_NONZERO_WEIGHTS"]
    weights = d.pick(lambda: 1.0, lambda: 0.0, lambda: d.fractions(shape), lambda: d.fractions([]))
    return {"weights": weights(), "reduction": getattr(tf.losses.Reduction, d.pick(*names))}


def _distribution(d, shape):
    values = d.uniform(shape, 0.1, 1)
    if d.flag() and shape[-1]:
        values = np.eye(shape[-1])[values.argmax(-1)]
    return d.feed(values / values.sum(-1, keepdims=True))


@problem("nn.softmax_cross_entropy_with_logits_v2", order=2)
@problem("nn.softmax_cross_entropy_with_logits")
def dense_labels(tf, d, f):
    shape = d.shape(1, 3)
    return f(labels=_distribution(d, shape), logits=d.x(shape))


@problem()
def sparse_labels(tf, d):
    shape, classes = d.shape(0, 2), d.number(1, 5)
    labels, logits = d.ids(shape, classes), d.x([*shape, classes])
    return tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits)


@problem(order=2)
def sigmoid_cross_entropy(tf, d):
    shape = d.shape()
    return tf.nn.sigmoid_cross_entropy_with_logits(labels=d.fractions(shape), logits=d.x(shape))


@problem()
def weighted_cross_entropy(tf, d):
    shape = d.shape()
    return tf.nn.weighted_cross_entropy_with_logits(d.fractions(shape), d.x(shape), d.pick(0, 3.0))


@problem()
def log_poisson_loss(tf, d):
    shape = d.shape()
    return tf.nn.log_poisson_loss(d.x(shape, 0), d.x(shape), d.flag())


@problem(
    "losses.mean_squared_error losses.absolute_difference losses.huber_loss losses.hinge_loss",
    "losses.sigmoid_cross_entropy",
)
def loss(tf, d, f):
    shape = d.shape(1, 2)
    return f(d.fractions(shape), d.x(shape), **_reduced(tf, d, shape))


@problem()
def log_loss(tf, d):
    shape = d.shape(1, 2)
    return tf.losses.log_loss(d.fractions(shape), d.fractions(shape), **_reduced(tf, d, shape))


@problem()
def softmax_loss(tf, d):
    shape = [d.size(), 4]
    options = {"label_smoothing": d.pick(0, 0.1), **_reduced(tf, d, shape[:1])}
    return tf.losses.softmax_cross_entropy(_distribution(d, shape), d.x(shape), **options)


@problem()
def sparse_softmax_loss(tf, d):
    rows = d.size()
    options = _reduced(tf, d, [rows])
    return tf.losses.sparse_softmax_cross_entropy(d.ids([rows], 4), d.x([rows, 4]), **options)


@problem()
def cosine_distance(tf, d):
    rows = d.size()
    return tf.losses.cosine_distance(
        d.x([rows, 3]), d.x([rows, 3]), 1, **_reduced(tf, d, [rows, 1])
    )


@problem()
def pairwise_error(tf, d):
    shape = [d.size(), d.number(1, 3)]
    return tf.losses.mean_pairwise_squared_error(d.x(shape), d.x(shape), d.pick(1.0, 0.0, 2.0))


@problem()
def weighted_loss(tf, d):
    shape = d.shape(1, 2)
    return tf.losses.compute_weighted_loss(d.x(shape), **_reduced(tf, d, shape))


@problem("nn.nce_loss nn.sampled_softmax_loss")
def sampled_loss(tf, d, f):
    rows = d.size()
    labels = d.feed(d.integers([rows, 1], 0, 6).astype("int64"))
    given = [_single(tf, x) for x in (d.weights([6, 2]), d.weights([6]), d.x([rows, 2]))]
    sampled = (
        tf.constant([1, 4, 5], "int64"),
        tf.fill([rows, 1], 0.3),
        tf.constant([0.2, 0.5, 0.1]),
    )
    return f(given[0], given[1], labels, given[2], 3, 6, sampled_values=sampled)


@problem()
def ctc_loss(tf, d):
    batch = d.size(1, 2)
    indices = np.argwhere(np.ones([batch, d.number(1, 2)])).astype("int64")
    labels = tf.SparseTensor(indices, d.integers([len(indices)], 0, 2), [batch, 2])
    logits = _single(tf, d.x([4, batch, 3]))
    if d.flavour == "huge":
        # Beyond this, TensorFlow's probabilities underflow, and its loss is infinite.
        logits = tf.clip_by_value(logits, -40, 40)
    return tf.nn.ctc_loss(labels, logits, d.integers([batch], 3, 5))
