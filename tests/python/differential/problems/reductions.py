import numpy as np

from .declare import problem


@problem("reduce_sum reduce_mean reduce_max reduce_min reduce_logsumexp", order=2)
@problem("reduce_prod math.reduce_std math.reduce_variance math.reduce_euclidean_norm")
@problem("count_nonzero")
def reduce(tf, d, f):
    shape = d.shape()
    axes = d.axes(shape)
    return f(d.x(shape), d.hidden(axes) if axes and d.flag() else axes, keepdims=d.flag())


@problem("reduce_all reduce_any")
def reduce_bools(tf, d, f):
    shape = d.shape()
    return f(d.mask(shape), d.axes(shape), keepdims=d.flag())


@problem("reduce_sum reduce_mean reduce_max argmax argmin nn.softmax cumsum")
def long_rows(tf, d, f):
    return f(d.x([d.size(1, 2), d.number(30, 90)][:: d.pick(1, -1)]), d.pick(0, 1))


@problem("argmax argmin")
def position(tf, d, f):
    shape = d.shape()
    return f(d.x(shape), d.axis(shape))


@problem("cumsum cumprod")
def scan(tf, d, f):
    shape = d.shape()
    return f(d.x(shape), d.axis(shape), exclusive=d.flag(), reverse=d.flag())


@problem()
def norm(tf, d):
    shape = d.shape()
    return tf.norm(d.x(shape), d.pick("euclidean", 1, 2, 3, np.inf), d.pick(None, d.axis(shape)))


@problem("nn.l2_loss nn.zero_fraction")
def whole(tf, d, f):
    return f(d.x())


@problem(order=2)
def l2_normalize(tf, d):
    shape = d.shape()
    return tf.nn.l2_normalize(d.x(shape), d.axis(shape))


@problem()
def clip_by_norm(tf, d):
    shape = d.shape()
    return tf.clip_by_norm(d.x(shape), d.pick(0.5, 5.0), d.pick(None, [d.axis(shape)]))


@problem()
def clip_by_average_norm(tf, d):
    return tf.clip_by_average_norm(d.x(), 0.2)


@problem()
def clip_by_global_norm(tf, d):
    return tf.clip_by_global_norm([d.x(), d.weights(d.shape())], d.pick(0.5, 50.0))


@problem()
def moments(tf, d):
    shape = d.shape()
    return tf.nn.moments(d.x(shape), d.order(len(shape))[:2], keep_dims=d.flag())


@problem()
def weighted_moments(tf, d):
    shape = d.shape()
    return tf.nn.weighted_moments(d.x(shape), [0], d.fractions(shape), keep_dims=True)


@problem()
def sufficient_statistics(tf, d):
    counts = tf.nn.sufficient_statistics(d.x(), [0])
    return tf.nn.normalize_moments(*counts)


@problem("segment_sum segment_mean segment_max segment_min segment_prod")
def sorted_segments(tf, d, f):
    shape = d.shape()
    return f(d.x(shape), d.feed(np.sort(d.integers(shape[:1], 0, 4))))


@problem(
    "unsorted_segment_sum unsorted_segment_mean unsorted_segment_sqrt_n",
    "unsorted_segment_max unsorted_segment_min unsorted_segment_prod",
)
def unsorted_segments(tf, d, f):
    shape = d.shape()
    count = d.number(1, 4)
    return f(d.x(shape), d.ids(shape[: d.pick(1, 1, 2)], count, d.pick(0, 0, -1)), count)


@problem("sparse_segment_sum sparse_segment_mean sparse_segment_sqrt_n")
def sparse_segments(tf, d, f):
    count = d.size(1, 6)
    rows = d.feed(d.integers([count], 0, 4))
    segments = d.feed(np.sort(d.integers([count], 0, 3)))
    return f(d.x([4, d.size()]), rows, segments, num_segments=d.pick(None, 4))


@problem()
def bincount(tf, d):
    shape = d.shape()
    return tf.bincount(
        d.feed(d.integers(shape, 0, 6)), d.x(shape), d.pick(None, 8), d.pick(None, 4)
    )


@problem()
def histogram(tf, d):
    x = d.x()
    x = tf.where(tf.is_nan(x), tf.ones_like(x), x)
    limits = tf.constant([-1, 2], d.dtype)
    return tf.histogram_fixed_width(x, limits, 6)


@problem()
def confusion_matrix(tf, d):
    count = d.size(1, 8)
    return tf.confusion_matrix(d.ids([count], 3), d.ids([count], 3), 3, d.dtype, None, d.x([count]))


def sparse(tf, d, shape):
    indices = np.argwhere(d.chance(shape, d.pick(0.3, 0.7)) & bool(d.size()))
    return tf.SparseTensor(d.feed(indices.astype("int64")), d.x([len(indices)]), shape)


@problem("sparse_reduce_sum sparse_reduce_max")
def sparse_reduction(tf, d, f):
    return f(sparse(tf, d, [3, 4]), d.pick(None, 0, 1))


@problem()
def sparse_softmax(tf, d):
    return tf.sparse_softmax(sparse(tf, d, [3, 4])).values


@problem()
def sparse_matmul(tf, d):
    options = {"adjoint_a": d.flag(), "adjoint_b": d.flag()}
    return tf.sparse_tensor_dense_matmul(sparse(tf, d, [4, 4]), d.x([4, 4]), **options)


@problem()
def sparse_arithmetic(tf, d):
    a, b, dense = sparse(tf, d, [3, 4]), sparse(tf, d, [3, 4]), d.x([3, 4])
    return [tf.sparse_add(a, b).values, tf.sparse_add(a, dense), (a * dense).values]


@problem()
def sparse_to_dense(tf, d):
    filled, _ = tf.sparse_fill_empty_rows(sparse(tf, d, [4, 3]), d.x([]))
    return tf.sparse_tensor_to_dense(tf.sparse_transpose(filled))


@problem("nn.embedding_lookup_sparse nn.safe_embedding_lookup_sparse")
def sparse_embedding(tf, d, f):
    weights = sparse(tf, d, [3, 4])
    ids = tf.SparseTensor(weights.indices, weights.indices[:, 1], [3, 4])
    return f(d.weights([4, 3]), ids, d.pick(None, weights), combiner=d.pick("sum", "mean", "sqrtn"))
