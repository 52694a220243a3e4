import numpy as np
from harness import Fed, case, each, sample

WEIGHTS = np.array([[1.0], [0.0], [2.5], [1.0]], "float32")
LABELS = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 1, 0]], "float32")
SCORES = np.abs(np.tanh(sample([4, 3])))


@each(
    loss=[
        "absolute_difference",
        "mean_squared_error",
        "hinge_loss",
        "huber_loss",
        "log_loss",
        "sigmoid_cross_entropy",
        "softmax_cross_entropy",
    ]
)
def unweighted(tf, loss):
    x = tf.placeholder(tf.float32, [None, 3])
    y = getattr(tf.losses, loss)(LABELS, x)
    return Fed([y, len(tf.losses.get_losses()), tf.gradients(y, x)], {x: SCORES})


@case(nodes=False)
@each(reduction=["NONE", "SUM", "MEAN", "SUM_OVER_BATCH_SIZE", "SUM_BY_NONZERO_WEIGHTS"])
def reductions(tf, reduction):
    w = tf.placeholder(tf.float32, [None, 1])
    how = getattr(tf.losses.Reduction, reduction)
    losses = [tf.losses.huber_loss(LABELS, SCORES, k, 0.3, reduction=how) for k in (w, 0 * w, 2.0)]
    return Fed(losses, {w: WEIGHTS})


@case(nodes=False)
def other_losses(tf):
    classes = np.array([[0], [2], [1], [1]])
    return [
        tf.losses.sparse_softmax_cross_entropy(classes, SCORES, WEIGHTS),
        tf.losses.softmax_cross_entropy(LABELS, SCORES, label_smoothing=0.2),
        tf.losses.sigmoid_cross_entropy(LABELS, SCORES, label_smoothing=0.2),
        tf.losses.cosine_distance(LABELS, SCORES, axis=-1),
        tf.losses.mean_pairwise_squared_error(LABELS, SCORES),
        tf.losses.get_total_loss(),
        tf.losses.get_regularization_loss(),
    ]


@case(raises=True)
@each(shape={"rank": [4], "size": [2, 1]}, static=[True, False])
def weights_that_do_not_fit(tf, shape, static):
    w = tf.placeholder(tf.float32, shape if static else None)
    return Fed(tf.losses.mean_squared_error(LABELS, SCORES, w), {w: np.ones(shape)})


def _streamed(tf, metric, x):
    with tf.Session() as session:
        session.run(tf.local_variables_initializer())
        seen = [session.run(metric[1], {x: batch}) for batch in (SCORES, SCORES[::-1] ** 2)]
        return [seen, session.run(metric[0]), [v.name for v in tf.local_variables()]]


@case(nodes=False, tolerance=1e-4)
@each(
    metric={
        "mean": lambda m, x, w: m.mean(x, w),
        "absolute": lambda m, x, w: m.mean_absolute_error(LABELS, x, w),
        "root": lambda m, x, w: m.root_mean_squared_error(LABELS, x, w),
        "cosine": lambda m, x, w: m.mean_cosine_distance(LABELS, x, 1, w),
        "below": lambda m, x, w: m.percentage_below(x, 0.5, w),
        "accuracy": lambda m, x, w: m.accuracy(LABELS > 0, x > 0.4, w),
        "precision": lambda m, x, w: m.precision(LABELS, x > 0.4, w),
        "recall": lambda m, x, w: m.recall(LABELS, x > 0.4, w),
        "negatives": lambda m, x, w: m.true_negatives(LABELS, x > 0.4, w),
        "thresholds": lambda m, x, w: m.precision_at_thresholds(LABELS, x, [0.2, 0.6], w),
        "roc": lambda m, x, w: m.auc(LABELS, x, w),
        "pr": lambda m, x, w: m.auc(LABELS, x, w, 9, curve="PR"),
        "careful": lambda m, x, w: m.auc(
            LABELS, x, w, curve="PR", summation_method="careful_interpolation"
        ),
    },
    weights={"plain": None, "weighted": WEIGHTS},
)
def metrics(tf, metric, weights):
    x = tf.placeholder(tf.float32, [None, 3])
    return _streamed(tf, metric(tf.metrics, x, weights), x)


@case(nodes=False)
@each(metric=["mean_iou", "mean_per_class_accuracy"])
def class_metrics(tf, metric):
    x = tf.placeholder(tf.float32, [None, 3])
    labels = tf.constant([0, 2, 1, 1], tf.int64)
    return _streamed(tf, getattr(tf.metrics, metric)(labels, tf.argmax(x, 1), 4), x)


@case(nodes=False, shapes=False)
def confusion_matrix(tf):
    return tf.confusion_matrix([0, 2, 2], [1, 2, 2]), tf.confusion_matrix([0], [1], 3, weights=[4])


@case(nodes=False, raises="maybe")
@each(check=["equal", "none_equal", "less", "greater_equal", "near"], other=[1.0, 3.0])
def comparisons(tf, check, other):
    x = tf.placeholder(tf.float32)
    return Fed(getattr(tf, "assert_" + check)(x, other), {x: [1.0, 1.0]})


@case(nodes=False, raises="maybe")
@each(check=["assert_rank", "assert_rank_at_least"], rank=[0, 1, 2], static=[True, False])
def ranks(tf, check, rank, static):
    x = tf.placeholder(tf.float32, [2] if static else None)
    return Fed(getattr(tf.debugging, check)(x, rank), {x: [1.0, 1.0]})


@case(nodes=False, shapes=False)
@each(kind=["Normal", "Laplace", "Uniform"])
def continuous(tf, kind):
    d = getattr(tf.distributions, kind)([0.1, -1.0], 2.0)
    x = tf.constant([[0.5, 0.0], [3.0, -2.0]])
    return [d.prob(x), d.cdf(x), d.entropy(), d.mean(), d.stddev(), d.sample([4, 3]).shape]


@case(nodes=False, shapes=False)
@each(kind=["Bernoulli", "Categorical"])
def discrete(tf, kind):
    make = getattr(tf.distributions, kind)
    a, b = make(logits=SCORES), make(probs=SCORES[::-1] / SCORES[::-1].sum(1, keepdims=True))
    return [a.log_prob(1), b.entropy(), a.mode(), a.kl_divergence(b), a.sample(5, seed=3)]


@case(nodes=False, shapes=False)
def gaussians(tf):
    a, b = tf.distributions.Normal(SCORES, 2.0), tf.distributions.Normal(0.0, SCORES + 1)
    joint = tf.contrib.distributions.MultivariateNormalDiag(SCORES, SCORES + 1)
    return [a.sample(2, seed=3), tf.distributions.kl_divergence(a, b), joint.log_prob(LABELS)]
