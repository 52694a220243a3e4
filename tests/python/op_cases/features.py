"""Crosses and buckets of features."""

import numpy as np

from op_cases.declare import op_case
from op_cases.strings import texts, word_list


def sparse_words(tf, given, rows):
    lengths = given.random.integers(1, 5, rows)
    indices = np.int64([(row, i) for row, length in enumerate(lengths) for i in range(length)])
    values = texts(word_list(given.random, len(indices)))
    return tf.SparseTensor(given.fed(indices), given.fed(values), [rows, 4])


@op_case(to="hashes strings")
def cross(tf, given, to):
    rows = given.size(8, 4096)
    columns = [sparse_words(tf, given, rows), sparse_words(tf, given, rows)]
    columns.append(given.integers([rows, 2], 1000, "int64"))
    return tf.sparse.cross_hashed(columns, 100003) if to == "hashes" else tf.sparse.cross(columns)


@op_case(dtype="float32 int64", boundaries=[10, 200])
def bucketize(tf, given, dtype, boundaries):
    values = given.uniform([given.size(256, 500000)], 0, 1000, dtype)
    return tf.raw_ops.Bucketize(input=values, boundaries=np.linspace(0, 1000, boundaries).tolist())


@op_case(side="left right", dtype="float32 int32")
def searchsorted(tf, given, side, dtype):
    shape = given.size((2, 100), (32, 8000))
    known = np.sort(given.random.uniform(0, 1e6, shape)).astype(dtype)
    return tf.searchsorted(given.fed(known), given.uniform(shape, 0, 1e6, dtype), side)
