"""Connectionist temporal classification."""

import numpy as np

from op_cases.declare import op_case


def _logits(given, classes, large):
    steps, batch = given.size((10, 2), large)
    return 3 * given.normal([steps, batch, classes]), given.fed(np.full(batch, steps, "int32"))


@op_case(gradient=True, classes=[30, 1000])
def loss(tf, given, classes):
    logits, lengths = _logits(given, classes, (150, 16))
    shape = [int(lengths.shape[0]), given.size(3, 40)]
    indices = np.argwhere(np.ones(shape)).astype("int64")
    labels = tf.SparseTensor(indices, given.integers([len(indices)], classes - 1), shape)
    return tf.nn.ctc_loss(labels, logits, lengths)


@op_case(classes=[30, 1000])
def greedy(tf, given, classes):
    decoded, scores = tf.nn.ctc_greedy_decoder(*_logits(given, classes, (150, 16)))
    return [decoded[0].values, scores]


@op_case(tolerance=2e-2, width=[10, 100])
def beam_search(tf, given, width):
    decoded, scores = tf.nn.ctc_beam_search_decoder(*_logits(given, 30, (50, 4)), width)
    return [decoded[0].values, scores]
