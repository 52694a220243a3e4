"""Input that is sometimes out of range. Whatever TensorFlow refuses here, suiro must refuse too."""

import numpy as np

from .declare import problem


def _stray(d, shape, limit):
    """Indices, one of which may lie just outside [0, limit), or very far."""
    ids = d.integers(shape, 0, limit).astype("int64")
    ids.flat[:1] = d.pick(0, -1, limit, 2**32, -(2**40))
    return d.feed(ids)


_CALLS = {
    "gather": lambda tf, d: tf.gather(d.tame([3, 2]), _stray(d, [2], 3)),
    "gather_nd": lambda tf, d: tf.gather_nd(d.tame([3, 3]), _stray(d, [2, 2], 3)),
    "scatter_nd": lambda tf, d: tf.scatter_nd(_stray(d, [2, 1], 3), d.tame([2]), np.int64([3])),
    "segment_sum": lambda tf, d: tf.segment_sum(d.tame([3]), d.ids([3], 3, -1)),
    "unsorted_sum": lambda tf, d: tf.unsorted_segment_sum(d.tame([3]), _stray(d, [3], 2), 2),
    "partition": lambda tf, d: tf.dynamic_partition(d.tame([2]), d.hidden([0, d.number(-1, 2)]), 2),
    "sequence": lambda tf, d: tf.reverse_sequence(d.tame([2, 3]), _stray(d, [2], 4), 1, 0),
    "labels": lambda tf, d: tf.nn.sparse_softmax_cross_entropy_with_logits(
        labels=_stray(d, [2], 3), logits=d.tame([2, 3])
    ),
    "to_dense": lambda tf, d: tf.sparse_to_dense(_stray(d, [2], 4), np.int64([4]), d.tame([2])),
    "bincount": lambda tf, d: tf.bincount(d.hidden([2, d.number(-2, 1)])),
    "confusion": lambda tf, d: tf.confusion_matrix(d.ids([2], 4, -1), d.ids([2], 3), 3),
    "permutation": lambda tf, d: tf.invert_permutation(d.hidden([1, d.number(-1, 3), 2])),
    "transpose": lambda tf, d: tf.transpose(d.tame([2, 3]), d.hidden([1, d.number(0, 2)])),
    "slice": lambda tf, d: tf.slice(d.tame([3]), d.hidden([d.number(-1, 4)]), [d.number(-1, 2)]),
    "index": lambda tf, d: d.tame([2])[d.hidden(d.number(-4, 3))],
    "split": lambda tf, d: tf.split(d.tame([4]), d.hidden([d.number(0, 3), 2]), num=2),
    "reshape": lambda tf, d: tf.reshape(d.tame([6]), d.hidden([d.number(-2, 4), d.pick(-1, 2)])),
    "tile": lambda tf, d: tf.tile(d.tame([2]), d.hidden([d.number(-1, 1)])),
    "pad": lambda tf, d: tf.pad(
        d.tame([2]), d.hidden([[d.number(-1, 3), 0]]), d.pick("CONSTANT", "REFLECT", "SYMMETRIC")
    ),
    "axis": lambda tf, d: tf.reduce_sum(d.tame([2, 2]), d.hidden(d.number(-4, 3))),
    "top_k": lambda tf, d: tf.nn.top_k(d.tame([2]), d.hidden(d.number(-1, 4))),
    "range": lambda tf, d: tf.range(*(d.hidden(d.number(-2, 2)) for _ in range(3))),
    "division": lambda tf, d: d.pick(tf.floordiv, tf.floormod)(5, d.hidden([2, d.number(-1, 1)])),
    "power": lambda tf, d: tf.pow(2, d.hidden([2, d.number(-1, 1)])),
    "check_numerics": lambda tf, d: tf.check_numerics(d.x([9]), "checked"),
    "cholesky": lambda tf, d: tf.cholesky(tf.diag(d.tame([2], -1, 2))),
    "inverse": lambda tf, d: tf.matrix_inverse(tf.diag(tf.round(d.tame([2], -1, 1)))),
    "boxes": lambda tf, d: tf.image.crop_and_resize(
        d.tame([2, 2, 2, 1]), [[0, 0, 1, 1]], d.hidden([d.number(-1, 2)]), [2, 2]
    ),
}

for _name, _call in _CALLS.items():
    _call.__name__ = f"mistake/{_name}"
    problem(order=0)(_call)
