"""Sparse tensors, and lists of tensors."""

import numpy as np
from harness import Fed, case, each, sample

INDICES = [[0, 1], [0, 3], [2, 0], [2, 1]]


def _matrix(tf, indices=INDICES):
    return tf.SparseTensor(indices, sample([len(indices)], "float32"), [4, 4])


def _parts(sparse):
    return [sparse.indices, sparse.values, sparse.dense_shape]


@each(adjoint_a=[False, True], adjoint_b=[False, True])
def product(tf, adjoint_a, adjoint_b):
    a = tf.sparse_placeholder(tf.float32)
    b = tf.constant(sample([11, 4] if adjoint_b else [4, 11], "float32"))
    y = tf.sparse_tensor_dense_matmul(a, b, adjoint_a, adjoint_b)
    return Fed([y, tf.gradients(y * y, [a.values, b])], {a: (INDICES, [1, 2, 3, 4], [4, 4])})


def dropout(tf):
    kept = tf.sparse_retain(_matrix(tf), [True, False, True, True]) * 2.0
    return tf.sparse_tensor_to_dense(kept, -1.0)


@case(nodes=False, shapes=False)
def rearranging(tf):
    x = _matrix(tf)
    filled, was_empty = tf.sparse_fill_empty_rows(x, 9.0)
    results = [
        filled,
        tf.sparse_reorder(_matrix(tf, INDICES[::-1])),
        tf.sparse_reshape(x, [2, -1, 2]),
        tf.sparse_transpose(x),
        tf.sparse_concat(1, [x, filled]),
        tf.sparse_slice(x, [0, 1], [3, 9]),
    ]
    ids = tf.SparseTensor(INDICES, [4, 0, 2, 2], [3, 4])
    return [was_empty, tf.sparse_to_indicator(ids, 5)] + [_parts(each) for each in results]


@case(nodes=False, shapes=False)
def arithmetic(tf):
    x, other = _matrix(tf), _matrix(tf, [[0, 0], [0, 3], [3, 3]])
    dense = tf.constant(sample([4], "float32", seed=1))
    results = [
        tf.sparse_add(x, other).values,
        tf.sparse_add(tf.ones([4, 4]), x),
        (x * dense).values,
        (x / dense).values,
        tf.sparse_softmax(x).values,
        tf.sparse_reduce_sum(x, 1),
    ]
    total = tf.add_n([tf.reduce_sum(tf.sin(each)) for each in results])
    return [
        results,
        tf.sparse_reduce_max(x, 0),
        tf.gradients(total, [x.values, other.values, dense]),
    ]


@case(shapes=False)
@each(kind=["sum", "mean", "sqrt_n"], count=[None, 5])
def segments(tf, kind, count):
    data = tf.constant(sample([4, 2, 5], "float32"))
    y = getattr(tf, "sparse_segment_" + kind)(data, [3, 0, 3, 1], [0, 0, 0, 2], num_segments=count)
    return [y, tf.gradients(y * y, data)]


@case(nodes=False, shapes=False)
@each(combiner=["sum", "mean", "sqrtn"])
def embeddings(tf, combiner):
    table = tf.constant(sample([5, 3], "float32"))
    ids = tf.SparseTensor([[0, 0], [0, 1], [1, 0]], [4, 0, 4], [2, 2])
    weights = tf.SparseTensor(ids.indices, [1.0, 2.0, 3.0], [2, 2])
    return [
        tf.nn.embedding_lookup_sparse(table, ids, w, combiner=combiner) for w in (None, weights)
    ]


@case(nodes=False)
def edit_distance(tf):
    guess = tf.SparseTensor([[0, 0], [0, 1], [0, 2], [2, 0]], list("abcd"), [4, 3])
    truth = tf.SparseTensor([[0, 0], [0, 1], [1, 0]], list("bxy"), [4, 2])
    return [tf.edit_distance(guess, truth, normalize) for normalize in (True, False)]


@case(nodes=False)
def edit_distance_of_sequences_longer_than_their_shape(tf):
    def word(text):
        return tf.SparseTensor([[0, 0, i] for i in range(len(text))], list(text), [1, 1, 1])

    return tf.edit_distance(word("bear"), word("beers"), False)


@case(nodes=False, shapes=False)
def bincount(tf):
    x = [1, 4, 1, 0]
    return [tf.bincount(x), tf.bincount(x, maxlength=3), tf.bincount(x, [1.0, 2.0, 3.0, 4.0], 7)]


@case(raises=True)
@each(indices={"outside": [[0, 4]], "negative": [[-1, 0]], "unordered": [[1, 0], [0, 0]]})
def bad_indices(tf, indices):
    return tf.sparse_tensor_to_dense(_matrix(tf, indices))


@case(nodes=False, shapes=False)
def lists_are_values(tf):
    ops, kind = tf.raw_ops, {"element_dtype": tf.float32}
    read = dict(kind, element_shape=[2])
    first = ops.TensorListFromTensor(tensor=sample([70, 2], "float32"), element_shape=[2])
    second = ops.TensorListSetItem(input_handle=first, index=65, item=[1.0, 2.0])
    longer = ops.TensorListPushBack(input_handle=second, tensor=[3.0, 4.0])
    shorter, last = ops.TensorListPopBack(input_handle=first, **read)
    blank = ops.TensorListReserve(num_elements=3, **read)
    return [
        [
            ops.TensorListStack(input_handle=each, **read)
            for each in (first, longer, shorter, blank)
        ],
        last,
        ops.TensorListGather(input_handle=second, indices=np.int32([65, 0]), **read),
        ops.TensorListGetItem(input_handle=first, index=65, **read),
        ops.TensorListLength(input_handle=longer),
        list(ops.TensorListConcat(input_handle=second, **read)),
    ]
