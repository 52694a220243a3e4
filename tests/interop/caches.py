"""Datasets that one engine caches in files, and another reads from there."""

import os

import numpy as np


def _ragged(tf, i):
    return tf.SparseTensor(tf.range(i)[:, None], tf.as_string(tf.range(i)), [i + 1])


def _datasets(tf, count):
    numbers = tf.data.Dataset.range(count)
    sparse = numbers.map(lambda i: (i, _ragged(tf, i), tf.cast(i, tf.float32)))
    return {
        "dense": numbers.map(lambda i: {"text": tf.as_string(i), "row": tf.range(i), "odd": i > 2}),
        "wide": numbers.map(lambda i: tuple(i + k for k in range(12))),
        "sparse": sparse,
        "sparse_batches": sparse.batch(3).batch(2),
    }


def _elements(tf, dataset):
    element, values = tf.data.make_one_shot_iterator(dataset).get_next(), []
    with tf.Session() as session:
        try:
            while True:
                values.append(session.run(element))
        except tf.errors.OutOfRangeError:
            return values


def write(tf, folder):
    os.makedirs(folder)
    with tf.Graph().as_default():
        for name, dataset in _datasets(tf, 12).items():
            _elements(tf, dataset.cache(os.path.join(folder, name)))


def check(tf, folder):
    with tf.Graph().as_default():
        expected = _datasets(tf, 12)
        for name, empty in _datasets(tf, 0).items():
            cached = _elements(tf, empty.cache(os.path.join(folder, name)))
            np.testing.assert_equal(cached, _elements(tf, expected[name]))
