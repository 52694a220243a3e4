"""Summaries for TensorBoard."""

import numpy as np

from op_cases.declare import op_case
from op_cases.images import photograph


@op_case()
def scalars(tf, given):
    values = tf.unstack(given.normal([given.size(3, 300)]))
    return tf.summary.merge([tf.summary.scalar(f"loss_{i}", x) for i, x in enumerate(values)])


@op_case(dtype="float32 float64")
def histogram(tf, given, dtype):
    return tf.summary.histogram("weights", given.normal(given.size((30, 50), (1000, 1003)), dtype))


@op_case(tolerance=0.05, dtype="float32 uint8")
def image(tf, given, dtype):
    side = given.size(28, 160)
    batch = np.stack([photograph(given.random, side, side) for _ in range(4)])
    return tf.summary.image("inputs", given.fed(batch.astype(dtype)), max_outputs=4)


@op_case()
def audio(tf, given):
    return tf.summary.audio("speech", given.uniform([3, given.size(800, 160000)], -1, 1), 16000)


@op_case()
def tensor(tf, given):
    return tf.summary.tensor_summary("state", given.normal(given.size((30, 50), (1000, 1003))))
