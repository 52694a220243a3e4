import numpy as np

from .declare import problem


def _resized(shape, axis, size):
    shape = list(shape)
    shape[axis] = size
    return shape


@problem()
def concat(tf, d):
    shape = d.shape()
    axis = d.axis(shape)
    return tf.concat([d.x(_resized(shape, axis, d.size())) for _ in range(d.number(1, 3))], axis)


@problem()
def stack(tf, d):
    shape = d.shape()
    return tf.stack([d.x(shape) for _ in range(d.number(1, 3))], d.axis(shape))


@problem()
def unstack(tf, d):
    shape = [*d.shape(1, 2), 3]
    return tf.unstack(d.x(shape), axis=-1)[::2]


@problem()
def split(tf, d):
    shape = d.shape()
    axis, sizes = d.axis(shape), [d.size(), d.size()]
    x = d.x(_resized(shape, axis, 2 * sum(sizes)))
    return tf.split(x, d.pick(2, [sizes[0], -1, sizes[1]]), axis)


@problem()
def slice_(tf, d):
    shape = d.shape()
    begin = [d.number(0, size) for size in shape]
    sizes = [d.pick(-1, d.number(0, size - first)) for size, first in zip(shape, begin)]
    return tf.slice(d.x(shape), begin, sizes)


@problem()
def strided_slice(tf, d):
    def end():
        return d.pick(None, None, d.number(-6, 6))

    shape = d.shape()
    index = [slice(end(), end(), d.pick(1, 1, 2, -1, -2)) for _ in shape]
    index.insert(d.number(0, len(index)), d.pick(None, Ellipsis))
    return d.x(shape)[tuple(index)]


@problem()
def tile(tf, d):
    shape = d.shape()
    return tf.tile(d.x(shape), [d.size(1, 2) for _ in shape])


@problem()
def pad(tf, d):
    shape = d.shape()
    mode = d.pick("CONSTANT", "REFLECT", "SYMMETRIC")
    most = [2 if mode == "CONSTANT" else min(2, max(size - 1, 0)) for size in shape]
    paddings = [[d.number(0, limit), d.number(0, limit)] for limit in most]
    return tf.pad(d.x(shape), paddings, mode, constant_values=d.pick(0, 1.5))


@problem()
def transpose(tf, d):
    shape = d.shape(1, 4)
    return tf.transpose(d.x(shape), d.pick(None, d.order(len(shape))))


@problem()
def reverse(tf, d):
    shape = d.shape()
    return tf.reverse(d.x(shape), d.order(len(shape))[:2])


@problem()
def roll(tf, d):
    shape = d.shape()
    return tf.roll(d.x(shape), d.number(-7, 7), d.axis(shape))


@problem()
def reverse_sequence(tf, d):
    batch, length = d.size(), d.size()
    return tf.reverse_sequence(d.x([batch, length, 2]), d.ids([batch], length + 1), 1, 0)


@problem()
def broadcast_to(tf, d):
    shape = d.shape()
    return tf.broadcast_to(d.x(d.broadcasting(shape)), shape)


@problem()
def fill(tf, d):
    return tf.fill(d.shape(), d.x([]))


@problem(order=2)
def gather(tf, d):
    shape = d.shape()
    axis = d.axis(shape)
    return tf.gather(d.x(_resized(shape, axis, 3)), d.ids(d.shape(0, 2), 3), axis=axis)


@problem()
def batch_gather(tf, d):
    batch = d.size()
    return tf.batch_gather(d.x([batch, 3, d.size(1, 2)]), d.ids([batch, d.size()], 3))


@problem()
def gather_nd(tf, d):
    return tf.gather_nd(d.x([3, 3, d.size()]), d.ids([d.size(), d.number(0, 2)], 3))


@problem()
def scatter_nd(tf, d):
    count, width = d.size(), d.size()
    return tf.scatter_nd(d.feed(d.integers([count, 1], 0, 3)), d.x([count, width]), [3, width])


@problem("tensor_scatter_add tensor_scatter_sub tensor_scatter_update")
def tensor_scatter(tf, d, f):
    rows = np.array(d.order(4)[: d.size()], "int32").reshape(-1, 1)
    return f(d.x([4, 2]), d.feed(rows), d.x([len(rows), 2]))


