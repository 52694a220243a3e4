"""Candidate samplers and the sampled losses."""

from harness import case, each, sample

LABELS = [[0, 7], [3, 1], [29, 2]]


@each(kind=["uniform", "log_uniform"], unique=[True, False], classes=[30, 32])
def samplers(tf, kind, unique, classes):
    sampler = getattr(tf.nn, kind + "_candidate_sampler")
    return list(sampler(LABELS, 2, 11, unique, classes, seed=3))


def unigram_counts(tf):
    counts = list(range(1, 30))
    return tf.nn.fixed_unigram_candidate_sampler(
        LABELS, 2, 5, False, 30, "", 0.75, 1, unigrams=counts
    )[1]


@each(loss=["nce_loss", "sampled_softmax_loss"], remove_hits=[True, False])
def losses(tf, loss, remove_hits):
    tf.set_random_seed(5)
    weights, biases, inputs = (
        tf.Variable(sample(shape, "float32")) for shape in ([30, 4], [30], [3, 4])
    )
    y = getattr(tf.nn, loss)(
        weights, biases, tf.constant(LABELS), inputs, 9, 30, 2, None, remove_hits
    )
    return [y, [tf.convert_to_tensor(g) for g in tf.gradients(y, [weights, biases, inputs])]]


@case(raises=True)
def too_few_classes(tf):
    return tf.nn.uniform_candidate_sampler(LABELS, 2, 31, True, 30)[0]
