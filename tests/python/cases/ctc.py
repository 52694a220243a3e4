"""Connectionist temporal classification."""

from harness import case, each, sample

LENGTHS = [6, 4, 5]


def _labels(tf, values=(0, 0, 2, 1, 2)):
    return tf.SparseTensor([[0, 0], [0, 1], [0, 2], [1, 0], [2, 0]], list(values), [3, 3])


@case(tolerance=1e-4)
@each(collapse=[False, True], merge=[False, True])
def loss(tf, collapse, merge):
    logits = tf.constant(sample([6, 3, 4]))
    losses = tf.nn.ctc_loss(_labels(tf), logits, LENGTHS, collapse, merge)
    return [losses, tf.gradients(losses * losses, logits)]


@case(raises=True)
@each(lengths={"too_short": [2, 4, 5], "too_long": [7, 4, 5]})
def bad_lengths(tf, lengths):
    return tf.nn.ctc_loss(_labels(tf), sample([6, 3, 4]), lengths)


@each(merge=[False, True])
def decoders(tf, merge):
    logits = 2 * sample([6, 3, 4])
    results = [
        tf.nn.ctc_greedy_decoder(logits, LENGTHS, merge),
        tf.nn.ctc_beam_search_decoder(logits, LENGTHS, 400, 2, merge),
    ]
    return [
        [[[p.indices, p.values, p.dense_shape] for p in paths], scores] for paths, scores in results
    ]
