"""Seeded random ops, over several runs."""

import numpy as np
from harness import Fed, case, each, sample

FLOATS = ["float16", "float32", "float64"]


@each(draw=["random_uniform", "random_normal", "truncated_normal"], dtype=FLOATS)
def streams(tf, draw, dtype):
    draw = getattr(tf, draw)
    return [draw([7], dtype=dtype, seed=1), draw([3, 1111], dtype=dtype, seed=2)[:, ::101]]


@each(dtype=FLOATS)
@case(tolerance=0)
def uniform_values_are_exact(tf, dtype):
    return tf.random_uniform([2100], dtype=dtype, seed=9)[::100]


@each(dtype=["int32", "int64"])
def integers(tf, dtype):
    limits = np.iinfo(dtype)
    return [
        tf.random_uniform([7], -3, 10, dtype, seed=1),
        tf.random.uniform([1100], limits.min, limits.max, dtype, seed=2)[::157],
        tf.random_uniform([0], 1, 1, dtype, seed=3),
    ]


def scaled(tf):
    return [
        tf.random_uniform([], -1, 1, seed=1),
        tf.random_uniform([2, 2], [0.0, 10.0], [1.0, 20.0], seed=1, name="wide"),
        tf.random.normal((3,), 5, 0.1, seed=1.5),
        tf.random.truncated_normal(np.array([3]), stddev=0.02, seed=1),
    ]


@each(graph_seed=[None, 0, 7, -1, 2**40], op_seed=[0, -5, 2**31 - 1, 2**70])
@case(runs=1)
def seeds(tf, graph_seed, op_seed):
    tf.set_random_seed(graph_seed)
    return [tf.random_uniform([2], seed=op_seed), tf.get_seed(op_seed)]


def graph_seed_counts_nodes(tf):
    tf.random.set_random_seed(42)
    return [
        tf.random_uniform([2]),
        tf.random_normal([2]),
        tf.zeros([100, 10])[0, :2] + tf.truncated_normal([2]),
        tf.random_shuffle([1, 2, 3, 4]),
        tf.random_crop(np.arange(20).reshape(4, 5), [2, 3]),
        tf.multinomial([[0.0, 1.0]], 4),
        tf.random_uniform([2], 0, 9, tf.int32),
    ]


def shape_from_a_tensor(tf):
    x = tf.placeholder(tf.float32, [None, 2])
    draws = [tf.random_normal(tf.shape(x), seed=1), tf.random_uniform([tf.shape(x)[0], 3], seed=1)]
    return Fed(draws, {x: sample([2, 2])})


def shuffles(tf):
    values = [np.arange(11), np.arange(10.0).reshape(5, 2), ["a", "b", "c"], [[1, 2]], 3]
    return [tf.random_shuffle(value, seed=4) for value in values]


@each(dtype=FLOATS)
def classes(tf, dtype):
    logits = np.array([[0, 1, 2, -np.inf], [5, 5, np.nan, 5]], dtype)
    return [
        tf.multinomial(logits, 5, seed=1),
        tf.random.categorical(logits[:1], 9, tf.int32, seed=2),
        tf.multinomial(logits, 0, seed=3),
    ]


@each(
    mistake={
        "no_maxval": lambda tf: tf.random_uniform([1], dtype=tf.int32),
        "empty_range": lambda tf: tf.random_uniform([1], 2, 2, tf.int32),
        "bools": lambda tf: tf.random_uniform([1], dtype=tf.bool),
        "integer_normal": lambda tf: tf.random_normal([1], dtype=tf.int32),
        "scalar_shape": lambda tf: tf.random_normal(3),
        "negative_size": lambda tf: tf.random_normal([-2]),
        "float_shape": lambda tf: tf.random_normal([2.0]),
        "crop_too_large": lambda tf: tf.random_crop(
            tf.placeholder_with_default([1, 2], [None]), [3]
        ),
        "vector_logits": lambda tf: tf.multinomial([0.0], 1),
    }
)
@case(raises=True)
def mistakes(tf, mistake):
    return mistake(tf)
