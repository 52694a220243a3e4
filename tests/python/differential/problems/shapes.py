"""Ops whose shape arguments are known only in part. Their static shapes are what is tried."""

import numpy as np

from .declare import problem


def _partial(tf, d, shape):
    """A vector that holds `shape`, made in one of the ways that programs do."""

    def of_tensor(sizes):
        return tf.shape(d.feed(np.zeros(sizes, "int32")))

    return d.pick(
        lambda: d.partly(shape),
        lambda: tf.stack(d.partly(shape)),
        lambda: [d.hidden(shape[0]) * 1, *shape[1:]],
        lambda: of_tensor(shape),
        lambda: of_tensor([*shape, 2])[:-1],
        lambda: tf.concat([of_tensor(shape)[:1], tf.constant(shape[1:], "int32")], 0),
        lambda: tf.concat([d.partly(shape[:1]), of_tensor(shape[1:])], 0),
        lambda: tf.cast(tf.cast(tf.stack(d.partly(shape)), "int64"), "int32"),
    )()


@problem("zeros ones random_uniform random_normal truncated_normal", order=0)
def made(tf, d, f):
    return f(_partial(tf, d, d.shape())) * 0


@problem(order=0)
def filled(tf, d):
    shape = d.shape()
    return [tf.fill(_partial(tf, d, shape), 1), tf.broadcast_to(1, _partial(tf, d, shape))]


@problem()
def reshaped(tf, d):
    shape = d.shape()
    x = d.x([int(np.prod(shape))])
    if d.flag() and all(shape):
        return tf.reshape(x, [*d.partly(shape[:-1]), -1])
    return tf.reshape(x, _partial(tf, d, shape))


@problem()
def tiled(tf, d):
    shape = d.shape()
    return tf.tile(d.x(shape), _partial(tf, d, [d.size(1, 2) for _ in shape]))


@problem()
def sliced(tf, d):
    shape = d.shape()
    sizes = [d.number(0, size) for size in shape]
    x = d.x(shape)
    index = tuple(map(slice, d.partly(sizes)))
    return [tf.slice(x, d.partly([0] * len(shape)), _partial(tf, d, sizes)), x[index]]


@problem()
def padded(tf, d):
    shape = d.shape()
    return tf.pad(d.x(shape), [d.partly([d.number(0, 1), 1]) for _ in shape])


@problem()
def split_by(tf, d):
    sizes = [d.size(), d.size(), d.size()]
    return tf.split(d.x([2, sum(sizes)]), d.partly(sizes), 1, num=3)


@problem()
def scattered(tf, d):
    shape = [4, d.size()]
    return tf.scatter_nd([[1], [3]], d.x([2, shape[1]]), _partial(tf, d, shape))


@problem(order=0)
def densified(tf, d):
    return tf.sparse_to_dense([[0, 1]], _partial(tf, d, [d.number(1, 3), 3]), 1)


@problem()
def deconvolved(tf, d):
    batch = d.size(1, 2)
    shape = _partial(tf, d, [batch, 4, 4, 1])
    return tf.nn.conv2d_transpose(
        d.tame([batch, 2, 2, 1]), d.tame([2, 2, 1, 1]), shape, [1, 2, 2, 1]
    )


@problem("image.resize_images image.resize_bilinear image.resize_nearest_neighbor", order=0)
def resized(tf, d, f):
    return f(d.tame([1, 2, 2, 1]), _partial(tf, d, [d.number(1, 4), 4]))


@problem(order=0)
def cropped(tf, d):
    image = tf.ones([4, 4, 3])
    return [
        tf.random_crop(image, _partial(tf, d, [d.number(1, 4), 2, 3])),
        tf.image.crop_to_bounding_box(image, *d.partly([1, 1, 2, 3])),
        tf.image.pad_to_bounding_box(image, *d.partly([1, 0, 5, 4])),
        tf.image.resize_image_with_crop_or_pad(image, *d.partly([3, 5])),
    ]


@problem(order=0)
def counted(tf, d):
    x, ids = d.tame([3, 4]), [0, 1, 1]
    return [
        tf.one_hot(ids, *d.partly([2])),
        tf.unsorted_segment_sum(x, ids, *d.partly([2])),
        tf.nn.top_k(x, *d.partly([2])),
        tf.sequence_mask(ids, *d.partly([2])),
        tf.eye(*d.partly([2, 3])),
        tf.range(*d.partly([3])),
        tf.expand_dims(x, *d.partly([1])),
        tf.transpose(x, d.partly([1, 0])),
        tf.concat([x, x], *d.partly([1])),
        tf.argmax(x, *d.partly([1])),
        tf.gather(x, ids, axis=d.partly([1])[0]),
    ]