@problem("scatter_add scatter_sub scatter_mul scatter_div scatter_max scatter_min", order=0)
def scatter(tf, d, f):
    count = d.size()
    return tf.identity(f(tf.Variable(d.weights([4, 2])), d.ids([count], 4), d.x([count, 2])))


@problem()
def boolean_mask(tf, d):
    shape = d.shape()
    return tf.boolean_mask(d.x(shape), d.mask(shape[: d.number(1, len(shape))]))


@problem()
def positions(tf, d):
    return [tf.where(d.mask(d.shape())), tf.where(d.x())]


@problem()
def dynamic_partition(tf, d):
    shape = d.shape()
    return tf.dynamic_partition(d.x(shape), d.feed(d.integers(shape[:1], 0, 3)), 3)


@problem()
def dynamic_stitch(tf, d):
    order, width = np.array(d.order(d.size(1, 6)), "int32"), d.size()
    parts = np.split(order, [d.number(0, len(order))])
    return tf.dynamic_stitch(list(map(d.feed, parts)), [d.x([len(p), width]) for p in parts])


@problem(order=0)
def one_hot(tf, d):
    shape = d.shape(1, 2)
    return tf.one_hot(d.ids(shape, 5, -1), d.size(), d.x([]), d.x([]), d.pick(-1, 0, 1))


@problem()
def sequence_mask(tf, d):
    return tf.sequence_mask(d.ids(d.shape(1, 2), 5, -1), d.pick(None, 3))


@problem(order=0)
def unique(tf, d):
    return tf.unique_with_counts(tf.round(d.x(d.shape(1, 1))))


@problem("sort argsort")
def sort(tf, d, f):
    shape = d.shape()
    return f(d.x(shape), d.axis(shape), d.pick("ASCENDING", "DESCENDING"))


@problem()
def searchsorted(tf, d):
    edges = np.sort(np.nan_to_num(d.values([2, d.size(1, 6)])))
    return tf.searchsorted(d.feed(edges), d.x([2, d.size()]), d.pick("left", "right"))


@problem("matrix_diag matrix_diag_part matrix_transpose trace")
def matrices(tf, d, f):
    return f(d.x(d.shape(2, 3)))


@problem()
def matrix_band_part(tf, d):
    return tf.matrix_band_part(d.x([d.size(1, 2), 3, 4]), d.number(-1, 2), d.number(-1, 2))


@problem()
def matrix_set_diag(tf, d):
    shape = d.shape(2, 3)
    return tf.matrix_set_diag(d.x(shape), d.x([*shape[:-2], min(shape[-2:])]))


@problem()
def diag(tf, d):
    size = d.size()
    return [tf.diag(d.x([size])), tf.diag_part(d.x([size, size]))]


@problem("space_to_depth depth_to_space")
def blocks(tf, d, f):
    return f(d.x([d.size(1, 2), 2, 4, 4]), 2)


@problem()
def space_to_batch(tf, d):
    batches = tf.space_to_batch_nd(d.x([d.size(1, 2), 3, 4, 1]), [2, 2], [[1, 0], [0, 2]])
    return [batches, tf.batch_to_space_nd(batches, [2, 2], [[0, 1], [1, 1]])]


@problem()
def meshgrid(tf, d):
    return tf.meshgrid(d.x([d.size()]), d.x([d.size()]), indexing=d.pick("xy", "ij"))


@problem(order=0)
def sequences(tf, d):
    start = d.tame([])
    return [tf.linspace(start, d.x([]), d.number(1, 5)), tf.range(start, 3.0, d.tame([], 0.3, 2))]


@problem()
def map_and_scan(tf, d):
    x = d.feed(d.values([d.size(), 2]), False)
    return [tf.map_fn(tf.sqrt, x), tf.scan(tf.multiply, x, d.weights([2]))]


@problem()
def cond(tf, d):
    x = d.x()
    return tf.cond(d.mask([]), lambda: tf.log(x), lambda: 2 * x)
