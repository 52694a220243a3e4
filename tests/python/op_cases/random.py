"""Sampling. TensorFlow 2 draws other numbers for some seeds, so results are not compared."""

import numpy as np

from op_cases.declare import op_case


def shape_of(given):
    return given.size([30, 50], [1000, 1003])


@op_case(tolerance=None, op="uniform normal truncated_normal", dtype="float32 float64 float16")
def reals(tf, given, op, dtype):
    return getattr(tf.random, op)(shape_of(given), dtype=dtype)


@op_case(tolerance=None, dtype="int32 int64")
def integers(tf, given, dtype):
    return tf.random.uniform(shape_of(given), 0, 1000, dtype)


@op_case(tolerance=None, op="uniform normal truncated_normal integers")
def stateless(tf, given, op):
    seed = given.integers(2, 100)
    if op == "integers":
        return tf.random.stateless_uniform(shape_of(given), seed, 0, 1000, "int32")
    return getattr(tf.random, f"stateless_{op}")(shape_of(given), seed)


@op_case(gradient=True, tolerance=None)
def dropout(tf, given):
    return tf.nn.dropout(given.normal(shape_of(given)), rate=0.3)


@op_case(gradient=True, tolerance=None, alpha={"under_one": (0.1, 0.9), "over_one": (1.1, 20)})
def gamma(tf, given, alpha):
    return tf.random.gamma([given.size(10, 200)], given.uniform(given.size(100, 500), *alpha))


@op_case(tolerance=None, rate={"low": (0.5, 8), "high": (20, 1000)})
def poisson(tf, given, rate):
    return tf.random.poisson(given.uniform(given.size(100, 500), *rate), [given.size(10, 200)])


@op_case(
    tolerance=None,
    work={
        "classes": ((1, 1000, 1), (32, 30000, 1)),
        "rows": ((30, 6, 1), (50000, 6, 1)),
        "samples": ((2, 50, 500), (8, 1000, 20000)),
    },
    stateless=[False, True],
)
def categorical(tf, given, work, stateless):
    rows, classes, samples = given.size(*work)
    logits = given.normal((rows, classes))
    if stateless:
        return tf.random.stateless_categorical(logits, samples, given.integers(2, 100))
    return tf.random.categorical(logits, samples)


@op_case(width=[1, 50])
def shuffle(tf, given, width):
    rows = given.size(1500, 500000) // width
    return tf.random.shuffle(given.normal((rows, width) if width > 1 else rows))


@op_case(tolerance=None, kind="uniform log_uniform fixed_unigram", unique=[True, False])
def candidates(tf, given, kind, unique):
    batch, sampled, words = given.size((16, 20, 1000), (1024, 8192, 100000))
    more = {"unigrams": list(1e6 / np.arange(1, words + 1))} if kind == "fixed_unigram" else {}
    sampler = getattr(tf.nn, f"{kind}_candidate_sampler")
    return sampler(given.integers((batch, 1), words, "int64"), 1, sampled, unique, words, **more)


@op_case()
def accidental_hits(tf, given):
    batch, words = given.size((16, 100), (4096, 8192))
    labels = given.integers((batch, 1), words, "int64")
    sampled = tf.nn.all_candidate_sampler(labels, 1, words, True)[0]
    return tf.nn.compute_accidental_hits(labels, sampled, 1)[:2]
